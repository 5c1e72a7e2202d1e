package signin

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"valet/internal/config"
	"valet/mcpclient"
	"valet/storage"
)

// Sessions is the mcpclient.Store in the database, where a session is sealed and goes with its user and sign-in.
type Sessions struct {
	*storage.DB
	swept atomic.Pointer[config.Config]
}

// endpoint identifies a server at its present address. It is keyed, since a URL or a header may hold a secret.
func endpoint(r storage.Reader, server *config.Server) string {
	text := fmt.Appendf(nil, "%q %q", server.Name, server.URL)
	for _, name := range slices.Sorted(maps.Keys(server.Headers)) {
		text = fmt.Appendf(text, " %q %q", name, server.Headers[name].Reveal())
	}
	return r.KeyedHash(string(text))
}

func sessionOf(r storage.Reader, owner mcpclient.Owner, server *config.Server) storage.MCPSession {
	return storage.MCPSession{User: storage.UserID(owner.User), Connection: owner.Grant, Endpoint: endpoint(r, server)}
}

// Session implements mcpclient.Store.
func (s *Sessions) Session(ctx context.Context, owner mcpclient.Owner, server *config.Server) ([]byte, error) {
	r := s.Read(ctx)
	return r.MCPSession(sessionOf(r, owner, server), time.Now())
}

// PutSession implements mcpclient.Store.
func (s *Sessions) PutSession(
	ctx context.Context, owner mcpclient.Owner, server *config.Server, state []byte, expires time.Time,
) error {
	return s.Write(ctx, func(tx *storage.Tx) error {
		return tx.PutMCPSession(sessionOf(tx.Reader, owner, server), state, expires)
	})
}

// LegacyUntil implements mcpclient.Store.
func (s *Sessions) LegacyUntil(ctx context.Context, server *config.Server) (time.Time, error) {
	r := s.Read(ctx)
	return r.LegacyUntil(endpoint(r, server))
}

// SetLegacyUntil implements mcpclient.Store.
func (s *Sessions) SetLegacyUntil(ctx context.Context, server *config.Server, until time.Time) error {
	return s.Write(ctx, func(tx *storage.Tx) error { return tx.SetLegacyUntil(endpoint(tx.Reader, server), until) })
}

// Sweep deletes the sessions of servers that have moved or gone, once for each configuration.
func (s *Sessions) Sweep(ctx context.Context, settings *config.Config) error {
	if s.swept.Load() == settings {
		return nil
	}
	err := s.Write(ctx, func(tx *storage.Tx) error {
		var configured []string
		for _, server := range settings.Servers {
			configured = append(configured, endpoint(tx.Reader, server))
		}
		return tx.DeleteEndpointsExcept(configured)
	})
	if err != nil {
		return fmt.Errorf("delete the sessions of former servers: %w", err)
	}
	s.swept.Store(settings)
	return nil
}
