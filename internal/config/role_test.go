package config

import (
	"strings"
	"testing"
)

func TestRolesAreReadAsTyped(t *testing.T) {
	c := mustParse(t, `
access: {allow: console:zoe}
roles:
  Intern:
    members: [telegram:7, +1 (555) 010-0003, "console:*"]
    servers: Ray
    read_only: yes
    daily_tokens: 0
  staff: {}`)
	equal(t, "intern", c.RoleOf("whatsapp:+15550100003"), &Role{
		Name: "intern", Members: List{"console:*", "telegram:7", "whatsapp:+15550100003"}, Servers: List{"ray"},
		ReadOnly: true, DailyTokens: new(0),
	})
	equal(t, "staff", c.Roles["staff"], &Role{Name: "staff"})
	equal(t, "listed", c.Listed(), []string{"console:*", "console:zoe", "telegram:7", "whatsapp:+15550100003"})
}

// Read in any other way, each of these would leave someone with more than the admin meant.
func TestAMistakeInARoleOrARuleIsNamedByItsLine(t *testing.T) {
	const role, ray = "roles:\n  intern:\n    ", "servers:\n  ray:\n    "
	const wiki = "servers:\n  wiki:\n    url: https://wiki.test\n    "
	for _, c := range [][2]string{
		{role + "readonly: true", `line 3: roles.intern.readonly: unknown key; did you mean "read_only"?`},
		{role + "read_only:", "line 3: roles.intern.read_only: has no value"},
		{role + "read_only: [get_*]", "line 3: roles.intern.read_only: expected a single value"},
		{role + "daily_tokens:", "line 3: roles.intern.daily_tokens: has no value"},
		{role + "daily_tokens: 10k", "line 3: roles.intern.daily_tokens: expected a whole number"},
		{role + "servers: []", "line 3: roles.intern.servers: lists no server"},
		{role + "servers:\n      # - ray", "line 3: roles.intern.servers: lists no server"},
		{role + "servers: [rey]", "line 3: roles.intern.servers[1]: there is no server"},
		{role + "tools:", "line 3: roles.intern.tools: has no value"},
		{role + "tools:\n      exclude:", "line 4: roles.intern.tools.exclude: has no value"},
		{role + "tools: [get_*]", `line 3: roles.intern.tools: expected "key: value"`},
		{role + "tools: {include: []}", "line 3: roles.intern.tools.include: lists no tool"},
		{role + "tools: {exclude: delete_.*}", "line 3: roles.intern.tools.exclude[1]: expected one tool name"},
		{role + "tools: {exclude: Ray.add_note}", "line 3: roles.intern.tools.exclude[1]: a role's patterns"},
		{role + "members: [555 0100]", "line 3: roles.intern.members[1]: a number without +"},
		{role + "members: console:a, console:b", "line 3: roles.intern.members[1]: expected one address"},
		{role + "members: +1 555 010 0003\n  admin: {members: wa.me/15550100003}",
			`line 4: roles.admin.members[1]: is also a member of "intern"`},
		{role + "members: console:a\n  Intern: {}", "line 4: roles.Intern: there is already a role"},
		{role + "members: +1 555 010 0003\n" +
			"cloudapi: {phone_number_id: 1, access_token: a, app_secret: b, verify_token: c}",
			"line 3: roles.intern.members[1]: only the Cloud API is on"},
		{role, "line 2: roles.intern: has no value"},
		{"roles:\n  none: {}", "line 2: roles.none: this name is kept"},
		{ray + "accounts:", "line 3: servers.ray.accounts: lists no account"},
		{ray + "accounts: ['']", "line 3: servers.ray.accounts[1]: expected a company's whole name"},
		{ray + `accounts: "Heron\nKite"`, "line 3: servers.ray.accounts[1]: expected a company's whole name"},
		{ray + "accounts: ['Heron*']", "line 3: servers.ray.accounts[1]: expected a company's whole name"},
		{ray + "accounts: ['*@*heron.test']", "line 3: servers.ray.accounts[1]: expected one mail address"},
		{ray + "accounts: ['*@heron.*']", "line 3: servers.ray.accounts[1]: expected one mail address"},
		{ray + "accounts: ['@heron.test']", "line 3: servers.ray.accounts[1]: expected one mail address"},
		{wiki + "accounts: Heron", "line 4: servers.wiki.accounts: needs context.call"},
		{wiki + "accounts: Heron\n    context: {call: me}", "line 4: servers.wiki.accounts[1]: a company needs"},
		{wiki + "accounts: a@b.test\n    context: {call: me}", "line 4: servers.wiki.accounts[1]: a mail address"},
	} {
		_, err := Parse([]byte(c[0]))
		if err == nil || !strings.HasPrefix(err.Error(), c[1]) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%q gives %v, want %s", c[0], err, c[1])
		}
	}
}

func TestAnAccountMatchesOnlyAsAWhole(t *testing.T) {
	rule := Accounts{"Heron Labs", "org_7", "Work @ Home", "*@kite.test", "*@*.heron.test"}
	for company, want := range map[[2]string]string{
		{"heron  LABS", ""}: "Heron Labs", {"Other", "org_7"}: "org_7", {"work @ home", ""}: "Work @ Home",
		{"Heron Labs 2", ""}: "", {"", "ORG_7"}: "", {"*@kite.test", ""}: "", {"", ""}: "",
	} {
		equal(t, company[0], rule.Company(company[0], company[1]), want)
	}
	for address, want := range map[string]string{
		"Ann@KITE.test": "*@kite.test", "ann@eu.heron.test": "*@*.heron.test",
		"ann@notkite.test": "", "ann@kite.test.example": "", "ann@\u212aite.test": "", "a@b.test@kite.test": "",
		"Heron Labs": "", "": "",
	} {
		equal(t, address, rule.Mail(address), want)
	}
}

func TestAFileWrittenAsJSONMayEscapeAsJSONDoes(t *testing.T) {
	c := mustParse(t, `{"servers": {"ray": {"accounts": ["H\u00e9ron \ud83e\udda9", "A\/B", "\\/ \\ud83e"]}}}`)
	equal(t, "accounts", c.Servers["ray"].Accounts, Accounts{"Héron 🦩", "A/B", `\/ \ud83e`})
}

func TestAServerThatARoleNamesIsNotRemoved(t *testing.T) {
	const text = "colour: an old mistake\nroles: {intern: {servers: ray}}\nservers:\n  ray:\n  clueso:\n"
	path := tempFile(t, text)
	if err := RemoveServer(path, "ray"); err == nil || !strings.Contains(err.Error(), "roles.intern.servers[1]") {
		t.Errorf("got %v", err)
	}
	equal(t, "the file", readFile(t, path), text)
	equal(t, "removing another", RemoveServer(path, "clueso"), nil)
}
