package storage

import (
	"slices"
	"strings"
	"time"
)

// Connection is a user's sign-in at a server. Its tokens are in Body.
type Connection struct {
	ID         string
	User       UserID
	Server     string
	Verified   bool
	Version    int64
	Refreshing bool // A refresh has left, and its outcome is not stored.
	UsedAt     time.Time
	DueAt      time.Time // When the sweep next has work on it.
	ExpiresAt  time.Time // Of the access token; zero if unknown.
	EndsAt     time.Time // Of the sign-in; zero if unknown.
	Account    Account   // Only SetAccount stores it.
	Body       []byte    // Nil if it does not open. The row still has to be replaced or deleted.
}

// Account is whose account a connection was in when that was last read.
type Account struct {
	Name      string // Such as "Heron Labs (alice@example.com)". Empty if unknown.
	AllowedBy string // The entry of the server's accounts that it matched, if any.
}

const connectionColumns = `id, user_id, server, verified, version, used_at, due_at, expires_at, ends_at, refreshing,
	account`

func accountPlace(connection string) string { return place("connections", connection, "account") }

func (r Reader) scanConnectionHead(row scanner, rest ...any) (c Connection, err error) {
	var account []byte
	err = row.Scan(append([]any{&c.ID, &c.User, &c.Server, &c.Verified, &c.Version,
		timeColumn{&c.UsedAt}, timeColumn{&c.DueAt}, timeColumn{&c.ExpiresAt}, timeColumn{&c.EndsAt}, &c.Refreshing,
		&account}, rest...)...)
	c.Account.Name, c.Account.AllowedBy = r.unsealPair(accountPlace(c.ID), account)
	return c, err
}

func (r Reader) scanConnection(row scanner) (Connection, error) {
	var sealed []byte
	c, err := r.scanConnectionHead(row, &sealed)
	if err == nil {
		c.Body, err = missingIfDamaged(r.unsealOwned(place("connections", c.ID), c.User, c.Server, sealed))
	}
	return c, err
}

// ConnectionsAt returns a user's connections to a server, the verified one first.
func (r Reader) ConnectionsAt(user UserID, server string) ([]Connection, error) {
	return collect(r, r.scanConnection, `SELECT `+connectionColumns+`, sealed FROM connections
		WHERE user_id = $1 AND server = $2 ORDER BY verified DESC`, int64(user), server)
}

// Connections returns a user's connections by server, the verified one of each first.
func (r Reader) Connections(user UserID) ([]Connection, error) {
	// Every turn asks. An order that is not the index's own would have the database set up a sort.
	all, err := collect(r, r.scanConnection, `SELECT `+connectionColumns+`, sealed FROM connections
		WHERE user_id = $1 ORDER BY server DESC, verified DESC`, int64(user))
	slices.SortStableFunc(all, func(a, b Connection) int { return strings.Compare(a.Server, b.Server) })
	return all, err
}

// ConnectionSummaries returns, without their bodies, a user's connections in use.
// Their UsedAt is exact: the row's may be minutes old, but the audit has the last request.
func (r Reader) ConnectionSummaries(user UserID) ([]Connection, error) {
	return collect(r, func(row scanner) (Connection, error) {
		var requested time.Time
		c, err := r.scanConnectionHead(row, timeColumn{&requested})
		if requested.After(c.UsedAt) {
			c.UsedAt = requested
		}
		return c, err
	}, `SELECT `+connectionColumns+`, (SELECT called_at FROM audit
			WHERE audit.user_id = c.user_id AND audit.server = c.server AND origin <> '' ORDER BY audit.id DESC LIMIT 1)
		FROM connections c WHERE user_id = $1 AND (verified OR NOT EXISTS (
			SELECT 1 FROM connections WHERE user_id = $1 AND server = c.server AND verified))
		ORDER BY server`, int64(user))
}

// AddConnection stores a new, unverified connection in place of any other that awaits verification.
func (tx *Tx) AddConnection(c Connection) error {
	if err := tx.exec(`DELETE FROM connections WHERE user_id = $1 AND server = $2 AND NOT verified`, int64(c.User), c.Server); err != nil {
		return err
	}
	return tx.exec(`INSERT INTO connections (`+connectionColumns+`, sealed)
		VALUES ($1, $2, $3, FALSE, $4, $5, $6, $7, $8, FALSE, NULL, $9)`,
		c.ID, int64(c.User), c.Server, c.Version, c.UsedAt.UnixMilli(), c.DueAt.UnixMilli(), millis(c.ExpiresAt), millis(c.EndsAt),
		tx.sealOwned(place("connections", c.ID), c.User, c.Server, c.Body))
}

// SwapConnection stores c as the version after c.Version. A nil Body leaves the stored one.
// It fails with ErrNotFound if the connection has changed or gone since it was read.
func (tx *Tx) SwapConnection(c Connection) error {
	var sealed []byte
	if c.Body != nil {
		sealed = tx.sealOwned(place("connections", c.ID), c.User, c.Server, c.Body)
	}
	return tx.mustAffect(`UPDATE connections SET version = version + 1, verified = $3,
		used_at = CASE WHEN used_at > $4 THEN used_at ELSE $4 END, due_at = $5, expires_at = $6, ends_at = $7,
		refreshing = $8, sealed = COALESCE($9, sealed)
		WHERE id = $1 AND version = $2`,
		c.ID, c.Version, c.Verified, c.UsedAt.UnixMilli(), c.DueAt.UnixMilli(), millis(c.ExpiresAt), millis(c.EndsAt),
		c.Refreshing, sealed)
}

// BeginRefresh records that a refresh of c is leaving, and makes c due by the given time in case none is stored.
// It fails as SwapConnection does.
func (tx *Tx) BeginRefresh(c Connection, due time.Time) error {
	return tx.mustAffect(`UPDATE connections SET refreshing = TRUE, due_at = $3 WHERE id = $1 AND version = $2`,
		c.ID, c.Version, due.UnixMilli())
}

// ResumeRefreshes makes the connections whose refresh has no stored outcome the longest overdue.
func (tx *Tx) ResumeRefreshes() error {
	return tx.exec(`UPDATE connections SET due_at = 0 WHERE refreshing`)
}

// RewindConnections brings every due time and last use that lies ahead back to now.
func (tx *Tx) RewindConnections(now time.Time) error {
	return tx.exec(`UPDATE connections SET due_at = CASE WHEN due_at < $1 THEN due_at ELSE $1 END,
		used_at = CASE WHEN used_at < $1 THEN used_at ELSE $1 END`, now.UnixMilli())
}

// TouchConnection records a use, which may bring the due time forward.
func (tx *Tx) TouchConnection(id string, used, due time.Time) error {
	return tx.exec(`UPDATE connections SET used_at = $2, due_at = CASE WHEN due_at < $3 THEN due_at ELSE $3 END WHERE id = $1`,
		id, used.UnixMilli(), due.UnixMilli())
}

// SetAccount records whose account a connection is in.
func (tx *Tx) SetAccount(id string, a Account) error {
	return tx.exec(`UPDATE connections SET account = $2 WHERE id = $1`,
		id, tx.sealPair(accountPlace(id), a.Name, a.AllowedBy))
}

// DeleteConnection deletes a connection, whatever its version.
func (tx *Tx) DeleteConnection(id string) error {
	return tx.exec(`DELETE FROM connections WHERE id = $1`, id)
}

// EndConnection deletes c. It fails with ErrNotFound if c has changed or gone since it was read.
func (tx *Tx) EndConnection(c Connection) error {
	return tx.mustAffect(`DELETE FROM connections WHERE id = $1 AND version = $2`, c.ID, c.Version)
}

// ServersDue lists the servers with connections that are due. It hops through the index from
// one server to the next, so its cost does not depend on the number of connections.
func (r Reader) ServersDue(now time.Time) ([]string, error) {
	return collect(r, column[string], `WITH RECURSIVE servers (name) AS (
			SELECT min(server) FROM connections
			UNION ALL
			SELECT (SELECT min(server) FROM connections WHERE server > name) FROM servers WHERE name IS NOT NULL)
		SELECT name FROM servers WHERE (SELECT min(due_at) FROM connections WHERE server = name) <= $1`, now.UnixMilli())
}

// ClaimConnections returns, without their bodies, up to limit of a server's longest overdue connections,
// and hides them from other claims until the given time.
func (tx *Tx) ClaimConnections(server string, now, until time.Time, limit int) ([]Connection, error) {
	return collect(tx.Reader, func(row scanner) (Connection, error) { return tx.scanConnectionHead(row) },
		`WITH due AS MATERIALIZED (SELECT id FROM connections WHERE server = $1 AND due_at <= $2 ORDER BY due_at LIMIT $4`+skipLocked+`)
		UPDATE connections SET due_at = $3 WHERE id IN (SELECT id FROM due) RETURNING `+connectionColumns,
		server, now.UnixMilli(), until.UnixMilli(), limit)
}
