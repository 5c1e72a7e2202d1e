package storage

import (
	"slices"
	"time"
)

// MCPSession names a user's session at an MCP server. It is deleted with its user, connection or endpoint.
type MCPSession struct {
	User       UserID
	Connection string // Empty at a server with no sign-in.
	Endpoint   string
}

func (s MCPSession) id() string { return s.User.String() + "/" + s.Connection + "/" + s.Endpoint }

// MCPSession returns a session's state, or nil if it is missing, expired or damaged.
func (r Reader) MCPSession(s MCPSession, now time.Time) ([]byte, error) {
	return missingIfDamaged(r.sealedValue(place("mcp_sessions", s.id()),
		`SELECT sealed FROM mcp_sessions WHERE id = $1 AND (expires_at IS NULL OR expires_at > $2)`,
		s.id(), now.UnixMilli()))
}

// PutMCPSession stores a session's state until expires, or for good if that is zero. A nil state removes it.
// It stores nothing if the user or the connection has gone meanwhile.
func (tx *Tx) PutMCPSession(s MCPSession, state []byte, expires time.Time) error {
	if state == nil {
		return tx.exec(`DELETE FROM mcp_sessions WHERE id = $1`, s.id())
	}
	if err := tx.exec(`INSERT INTO mcp_endpoints (id) VALUES ($1) ON CONFLICT DO NOTHING`, s.Endpoint); err != nil {
		return err
	}
	return tx.exec(`INSERT INTO mcp_sessions (id, user_id, connection_id, endpoint_id, expires_at, sealed)
		SELECT $1, id, NULLIF($3, ''), $4, $5, $6 FROM users
		WHERE id = $2 AND ($3 = '' OR EXISTS (SELECT 1 FROM connections WHERE id = $3))
		ON CONFLICT (id) DO UPDATE SET expires_at = excluded.expires_at, sealed = excluded.sealed`,
		s.id(), int64(s.User), s.Connection, s.Endpoint, millis(expires),
		tx.seal(place("mcp_sessions", s.id()), state))
}

// LegacyUntil returns the time that SetLegacyUntil was given, or zero.
func (r Reader) LegacyUntil(endpoint string) (until time.Time, err error) {
	err = r.row(`SELECT max(legacy_until) FROM mcp_endpoints WHERE id = $1`, endpoint).Scan(timeColumn{&until})
	return until, err
}

// SetLegacyUntil records how long an endpoint is taken to need `initialize`.
func (tx *Tx) SetLegacyUntil(endpoint string, until time.Time) error {
	return tx.exec(`INSERT INTO mcp_endpoints (id, legacy_until) VALUES ($1, $2)
		ON CONFLICT (id) DO UPDATE SET legacy_until = excluded.legacy_until`, endpoint, millis(until))
}

// DeleteEndpointsExcept deletes all other endpoints, and so their sessions.
func (tx *Tx) DeleteEndpointsExcept(kept []string) error {
	stored, err := collect(tx.Reader, column[string], `SELECT id FROM mcp_endpoints`)
	for _, id := range stored {
		if err == nil && !slices.Contains(kept, id) {
			err = tx.exec(`DELETE FROM mcp_endpoints WHERE id = $1`, id)
		}
	}
	return err
}
