package storage

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"valet/internal/atomicfile"
)

// Companion opens a database for a library that keeps tables of its own: a second file on SQLite,
// so that its writes never wait for ours, and the same database on PostgreSQL. The caller closes it.
func (db *DB) Companion(name string) (pool *sql.DB, dialect string, err error) {
	pool, err = db.engine.companion(name)
	return pool, db.engine.name(), err
}

// Absorb lends read a Companion that is no longer wanted, if there is one, and then destroys it: its file
// and log on SQLite, and its tables, which share a prefix, on PostgreSQL. After a crash, read may run again.
func (db *DB) Absorb(ctx context.Context, name, tablePrefix string, read func(*sql.DB, string) error) error {
	if s, ok := db.engine.(*sqlite); ok {
		return s.absorb(name, read)
	}
	unlock, err := db.Lock(ctx, "absorb/"+name)
	if err != nil {
		return err
	}
	defer unlock()
	tables, err := collect(db.Read(ctx), column[string], db.engine.listTables())
	tables = slices.DeleteFunc(tables, func(table string) bool { return !strings.HasPrefix(table, tablePrefix) })
	if err != nil || len(tables) == 0 {
		return err
	}
	if err := read(db.engine.pool(), db.engine.name()); err != nil {
		return err
	}
	return db.Write(ctx, func(tx *Tx) error { return tx.exec(`DROP TABLE ` + strings.Join(tables, ", ")) })
}

func (s *sqlite) absorb(name string, read func(*sql.DB, string) error) error {
	path := sqlitePath(s.dir, name)
	if !exists(path) {
		return nil
	}
	pool, err := s.companion(name)
	if err != nil {
		return err
	}
	if err := errors.Join(read(pool, s.name()), pool.Close()); err != nil {
		return err
	}
	for _, file := range []string{path + "-wal", path + "-shm", path} { // The last marks the work as undone.
		if err := os.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return atomicfile.SyncDir(s.dir)
}
