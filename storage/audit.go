package storage

import (
	"cmp"
	"strconv"
	"time"
)

// AuditKind says what an audit entry records.
type AuditKind string

// The kinds of entry.
const (
	AuditCall        AuditKind = "call"
	AuditResource    AuditKind = "resource"
	AuditPrompt      AuditKind = "prompt"
	AuditSignIn      AuditKind = "sign_in"
	AuditSignOut     AuditKind = "sign_out"
	AuditToolChanged AuditKind = "tool_changed"
	AuditAdmin       AuditKind = "admin"
)

// AuditKinds lists them all.
var AuditKinds = []AuditKind{
	AuditCall, AuditResource, AuditPrompt, AuditSignIn, AuditSignOut, AuditToolChanged, AuditAdmin,
}

// Outcomes that are not a server's answer.
const (
	OutcomeDone    = "done"
	OutcomeRefused = "refused" // By a role, or the rule on accounts.
	OutcomeError   = "error"
)

// AuditEntry records one event, without arguments or results.
type AuditEntry struct {
	Kind     AuditKind // Empty is AuditCall.
	User     UserID    // Zero for an admin's action that concerns no user.
	Address  string    // Without a User: the person whom it concerns, if any.
	At       time.Time
	Server   string
	Account  string // Whose account the connection was in, as last read.
	Tool     string // Or the resource, the prompt, or the admin's action.
	Origin   string // Of a request: "command", "model", "schedule" or "check".
	Approval string // "user" or "standing" for a write; empty for all else.
	Outcome  string
	Detail   string // Why it failed or ended, or what the admin set. Never a server's words.
}

// AdminAction is the entry for something that the admin has done, to a person or else to the zero user.
func AdminAction(name string, person User, detail string, at time.Time) AuditEntry {
	return AuditEntry{
		Kind: AuditAdmin, User: person.ID, Address: cmp.Or(person.Alias, person.Address), At: at,
		Tool: name, Outcome: OutcomeDone, Detail: detail,
	}
}

// place has no id, which the insert gives out, and no user, whom Inherit changes.
func (e AuditEntry) place() string {
	return place("audit", strconv.FormatInt(e.At.UnixMilli(), 10), e.Server)
}

// AddAudit appends to the audit trail. It seals what came from the user's account: its name, and a resource's address.
func (tx *Tx) AddAudit(e AuditEntry) error {
	if e.User != 0 {
		e.Address = "" // It is the user's, and goes when they do.
	}
	var resource string
	if e.Kind == AuditResource {
		resource, e.Tool = e.Tool, ""
	}
	return tx.exec(`INSERT INTO audit
		(kind, user_id, address, called_at, server, tool, origin, approval, outcome, detail, sealed)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`,
		string(cmp.Or(e.Kind, AuditCall)), int64(e.User), e.Address, e.At.UnixMilli(), e.Server, storable(e.Tool),
		e.Origin, e.Approval, e.Outcome, storable(e.Detail), tx.sealPair(e.place(), e.Account, resource))
}

// keepAddress lets the audit name a user who is about to lose their address.
func (tx *Tx) keepAddress(user UserID) error {
	return tx.exec(`INSERT INTO former_users (user_id, address, alias)
		SELECT id, address, alias FROM users WHERE id = $1 AND address IS NOT NULL
		ON CONFLICT (user_id) DO UPDATE SET address = excluded.address, alias = excluded.alias`, int64(user))
}

const (
	isWrite   = `approval <> ''`
	isRead    = `approval = '' AND kind IN ('call', 'resource', 'prompt')`
	unaudited = `NOT EXISTS (SELECT 1 FROM audit WHERE audit.user_id = former_users.user_id)`
	// formerlyAt selects those who had either of the addresses $1 and $2.
	formerlyAt = `SELECT user_id FROM former_users WHERE address IN ($1, $2) OR alias IN ($1, $2)`
)

// dropSignInsOfReader deletes all but the admin's entries of a user who has never written to a server.
func (tx *Tx) dropSignInsOfReader(user UserID) error {
	return tx.exec(`DELETE FROM audit WHERE user_id = $1 AND kind <> 'admin'
		AND NOT EXISTS (SELECT 1 FROM audit WHERE user_id = $1 AND `+isWrite+`)`, int64(user))
}

// dropReads deletes a leaving user's reads from the audit. The rest stays, so that nobody can erase their
// own trail, and their address stays only if anything does.
func (tx *Tx) dropReads(user UserID) error {
	if err := tx.exec(`DELETE FROM audit WHERE user_id = $1 AND `+isRead, int64(user)); err != nil {
		return err
	}
	if err := tx.keepAddress(user); err != nil {
		return err
	}
	return tx.exec(`DELETE FROM former_users WHERE user_id = $1 AND `+unaudited, int64(user))
}

// InAudit reports whether the audit names a former user with this person's address or alias.
func (r Reader) InAudit(person User) (bool, error) {
	return column[bool](r.row(`SELECT EXISTS (`+formerlyAt+`)`, person.Address, person.Alias))
}

// WritesInAudit reports whether the audit has a write of a former user with this person's address or alias.
func (r Reader) WritesInAudit(person User) (bool, error) {
	return column[bool](r.row(`SELECT EXISTS (SELECT 1 FROM audit WHERE user_id IN (`+formerlyAt+`) AND `+isWrite+`)`,
		person.Address, person.Alias))
}

// EraseAudit deletes the entries on this person's address or alias, and those of every former user who had one.
func (tx *Tx) EraseAudit(person User) error {
	tx.noteErasure()
	for _, table := range []string{"audit", "former_users"} {
		err := tx.exec(`DELETE FROM `+table+` WHERE user_id IN (`+formerlyAt+`)`, person.Address, person.Alias)
		if err != nil {
			return err
		}
	}
	return tx.exec(`DELETE FROM audit WHERE user_id = 0 AND address <> '' AND address IN ($1, $2)`,
		person.Address, person.Alias)
}

// pruneFormerUsers does for locked users who have been pruned what dropReads does,
// and drops the addresses that the audit no longer needs.
func (tx *Tx) pruneFormerUsers() error {
	const gone = `NOT EXISTS (SELECT 1 FROM users WHERE id = former_users.user_id)`
	err := tx.exec(`DELETE FROM audit WHERE ` + isRead + `
		AND user_id IN (SELECT user_id FROM former_users WHERE ` + gone + `)`)
	if err != nil {
		return err
	}
	return tx.exec(`DELETE FROM former_users WHERE ` + gone + ` AND ` + unaudited)
}
