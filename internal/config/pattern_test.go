package config

import (
	"strings"
	"testing"
)

func TestAnExclusionHoldsOrIsRefused(t *testing.T) {
	const file = "servers:\n  ray:\n    tools:\n      exclude: "
	for written, tool := range map[string]string{
		"[DELETE_*]":           "delete_note",
		"[delete*]":            "DeleteNote",
		"[“delete_*”, ‘a’]":    "delete_note",
		"„*_note“":             "delete_note",
		"[\u200bdelete_*]":     "delete_note",
		`"*delete*"`:           "notes/delete",
		"ｄｅｌｅｔｅ_*":             "delete_note",
		"notes.*":              "notes.delete",
		`"[^G]*"`:              "delete_note",
		`delete\_*`:            "delete_note",
		"\n        - löschen*": "Löschen",
	} {
		tools := mustParse(t, file+written).Servers["ray"].Tools
		if tools.Offers(tool) || !tools.Offers("get_all") {
			t.Errorf("exclude: %s was read as %q", written, tools.Exclude)
		}
	}
	for _, written := range []string{
		"[“a_*, b_*”]", `“delete_*"`, "a_*;b_*", "a_*|b_*", "a_*，b_*", "delete–*", "delete_＊", "del\u00adete_*",
		"^delete_*", "delete_.*", "delete_%", "delete_note.", `"[delete_*]"`, "\n        -delete_*", "delete_*#all", `"{a,b}_*"`, `""`,
	} {
		if _, err := Parse([]byte(file + written)); err == nil || !strings.Contains(err.Error(), "exclude[1]: expected one tool") {
			t.Errorf("exclude: %s gave %v", written, err)
		}
	}
}

func TestNothingBlankWidensAccess(t *testing.T) {
	t.Setenv("VALET_TEST_EMPTY", "")
	for text, want := range map[string]string{
		"servers: {ray: {tools: {include: []}}}":                              "include: lists no tool",
		"servers: {ray: {tools: {include: [~]}}}":                             "include: lists no tool",
		"servers:\n  ray:\n    tools:\n      include:\n        # - get_*":     "include: lists no tool",
		"servers: {ray: {tools: {read_only: true}}}":                          "not a switch",
		"servers: {ray: {tools: {exclude: Yes}}}":                             "not a switch",
		`monitoring: {listen: "${VALET_TEST_EMPTY}:8482"}`:                    "VALET_TEST_EMPTY is empty",
		`servers: {db: "https://a.example.com/?project=${VALET_TEST_EMPTY}"}`: "VALET_TEST_EMPTY is empty",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", text, err, want)
		}
	}
	equal(t, "a variable that may be empty", mustParse(t, "name: ${VALET_TEST_EMPTY:-}").Name, defaultName)
}
