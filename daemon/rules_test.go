package daemon

import (
	"bytes"
	"testing"

	"valet/internal/config"
)

func TestANewFieldChangesNoRule(t *testing.T) {
	type released struct {
		URL   string
		Title string
	}
	type next struct {
		Title string
		Added config.Tools
		URL   string
	}
	if !bytes.Equal(hashOf(released{URL: "u", Title: "t"}), hashOf(next{URL: "u", Title: "t"})) {
		t.Error("a field that nobody has set, or the order of fields, counts as a change")
	}
}

func TestEveryEditChangesARule(t *testing.T) {
	seen := map[string]string{}
	for _, edit := range []string{
		"servers: {ray: {}}", "servers: {ray: {timeout: 1m}}", "servers: {ray: {tools: {allow_always: []}}}",
		"servers: {ray: {tools: {exclude: find}}}", "servers: {ray: {headers: {X-Key: k}}}",
		"roles: {a: {members: console:ian}}", "roles: {a: {members: console:ian, resources: false}}",
		"roles: {a: {members: console:ian, daily_tokens: 0}}", "access: {allow: console:ian}",
	} {
		settings, err := config.Parse([]byte(edit))
		if err != nil {
			t.Fatal(err)
		}
		all := rulesOf(settings)
		hashes := string(all["access"]) + string(all["roles"]) + string(all["servers.ray"])
		if other, taken := seen[hashes]; taken {
			t.Errorf("%q passes for %q", edit, other)
		}
		seen[hashes] = edit
	}
}
