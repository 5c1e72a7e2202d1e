package admin

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"time"

	"valet/access"
	"valet/internal/config"
	"valet/internal/health"
	"valet/storage"
)

// Status is the state of a bot at a glance.
type Status struct {
	Name       string          `json:"name"`
	Version    string          `json:"version"`
	Running    bool            `json:"running"`
	Started    time.Time       `json:"started,omitzero"`
	Uptime     int64           `json:"uptime_seconds"`
	ConfigFile string          `json:"config_file,omitempty"`
	DataDir    string          `json:"data_dir"`
	Database   string          `json:"database"` // "SQLite" or "PostgreSQL".
	Problems   []health.Report `json:"problems"`
	Channels   []string        `json:"channels"`
	WhatsApp   *Pairing        `json:"whatsapp,omitempty"` // Without its QR or code: see Service.Pairing.
	Servers    []Server        `json:"servers"`
	Users      storage.Count   `json:"users"`
	Inbox      storage.Count   `json:"inbox"`             // Messages that await an answer.
	Outbox     storage.Count   `json:"outbox"`            // Replies that await delivery.
	Tokens     storage.Tokens  `json:"tokens_today"`      // The model's, since midnight UTC.
	Ignored    []Ignored       `json:"ignored,omitempty"` // The last few since the start, the latest first.
}

// Ignored is someone who has written to the bot, and is not let in.
type Ignored struct {
	User
	Messages int       `json:"messages"`
	LastAt   time.Time `json:"last_at"`
}

// Server is a server that is configured, or that still has connections.
type Server struct {
	Name        string        `json:"name"`
	Title       string        `json:"title,omitempty"`
	URL         string        `json:"url,omitempty"` // Without its query, which may hold a key.
	Removed     bool          `json:"removed,omitempty"`
	Connections storage.Count `json:"connections"`
}

// Status reports on the bot. While that runs, its cost does not depend on the number of users.
// A damaged database is one of its problems, and leaves counts at zero.
func (s *Service) Status(ctx context.Context) (Status, error) {
	settings := s.Config()
	status := Status{
		Name: settings.Name, Version: s.Version, Running: !s.Started.IsZero(), Started: s.Started,
		ConfigFile: s.ConfigFile, DataDir: settings.DataDir, Database: "SQLite",
		Channels: []string{},
	}
	if !settings.Database.IsZero() {
		status.Database = "PostgreSQL"
	}
	for _, c := range s.Channels {
		status.Channels = append(status.Channels, c.Name())
	}
	if status.Running {
		status.Uptime = int64(time.Since(s.Started).Seconds())
	}
	if pairing, err := s.Pairing(ctx); err == nil {
		pairing.QR, pairing.Code = "", ""
		status.WhatsApp = &pairing
	}
	r := s.DB.Read(ctx)
	totals, err := r.ConnectionTotals()
	status.Servers = Servers(settings, totals)
	if err == nil {
		status.Users, status.Inbox, status.Outbox, err = r.Totals()
	}
	if err == nil {
		status.Tokens, err = r.TokensOfDay(time.Now())
	}
	if err == nil {
		status.Ignored, err = s.ignored(r)
	}
	if err == nil && !status.Running { // A running bot finds damage by itself.
		err = s.DB.Verify(ctx)
	}
	status.Problems = append([]health.Report{}, s.Health.Reports()...)
	if errors.Is(err, storage.ErrDamaged) {
		return status, nil
	}
	return status, err
}

// ignored leaves out those who have been let in since.
func (s *Service) ignored(r storage.Reader) (still []Ignored, err error) {
	for _, one := range s.Bot.Ignored() {
		if one.Sender.Member, err = r.Member(one.Sender.Address, one.Sender.Alias); err != nil {
			return nil, err
		}
		if user := s.describe(one.Sender); user.Access != access.Allowed {
			still = append(still, Ignored{user, one.Messages, one.LastAt})
		}
	}
	return still, nil
}

// Servers lists the configured servers, then the removed ones that still have connections.
func Servers(settings *config.Config, connections map[string]storage.Count) []Server {
	servers := []Server{}
	for _, name := range slices.Sorted(maps.Keys(settings.Servers)) {
		server := settings.Servers[name]
		shown, _ := url.Parse(server.URL) // Checked on loading.
		shown.User, shown.RawQuery = nil, ""
		servers = append(servers, Server{Name: name, Title: server.Title, URL: shown.String(), Connections: connections[name]})
	}
	for _, name := range slices.Sorted(maps.Keys(connections)) {
		if settings.Servers[name] == nil {
			servers = append(servers, Server{Name: name, Removed: true, Connections: connections[name]})
		}
	}
	return servers
}
