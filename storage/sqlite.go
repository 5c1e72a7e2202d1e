package storage

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"
	_ "github.com/mattn/go-sqlite3" // The "sqlite3" driver.
)

const (
	mainDatabase = "valet"

	// SQLiteSettings is the query of a file's address, which the benchmarks' floors use too.
	// Each connection is used by one goroutine at a time, so SQLite's own mutex is spare.
	SQLiteSettings = "_journal_mode=WAL&_synchronous=FULL&_foreign_keys=on&_txlock=immediate" +
		"&_secure_delete=fast&_busy_timeout=10000&_mutex=no&_stmt_cache_size=64&_cache_size=-1024"
)

// sqlite has one writing connection, whose commits are grouped, and a pool for reading.
type sqlite struct {
	dir     string
	lock    io.Closer
	writers *sql.DB // Lends commits its connection, and migrations and maintenance another.
	readers *sql.DB
	reading prepared
	commits committer
}

// LockDataDir fails with ErrInUse if a daemon has the SQLite database open, and keeps one from starting.
func LockDataDir(dir string) (io.Closer, error) {
	lock := flock.New(filepath.Join(dir, "lock"), flock.SetPermissions(0o600))
	if locked, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("lock data_dir: %w", err)
	} else if !locked {
		return nil, fmt.Errorf("%w on this data_dir (%s): stop it first", ErrInUse, dir)
	}
	return lock, nil
}

func openSQLite(dir string, mustExist bool) (_ engine, err error) {
	check := checkSQLiteIsCurrent
	if mustExist {
		check = RequireSQLite
	}
	if err := check(dir); err != nil {
		return nil, err
	}
	s := &sqlite{dir: dir}
	if s.lock, err = LockDataDir(dir); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, s.close())
		}
	}()
	if err := removeStages(dir); err != nil { // Of restores that died before they changed anything.
		return nil, err
	}
	if s.writers, err = s.open(mainDatabase, 2, ""); err != nil {
		return nil, err
	}
	s.writers.SetMaxIdleConns(0)
	if s.commits.conn, err = s.writers.Conn(context.Background()); err != nil {
		if strings.Contains(err.Error(), "CGO_ENABLED") {
			return nil, errors.New("this bot was built without cgo, which SQLite needs: install a C compiler and build with CGO_ENABLED=1")
		}
		return nil, fmt.Errorf("open %s: %w", sqlitePath(dir, mainDatabase), err)
	}
	s.commits.writing.on = s.commits.conn
	// Otherwise, once a savepoint's journal has passed 64 KiB, the rest of that batch journals to a temporary file.
	if _, err := s.commits.conn.ExecContext(context.Background(), "PRAGMA temp_store = MEMORY"); err != nil {
		return nil, err
	}
	s.readers, err = s.open(mainDatabase, runtime.GOMAXPROCS(0)+1, "&_query_only=on")
	s.reading.on = s.readers
	return s, err
}

func sqlitePath(dir, name string) string { return filepath.Join(dir, name+".db") }

func sqliteURL(path, settings string) string {
	return "file:" + (&url.URL{Path: path}).EscapedPath() + "?" + settings
}

func (s *sqlite) open(name string, connections int, settings string) (*sql.DB, error) {
	path := sqlitePath(s.dir, name)
	// SQLite would make the file readable by all, and copies its mode to the WAL.
	// Never open one that exists: closing it would drop the locks that SQLite holds on it.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = file.Close()
	} else if errors.Is(err, os.ErrExist) {
		err = os.Chmod(path, 0o600)
	}
	if err != nil {
		return nil, err
	}
	pool, err := sql.Open("sqlite3", sqliteURL(path, SQLiteSettings+settings))
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	return pool, nil
}

func (*sqlite) name() string { return "sqlite3" }

func (*sqlite) listTables() string {
	return `SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY name`
}

func (s *sqlite) scrub(ctx context.Context, _ []string) error {
	if _, err := s.writers.ExecContext(ctx, `VACUUM`); err != nil {
		return err
	}
	emptied, err := s.emptyLog(ctx, 10*time.Second)
	if err == nil && !emptied {
		return errors.New("another program is reading the database")
	}
	return err
}

// emptyLog moves the write-ahead log into the file, unless a reader needs it for longer than patience.
func (s *sqlite) emptyLog(ctx context.Context, patience time.Duration) (emptied bool, err error) {
	conn, err := s.writers.Conn(ctx)
	if err != nil {
		return false, err
	}
	defer conn.Close() // The pool keeps no idle connection, so the timeout goes with it.
	if _, err := conn.ExecContext(ctx, fmt.Sprintf(`PRAGMA busy_timeout = %d`, patience.Milliseconds())); err != nil {
		return false, err
	}
	var blocked bool
	err = conn.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&blocked, new(int64), new(int64))
	return err == nil && !blocked, err
}

func (s *sqlite) pool() *sql.DB { return s.writers }

func (s *sqlite) reader(context.Context) session { return s }

func (s *sqlite) execute(query string, args ...any) (sql.Result, error) {
	return s.reading.execute(query, args...)
}

// query borrows the writing connection when that is free. Every commit empties the page cache of the others.
func (s *sqlite) query(read func(*sql.Rows) error, query string, args ...any) error {
	if !s.commits.inUse.TryLock() {
		return s.reading.query(read, query, args...)
	}
	defer s.commits.inUse.Unlock()
	return s.commits.writing.query(read, query, args...)
}

func (s *sqlite) write(ctx context.Context, hurry <-chan struct{}, change func(session) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return s.commits.do(change, hurry)
}

func (s *sqlite) close() error {
	err := errors.Join(s.reading.close(), s.commits.close())
	for _, pool := range []*sql.DB{s.readers, s.writers} {
		if pool != nil {
			err = errors.Join(err, pool.Close())
		}
	}
	return errors.Join(err, s.lock.Close())
}
