package storage

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"valet/internal/health"
	"valet/internal/secret"
)

// ErrDamaged means that the database's own files are corrupt, as opposed to one sealed value in them.
var ErrDamaged = errors.New("the database is damaged")

var damaged = health.Problem{
	Code:    "database_damaged",
	Summary: "The database is damaged, so some requests fail.",
	Advice: "Stop the bot, check the disk, and put the newest backup back with `bot restore --force FILE` " +
		"(on PostgreSQL, pg_restore). Without one, move the database away: everyone then signs in afresh.",
	Alert: true,
}

func isCorrupt(err error) bool {
	const postgresDataCorrupted, postgresIndexCorrupted = "XX001", "XX002"
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code == postgresDataCorrupted || refusal.Code == postgresIndexCorrupted
	}
	// By its words, because go-sqlite3's error type exists only in builds with cgo.
	text := err.Error()
	return strings.Contains(text, "database disk image is malformed") ||
		strings.Contains(text, "file is not a database") ||
		strings.Contains(text, "malformed database schema")
}

// checkNotEmptied fails on a file that has lost even its header, which SQLite would take for a new database.
// A first start that was cut short leaves such a file too, but no key.
func checkNotEmptied(o Options) error {
	const headerSize = 100
	path := sqlitePath(o.DataDir, mainDatabase)
	if info, err := os.Stat(path); err == nil && info.Size() < headerSize && exists(o.KeyPath()) {
		return fmt.Errorf("%w: %s is empty", ErrDamaged, path)
	}
	return nil
}

// noteDamage reports corruption as a health problem, and marks its error with ErrDamaged.
// The problem lasts until a restart, since other queries succeeding proves nothing.
func (db *DB) noteDamage(err error) error {
	if err == nil || errors.Is(err, ErrNotFound) {
		return err
	}
	if !errors.Is(err, ErrDamaged) {
		if !isCorrupt(err) {
			return err
		}
		err = fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	db.damaged.Store(true)
	db.health.Set(HealthComponent, damaged, "")
	return err
}

// Verify reads all of a SQLite file, and fails with ErrDamaged if its structure is broken.
func (db *DB) Verify(ctx context.Context) error {
	s, ok := db.engine.(*sqlite)
	if !ok {
		return nil
	}
	// On the pool: the writing connection, which other reads borrow, must not wait for this one.
	finding, err := column[string](s.readers.QueryRowContext(ctx, `PRAGMA quick_check(1)`))
	if err == nil && finding != "ok" {
		err = fmt.Errorf("%w: %s", ErrDamaged, strings.Join(strings.Fields(finding), " "))
	}
	return db.noteDamage(err)
}

// missingIfDamaged drops a value that does not open. Its owner starts afresh, and writes over it.
func missingIfDamaged(value []byte, err error) ([]byte, error) {
	if errors.Is(err, secret.ErrUnsealable) {
		return nil, nil
	}
	return value, err
}
