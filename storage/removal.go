package storage

import (
	"cmp"
	"context"
	"errors"
	"math"
	"path/filepath"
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

// Restriction is a removal, a role or a limit to some servers, with both addresses of the person whom it concerns.
type Restriction struct {
	member Member
	person User
}

// Restrictions reads them from a stopped bot's SQLite file.
// It needs no key. It fails with ErrNoDatabase if there is no file.
func Restrictions(ctx context.Context, dataDir string) (all []Restriction, err error) {
	err = readFile(ctx, filepath.Join(dataDir, RecordsFile), func(r Reader) error {
		members, err := r.Members("", math.MaxInt32)
		for _, member := range members {
			if member.Removed || len(member.Servers) > 0 || member.Role != "" {
				known, _ := r.FindUser(member.Address) // They may never have written, or that table may be damaged.
				person := User{Address: cmp.Or(known.Address, member.Address), Alias: known.Alias}
				all = append(all, Restriction{member, person})
			}
		}
		return err
	})
	return all, err
}

// Restrict puts restrictions into force in a restored database.
func (db *DB) Restrict(ctx context.Context, restrictions []Restriction, now time.Time) error {
	return db.Write(ctx, func(tx *Tx) error {
		for _, restriction := range restrictions {
			if err := tx.restrict(restriction, now); err != nil {
				return err
			}
		}
		return nil
	})
}

func (tx *Tx) restrict(r Restriction, now time.Time) error {
	if !r.member.Removed {
		return tx.SetMember(r.member.Address, r.member)
	}
	user, err := tx.FindUser(r.member.Address)
	if errors.Is(err, ErrNotFound) { // They came after the backup.
		user = r.person
	} else if err != nil {
		return err
	}
	return tx.RemoveUser(user, now)
}
