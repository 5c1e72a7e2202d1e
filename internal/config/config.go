// Package config reads, checks and edits the configuration file, and holds the presets.
package config

import (
	"time"

	"valet/internal/locale"
	"valet/internal/secret"
)

// Config is a checked configuration with its defaults filled in. It is never changed once loaded.
type Config struct {
	Name      string        `yaml:"name"`
	DataDir   string        `yaml:"data_dir"`
	Database  secret.String `yaml:"database"`
	KeyFile   string        `yaml:"key_file"`
	PublicURL string        `yaml:"public_url"`
	Listen    string        `yaml:"listen"` // Serves what PublicURL leads to.
	AlertURL  secret.String `yaml:"alert_url"`

	// Language is spoken to those who have chosen none, and whose network hints at none.
	Language locale.Language `yaml:"language"`

	// ReturnPage is where the admin hosts the file that `bot return-page` prints.
	ReturnPage string `yaml:"return_page"`

	Access    Access             `yaml:"access"`
	Roles     map[string]*Role   `yaml:"roles"`
	Refresh   Refresh            `yaml:"refresh"`
	Servers   map[string]*Server `yaml:"servers"`
	Shortcuts map[string]string  `yaml:"shortcuts"` // "pipeline" to "/call crm list_investors".

	Model         *Model    `yaml:"model"`
	Transcription *Endpoint `yaml:"transcription"`

	WhatsApp WhatsApp  `yaml:"whatsapp"`
	Telegram *Telegram `yaml:"telegram"`
	CloudAPI *CloudAPI `yaml:"cloudapi"`

	Dashboard  *Dashboard `yaml:"dashboard"`
	Monitoring Monitoring `yaml:"monitoring"`
	Log        Log        `yaml:"log"`
	Limits     Limits     `yaml:"limits"`
	Retention  Retention  `yaml:"retention"`
}

// List is a list of strings that may be written as a single value.
type List []string

// Access says who is served, besides those let in with `bot users`.
type Access struct {
	Allow List `yaml:"allow"` // Each is "channel:address" or "channel:*", in canonical form.
}

// Refresh times the sweep that renews tokens and starts users' schedules.
type Refresh struct {
	Schedule string `yaml:"schedule"`
}

// Dashboard is the admin's web page.
type Dashboard struct {
	Listen string        `yaml:"listen"`
	Token  secret.String `yaml:"token"`
}

// Monitoring serves /healthz, /readyz and /metrics once Listen is set.
type Monitoring struct {
	Listen string `yaml:"listen"`
}

// Log shapes what goes to standard error.
type Log struct {
	Level  string `yaml:"level"`
	Format string `yaml:"format"`
}

// Limits bound what one user or server can cost.
type Limits struct {
	MessagesPerMinute int `yaml:"messages_per_minute"`
	QueuedMessages    int `yaml:"queued_messages"`
	SignInsPerHour    int `yaml:"sign_ins_per_hour"`
	CallsInFlight     int `yaml:"calls_in_flight"` // For each server.
}

// Retention says how long finished things are kept.
type Retention struct {
	MessageIDs time.Duration `yaml:"message_ids"`
	Attempts   time.Duration `yaml:"attempts"`
	Audit      time.Duration `yaml:"audit"`
	History    time.Duration `yaml:"history"`
}
