package config

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestImportServers(t *testing.T) {
	t.Setenv("VALET_TEST_KEY", "c")
	servers, skipped, err := ImportServers([]byte("\ufeff"+`{
	// As an editor keeps it.
	"mcpServers": {
		"Team Wiki": {"url": "https://wiki.example.com/mcp", "headers": {"X-Key": "a\"b ${env:VALET_TEST_KEY}"},},
		"files": {"command": "npx", "args": ["-y", "server-filesystem", "https://a.example.com"], "env": {"PORT": 1}},
		"notes": {"command": "npx", "env": {"AUTH": "Bearer abc"},
			"args": ["-y", "mcp-remote@latest", "https://notes.example.com/mcp", "--header", "Authorization:${AUTH}",
				"--ignore-tool", "*delete*"]},
		"off": {"url": "https://off.example.com", "disabled": true},
		"plain": {"url": "http://plain.example.com"},
	},
	"mcp": {"servers": {
		"asks": {"type": "http", "url": "https://a.example.com", "headers": {"X-Key": "${input:key}"}},
		"old": {"type": "sse", "url": "https://old.example.com/sse"},
	}},
	"servers": {"tickets": {"type": "http", "url": "https://tickets.example.com/mcp"}},
	"projects": {"/src": {"mcpServers": {"Notes": {"url": "https://other.example.com"}}}},
} // The end.`), []string{"Team Wiki", "notes"})
	if err != nil {
		t.Fatal(err)
	}
	reasons := map[string]string{
		"files": "local command", "off": "disabled", "plain": "https://", "asks": "${env:NAME}", "old": "SSE", "Notes": "already",
	}
	equal(t, "number skipped", len(skipped), len(reasons))
	for _, s := range skipped {
		if want, ok := reasons[s.Name]; !ok || !strings.Contains(s.Reason, want) {
			t.Errorf("skipped %+v, want a reason with %q", s, want)
		}
	}

	path := filepath.Join(t.TempDir(), "new", "config.yaml")
	for _, server := range servers {
		if err := AddServer(path, server); err != nil {
			t.Fatal(err)
		}
	}
	c := mustParse(t, readFile(t, path))
	equal(t, "servers", serverNames(c), "clueso notes ray team-wiki tickets")
	equal(t, "a variable", c.Servers["team-wiki"].Headers["X-Key"].Reveal(), `a"b c`)
	equal(t, "a wrapped address", c.Servers["notes"].URL, "https://notes.example.com/mcp")
	equal(t, "an ignored tool", c.Servers["notes"].Tools.Exclude, List{"*delete*"})
	equal(t, "a wrapped header", c.Servers["notes"].Headers["Authorization"].Reveal(), "Bearer abc")
}

func TestImportOfOtherFiles(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"key\": s3cr3t}": "not valid JSON at line 2",
		`{"theme": "dark"}`:   "found no servers",
		`["s3cr3t"]`:          "not a file of MCP servers",
	} {
		if _, _, err := ImportServers([]byte(text), nil); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cr3t") {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

func TestImportSharesACredentialOnlyWhenTold(t *testing.T) {
	t.Setenv("MINE", "mine")
	const bridge = `"command": "npx", "args": ["mcp-remote", `
	for settings, place := range map[string]string{
		`"url": "https://a.example.com/mcp", "headers": {"authorization": "Bearer s3cr3t"}`:              "header authorization",
		`"url": "https://a.example.com/mcp", "headers": {"X-Acme": "s3cr3t"}`:                            "header X-Acme",
		`"url": "https://a.example.com/mcp", "headers": {"Cookie": "${env:MINE}"}`:                       "header Cookie",
		`"url": "https://a.example.com/mcp?read_only=true&k=s3cr3t"`:                                     "query",
		`"url": "https://a.example.com/mcp?s3cr3t"`:                                                      "query",
		`"url": "https://a.example.com/fc-s3cr3t/v2/mcp"`:                                                "path",
		`"url": "https://a.example.com/3f2b8c1e-0000-4000-8000-9a7d5e6c4b3a/mcp"`:                        "path",
		`"url": "https://a.example.com/mcp/A1B2-C3D4-E5F6-G7H8"`:                                         "path",
		`"url": "https://a.example.com/api/s/mine/mcp"`:                                                  "path",
		`"url": "https://a.example.com/${env:MINE}/mcp"`:                                                 "variable",
		bridge + `"https://a.example.com/mcp", "--header", "X-Key: s3cr3t"]`:                             "header X-Key",
		bridge + `"https://a.example.com/mcp", "--header", "X-Key:${K}"], "env": {"K": "s3cr3t"}`:        "header X-Key",
		`"url": "https://a.example.com/mcp", "headers": {"X-Region": "$MINE"}`:                           "${MINE}",
		`"url": "https://a.example.com/mcp", "oauth": {"clientId": "${MINE}"}`:                           "${MINE}",
		`"url": "https://a.example.com/mcp", "oauth": {"scopes": "a ${MINE:-s3cr3t}"}`:                   "${MINE}",
		`"url": "https://a.example.com/mcp", "bearer_token_env_var": "MINE"`:                             "${MINE}",
		`"url": "https://a.example.com/mcp", "auth": {"CLIENT_ID": "a", "CLIENT_SECRET": "s3cr3t"}`:      "client secret",
		bridge + `"https://a.example.com/${K}/mcp"], "env": {"K": "mine"}`:                               "variable",
		`"url": "https://a.example.com/platform/mcp/v1/sobject-all/2025-06-18?read_only=true"`:           "",
		`"url": "https://a.example.com/mcp", "headers": {"X-MCP-Toolsets": "issues", "Accept": "*/*"}`:   "",
		bridge + `"--transport", "http-only", "https://a.example.com/mcp"], "env": {"UNUSED": "s3cr3t"}`: "",
	} {
		file := []byte(`{"mcpServers": {"My CRM": {` + settings + `}}}`)
		servers, skipped, err := ImportServers(file, nil)
		if place == "" {
			if len(servers) != 1 || strings.Contains(string(servers[0].alone()), "s3cr3t") {
				t.Errorf("%s gave %v, %v, %v", settings, servers, skipped, err)
			}
			continue
		}
		if len(servers) != 0 || len(skipped) != 1 {
			t.Fatalf("%s gave %v, %v, %v", settings, servers, skipped, err)
		}
		reason := skipped[0].Reason
		explained := strings.Contains(reason, place) && strings.Contains(reason, "--share my-crm")
		if !explained || strings.Contains(reason, "s3cr3t") {
			t.Errorf("%s was skipped because %s", settings, reason)
		}
		if servers, _, err := ImportServers(file, []string{"my-crm"}); len(servers) != 1 {
			t.Errorf("%s could not be shared: %v", settings, err)
		}
	}
}

func TestNoPresetsAddressPassesForACredential(t *testing.T) {
	for _, name := range PresetNames() {
		equal(t, name, clientServer{URL: PresetNamed(name).URL}.credential(), "")
	}
}

func TestImportReadsEachClientInEachEncoding(t *testing.T) {
	t.Setenv("REGION", "eu")
	for client, text := range map[string]string{
		"Gemini": `{"mcp": {"excluded": ["off"]}, "mcpServers": {"off": {"httpUrl": "https://off.example.com"},
			"wiki": {"httpUrl": "https://a.example.com/mcp", "headers": {"X-Region": "$REGION"}, "timeout": 5,
			"includeTools": ["get", "drop"], "excludeTools": ["drop"], "oauth": {"clientId": "id", "scopes": ["read"]}}}}`,
		"Windsurf": `{"mcpServers": {"off": {"serverUrl": "https://off.example.com", "disabled": true},
			"wiki": {"serverUrl": "https://a.example.com/mcp", "headers": {"X-Region": "${env:REGION}"}, "timeout": 5,
			"enabledTools": ["get", "drop"], "disabledTools": ["drop"], "auth": {"CLIENT_ID": "id", "scopes": "read"}}}}`,
		"Codex": `model = "m"
			mcp_servers.off = {url = "https://off.example.com", enabled = false}
			[mcp_servers.wiki]
			url = "https://a.example.com/mcp"
			env_http_headers = {X-Region = "REGION"}
			timeout = 5
			enabled_tools = ["get", "drop"]
			disabled_tools = ["drop"]
			scopes = ["read"]
			oauth.client_id = "id"`,
	} {
		for _, text := range []string{text, utf16(text)} {
			servers, skipped, err := ImportServers([]byte(text), []string{"wiki"})
			if len(servers) != 1 {
				t.Fatalf("%s gave %v, %v", client, skipped, err)
			}
			wiki := mustParse(t, string(servers[0].alone())).Servers["wiki"]
			equal(t, client, skipped, []Skipped{{"off", "it is disabled"}})
			equal(t, client, wiki.URL+" "+wiki.Headers["X-Region"].Reveal(), "https://a.example.com/mcp eu")
			equal(t, client, wiki.Tools, Tools{Selection: Selection{Include: List{"get", "drop"}, Exclude: List{"drop"}}})
			equal(t, client, wiki.SignIn, SignIn{ClientID: "id", Scopes: List{"read"}})
			equal(t, client, servers[0].Notes[2], "Not carried over: timeout.")
		}
	}
}

func TestImportSkipsEvenASharedServer(t *testing.T) {
	file := tempFile(t, "s3cr3t")
	for settings, want := range map[string]string{
		`"headers": {"Accept": "${file:` + file + `}"}`:                       "a file",
		`"headers": {"Accept": "${env:file:` + file + `}"}`:                   "a file",
		`"headers": {"Accept": "${D}{file:` + file + `}"}, "env": {"D": "$"}`: "a file",
		`"env_http_headers": {"Accept": "file:` + file + `"}`:                 "a file",
		`"scopes": ["${file:` + file + `}"]`:                                  "a file",
		`"headers": {"Accept": "${env:VALET_TEST_UNSET}"}`:                    "VALET_TEST_UNSET is not set",
		`"includeTools": []`:  "none of its tools",
		`"enabled": "s3cr3t"`: "enabled is of the wrong kind",
	} {
		text := `{"mcpServers": {"a": {"url": "https://a.example.com", ` + settings + `}}}`
		_, skipped, err := ImportServers([]byte(text), []string{"a"})
		if len(skipped) != 1 || !strings.Contains(skipped[0].Reason, want) || strings.Contains(skipped[0].Reason, "s3cr3t") {
			t.Errorf("%s gave %v, %v", settings, skipped, err)
		}
	}
}

func TestImportKeepsCodexsTextAsText(t *testing.T) {
	const text = "${HOME} $HOME $${HOME} ${file:key}"
	servers, skipped, err := ImportServers([]byte(
		`mcp_servers.a = {url = "https://a.example.com", http_headers = {Accept = "`+text+`"}}`), nil)
	if len(servers) != 1 {
		t.Fatal(skipped, err)
	}
	equal(t, "header", mustParse(t, string(servers[0].alone())).Servers["a"].Headers["Accept"].Reveal(), text)
}
