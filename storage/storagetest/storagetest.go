// Package storagetest opens real, throwaway databases for tests.
package storagetest

import (
	"database/sql"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib" // The "pgx" driver.

	"valet/internal/secret"
	"valet/storage"
)

// Options returns the options of a new database: on the PostgreSQL server that
// VALET_TEST_POSTGRES names, or else in SQLite.
func Options(t testing.TB) storage.Options {
	t.Helper()
	options := storage.Options{DataDir: t.TempDir()}
	if server := os.Getenv("VALET_TEST_POSTGRES"); server != "" {
		options.URL = secret.New(createDatabase(t, server))
	}
	return options
}

func createDatabase(t testing.TB, server string) string {
	t.Helper()
	address, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	admin, err := sql.Open("pgx", server)
	if err != nil {
		t.Fatal(err)
	}
	defer admin.Close()
	address.Path = "test_" + strings.ToLower(storage.NewRef())
	if _, err := admin.Exec("CREATE DATABASE " + address.Path); err != nil {
		t.Fatal(err)
	}
	return address.String()
}

// Open opens a new database, and closes it when the test ends.
func Open(t testing.TB) *storage.DB {
	t.Helper()
	return OpenWith(t, Options(t))
}

// OpenWith opens the database of options, and closes it when the test ends.
func OpenWith(t testing.TB, options storage.Options) *storage.DB {
	t.Helper()
	db, err := storage.Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// Write runs change, and fails the test if that fails.
func Write(t testing.TB, db *storage.DB, change func(*storage.Tx) error) {
	t.Helper()
	if err := db.Write(t.Context(), change); err != nil {
		t.Fatal(err)
	}
}

// AddUser makes a user at address.
func AddUser(t testing.TB, db *storage.DB, address string) storage.UserID {
	t.Helper()
	var user storage.User
	Write(t, db, func(tx *storage.Tx) (err error) {
		user, err = tx.AddUser(address, time.Now())
		return err
	})
	return user.ID
}

// Damage overwrites the sealed value of a table's rows that meet a condition. There must be one.
func Damage(t testing.TB, options storage.Options, table, condition string) {
	t.Helper()
	pool, _ := SQL(t, options, storage.RecordsFile)
	defer pool.Close()
	result, err := pool.Exec(`UPDATE `+table+` SET sealed = $1 WHERE `+condition, []byte("longer than a nonce and its tag, but noise"))
	if err != nil {
		t.Fatal(err)
	}
	if rows, _ := result.RowsAffected(); rows == 0 {
		t.Fatalf("%s has no row where %s", table, condition)
	}
}

// SQL opens the database of options past its records: the named file on SQLite. The caller closes it.
func SQL(t testing.TB, options storage.Options, file string) (pool *sql.DB, dialect string) {
	t.Helper()
	path := url.URL{Path: filepath.Join(options.DataDir, file)}
	driver, dialect, source := "sqlite3", "sqlite3", "file:"+path.EscapedPath()+"?"+storage.SQLiteSettings
	if !options.URL.IsZero() {
		driver, dialect, source = "pgx", "postgres", options.URL.Reveal()
	}
	pool, err := sql.Open(driver, source)
	if err != nil {
		t.Fatal(err)
	}
	return pool, dialect
}
