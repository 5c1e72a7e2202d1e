// Package storage keeps Valet's records, in SQLite or PostgreSQL, with one body of SQL.
// Secrets and message text are sealed on the way in and opened on the way out.
package storage

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"valet/internal/health"
	"valet/internal/secret"
)

// Options say where the records and their key are.
type Options struct {
	DataDir string        // Made if missing.
	URL     secret.String // A PostgreSQL address; without one, SQLite in DataDir.
	KeyFile string        // Defaults to "key" in DataDir.
	Keys    Keys          // If set, they are used in place of the file's.
	Health  *health.Tracker
	Log     *slog.Logger
}

// KeyPath is where the key file is.
func (o Options) KeyPath() string { return cmp.Or(o.KeyFile, filepath.Join(o.DataDir, "key")) }

// engine is all that differs between the two databases.
type engine interface {
	// name is the dialect's name in goose and whatsmeow.
	name() string
	// listTables is a query for the names of all tables.
	listTables() string
	// scrub rewrites tables, so that their files keep nothing that was overwritten or deleted.
	scrub(ctx context.Context, tables []string) error
	// pool is the handle that migrations write through.
	pool() *sql.DB
	reader(ctx context.Context) session
	// write runs change in a transaction. Given a hurry channel, it may wait on that to share a commit.
	write(ctx context.Context, hurry <-chan struct{}, change func(session) error) error
	close() error
}

// DB is an open database. It is safe for concurrent use.
type DB struct {
	engine  engine
	keys    keyring
	hashKey []byte
	keyFile string
	leases  leaseTable
	replica *replica // Nil on SQLite, which has one daemon.
	health  *health.Tracker
	damaged atomic.Bool
	log     *slog.Logger

	erasures atomic.Int64 // Deletions of people since Reclaim last emptied the log.
	counts   sync.Map     // Of heldCount: see countOrRecall.
}

// Errors of a record or a database that is not there, or not ours to use.
var (
	ErrNotFound   = errors.New("not found")
	ErrNoDatabase = errors.New("there is no database")
	ErrInUse      = errors.New("another bot is running")
)

// Open opens the database, brings its schema up to date and checks its key.
// On a first start it makes both.
func Open(ctx context.Context, o Options) (*DB, error) {
	if err := os.MkdirAll(o.DataDir, 0o700); err != nil {
		return nil, fmt.Errorf("make data_dir: %w", err)
	}
	return open(ctx, o, false)
}

// OpenStopped opens an existing database for maintenance. It fails with ErrInUse
// if a daemon or replica is running, and none can start until Close.
func OpenStopped(ctx context.Context, o Options) (*DB, error) {
	return open(ctx, o, true)
}

func newDB(o Options) *DB {
	return &DB{
		keyFile: o.KeyPath(),
		health:  cmp.Or(o.Health, &health.Tracker{}),
		log:     cmp.Or(o.Log, slog.New(slog.DiscardHandler)),
	}
}

func open(ctx context.Context, o Options, alone bool) (_ *DB, err error) {
	db := newDB(o)
	defer func() {
		if err = db.noteDamage(err); errors.Is(err, ErrDamaged) {
			err = fmt.Errorf("%w\n%s", err, damaged.Advice)
		}
	}()
	db.erasures.Store(1) // The last run may have died before its own were reclaimed.
	if o.URL.IsZero() {
		if err := checkNotEmptied(o); err != nil {
			return nil, err
		}
		db.engine, err = openSQLite(o.DataDir, alone)
	} else {
		db.engine, err = openPostgres(ctx, o.URL, alone)
	}
	if err != nil {
		return nil, err
	}
	if err := db.prepare(ctx, o, alone); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func (db *DB) prepare(ctx context.Context, o Options, alone bool) error {
	if alone {
		if err := db.requireUsed(ctx); err != nil {
			return err
		}
	}
	if err := migrate(ctx, db.engine); err != nil {
		return err
	}
	used, err := db.hasKeyCheck(ctx)
	if err == nil && !used && !o.URL.IsZero() {
		err = checkPostgresMayBeNew(ctx, o.DataDir)
	}
	if err != nil {
		return err
	}
	if err := db.loadKeys(ctx, o.Keys, used); err != nil {
		return err
	}
	if err := db.allowReclaim(ctx); err != nil { // As on a full disk. The next start tries again.
		db.log.Warn("could not rewrite the database so that it can shrink", "error", err)
	}
	if shared, ok := db.engine.(*postgres); ok && !alone {
		shared.keyed.Store(db)
		db.replica, err = joinReplicas(ctx, db, shared, o.DataDir)
	}
	return err
}

// requireUsed keeps maintenance from setting up a database that it was pointed at by mistake.
func (db *DB) requireUsed(ctx context.Context) error {
	tables, err := collect(db.Read(ctx), column[string], db.engine.listTables())
	if err != nil {
		return err
	}
	used := slices.Contains(tables, "settings")
	if used {
		used, err = db.hasKeyCheck(ctx)
	}
	if err == nil && !used {
		return fmt.Errorf("%w: no bot has run on this one", ErrNoDatabase)
	}
	return err
}

// Close gives up this replica's leases and closes the database.
func (db *DB) Close() error {
	if db.replica != nil {
		db.replica.leave()
	}
	return db.engine.close()
}

// Shared reports whether other replicas may be using the database.
func (db *DB) Shared() bool { return db.replica != nil }

// Read returns a reader of what is committed.
func (db *DB) Read(ctx context.Context) Reader {
	return Reader{db, db.engine.reader(ctx)}
}

// Write runs change in a transaction and returns once that is on disk. An error undoes the change.
// Other writes wait meanwhile, so change must not touch the network or call Write.
func (db *DB) Write(ctx context.Context, change func(*Tx) error) error {
	return db.WriteUnhurried(ctx, nil, change)
}

// AtOnce is the hurry of a write that needs no fsync, and must not wait for one.
var AtOnce = func() <-chan struct{} {
	closed := make(chan struct{})
	close(closed)
	return closed
}()

// WriteUnhurried is Write for housekeeping: it is batched with the next fsync, for at most batchDelay,
// unless writes are sparse or hurry has something to receive.
// Alone, it outlives a crash but perhaps not a power cut. With a nil hurry it is Write.
func (db *DB) WriteUnhurried(ctx context.Context, hurry <-chan struct{}, change func(*Tx) error) error {
	var tx Tx
	err := db.engine.write(ctx, hurry, func(s session) error {
		tx.Reader = Reader{db, s}
		if err := change(&tx); err != nil {
			return err
		}
		return tx.failure
	})
	db.noteSpace(err, tx.wrote)
	if err == nil {
		for _, action := range tx.afterCommit {
			action()
		}
	}
	return db.noteDamage(err)
}
