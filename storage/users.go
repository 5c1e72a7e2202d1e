package storage

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"
)

// UserID is a user's internal id. It is never reused.
type UserID int64

func (id UserID) String() string { return strconv.FormatInt(int64(id), 10) }

// User is a person who has been let in and has written. Addresses are "channel:address".
type User struct {
	ID       UserID
	Address  string // Where replies go. Empty for a user who is locked: see Supersede.
	Alias    string // Their phone number, where Address is not one.
	Name     string
	Identity string // The fingerprint of their keys, on networks that have them.
	Owner    bool   // They write in the linked account's own chat.

	Question string // The last question that they were sent.
	AskedAt  time.Time

	Forgotten bool // The row remains only to address the last reply.
	ChangedAt time.Time
	Member    *Member // What `bot users` says of them, if anything.
}

// Channel returns the name of the user's channel and their address on it.
func (u User) Channel() (name, address string) {
	name, address, _ = strings.Cut(u.Address, ":")
	return name, address
}

const userColumns = `id, COALESCE(address, ''), COALESCE(alias, ''), name, identity_key, owner,
	question, asked_at, forgotten, changed_at,
	(SELECT ` + ownServers + ` ` + fromOwnRule + `), (SELECT ` + ownRole + ` ` + fromOwnRule + `), ` + givenName

const (
	// For OR or IN, SQLite would build a temporary table each time.
	fromOwnRule = `FROM (SELECT * FROM members WHERE members.address = users.address
		UNION ALL SELECT * FROM members WHERE members.address = users.alias) own_rules`
	givenName = `(SELECT max(own_rules.name) ` + fromOwnRule + `)`
)

const selectUsers = `SELECT ` + userColumns + ` FROM users `

func scanUser(row scanner) (User, error) { return scanUserAnd(row) }

func scanUserAnd(row scanner, more ...any) (u User, err error) {
	var member memberColumns
	err = row.Scan(slices.Concat([]any{&u.ID, &u.Address, &u.Alias, &u.Name, &u.Identity, &u.Owner,
		&u.Question, timeColumn{&u.AskedAt}, &u.Forgotten, timeColumn{&u.ChangedAt},
		&member.servers, &member.role, &member.name}, more)...)
	u.Member = member.decode()
	return u, err
}

// User returns a user by id.
func (r Reader) User(id UserID) (User, error) {
	return scanUser(r.row(selectUsers+`WHERE id = $1`, int64(id)))
}

// UserWithState is User and their StateDocument in one query, since every turn needs both.
// If only the state does not open, the user is returned with secret.ErrUnsealable.
func (r Reader) UserWithState(id UserID, now time.Time) (user User, state []byte, err error) {
	user, err = scanUserAnd(r.row(`SELECT `+userColumns+`, (SELECT sealed FROM documents WHERE `+liveDocument+`) FROM users WHERE id = $1`,
		int64(id), StateDocument, now.UnixMilli()), &state)
	if err == nil && state != nil {
		state, err = r.unseal(place("documents", id.String(), StateDocument), state)
	}
	return user, state, err
}

// UserAt returns the user to whom address leads.
func (r Reader) UserAt(address string) (User, error) {
	return scanUser(r.row(selectUsers+`WHERE address = $1`, address))
}

// FindUser returns the user who has address as their address or alias.
func (r Reader) FindUser(address string) (User, error) {
	return scanUser(r.row(selectUsers+`WHERE address = $1 OR alias = $1`, address))
}

// Users returns a page of users, starting after the given id.
func (r Reader) Users(after UserID, limit int) ([]User, error) {
	return collect(r, scanUser, selectUsers+`WHERE id > $1 AND address IS NOT NULL ORDER BY id LIMIT $2`, int64(after), limit)
}

// AddUser makes a user at address, unless a concurrent transaction just has.
func (tx *Tx) AddUser(address string, now time.Time) (User, error) {
	if err := tx.exec(`INSERT INTO users (address, changed_at) VALUES ($1, $2) ON CONFLICT DO NOTHING`, address, millis(now)); err != nil {
		return User{}, err
	}
	if err := tx.relist(address); err != nil {
		return User{}, err
	}
	return tx.UserAt(address)
}

// DescribeUser stores what the network says of a user. Whoever had the alias before loses it.
func (tx *Tx) DescribeUser(u User) error {
	if err := tx.carryLimit(u); err != nil {
		return err
	}
	changing, err := collect(tx.Reader, scanUser, selectUsers+`WHERE id = $1 OR alias = $2`, int64(u.ID), u.Alias)
	if err != nil {
		return err
	}
	if err := tx.exec(`UPDATE users SET alias = NULL WHERE alias = $1 AND id <> $2`, u.Alias, int64(u.ID)); err != nil {
		return err
	}
	err = tx.exec(`UPDATE users SET address = $2, alias = $3, name = $4, identity_key = $5, owner = $6,
		forgotten = FALSE WHERE id = $1`, int64(u.ID), u.Address, nullable(u.Alias), storable(u.Name), u.Identity, u.Owner)
	addresses := []string{u.Address}
	for _, before := range changing {
		addresses = append(addresses, before.Address, before.Alias)
	}
	return errors.Join(err, tx.relist(addresses...))
}

// carryLimit copies a role or a limit to some servers from a user's last number to their new one, unless that
// has a rule of its own. Otherwise an allow list that admits the new number would give them every server.
func (tx *Tx) carryLimit(u User) error {
	if u.Alias == "" {
		return nil
	}
	return tx.exec(`INSERT INTO members (address, servers, role, name) SELECT $2, servers, role, name FROM members
		WHERE address = (SELECT alias FROM users WHERE id = $1) AND (servers <> '*' OR role <> '')
		ON CONFLICT DO NOTHING`,
		int64(u.ID), u.Alias)
}

// SetQuestion records which question a user has been sent, and when.
func (tx *Tx) SetQuestion(user UserID, question string, at time.Time) error {
	return tx.exec(`UPDATE users SET question = $2, asked_at = $3 WHERE id = $1`, int64(user), question, at.UnixMilli())
}

// DeleteUser deletes a user and all of their records, but for what the audit keeps.
func (tx *Tx) DeleteUser(user UserID) error {
	if err := tx.dropReads(user); err != nil {
		return err
	}
	return tx.deleteUsers(`id = $1`, int64(user))
}

// deleteUsers also deletes what their channels keep about them, which no foreign key reaches.
func (tx *Tx) deleteUsers(condition string, args ...any) error {
	users, err := collect(tx.Reader, scanUser, selectUsers+`WHERE `+condition+forUpdate, args...)
	if err != nil {
		return err
	}
	for _, user := range users {
		tx.noteErasure()
		err := errors.Join(tx.forgetAddress(user.Address), tx.forgetAddress(user.Alias),
			tx.exec(`DELETE FROM users WHERE id = $1`, int64(user.ID)), tx.relist(user.Address, user.Alias))
		if err != nil {
			return err
		}
	}
	return nil
}

// ForgetUser is DeleteUser but for the user's queues, which still have to carry the goodbye.
// DropForgotten finishes the job.
func (tx *Tx) ForgetUser(user UserID) error {
	leaving, err := tx.User(user)
	if err != nil {
		return err
	}
	err = errors.Join(tx.noteLastHolder(leaving), tx.dropSignInsOfReader(user), tx.dropReads(user))
	if err != nil {
		return err
	}
	for _, t := range tables {
		if !t.forgotten {
			continue
		}
		if err := tx.exec(`DELETE FROM `+t.name+` WHERE user_id = $1`, int64(user)); err != nil {
			return err
		}
	}
	err = tx.exec(`UPDATE users SET forgotten = TRUE, name = '' WHERE id = $1`, int64(user))
	return errors.Join(err, tx.relist(leaving.Address))
}

// DropForgotten deletes a forgotten user once their queues are empty.
func (tx *Tx) DropForgotten(user UserID) error {
	return tx.deleteUsers(`id = $1 AND `+droppable, int64(user))
}

const droppable = `forgotten AND NOT EXISTS (SELECT 1 FROM inbox WHERE user_id = users.id)
	AND NOT EXISTS (SELECT 1 FROM outbox WHERE user_id = users.id)`
