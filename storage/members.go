package storage

import (
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"time"
)

// Member is an admin's rule for one address. It overrides the configuration's allow list.
type Member struct {
	Address string   // Set by Members only.
	Removed bool     // They are not served at all.
	Servers []string // Those that they may use; none means all.
}

// MayUse reports whether the member may use a server. Someone who is no member is not restricted.
func (m *Member) MayUse(server string) bool {
	return m == nil || !m.Removed && (len(m.Servers) == 0 || slices.Contains(m.Servers, server))
}

func (m Member) encode() string {
	switch {
	case m.Removed:
		return ""
	case len(m.Servers) == 0:
		return "*"
	}
	return strings.Join(m.Servers, ",")
}

func memberOf(servers sql.NullString) *Member {
	switch {
	case !servers.Valid:
		return nil
	case servers.String == "":
		return &Member{Removed: true}
	case servers.String == "*":
		return &Member{}
	}
	return &Member{Servers: strings.Split(servers.String, ",")}
}

// Member returns the rule for a person with this address and alias, or nil. A removal outweighs the rest.
func (r Reader) Member(address, alias string) (*Member, error) {
	servers, err := column[sql.NullString](r.row(`SELECT min(servers) FROM members WHERE address IN ($1, $2)`, address, alias))
	return memberOf(servers), err
}

// Members returns a page of members, starting after the given address.
func (r Reader) Members(after string, limit int) ([]Member, error) {
	return collect(r, func(row scanner) (Member, error) {
		var address string
		var servers sql.NullString
		if err := row.Scan(&address, &servers); err != nil {
			return Member{}, err
		}
		member := *memberOf(servers)
		member.Address = address
		return member, nil
	}, `SELECT address, servers FROM members WHERE address > $1 ORDER BY address LIMIT $2`, after, limit)
}

// SetMember replaces the rule for the person at address, under whichever of their addresses it stood.
func (tx *Tx) SetMember(address string, m Member) error {
	if user, err := tx.FindUser(address); err == nil {
		if err := tx.exec(`DELETE FROM members WHERE address IN ($1, $2)`, user.Address, user.Alias); err != nil {
			return err
		}
	} else if !errors.Is(err, ErrNotFound) {
		return err
	}
	return tx.exec(`INSERT INTO members (address, servers) VALUES ($1, $2)
		ON CONFLICT (address) DO UPDATE SET servers = excluded.servers`, address, m.encode())
}

// AddInvitation lets whoever first sends code, before it expires, become a member.
func (tx *Tx) AddInvitation(code string, m Member, expires time.Time) error {
	return tx.exec(`INSERT INTO invitations (code_hash, servers, expires_at) VALUES ($1, $2, $3)`, hashCode(code), m.encode(), millis(expires))
}

// TakeInvitation spends an invitation, and returns nil if code is not a live one.
func (tx *Tx) TakeInvitation(code string, now time.Time) (*Member, error) {
	servers, err := column[sql.NullString](tx.row(`DELETE FROM invitations WHERE code_hash = $1 AND expires_at > $2 RETURNING servers`,
		hashCode(code), millis(now)))
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return memberOf(servers), err
}

func hashCode(code string) string {
	sum := sha256.Sum256([]byte(code))
	return hex.EncodeToString(sum[:])
}
