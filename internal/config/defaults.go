package config

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/adrg/xdg"
)

const (
	defaultName    = "Valet"
	defaultTimeout = 2 * time.Minute
)

// defaults holds the settings for which zero or false is not the same as leaving them out.
func defaults() *Config {
	return &Config{
		WhatsApp:  WhatsApp{Enabled: true, SelfChat: true},
		Limits:    Limits{MessagesPerMinute: 60, QueuedMessages: 20, SignInsPerHour: 10, CallsInFlight: 256},
		Retention: Retention{MessageIDs: 14 * day, Attempts: day, Audit: 90 * day, History: 7 * day},
	}
}

var sealingKey = regexp.MustCompile(`^([[:xdigit:]]{64}\s*)+$`)

// complete fills in what the file left out. Relative paths start from folder.
func (r *reader) complete(c *Config, folder string) {
	c.Name = cmp.Or(c.Name, defaultName)
	c.DataDir = r.absolute("data_dir", cmp.Or(c.DataDir, filepath.Join(xdg.DataHome, "valet")), folder)
	if sealingKey.MatchString(c.KeyFile) { // It would become a file's name, and appear in errors.
		r.fail("key_file", "expected the path of the key's file, not the key; write the path without ${file:…}")
	}
	c.KeyFile = r.absolute("key_file", cmp.Or(c.KeyFile, filepath.Join(c.DataDir, "key")), folder)
	c.PublicURL = strings.TrimRight(c.PublicURL, "/")
	c.Refresh.Schedule = cmp.Or(c.Refresh.Schedule, "@every 15s")
	c.Log = Log{Level: cmp.Or(strings.ToLower(c.Log.Level), "info"), Format: cmp.Or(strings.ToLower(c.Log.Format), "text")}
	if c.PublicURL != "" || c.CloudAPI != nil {
		c.Listen = cmp.Or(c.Listen, "127.0.0.1:8480")
	}
	if c.Dashboard != nil {
		c.Dashboard.Listen = cmp.Or(c.Dashboard.Listen, "127.0.0.1:8481")
	}
	if c.Model != nil && !r.written("model.daily_tokens") {
		c.Model.DailyTokens = 1_000_000
	}
	r.completeChannels(c)

	if c.Servers == nil {
		c.Servers = map[string]*Server{}
		for _, preset := range DefaultServers() {
			c.Servers[preset] = newServer(preset, preset)
		}
	}
	for _, server := range c.Servers {
		server.Title = cmp.Or(server.Title, titleOf(server.Name))
		server.Status.complete()
	}
	distinguishTitles(c.Servers)
}

func (r *reader) completeChannels(c *Config) {
	if (c.Telegram != nil || c.CloudAPI != nil) && !r.written("whatsapp") {
		c.WhatsApp.Enabled = false
	}
	if c.Telegram != nil {
		c.Telegram.BaseURL = cmp.Or(strings.TrimRight(c.Telegram.BaseURL, "/"), "https://api.telegram.org")
	}
	if c.CloudAPI != nil {
		c.CloudAPI.BaseURL = cmp.Or(strings.TrimRight(c.CloudAPI.BaseURL, "/"), "https://graph.facebook.com/v23.0")
		c.CloudAPI.TemplateLanguages = slices.DeleteFunc(c.CloudAPI.TemplateLanguages, func(code string) bool { return code == "" })
		if len(c.CloudAPI.TemplateLanguages) == 0 {
			c.CloudAPI.TemplateLanguages = List{"en_US"}
		}
	}
}

func (r *reader) written(key string) bool { return r.lines[key] > 0 }

func (r *reader) absolute(key, path, folder string) string {
	var err error
	if path == "~" || strings.HasPrefix(path, "~/") {
		folder, err = os.UserHomeDir()
		path = "." + path[1:]
	}
	if err == nil && !filepath.IsAbs(path) {
		path, err = filepath.Abs(filepath.Join(folder, path))
	}
	if err != nil {
		r.fail(key, "%v; write the full path", err)
	}
	return filepath.Clean(path)
}

// complete fills in a section that was begun. A meaning that was left out gets its plain words, but for those put to
// another use.
func (s *Status) complete() {
	taken := slices.Concat(s.Applied, s.Proposal, s.NeedsResolution, s.NoWrite, s.Excluded, s.Unchanged, s.Failed)
	if len(s.Field) == 0 && len(taken) == 0 {
		return
	}
	if s.Field == nil {
		s.Field = List{"status"}
	}
	for meaning, usual := range map[*List]List{
		&s.Applied:         {"applied", "created", "updated", "saved", "deleted", "ok", "success", "succeeded"},
		&s.Proposal:        {"proposal", "proposed"},
		&s.NeedsResolution: {"needs_resolution"},
		&s.NoWrite:         {"no_write"},
		&s.Excluded:        {"excluded"},
		&s.Unchanged:       {"unchanged"},
		&s.Failed:          {"error", "failed", "failure"},
	} {
		if *meaning == nil {
			*meaning = slices.DeleteFunc(usual, func(value string) bool {
				return slices.ContainsFunc(taken, func(other string) bool { return strings.EqualFold(value, other) })
			})
		}
	}
}
