package storage

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"time"
)

// Invitation is one that has not been used. Its code is not stored.
type Invitation struct {
	ID        string
	Member    Member // What its sender becomes.
	ExpiresAt time.Time
}

// InvitationID names an invitation without giving its code away.
func InvitationID(code string) string { return hashCode(code)[:10] }

const (
	invitationID      = `substr(code_hash, 1, 10)`
	invitationColumns = invitationID + `, expires_at, servers, role, name`
)

func scanInvitation(row scanner) (i Invitation, err error) {
	var member memberColumns
	if err = row.Scan(&i.ID, timeColumn{&i.ExpiresAt}, &member.servers, &member.role, &member.name); err == nil {
		i.Member = *member.decode()
	}
	return i, err
}

// AddInvitation lets whoever first sends code, before it expires, become a member.
func (tx *Tx) AddInvitation(code string, m Member, expires time.Time) error {
	return tx.exec(`INSERT INTO invitations (code_hash, servers, role, name, expires_at) VALUES ($1, $2, $3, $4, $5)`,
		hashCode(code), m.encodeServers(), m.Role, storable(m.Name), millis(expires))
}

// Invitations returns those that still work, the first to expire first.
func (r Reader) Invitations(now time.Time) ([]Invitation, error) {
	return collect(r, scanInvitation, `SELECT `+invitationColumns+` FROM invitations WHERE expires_at > $1
		ORDER BY expires_at, code_hash`, millis(now))
}

// TakeInvitation spends an invitation, and returns nil if code is not a live one.
func (tx *Tx) TakeInvitation(code string, now time.Time) (*Member, error) {
	taken, err := tx.deleteInvitation(`code_hash`, hashCode(code), now)
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return &taken.Member, err
}

// CancelInvitation deletes the invitation with an id. It fails with ErrNotFound if that is not a live one.
func (tx *Tx) CancelInvitation(id string, now time.Time) (Invitation, error) {
	return tx.deleteInvitation(invitationID, id, now)
}

func (tx *Tx) deleteInvitation(by, value string, now time.Time) (Invitation, error) {
	return scanInvitation(tx.row(`DELETE FROM invitations WHERE `+by+` = $1 AND expires_at > $2
		RETURNING `+invitationColumns, value, millis(now)))
}

func hashCode(code string) string {
	sum := sha256.Sum256([]byte(code))
	return hex.EncodeToString(sum[:])
}
