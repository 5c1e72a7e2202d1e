package daemon

import (
	"slices"
	"testing"

	"valet/internal/config"
)

func TestWhatNeedsARestartKeepsItsRunningValue(t *testing.T) {
	parse := func(yaml string) *config.Config {
		settings, err := config.Parse([]byte(yaml))
		if err != nil {
			t.Fatal(err)
		}
		return settings
	}
	running := parse(`{telegram: {token: old}, model: {base_url: "http://localhost", name: m, api_key: same},
		servers: {kept: "http://localhost/1", moved: "http://localhost/2", gone: "http://localhost/3"}}`)
	next := parse(`{telegram: {token: new}, model: {base_url: "http://localhost", name: m, api_key: same},
		servers: {kept: "http://localhost/1", moved: "http://localhost/4"}, public_url: "https://bot.example.com"}`)

	changes := reconcile(running, next)

	if want := []string{"servers.gone", "servers.moved"}; !slices.Equal(changes.Applied, want) {
		t.Errorf("applied %v, want %v", changes.Applied, want)
	}
	if want := []string{"public_url", "listen", "telegram"}; !slices.Equal(changes.NeedRestart, want) {
		t.Errorf("a restart is needed for %v, want %v", changes.NeedRestart, want)
	}
	if next.PublicURL != "" || next.Telegram.Token.Reveal() != "old" {
		t.Error("a key that needs a restart came into force")
	}
}
