package config

import (
	"strings"
	"testing"
)

func TestNothingBlankWidensAccess(t *testing.T) {
	t.Setenv("VALET_TEST_EMPTY", "")
	for text, want := range map[string]string{
		"servers: {ray: {tools: {include: []}}}":                              "include: lists no tool",
		"servers: {ray: {tools: {include: [~]}}}":                             "include: lists no tool",
		"servers:\n  ray:\n    tools:\n      include:\n        # - get_*":     "include: lists no tool",
		`monitoring: {listen: "${VALET_TEST_EMPTY}:8482"}`:                    "VALET_TEST_EMPTY is empty",
		`servers: {db: "https://a.example.com/?project=${VALET_TEST_EMPTY}"}`: "VALET_TEST_EMPTY is empty",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", text, err, want)
		}
	}
	equal(t, "a variable that may be empty", mustParse(t, "name: ${VALET_TEST_EMPTY:-}").Name, defaultName)
}
