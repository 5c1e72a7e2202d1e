package storage

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"strconv"
	"time"

	"valet/internal/secret"
)

// A new holder is whoever writes from an address that may have changed hands, until they are confirmed.
// The mark is kept under a hash of the address and not with the user, so that /forget does not shed it.

// unknownUser is an id that nobody has.
const unknownUser UserID = -1

func newHolderSettings(u User) (names []string) {
	for _, address := range []string{u.Address, u.Alias} {
		if address != "" {
			names = append(names, fmt.Sprintf("new-holder/%x", sha256.Sum256([]byte(address))))
		}
	}
	return names
}

// FormerHolder returns the last confirmed holder of a new holder's address, or 0 if u is no new holder.
// That user's records may be gone.
func (r Reader) FormerHolder(u User) (UserID, error) {
	for _, name := range newHolderSettings(u) {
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
	return tx.setFormerHolder(u, []byte(former.String()))
}

// ConfirmHolder removes the mark.
func (tx *Tx) ConfirmHolder(u User) error { return tx.setFormerHolder(u, nil) }

func (tx *Tx) setFormerHolder(u User, id []byte) error {
	for _, name := range newHolderSettings(u) {
		if err := tx.PutSetting(name, id, time.Time{}); err != nil {
			return err
		}
	}
	return nil
}
