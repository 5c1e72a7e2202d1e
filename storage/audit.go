package storage

import "time"

// AuditEntry records one tool call, without its arguments or result.
type AuditEntry struct {
	User     UserID
	At       time.Time
	Server   string
	Tool     string
	Origin   string // "command", "model", "schedule" or "check".
	Approval string // "user" or "standing" for a write; empty for a read.
	Outcome  string
}

// AddAudit appends to the audit trail.
func (tx *Tx) AddAudit(e AuditEntry) error {
	return tx.exec(`INSERT INTO audit (user_id, called_at, server, tool, origin, approval, outcome) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		int64(e.User), e.At.UnixMilli(), e.Server, storable(e.Tool), e.Origin, e.Approval, e.Outcome)
}

// keepAddress lets the audit name a user who is about to lose their address.
func (tx *Tx) keepAddress(user UserID) error {
	return tx.exec(`INSERT INTO former_users (user_id, address, alias)
		SELECT id, address, alias FROM users WHERE id = $1 AND address IS NOT NULL
		ON CONFLICT (user_id) DO UPDATE SET address = excluded.address, alias = excluded.alias`, int64(user))
}

const (
	isRead    = `approval = ''`
	unaudited = `NOT EXISTS (SELECT 1 FROM audit WHERE audit.user_id = former_users.user_id)`
	// formerlyAt selects those who had either of the addresses $1 and $2.
	formerlyAt = `SELECT user_id FROM former_users WHERE address IN ($1, $2) OR alias IN ($1, $2)`
)

// keepOnlyWrites deletes a leaving user's reads from the audit. Their writes stay, so that nobody can erase their
// own trail, and their address stays only if they have any.
func (tx *Tx) keepOnlyWrites(user UserID) error {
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

// EraseAudit deletes the entries of every former user with this person's address or alias.
func (tx *Tx) EraseAudit(person User) error {
	tx.noteErasure()
	for _, table := range []string{"audit", "former_users"} {
		err := tx.exec(`DELETE FROM `+table+` WHERE user_id IN (`+formerlyAt+`)`, person.Address, person.Alias)
		if err != nil {
			return err
		}
	}
	return nil
}

// pruneFormerUsers does for locked users who have been pruned what keepOnlyWrites does,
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
