package storage

import "time"

// table says what each job that covers all tables does with one. The conditions are SQL.
// DeleteUser needs no entry: foreign keys reach all but the audit and the channels' records.
type table struct {
	name   string
	key    string // The columns of its primary key, if its rows are resealed or pruned.
	serial bool   // The database gives out its ids, and Move continues them.
	place  string // With a "sealed" column: SQL for what place is given after the table's name.
	second string // A further sealed column. Its place is the row's, and then its name.

	expired   string                        // The rows that Prune deletes. $1 is now, less their life.
	life      func(Retention) time.Duration // Nil is none.
	pending   string                        // The rows that VoidPending deletes.
	forgotten bool                          // ForgetUser deletes a user's rows at once.
	inherited string                        // If Inherit moves a user's rows: the column that tells them apart.
}

const (
	userPrefix = `CAST(user_id AS TEXT) || '/' || `
	pastExpiry = `expires_at < $1`
	everyRow   = `TRUE`
)

// tables has each table after those that it refers to.
var tables = []table{
	{name: "activity", key: "minute, event",
		expired: `minute < $1`, life: func(Retention) time.Duration { return activityLife }},
	{name: "audit", key: "id", serial: true, place: `CAST(called_at AS TEXT) || '/' || server`,
		expired: `called_at < $1`, life: func(keep Retention) time.Duration { return keep.Audit }},
	{name: "channel_records", key: "channel, kind, person, name", expired: pastExpiry,
		place: `channel || '/' || kind || '/' || person || '/' || name`},
	{name: "directory"},
	{name: "former_users"},
	{name: "invitations", key: "code_hash", expired: pastExpiry, pending: everyRow}, // One may have been spent.
	{name: "mcp_endpoints"},
	{name: "members"},
	{name: "registrations", key: "id", place: "id"},
	{name: "replicas", serial: true, pending: everyRow}, // And so their leases.
	{name: "settings", key: "name", place: "name", expired: pastExpiry},
	{name: "users", key: "id", serial: true, pending: `forgotten`,
		expired: `successor_id IS NOT NULL AND changed_at < $1`,
		life:    func(Retention) time.Duration { return lockedLife }},
	{name: "attempts", key: "id", place: "id", forgotten: true, pending: attemptIsOpen},
	{name: "connections", key: "id", place: "id", second: "account", forgotten: true},
	{name: "documents", key: "user_id, name", place: userPrefix + "name", forgotten: true, inherited: "name",
		expired: pastExpiry, pending: `name = '` + StateDocument + `'`},
	{name: "inbox", key: "id", serial: true, place: userPrefix + "ref", pending: everyRow},
	{name: "leases"},
	{name: "mcp_sessions", key: "id", place: "id", forgotten: true, expired: pastExpiry,
		pending: everyRow}, // One may have been ended, or switched to another account.
	{name: "model_usage", key: "id", expired: usageExpired},
	{name: "outbox", key: "id", serial: true, place: userPrefix + "ref", pending: everyRow,
		expired: `queued_at < $1`, life: func(Retention) time.Duration { return undeliveredLife }},
	{name: "schedules", key: "ref", place: userPrefix + "ref", forgotten: true, inherited: "ref"},
	{name: "seen", key: "user_id, message_id",
		expired: `received_at < $1`, life: func(keep Retention) time.Duration { return keep.MessageIDs }},
}
