// Package admin is all that an admin can ask of a bot. The commands and the dashboard only show it.
// Names and tool names in its results are as they came from outside: escape them where they are shown.
package admin

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"valet/channel"
	"valet/channel/whatsapp"
	"valet/conversation"
	"valet/internal/config"
	"valet/internal/health"
	"valet/storage"
)

// Service answers for one bot, running or not. It is safe for concurrent use.
type Service struct {
	DB         *storage.DB
	Bot        *conversation.Bot
	Config     func() *config.Config
	Health     *health.Tracker
	HTTP       func(adminURL string) *http.Client
	Version    string
	ConfigFile string // Empty if the configuration came from no file.
	Channels   []channel.Channel
	WhatsApp   *whatsapp.Channel // Nil unless that channel is on.

	// A stopped bot has neither of these.
	Started     time.Time
	Reconfigure func(apply bool) (Reloaded, error)
}

// ErrStopped is the answer to what only a running bot can do.
var ErrStopped = errors.New("the bot is not running; start it with `bot serve`")

const defaultPage = 50

// MaxPage is the most rows that a page holds.
const MaxPage = 1000

func pageSize(limit int) (int, error) {
	if limit < 0 || limit > MaxPage {
		return 0, fmt.Errorf("a page holds 1 to %d rows", MaxPage)
	}
	return cmp.Or(limit, defaultPage), nil
}

var (
	errCursor = errors.New("that is not the place of a page; copy it from the end of the page before")
	errSilent = errors.New("has not written to the bot; see `bot users list`")
)

// find returns the user whom an admin means by a phone number, an address or "id:7".
// If it fails with errSilent, the user holds the address alone. An unknown id comes back with its error too.
func (s *Service) find(r storage.Reader, typed string) (storage.User, error) {
	if digits, byID := strings.CutPrefix(typed, "id:"); byID {
		id, _ := strconv.ParseInt(digits, 10, 64) // Nobody has the id 0.
		user, err := r.User(storage.UserID(id))
		if errors.Is(err, storage.ErrNotFound) || err == nil && user.Address == "" {
			return storage.User{ID: storage.UserID(id)}, fmt.Errorf("there is no user %s; see `bot users list`", typed)
		}
		return user, err
	}
	address, err := config.Address(typed)
	if err != nil {
		return storage.User{}, fmt.Errorf("%q: %w", typed, err)
	}
	// Where WhatsApp is reached through the Cloud API alone, that is where a bare number writes from.
	if settings := s.Config(); settings.CloudAPI != nil && !settings.WhatsApp.Enabled && !strings.Contains(strings.ToLower(typed), "whatsapp:") {
		address = strings.Replace(address, "whatsapp:+", "cloudapi:+", 1)
	}
	if strings.HasSuffix(address, ":*") {
		return storage.User{}, fmt.Errorf("name one person; %s belongs under access.allow in the configuration", address)
	}
	user, err := r.FindUser(address)
	if errors.Is(err, storage.ErrNotFound) {
		return storage.User{Address: address}, fmt.Errorf("%s %w", address, errSilent)
	}
	return user, err
}

// ServerNamed returns a configured server, by its name in any letter case.
func ServerNamed(settings *config.Config, typed string) (*config.Server, error) {
	servers := settings.Servers
	if server := servers[strings.ToLower(strings.TrimSpace(typed))]; server != nil {
		return server, nil
	}
	return nil, fmt.Errorf("there is no server %q; the configuration has: %s", typed,
		cmp.Or(strings.Join(slices.Sorted(maps.Keys(servers)), ", "), "none"))
}
