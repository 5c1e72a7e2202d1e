package storage

import (
	"context"
	"errors"
	"strings"
	"time"
)

const selectSetting = `SELECT sealed FROM settings WHERE name = $1`

// Setting returns a value that belongs to no user, or nil if it is missing or damaged.
func (r Reader) Setting(name string) ([]byte, error) {
	return missingIfDamaged(r.settingOrDamage(name))
}

func (r Reader) settingOrDamage(name string) ([]byte, error) {
	return r.sealedValue(place("settings", name), selectSetting, name)
}

// sealedValue opens the one sealed column that query selects. A missing row gives nil.
func (r Reader) sealedValue(place, query string, args ...any) ([]byte, error) {
	sealed, err := column[[]byte](r.row(query, args...))
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return r.unseal(place, sealed)
}

// PutSetting stores a value until it is pruned after expires, or for good if that is zero. A nil value removes it.
func (tx *Tx) PutSetting(name string, value []byte, expires time.Time) error {
	if value == nil {
		return tx.exec(`DELETE FROM settings WHERE name = $1`, name)
	}
	return tx.exec(`INSERT INTO settings (name, expires_at, sealed) VALUES ($1, $2, $3)
		ON CONFLICT (name) DO UPDATE SET expires_at = excluded.expires_at, sealed = excluded.sealed`,
		name, millis(expires), tx.seal(place("settings", name), value))
}

// Memory is the settings of one owner, such as a channel.
type Memory struct {
	db     *DB
	prefix string
}

// Memory returns the settings of owner.
func (db *DB) Memory(owner string) Memory { return Memory{db, owner + ":"} }

// Recall returns a value, or nil if it has none.
func (m Memory) Recall(ctx context.Context, name string) ([]byte, error) {
	return m.db.Read(ctx).Setting(m.prefix + name)
}

// Remember stores a value; nil removes it. A name with a slash concerns one chat, and is pruned after chatLife.
func (m Memory) Remember(ctx context.Context, name string, value []byte) error {
	var expires time.Time
	if strings.Contains(name, "/") {
		expires = time.Now().Add(chatLife)
	}
	return m.db.Write(ctx, func(tx *Tx) error { return tx.PutSetting(m.prefix+name, value, expires) })
}
