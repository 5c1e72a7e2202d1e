package config

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"valet/internal/secret"
)

func TestEveryPresetLoads(t *testing.T) {
	equal(t, "defaults", DefaultServers(), []string{"clueso", "ray"})
	for _, name := range PresetNames() {
		preset := PresetNamed(name)
		text := "servers:\n  " + name + ":\n"
		if preset.URL == "" {
			text += "    preset: " + name + "\n    url: https://own.example.com/mcp"
		} else {
			equal(t, "the preset at the address of "+name, presetAt(preset.URL, PresetNames()), name)
		}
		server := mustParse(t, text).Servers[name]
		equal(t, "preset", server.Preset, name)
		equal(t, "title", server.Title, preset.Title)
		if server.Context.Call != "" && !server.Context.Optional && !slices.Contains(DefaultServers(), name) {
			t.Errorf("%s would write nothing without its context call", name)
		}
	}
}

func TestAServerThatNamesNoPresetKeepsItsOwnSettings(t *testing.T) {
	servers := mustParse(t, `
servers:
  canva: https://mcp.canva.com/mcp
  mail: {url: "https://gmailmcp.googleapis.com/mcp/v1", sign_in: {client_id: mine}}
  slack: https://slack.example.com/mcp
`).Servers
	equal(t, "with a preset's name and address", servers["canva"].SignIn, SignIn{})
	equal(t, "with its address", servers["mail"].SignIn, SignIn{ClientID: "mine"})
	equal(t, "title", servers["mail"].Title, "Mail")
	equal(t, "with its name", servers["slack"].SignIn, SignIn{})
}

func TestAddingAKnownAddressNamesItsPreset(t *testing.T) {
	path := tempFile(t, "servers: {}")
	err := errors.Join(
		AddServer(path, NewServer{Name: "jira", URL: "https://mcp.atlassian.com/v2/mcp"}),
		AddServer(path, NewServer{Name: "chat", Preset: "slack", ClientID: "12.34", ClientSecret: secret.New("a: b")}),
	)
	if err != nil {
		t.Fatal(err)
	}
	servers := mustParse(t, readFile(t, path)).Servers
	equal(t, "the address as given", servers["jira"].URL, "https://mcp.atlassian.com/v2/mcp")
	equal(t, "route", servers["jira"].SignIn.Route, "address_bar")
	equal(t, "address", servers["chat"].URL, "https://mcp.slack.com/mcp")
	equal(t, "client", servers["chat"].SignIn.ClientID+" "+servers["chat"].SignIn.ClientSecret.Reveal(), "12.34 a: b")
}

func TestATrialNeedsOnlyTheKeysThatDecideTheRoute(t *testing.T) {
	server := NewServer{Name: "github"}
	trial, err := server.Trial(tempFile(t, "database: ${VALET_TEST_UNSET}\npublic_url: https://bot.example.com/"))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "public_url", trial.PublicURL, "https://bot.example.com")
	equal(t, "servers", serverNames(trial), "github")

	_, err = server.Trial(tempFile(t, "public_url: ${VALET_TEST_UNSET}"))
	if err == nil || !strings.Contains(err.Error(), "public_url: the environment variable VALET_TEST_UNSET is not set") {
		t.Errorf("an unknown public_url gave %v", err)
	}
}
