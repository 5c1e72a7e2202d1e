package storage

import (
	"context"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"valet/internal/secret"
)

// Errors of a key that does not fit the database.
var (
	ErrMissingKey = errors.New("the key file is missing")
	ErrWrongKey   = errors.New("the key does not open this database")
)

// The key checks are settings whose only use is to show that a key is the right one.
// There are two, so that damage to one does not pass for a wrong key.
const keyCheck, spareKeyCheck = "key check", "key check copy"

const keyAdvice = "put back the key file that was made with this database, or point key_file at it"

// Keys are the content of a key file, newest first. There is a second only while a rotation is unfinished.
type Keys []secret.Key

// ReadKeys reads a key file.
func ReadKeys(path string) (Keys, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return ParseKeys(path, text)
}

// ParseKeys reads one key to a line, in hexadecimal. The source names the text in an error.
func ParseKeys(source string, text []byte) (keys Keys, err error) {
	malformed := fmt.Errorf("%w (%s does not hold 64 hexadecimal digits): %s", ErrWrongKey, source, keyAdvice)
	for line := range strings.FieldsSeq(strings.TrimPrefix(string(text), "\ufeff")) {
		key, err := hex.DecodeString(line)
		if err != nil || len(key) != len(secret.Key{}) {
			return nil, malformed
		}
		keys = append(keys, secret.Key(key))
	}
	if len(keys) == 0 {
		return nil, malformed
	}
	return keys, nil
}

// Text reverses ParseKeys.
func (k Keys) Text() (text []byte) {
	for _, key := range k {
		text = append(hex.AppendEncode(text, key[:]), '\n')
	}
	return text
}

// loadKeys uses the given keys, or else the file's, and checks them against the database.
func (db *DB) loadKeys(ctx context.Context, keys Keys, sealedBefore bool) (err error) {
	if keys == nil {
		if keys, err = db.readOrMakeKeys(sealedBefore); err != nil {
			return err
		}
	}
	db.useKeys(keys)
	if !sealedBefore {
		err := db.Write(ctx, func(tx *Tx) error { // Another replica may be first, and with another key.
			return tx.exec(`INSERT INTO settings (name, sealed) VALUES ($1, $2) ON CONFLICT DO NOTHING`,
				keyCheck, tx.seal(place("settings", keyCheck), nil))
		})
		if err != nil {
			return err
		}
	}
	opened, err := db.checkKey(func(name string) scanner { return db.Read(ctx).row(selectSetting, name) })
	if err != nil || opened == 2 {
		return err
	}
	return db.writeKeyChecks(ctx)
}

// readOrMakeKeys makes a key only for a database that has never had one.
func (db *DB) readOrMakeKeys(sealedBefore bool) (Keys, error) {
	keys, err := ReadKeys(db.keyFile)
	if !errors.Is(err, fs.ErrNotExist) {
		return keys, err
	}
	if sealedBefore {
		return nil, fmt.Errorf("%w (%s), but the database holds sealed data: %s", ErrMissingKey, db.keyFile, keyAdvice)
	}
	// Linking fails if a replica that shares the file got there first; then we use its key.
	if err := writeKeyFile(db.keyFile, os.Link, Keys{secret.NewKey()}); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("make the key file: %w", err)
	}
	return ReadKeys(db.keyFile)
}

func (db *DB) hasKeyCheck(ctx context.Context) (bool, error) {
	return column[bool](db.Read(ctx).row(`SELECT EXISTS (SELECT 1 FROM settings WHERE name IN ($1, $2))`,
		keyCheck, spareKeyCheck))
}

// checkKey counts the key checks that open, and fails with ErrWrongKey if none does.
func (db *DB) checkKey(setting func(name string) scanner) (opened int, err error) {
	for _, name := range []string{keyCheck, spareKeyCheck} {
		sealed, err := column[[]byte](setting(name))
		if err != nil && !errors.Is(err, ErrNotFound) && !errors.Is(err, sql.ErrNoRows) {
			return 0, err
		}
		if _, err := db.keys.open(place("settings", name), sealed); err == nil {
			opened++
		}
	}
	if opened == 0 {
		return 0, fmt.Errorf("%w (%s): %s", ErrWrongKey, db.keyFile, keyAdvice)
	}
	return opened, nil
}

// writeKeyChecks seals both under the newest key, in one transaction.
func (db *DB) writeKeyChecks(ctx context.Context) error {
	return db.Write(ctx, func(tx *Tx) error {
		return errors.Join(tx.PutSetting(keyCheck, []byte{}, time.Time{}), tx.PutSetting(spareKeyCheck, []byte{}, time.Time{}))
	})
}

func (db *DB) useKeys(keys Keys) {
	db.keys = nil
	for _, key := range keys {
		db.keys = append(db.keys, secret.NewBox(key))
	}
}

// writeKeyFile puts a whole, synced, owner-only file at path by publish: os.Link or os.Rename.
func writeKeyFile(path string, publish func(from, to string) error, keys Keys) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(dir, ".key-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(keys.Text())
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := publish(draft.Name(), path); err != nil {
		return err
	}
	return SyncDir(dir)
}

// SyncDir makes the renames in a folder durable.
func SyncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
