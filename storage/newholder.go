package storage

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"valet/internal/secret"
)

// A new holder is whoever writes from an address that may have changed hands, until they are confirmed.
// What shows that is kept in settings, under keyed hashes of the address and the alias, so that /forget sheds none.
const (
	newHolderMark = "new-holder/"  // Holds the id of the last confirmed holder.
	lastHolder    = "last-holder/" // Holds a forgotten user's hashed address, a space, and their Identity.
)

// unknownUser is an id that nobody has.
const unknownUser UserID = -1

func (r Reader) holderSettings(prefix string, u User) (names []string) {
	for _, address := range []string{u.Address, u.Alias} {
		if address != "" {
			names = append(names, prefix+r.KeyedHash(address))
		}
	}
	return names
}

// FormerHolder returns the last confirmed holder of a new holder's address, or 0 if u is no new holder.
// That user's records may be gone.
func (r Reader) FormerHolder(u User) (UserID, error) {
	for _, name := range r.holderSettings(newHolderMark, u) {
		stored, err := r.settingOrDamage(name)
		if errors.Is(err, secret.ErrUnsealable) { // Still a mark, though only the admin can lift it now.
			return unknownUser, nil
		} else if err != nil {
			return 0, err
		}
		if stored != nil {
			id, err := strconv.ParseInt(string(stored), 10, 64)
			return UserID(id), err
		}
	}
	return 0, nil
}

// MarkNewHolder records that u has the address that was former's. If former was a new holder too, the
// earlier mark stays: otherwise changing phones again would let them confirm themselves.
func (tx *Tx) MarkNewHolder(u User, former UserID) error {
	confirmed, err := tx.FormerHolder(u)
	if err != nil {
		return err
	}
	if confirmed != 0 {
		former = confirmed
	}
	return tx.putHolderSettings(newHolderMark, u, []byte(former.String()))
}

// ConfirmHolder accepts u as the rightful holder of their address.
func (tx *Tx) ConfirmHolder(u User) error {
	return errors.Join(tx.putHolderSettings(newHolderMark, u, nil), tx.putHolderSettings(lastHolder, u, nil))
}

// noteLastHolder keeps what CompareWithForgotten needs, on the networks that show a change of hands.
func (tx *Tx) noteLastHolder(u User) error {
	if u.Identity == "" && u.Alias == "" {
		return nil
	}
	return tx.putHolderSettings(lastHolder, u, []byte(tx.KeyedHash(u.Address)+" "+u.Identity))
}

// CompareWithForgotten marks u as a new holder if someone else had their address or alias, and has been forgotten.
// It goes by their keys or, where those are not known, by the address.
func (tx *Tx) CompareWithForgotten(u User) error {
	for _, name := range tx.holderSettings(lastHolder, u) {
		note, err := tx.settingOrDamage(name)
		if note == nil && !errors.Is(err, secret.ErrUnsealable) { // A damaged note matches nobody.
			if err != nil {
				return err
			}
			continue
		}
		address, identity, _ := strings.Cut(string(note), " ")
		same := address == tx.KeyedHash(u.Address) || address == tx.KeyedHash(u.Alias)
		if identity != "" && u.Identity != "" {
			same = identity == u.Identity
		}
		if !same {
			return errors.Join(tx.MarkNewHolder(u, unknownUser), tx.putHolderSettings(lastHolder, u, nil))
		}
	}
	return nil
}

func (tx *Tx) putHolderSettings(prefix string, u User, value []byte) error {
	for _, name := range tx.holderSettings(prefix, u) {
		if err := tx.PutSetting(name, value, time.Time{}); err != nil {
			return err
		}
	}
	return nil
}
