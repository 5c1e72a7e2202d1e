package config

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestAVendorsAddressGetsItsOwnAPI(t *testing.T) {
	for given, want := range map[string]string{
		"https://api.openai.com/v1":                        Responses,
		"https://EU.api.openai.com/v1/chat/completions":    Responses,
		"https://api.anthropic.com":                        Messages,
		"https://api.openai.com.example/v1":                ChatCompletions,
		"https://api.openai.com/v1, api: Chat_Completions": ChatCompletions,
	} {
		m := mustParse(t, "model: {name: a, base_url: "+given+", fallback: {name: b, base_url: "+given+"}}").Model
		equal(t, given, m.API+" "+m.Fallback.API, want+" "+want)
	}
}

func TestParametersKeepTheirTypes(t *testing.T) {
	const model = "model:\n  name: a\n  base_url: https://models.example\n  "
	m := mustParse(t, model+`parameters: {top_p: 0.5, store: False, stop: ["1", End], reasoning: {effort: none}}`).Model
	got, _ := json.Marshal(m.Parameters)
	equal(t, "parameters", string(got), `{"reasoning":{"effort":"none"},"stop":["1","End"],"store":false,"top_p":0.5}`)

	for text, want := range map[string]string{
		"parameters: {stream: true}": "model.parameters.stream: is for the bot",
		"parameters: {a: &x [*x]}":   "nested too deeply",
		"api: chat":                  "model.api: expected one of",
		"fallback: {name: b}":        "model.fallback.base_url: is required",
	} {
		if _, err := Parse([]byte(model + text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", text, err)
		}
	}
}
