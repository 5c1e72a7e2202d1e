package storage

import (
	"database/sql"
	"errors"
	"slices"
	"strings"
)

// Member is an admin's rule for one address. It overrides the configuration's allow list.
type Member struct {
	Address string   // Set by Members only.
	Removed bool     // They are not served at all.
	Servers []string // Those that they may use; none means all.
	Role    string
	Name    string // What the admin calls them.
}

// MayUse reports whether the member may use a server. Someone who is no member is not restricted.
func (m *Member) MayUse(server string) bool {
	return m == nil || !m.Removed && (len(m.Servers) == 0 || slices.Contains(m.Servers, server))
}

func (m Member) encodeServers() string {
	switch {
	case m.Removed:
		return ""
	case len(m.Servers) == 0:
		return "*"
	}
	return strings.Join(m.Servers, ",")
}

// memberColumns are a member as stored. They are NULL for someone who is none.
type memberColumns struct{ servers, role, name sql.NullString }

func (c memberColumns) decode() *Member {
	if !c.servers.Valid {
		return nil
	}
	member := &Member{Removed: c.servers.String == "", Role: c.role.String, Name: c.name.String}
	if !member.Removed && c.servers.String != "*" {
		member.Servers = strings.Split(c.servers.String, ",")
	}
	return member
}

// A person's number and id can each get a rule before the network shows that they belong together.
// Then a removal outweighs a limit, a limit outweighs none, and two roles are both kept: see HasTwoRoles.
const (
	ownServers = `COALESCE(min(NULLIF(servers, '*')), min(servers))`
	ownRole    = `CASE WHEN min(role) IN ('', max(role)) THEN max(role) ELSE min(role) || ',' || max(role) END`
)

// HasTwoRoles reports whether the person's number was given one role, and their id another. No role has such a name.
func (m Member) HasTwoRoles() bool { return strings.Contains(m.Role, ",") }

// Member returns the rule for a person with this address and alias, or nil.
func (r Reader) Member(address, alias string) (*Member, error) {
	var c memberColumns
	err := r.row(`SELECT `+ownServers+`, `+ownRole+`, max(name) FROM members WHERE address IN ($1, $2)`,
		address, alias).Scan(&c.servers, &c.role, &c.name)
	return c.decode(), err
}

// Members returns a page of members, starting after the given address.
func (r Reader) Members(after string, limit int) ([]Member, error) {
	return collect(r, func(row scanner) (Member, error) {
		var address string
		var c memberColumns
		if err := row.Scan(&address, &c.servers, &c.role, &c.name); err != nil {
			return Member{}, err
		}
		member := *c.decode()
		member.Address = address
		return member, nil
	}, `SELECT address, servers, role, name FROM members WHERE address > $1 ORDER BY address LIMIT $2`, after, limit)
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
	err := tx.exec(`INSERT INTO members (address, servers, role, name) VALUES ($1, $2, $3, $4)
		ON CONFLICT (address) DO UPDATE SET servers = excluded.servers, role = excluded.role, name = excluded.name`,
		address, m.encodeServers(), m.Role, storable(m.Name))
	return errors.Join(err, tx.relist(address))
}
