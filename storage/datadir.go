package storage

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"valet/internal/atomicfile"
)

// A bot that finds no records makes an empty database, and looks to everyone as if all was lost.
// The checks here stop that start when data_dir shows that the records are somewhere else.

// The databases in data_dir.
const (
	RecordsFile = mainDatabase + ".db"
	PairingFile = "whatsapp.db"
)

// The prefixes of folders in data_dir.
const (
	restorePrefix  = ".restore-" // Where a restore unpacks. One that is left over was interrupted.
	migratedPrefix = "migrated-" // SQLite files whose records have moved to PostgreSQL.
)

// ErrElsewhere means that the bot has records, but not in the database that it was told to open.
var ErrElsewhere = errors.New("the bot's records are not in this database")

// ErrUnfinishedRestore means that data_dir may be empty, or part old and part new.
var ErrUnfinishedRestore = errors.New("a restore has not finished")

// pathsIn lists the paths in dir whose names start with prefix. A folder that cannot be read has none.
func pathsIn(dir, prefix string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// RequireSQLite fails unless dir has a SQLite database that a bot may use.
func RequireSQLite(dir string) error {
	if err := checkSQLiteIsCurrent(dir); err != nil {
		return err
	}
	return requireFile(sqlitePath(dir, mainDatabase))
}

// checkSQLiteIsCurrent fails if the SQLite file is missing or incomplete because of a restore or a move.
func checkSQLiteIsCurrent(dir string) error {
	hasRecords := exists(sqlitePath(dir, mainDatabase))
	for _, stage := range pathsIn(dir, restorePrefix) {
		if !hasRecords || exists(filepath.Join(stage, installingMark)) {
			return fmt.Errorf("%w in %s: run `bot restore --force FILE` again, or delete %s to go on without it",
				ErrUnfinishedRestore, dir, stage)
		}
	}
	if retired := pathsIn(dir, migratedPrefix); !hasRecords && retired != nil {
		return fmt.Errorf("%w: `bot migrate` moved them to PostgreSQL, so set `database` in the configuration; "+
			"the old SQLite files are in %s", ErrElsewhere, retired[0])
	}
	if home := filepath.Join(dir, homeFile); !hasRecords && exists(home) {
		return fmt.Errorf("%w: this bot has run on PostgreSQL, so set `database` in the configuration, "+
			"or delete %s to start afresh on SQLite", ErrElsewhere, home)
	}
	return nil
}

// checkPostgresMayBeNew fails if an unused PostgreSQL database is about to stand in for records that dir knows of.
func checkPostgresMayBeNew(ctx context.Context, dir string) error {
	if path := sqlitePath(dir, mainDatabase); exists(path) {
		// One that cannot be read may be full too.
		if used, err := fileHasRecords(ctx, path); used || err != nil {
			return fmt.Errorf("%w: PostgreSQL is empty, and %s is not; take `database` out of the configuration and "+
				"run `bot migrate --to ADDRESS`, or move that file away to start afresh", ErrElsewhere, path)
		}
	} else if retired := pathsIn(dir, migratedPrefix); retired != nil {
		return fmt.Errorf("%w: PostgreSQL is empty, so it is not the one that `bot migrate` filled; "+
			"check `database`, or move %s away to start afresh", ErrElsewhere, retired[0])
	}
	return nil
}

// fileHasRecords reports whether a SQLite file holds more than a first start leaves in it.
func fileHasRecords(ctx context.Context, path string) (used bool, err error) {
	err = readFile(ctx, path, func(r Reader) error {
		table, err := r.firstWithRows((*sqlite)(nil).listTables(), "settings")
		used = table != ""
		return err
	})
	return used, err
}

// firstWithRows returns the first table of a listing that holds data and is not ignored, or "".
func (r Reader) firstWithRows(listing string, ignored ...string) (string, error) {
	names, err := collect(r, column[string], listing)
	for _, table := range names {
		if table == versionTable || slices.Contains(ignored, table) {
			continue
		}
		if used, err := column[bool](r.row(`SELECT EXISTS (SELECT 1 FROM ` + quote(table) + `)`)); used || err != nil {
			return table, err
		}
	}
	return "", err
}

// readFile lends read a SQLite file, with no key, lock or migration. It is open for writing too.
func readFile(ctx context.Context, path string, read func(Reader) error) error {
	if err := requireFile(path); err != nil {
		return err
	}
	pool, err := sql.Open("sqlite3", sqliteURL(path, "mode=rw&_synchronous=FULL&_busy_timeout=10000"))
	if err != nil {
		return err
	}
	return errors.Join(read(Reader{newDB(Options{}), direct{ctx, pool}}), pool.Close())
}

// retireSQLite moves the SQLite files to a new folder in dir, where no bot will open them.
func retireSQLite(dir string) (folder string, err error) {
	lock, err := LockDataDir(dir)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if folder, err = os.MkdirTemp(dir, migratedPrefix+time.Now().UTC().Format("20060102-")); err != nil {
		return "", err
	}
	return folder, moveFiles(databaseFiles(dir), dir, folder)
}

// databaseFiles names the SQLite databases in dir, each with its log, which must never meet another file.
func databaseFiles(dir string) (names []string) {
	for _, database := range []string{PairingFile, RecordsFile} {
		names = append(names, database+"-wal", database+"-shm", database)
	}
	return slices.DeleteFunc(names, func(name string) bool { return !exists(filepath.Join(dir, name)) })
}

func moveFiles(names []string, from, to string) error {
	for _, name := range names {
		if err := os.Rename(filepath.Join(from, name), filepath.Join(to, name)); err != nil {
			return err
		}
	}
	return errors.Join(atomicfile.SyncDir(to), atomicfile.SyncDir(from))
}
