package storage

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"slices"
	"time"
)

// RemoveUser shuts a user out under both of their addresses, and deletes them and their locked predecessors.
func (tx *Tx) RemoveUser(user User, now time.Time) error {
	selves, err := tx.Predecessors(user.ID)
	if err != nil {
		return err
	}
	if err := tx.SetMember(user.Address, Member{Removed: true}); err != nil {
		return err
	}
	for _, id := range append(selves, user.ID) {
		if err := tx.DeleteUser(id); err != nil {
			return err
		}
	}
	if user.Alias == "" {
		return nil
	}
	if err := tx.SetMember(user.Alias, Member{Removed: true}); err != nil {
		return err
	}
	// A blank user ties the two addresses together, so that allowing one lifts both.
	blank, err := tx.AddUser(user.Address, now)
	if err != nil {
		return err
	}
	blank.Alias = user.Alias
	return tx.DescribeUser(blank)
}

// Restrictions returns who is removed, or limited to some servers, in a stopped bot's SQLite file.
// It needs no key. It fails with ErrNoDatabase if there is no file.
func Restrictions(ctx context.Context, dataDir string) (members []Member, err error) {
	path := filepath.Join(dataDir, RecordsFile)
	if err := requireFile(path); err != nil {
		return nil, err
	}
	err = readFile(ctx, path, func(r Reader) (err error) {
		members, err = r.Members("", math.MaxInt32)
		return err
	})
	return slices.DeleteFunc(members, func(m Member) bool { return !m.Removed && len(m.Servers) == 0 }), err
}

// Restrict puts Restrictions into force in a restored database.
func (db *DB) Restrict(ctx context.Context, members []Member, now time.Time) error {
	return db.Write(ctx, func(tx *Tx) error {
		for _, member := range members {
			user, err := tx.FindUser(member.Address)
			switch {
			case err == nil && member.Removed:
				err = tx.RemoveUser(user, now)
			case err == nil || errors.Is(err, ErrNotFound):
				err = tx.SetMember(member.Address, member)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
