package turn

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"valet/channel"
	"valet/conversation/action"
	"valet/conversation/assistant"
	"valet/conversation/phrase"
	"valet/conversation/schedule/when"
	"valet/internal/config"
	"valet/internal/secret"
	"valet/storage"
)

// StateLife is how long approvals, lists, held results and held files are kept.
const StateLife = 24 * time.Hour

// Store is the user's records. Changes to them are committed with the turn.
type Store struct {
	t *Turn

	profile       *Profile // Loaded on first use.
	storedProfile []byte
}

// Read ignores a cancellation, since a cancelled turn still has to say so.
func (s *Store) Read(ctx context.Context) storage.Reader {
	return s.t.env.DB.Read(context.WithoutCancel(ctx))
}

// Stage adds a change to the next commit.
func (s *Store) Stage(change func(*storage.Tx) error) { s.t.dispatched.Stage(change) }

// Post queues an item for a later turn of this user.
func (s *Store) Post(kind string, body []byte) {
	s.Stage(func(tx *storage.Tx) error { return s.t.env.Dispatcher.Post(tx, s.t.User.ID, kind, body) })
}

// Document returns nil for one that is missing. A damaged one is deleted, and the user is told.
func (s *Store) Document(ctx context.Context, name string) ([]byte, error) {
	value, err := s.Read(ctx).DocumentOrDamage(s.t.User.ID, name, s.t.Now())
	kind, _ := phrase.FirstWord(name)
	if errors.Is(err, secret.ErrUnsealable) {
		s.Delete(name)
		s.t.dispatched.Send(channel.Reply{Text: phrase.Damaged[kind].Spans(s.t.Language)})
	} else if err != nil {
		return nil, fmt.Errorf("load the %s: %w", kind, err)
	}
	return value, nil
}

// LargeDocument reads a document that may have to wait for room in the budget.
func (s *Store) LargeDocument(
	ctx context.Context, name string, hold func(context.Context, int64) error,
) ([]byte, error) {
	size, err := s.Read(ctx).DocumentSize(s.t.User.ID, name, s.t.Now())
	if err == nil {
		err = hold(ctx, size)
	}
	if err != nil {
		return nil, err
	}
	return s.Document(ctx, name)
}

// Keep stores a document for a while or, if life is zero, for good.
func (s *Store) Keep(name string, value []byte, life time.Duration) {
	var expires time.Time
	if life > 0 {
		expires = s.t.Now().Add(life)
	}
	s.Stage(func(tx *storage.Tx) error { return tx.PutDocument(s.t.User.ID, name, value, expires) })
}

// Delete removes a document.
func (s *Store) Delete(name string) { s.Keep(name, nil, 0) }

// Forget erases the user.
func (s *Store) Forget() {
	s.profile, s.t.Results.More, s.t.Results.Index = nil, nil, ResultIndex{}
	s.Stage(func(tx *storage.Tx) error { return tx.ForgetUser(s.t.User.ID) })
}

// ProfileDocument is the name under which a Profile is stored.
const ProfileDocument = "profile"

// Profile is what lasts about a user, besides their sign-ins, history and schedules.
type Profile struct {
	Languages
	Zone      string            `json:"zone,omitempty"`
	Open      map[string]string `json:"open,omitempty"` // The address of each connected server that has no sign-in.
	Always    []Standing        `json:"always,omitempty"`
	Trusted   []Trust           `json:"trusted,omitempty"`
	Unsettled []Unsettled       `json:"unsettled,omitempty"`
	Receipts  []Receipt         `json:"receipts,omitempty"`
}

// Standing is a yes to every call of one tool, in one account.
type Standing struct {
	Server      string `json:"server"`
	Tool        string `json:"tool"`
	Connection  string `json:"connection"`
	Fingerprint string `json:"fingerprint"`
	Definition  string `json:"definition,omitempty"` // The tool's action.Definition.
	// ReadsAt makes it the user's word that the tool only reads, in any account, at the server of this address.
	ReadsAt string `json:"reads_at,omitempty"`
}

func (p *Profile) vouched(server *config.Server) (tools action.Vouched) {
	for _, s := range p.Always {
		if s.Server == server.Name && s.ReadsAt == server.URL {
			if tools == nil {
				tools = action.Vouched{}
			}
			tools[s.Tool] = s.Definition
		}
	}
	return tools
}

// Trust is a lasting yes to a flow of data. It lapses if the admin gives the recipient another address.
type Trust struct {
	assistant.Flow
	URL   string            `json:"url"`
	Tools map[string]string `json:"tools,omitzero"` // The action.Definition of each tool that it covers.
}

// Unsettled is a write that has left, and of which no answer has shown what became.
type Unsettled struct {
	action.Call
	At time.Time `json:"at"`
}

// Receipt is a server's word that it has stored a report.
type Receipt struct {
	Server string    `json:"server"`
	ID     string    `json:"id"`
	At     time.Time `json:"at"`
}

// Profile returns the user's profile. Changes to it are saved with the turn.
func (s *Store) Profile(ctx context.Context) (*Profile, error) {
	if s.profile != nil {
		return s.profile, nil
	}
	stored, err := s.Document(ctx, ProfileDocument)
	if err != nil {
		return nil, err
	}
	p, err := Decode[struct {
		Profile
		Unconfirmed *action.Call // Format 1 kept one unsettled write, a report.
	}](stored)
	if err != nil {
		return nil, fmt.Errorf("decode the profile: %w", err)
	}
	if p.Unconfirmed != nil {
		p.Unsettled = append(p.Unsettled, Unsettled{*p.Unconfirmed, s.t.Now()})
	}
	s.profile, s.storedProfile = &p.Profile, Encode(p.Profile)
	return s.profile, nil
}

// SaveProfile stages the profile if it has changed.
func (s *Store) SaveProfile() {
	if s.profile == nil {
		return
	}
	if encoded := Encode(s.profile); !bytes.Equal(encoded, s.storedProfile) {
		s.storedProfile = encoded
		s.Keep(ProfileDocument, encoded, 0)
	}
}

// Location returns the user's time zone, or UTC until they have named one.
func (p *Profile) Location() *time.Location { return Location(p.Zone) }

// Location returns a stored time zone, or UTC for none.
func Location(name string) *time.Location {
	if name != "" {
		if zone, err := when.Zone(name); err == nil {
			return zone
		}
	}
	return time.UTC
}
