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

// Absorb lends read the tables that a library kept in format 1, if they are still there, and then destroys them:
// the named file and its log on SQLite, the tables with a prefix on PostgreSQL. After a crash, read may run again.
func (db *DB) Absorb(ctx context.Context, name, tablePrefix string, read func(*sql.DB, string) error) error {
	if s, ok := db.engine.(*sqlite); ok {
		return s.absorb(name, read)
	}
	unlock, err := db.Lock(ctx, "absorb/"+name)
	if err != nil {
		return err
	}
	defer unlock()
	names, err := collect(db.Read(ctx), column[string], db.engine.listTables())
	names = slices.DeleteFunc(names, func(table string) bool { return !strings.HasPrefix(table, tablePrefix) })
	if err != nil || len(names) == 0 {
		return err
	}
	if err := read(db.engine.pool(), db.engine.name()); err != nil {
		return err
	}
	return db.Write(ctx, func(tx *Tx) error { return tx.exec(`DROP TABLE ` + strings.Join(names, ", ")) })
}

func (s *sqlite) absorb(name string, read func(*sql.DB, string) error) error {
	path := sqlitePath(s.dir, name)
	if !exists(path) {
		return nil
	}
	pool, err := s.open(name, 4, "")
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
