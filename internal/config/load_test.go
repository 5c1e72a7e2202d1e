package config

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/adrg/xdg"
)

func mustParse(t *testing.T, text string) *Config {
	t.Helper()
	config, err := Parse([]byte(text))
	if err != nil {
		t.Fatalf("%v\nin:\n%s", err, text)
	}
	return config
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s = %+v, want %+v", what, got, want)
	}
}

func serverNames(c *Config) string { return strings.Join(slices.Sorted(maps.Keys(c.Servers)), " ") }

func tempFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.yaml")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestNoConfiguration(t *testing.T) {
	c := mustParse(t, "")
	equal(t, "name", c.Name, "Valet")
	equal(t, "key file", c.KeyFile, filepath.Join(xdg.DataHome, "valet", "key"))
	equal(t, "servers", serverNames(c), "clueso ray")
	equal(t, "whatsapp", c.WhatsApp, WhatsApp{Enabled: true, SelfChat: true})
	equal(t, "schedule", c.Refresh.Schedule, "@every 15s")
	equal(t, "limits", c.Limits, Limits{60, 20, 10, 256})
	equal(t, "retention", c.Retention, Retention{336 * time.Hour, 24 * time.Hour, 2160 * time.Hour, 168 * time.Hour})
	equal(t, "listeners", c.Listen+c.Monitoring.Listen, "")
	equal(t, "dashboard", c.Dashboard, nil)
	equal(t, "timeout", c.Servers["ray"].Timeout, 2*time.Minute)
	equal(t, "status field", c.Servers["ray"].Status.Field, List{"status"})
}

func TestDefaultsThatFollowOtherKeys(t *testing.T) {
	c := mustParse(t, "telegram: {token: t}\npublic_url: https://bot.example.com/\ndashboard: {token: 0123456789abcdef}\n"+
		"model: {base_url: 'http://localhost:1/v1', name: m}\nmonitoring: {listen: 9000}")
	equal(t, "whatsapp beside telegram", c.WhatsApp.Enabled, false)
	equal(t, "telegram", c.Telegram.BaseURL, "https://api.telegram.org")
	equal(t, "public URL", c.PublicURL, "https://bot.example.com")
	equal(t, "listeners", []string{c.Listen, c.Dashboard.Listen, c.Monitoring.Listen}, []string{"127.0.0.1:8480", "127.0.0.1:8481", "127.0.0.1:9000"})
	equal(t, "daily tokens", c.Model.DailyTokens, 1_000_000)

	c = mustParse(t, "telegram: {token: t}\nwhatsapp: {self_chat: no}")
	equal(t, "whatsapp with a section", c.WhatsApp, WhatsApp{Enabled: true})
}

func TestServersAndPresets(t *testing.T) {
	equal(t, "an empty section", serverNames(mustParse(t, "servers:\n")), "clueso ray")
	equal(t, "explicitly none", serverNames(mustParse(t, "servers: {}")), "")

	servers := mustParse(t, `
servers:
  Ray:
  clueso: https://elsewhere.example.com/mcp
  same: https://letsrays.com/mcp
  team_notes: &notes
    url: http://notes.internal/mcp
    status: {unchanged: OK}
  more_notes: {<<: *notes, timeout: 1d12h}
  staging:
    preset: ray
    url: http://127.0.0.1:8000/mcp/
    skill: ""
    sign_in: {total_limit: 7 days}
    tools: {read_only: list_*}
`).Servers
	equal(t, "by name", servers["ray"].URL, "https://letsrays.com/mcp/")
	equal(t, "a preset's name with another address", servers["clueso"].Context.Call, "")
	equal(t, "by address", servers["same"].Preset, "ray")
	equal(t, "title", servers["team_notes"].Title, "Team notes")
	equal(t, "a word with a new meaning", slices.Contains(servers["team_notes"].Status.Applied, "ok"), false)
	equal(t, "merged key", servers["more_notes"].URL, "http://notes.internal/mcp")
	equal(t, "key beside a merge", servers["more_notes"].Timeout, 36*time.Hour)

	staging := servers["staging"]
	equal(t, "overridden", staging.SignIn.TotalLimit, 168*time.Hour)
	equal(t, "kept beside it", staging.SignIn.ReturnPage, "/agents/callback/")
	equal(t, "cleared", staging.Skill, "")
	equal(t, "replaced list", staging.Tools.ReadOnly, List{"list_*"})
	equal(t, "the preset's other user", servers["ray"].SignIn.TotalLimit, 720*time.Hour)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "access:\n  allow: [\"whatsapp:+15550100\"]\nwhatsapp:\n  phone: \"+15550199\"\nshortcuts:\n  open: /status\n"
	want := mustParse(t, clean)
	equal(t, "allow", want.Access.Allow, List{"whatsapp:+15550100"})
	for name, text := range map[string]string{
		"byte-order mark": "\ufeff" + clean,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"no-break spaces": strings.ReplaceAll(clean, " ", "\u00a0"),
		"unquoted":        strings.ReplaceAll(clean, `"`, ""),
		"curly quotes":    strings.NewReplacer(`"w`, "“w", `"+`, "‘+", `0"`, "0”", `9"`, "9’").Replace(clean),
		"single value":    strings.Replace(clean, `["whatsapp:+15550100"]`, "+15550100", 1),
		"spaced phone":    strings.Replace(clean, `"+15550199"`, "001 555-0199", 1),
		"empty sections":  clean + "servers:\nmodel:\ntelegram:\ndashboard:\nlimits:\nname:\n",
		"document marks":  "---\n" + clean + "---\n",
		"slash in a name": strings.Replace(clean, "open:", "/Open:", 1),
		"grouped digits":  clean + "limits: {calls_in_flight: '0,256'}",
	} {
		equal(t, name, mustParse(t, text), want)
	}
}

func TestVariables(t *testing.T) {
	t.Setenv("VALET_TEST_KEY", "a: b #${c}\n")
	t.Setenv("VALET_TEST_LIMIT", "7")
	c := mustParse(t, `
name: ${VALET_TEST_UNSET:-Butler} $${x} $5
telegram:
  token: ${VALET_TEST_KEY}
limits:
  queued_messages: ${VALET_TEST_LIMIT}
`)
	equal(t, "name", c.Name, "Butler ${x} $5")
	equal(t, "token", c.Telegram.Token.Reveal(), "a: b #${c}")
	equal(t, "limit", c.Limits.QueuedMessages, 7)
}

func TestLoad(t *testing.T) {
	path := tempFile(t, "data_dir: data\nkey_file: ~/valet.key")
	t.Setenv("VALET_CONFIG", path)
	t.Setenv("HOME", "/home/alice")
	c, err := Load("")
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "data_dir", c.DataDir, filepath.Join(filepath.Dir(path), "data"))
	equal(t, "key_file", c.KeyFile, "/home/alice/valet.key")

	t.Setenv("VALET_CONFIG", path+".missing")
	if _, err := Load(""); !errors.Is(err, os.ErrNotExist) || !strings.Contains(err.Error(), "VALET_CONFIG") {
		t.Errorf("a missing file that VALET_CONFIG names: %v", err)
	}
	t.Cleanup(xdg.Reload)
	t.Setenv("VALET_CONFIG", "")
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	xdg.Reload()
	if _, err := Load(""); err != nil {
		t.Errorf("a missing default file: %v", err)
	}
	if err := errors.Join(os.Mkdir(filepath.Dir(DefaultPath()), 0o700), os.Symlink("nowhere", DefaultPath())); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(""); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a default file that links to nothing: %v", err)
	}
	if _, err := Load(path + ".missing"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing named file: %v", err)
	}
}

func TestATemplateHasWholeLanguageCodes(t *testing.T) {
	const api = "cloudapi:\n  {phone_number_id: 1, access_token: a, app_secret: b, verify_token: c, template_language: %s}"
	for written, want := range map[string]List{
		`""`: {"en_US"}, `"${VALET_UNSET:-}"`: {"en_US"}, `["${VALET_UNSET:-}", de]`: {"de"}, `[pt_BR, de]`: {"pt_BR", "de"},
	} {
		equal(t, written, mustParse(t, fmt.Sprintf(api, written)).CloudAPI.TemplateLanguages, want)
	}
	_, err := Parse(fmt.Appendf(nil, api, `"en_US, pt_BR"`))
	if err == nil || !strings.HasPrefix(err.Error(), "line 2: cloudapi.template_language[1]: expected one") {
		t.Errorf("two codes in one value give %v", err)
	}
}
