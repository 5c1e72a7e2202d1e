package storage

import (
	"context"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"valet/internal/atomicfile"
	"valet/internal/secret"
)

// Errors of a key that does not fit the database.
var (
	ErrMissingKey = errors.New("the key file is missing")
	ErrWrongKey   = errors.New("the key does not open this database")
)

// The key checks are settings that show whether a key is the right one. Each holds the key of KeyedHash,
// which so outlives a rotation. There are two, so that damage to one costs nothing.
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
	return db.Write(ctx, func(tx *Tx) error {
		if !sealedBefore { // Another replica may be first, and with another key.
			err := tx.exec(`INSERT INTO settings (name, sealed) VALUES ($1, $2) ON CONFLICT DO NOTHING`,
				keyCheck, tx.seal(place("settings", keyCheck), nil))
			if err != nil {
				return err
			}
		}
		// Locked, so that replicas that start together agree on one hash key.
		opened, err := db.checkKey(func(name string) scanner { return tx.row(selectSetting+forUpdate, name) })
		if err != nil {
			return err
		}
		if db.hashKey = opened[0]; len(db.hashKey) == 0 { // A new database, or one of format 1.
			fresh := secret.NewKey()
			db.hashKey = fresh[:]
		} else if len(opened) == 2 {
			return nil
		}
		return tx.writeKeyChecks()
	})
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
	err = atomicfile.Write(db.keyFile, Keys{secret.NewKey()}.Text(), os.Link)
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("make the key file: %w", err)
	}
	return ReadKeys(db.keyFile)
}

func (db *DB) hasKeyCheck(ctx context.Context) (bool, error) {
	return column[bool](db.Read(ctx).row(`SELECT EXISTS (SELECT 1 FROM settings WHERE name IN ($1, $2))`,
		keyCheck, spareKeyCheck))
}

// checkKey returns the values of the key checks that open, and fails with ErrWrongKey if none does.
func (db *DB) checkKey(setting func(name string) scanner) (opened [][]byte, err error) {
	for _, name := range []string{keyCheck, spareKeyCheck} {
		sealed, err := column[[]byte](setting(name))
		if err != nil && !errors.Is(err, ErrNotFound) && !errors.Is(err, sql.ErrNoRows) {
			return nil, err
		}
		if value, err := db.keys.open(place("settings", name), sealed); err == nil {
			opened = append(opened, value)
		}
	}
	if len(opened) == 0 {
		return nil, fmt.Errorf("%w (%s): %s", ErrWrongKey, db.keyFile, keyAdvice)
	}
	return opened, nil
}

// writeKeyChecks seals both under the newest key.
func (tx *Tx) writeKeyChecks() error {
	value, never := tx.db.hashKey, time.Time{}
	return errors.Join(tx.PutSetting(keyCheck, value, never), tx.PutSetting(spareKeyCheck, value, never))
}

func (db *DB) useKeys(keys Keys) {
	db.keys = nil
	for _, key := range keys {
		db.keys = append(db.keys, secret.NewBox(key))
	}
}
