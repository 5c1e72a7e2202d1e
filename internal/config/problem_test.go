package config

import (
	"strings"
	"testing"
)

func TestAllProblemsAtOnce(t *testing.T) {
	path := tempFile(t, `data_dri: /tmp
access:
  allow:
    - +15550100
    - 555 0100
servers:
  wiki:
    url: http://wiki.example.com
    timeout: 30
    scopes: read
  notes: {title: Notes}
limits:
  queued_messages: 0
`)
	_, err := Load(path)
	if err == nil {
		t.Fatal("no error")
	}
	equal(t, "report", strings.ReplaceAll(err.Error(), path, "f"), `f:1: data_dri: unknown key; did you mean "data_dir"?
f:5: access.allow[2]: a number without + and its country code is ambiguous; write it like +1 555 010 0001
f:8: servers.wiki.url: use https://; plain http:// is only for this machine or a private network
f:9: servers.wiki.timeout: expected a length of time with its unit, such as 90s, 15m, 12h or 30d
f:10: servers.wiki.scopes: unknown key; did you mean to indent it under a section such as "sign_in"?
f:11: servers.notes.url: is required
f:13: limits.queued_messages: must be more than zero`)
}

// Each file has one mistake, which must give one problem. None may show the secret.
func TestProblems(t *testing.T) {
	const hidden = "s3cr3t0ken"
	for text, want := range map[string]string{
		"name: a\nname: b":          "line 2: name: already set on line 1",
		"name: a\n---\nname: b":     "line 2: a second document",
		"log:\n\tlevel: info":       "line 2: not valid YAML",
		"- name":                    `line 1: expected "key: value"`,
		"name: ${VALET_TEST_UNSET}": "VALET_TEST_UNSET is not set",
		"servers: {a: {url: 'https://a.test', share_with: b}}": "there is no server of this name",
		"log: {level: loud}":                                      "log.level: expected one of debug",
		"whatsapp: {enabled: maybe}":                              "expected true or false",
		"limits: {queued_messages: '1,5'}":                        "expected a whole number",
		"retention: {audit: -1h}":                                 "expected a length of time",
		"refresh: {schedule: often}":                              "expected a cron expression",
		"refresh: {schedule: TZ=UTC}":                             "expected a cron expression",
		"refresh: {schedule: 0 0 30 2 *}":                         "expected a cron expression",
		"listen: localhost":                                       "expected a host and a port",
		"public_url: https://a.example.com/?x":                    "must not have a query",
		"shortcuts: {open: call x}":                               `starts with "/"`,
		"shortcuts: {open: /a, Open: /b}":                         "already a shortcut",
		"model: {name: m}":                                        "model.base_url: is required",
		"servers: [ray]":                                          `servers: expected "key: value"`,
		"servers: {my notes: 'https://a.example.com'}":            "one word",
		"servers: {ray: , Ray: }":                                 "already a server",
		"servers: {a: {preset: rey}}":                             "choose from clueso, ray",
		"servers: {a: a.example.com/mcp}":                         "starts with https://",
		"servers: {a: 'http://169.254.1.1/'}":                     "use https://",
		"servers: {ray: {tools: {exclude: '[a'}}}":                "exclude[1]: expected one tool name",
		"servers: {ray: {tools: {exclude: 'a_*, b_*'}}}":          "write several as",
		"servers: {ray: {sign_in: {route: callback}}}":            "needs public_url",
		"servers: {clueso: {sign_in: {route: return_page}}}":      "return_page: is required",
		"return_page: /return.html":                               "starts with https://",
		"return_page: https://a.example/r?x=1":                    "must not have a query",
		"servers: {ray: {sign_in: {return_page: //b.example/x}}}": "a path on the server's own host",
		"access:\n  allow:\n    - telegram: 5":                    "line 3: access.allow[1]: expected a single value",

		"database: mysql://u:" + hidden + "@db/x":                                     "expected a postgres://",
		"alert_url: https://u:" + hidden + "@a.example.com":                           "must not hold a user name",
		"alert_url: https://a.example.com/%zz" + hidden:                               "expected an address",
		"dashboard: {token: " + hidden + "}":                                          "at least 16 characters",
		"telegram: " + hidden:                                                         `expected "key: value"`,
		"telegram:\n  token: *" + hidden:                                              "line 2: put quotes",
		"telegram:\n  token: !" + hidden:                                              "put quotes",
		"telegram:\n  token: &" + hidden:                                              "put quotes",
		"telegram:\n  token: {" + hidden + "}":                                        "expected a single value",
		"telegram:\n  token: a${" + hidden:                                            "write a variable as",
		"servers: {ray: {sign_in: {client_secret:" + hidden + "}}}":                   `did you mean "client_secret"`,
		"servers: {ray: {headers: {Authorization " + hidden + "}}}":                   "has no value",
		"servers: {ray: {headers: {X-Key: \"a\\n" + hidden + "\"}}}":                  "on one line",
		"servers: {ray: {sign_in: {client_secret: " + hidden + "}}}":                  "client_id: is required",
		"servers: {ray: {timeout: " + hidden + "}}":                                   "expected a length of time",
		"servers: {a: 'http://a.example.com/?key=" + hidden + "'}":                    "use https://",
		"servers: {ray: {sign_in: {auth_method: " + hidden + "}}}":                    "expected one of none",
		"cloudapi: {phone_number_id: 1, access_token: a, app_secret: " + hidden + "}": "verify_token: is required",
	} {
		_, err := Parse([]byte(text))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") || strings.Contains(err.Error(), hidden) {
			t.Errorf("%q gave %v; want one problem, with %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("servers:\n  a: &a {url: 'https://a.example.com', timeout: 1d}\n  b: {<<: *a}\naccess: {allow: +15550100}\nrefresh: {schedule: '@every 1s'}")
	f.Fuzz(func(t *testing.T, text string) {
		if config, err := Parse([]byte(text)); err == nil && (config.Name == "" || config.Servers == nil) {
			t.Errorf("defaults are missing from %+v", config)
		}
	})
}
