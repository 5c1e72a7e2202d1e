package mcpclient

import (
	"bytes"
	"context"
	"encoding/json"
	"math/rand/v2"
	"time"

	"valet/internal/config"
)

// Store keeps what outlives a process, for a server at its present address.
// A failure is logged and fails no request: what is not stored only costs round trips.
type Store interface {
	// Session returns what PutSession was given, or nil.
	Session(ctx context.Context, owner Owner, server *config.Server) ([]byte, error)
	// PutSession keeps a secret until expires, or for good if that is zero. A nil state deletes it.
	PutSession(ctx context.Context, owner Owner, server *config.Server, state []byte, expires time.Time) error
	// LegacyUntil returns until when the server is taken to need `initialize`, or zero.
	LegacyUntil(ctx context.Context, server *config.Server) (time.Time, error)
	SetLegacyUntil(ctx context.Context, server *config.Server, until time.Time) error
	// Shared reports whether other processes may be using the same sessions.
	Shared() bool
}

// storedHandshake is all that another process needs to go on in a server's session.
type storedHandshake struct {
	Server  serverInfo `json:"server"`
	ID      string     `json:"id,omitempty"`
	Cookies string     `json:"cookies,omitempty"`
	Opened  time.Time  `json:"opened"`
}

// restore returns the stored handshake, or nil.
func (s *session) restore(ctx context.Context) *handshake {
	store := s.pool.options.Store
	if store == nil {
		return nil
	}
	state, err := store.Session(ctx, s.owner, s.server)
	s.warn(ctx, "load an MCP session", err)
	var stored storedHandshake
	if json.Unmarshal(state, &stored) != nil {
		return nil
	}
	h := s.newHandshake()
	h.serverInfo, h.id, h.opened = stored.Server, stored.ID, stored.Opened
	h.cookies.restore(s.server.URL, stored.Cookies)
	// A request's id must be new in its session, whichever process used that before. Some servers have only 32 bits.
	h.lastID.Store(1<<24 + rand.Int64N(1<<30))
	h.stored, h.storedAt = state, time.Now()
	h.unconfirmed.Store(true)
	return h
}

// store keeps a handshake that has just worked. It is written again only for new cookies, and then rarely.
func (s *session) store(ctx context.Context, h *handshake) {
	s.storing.Lock()
	defer s.storing.Unlock()
	store := s.pool.options.Store
	if store == nil || h.ctx.Err() != nil || s.moved.Load() || time.Since(h.storedAt) < storeInterval {
		return
	}
	h.storedAt = time.Now()
	state, _ := json.Marshal(storedHandshake{h.serverInfo, h.id, h.cookies.header(s.server.URL), h.opened.UTC()})
	if len(state) > maxStoredBytes || bytes.Equal(state, h.stored) {
		return
	}
	var expires time.Time
	if h.id == "" {
		expires = h.opened.Add(maxSessionlessAge)
	}
	err := store.PutSession(ctx, s.owner, s.server, state, expires)
	if s.warn(ctx, "store an MCP session", err); err == nil {
		h.stored = state
	}
}

// unstore keeps a handshake from outliving this process, until it works again.
func (s *session) unstore(ctx context.Context, h *handshake) {
	s.storing.Lock()
	defer s.storing.Unlock()
	if h.stored != nil {
		s.warn(ctx, "delete an MCP session", s.pool.options.Store.PutSession(ctx, s.owner, s.server, nil, time.Time{}))
	}
	h.stored, h.storedAt = nil, time.Time{}
}

func (s *session) isStored(h *handshake) bool {
	s.storing.Lock()
	defer s.storing.Unlock()
	return h.stored != nil
}

// isLegacy reports whether the server is known to need `initialize`.
func (s *session) isLegacy(ctx context.Context) bool {
	store := s.pool.options.Store
	if store == nil {
		return false
	}
	until, err := store.LegacyUntil(ctx, s.server)
	s.warn(ctx, "load an MCP server's generation", err)
	return time.Now().Before(until)
}

// setLegacy says for how long every user's sessions open with `initialize`.
func (s *session) setLegacy(ctx context.Context, life time.Duration) {
	if store := s.pool.options.Store; store != nil {
		s.warn(ctx, "store an MCP server's generation", store.SetLegacyUntil(ctx, s.server, time.Now().Add(life)))
	}
}

func (s *session) warn(ctx context.Context, what string, err error) {
	if err != nil && ctx.Err() == nil {
		s.pool.options.Log.Warn("could not "+what, "server", s.server.Name, "error", err)
	}
}
