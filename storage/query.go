package storage

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"strings"
	"time"
)

// session is a place to run our SQL, which is PostgreSQL's.
type session interface {
	execute(query string, args ...any) (sql.Result, error)
	// query lends read the rows of a query.
	query(read func(*sql.Rows) error, query string, args ...any) error
}

// direct is a session on a pool or a transaction that takes our SQL as it is.
type direct struct {
	ctx context.Context
	on  interface {
		ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
		QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	}
}

func (d direct) execute(query string, args ...any) (sql.Result, error) {
	return d.on.ExecContext(d.ctx, query, args...)
}

func (d direct) query(read func(*sql.Rows) error, query string, args ...any) error {
	rows, err := d.on.QueryContext(d.ctx, query, args...)
	return readRows(rows, err, read)
}

func readRows(rows *sql.Rows, err error, read func(*sql.Rows) error) error {
	if err != nil {
		return err
	}
	defer rows.Close()
	err = read(rows)
	return cmp.Or(rows.Err(), err, rows.Close())
}

// Reader reads records.
type Reader struct {
	db *DB
	session
}

// query is the session's, and notices a damaged file.
func (r Reader) query(read func(*sql.Rows) error, query string, args ...any) error {
	return r.db.noteDamage(r.session.query(read, query, args...))
}

// Tx reads and changes records within one transaction.
type Tx struct {
	Reader
	wrote       bool
	failure     error // Of a statement. It dooms the transaction.
	afterCommit []func()
}

// AfterCommit runs action once the transaction is on disk, and never if it fails.
func (tx *Tx) AfterCommit(action func()) { tx.afterCommit = append(tx.afterCommit, action) }

// Queries are written with $1, $2…, and may lock rows with these, which SQLite has no need of.
const (
	forUpdate  = " FOR UPDATE"
	skipLocked = " FOR UPDATE SKIP LOCKED"
)

// onlySQLite makes a part of a query a comment to PostgreSQL.
func onlySQLite(part string) string { return " /*[ " + part + " ]*/ " }

// indexedBy follows a table's name, and makes SQLite use an index: without statistics it may pick a wider range.
func indexedBy(index string) string { return onlySQLite("INDEXED BY " + index) }

// scanner is a row to read columns from.
type scanner interface{ Scan(into ...any) error }

// oneRow is a query that runs when it is scanned. A missing row gives ErrNotFound.
type oneRow struct {
	Reader
	text string
	args []any
}

func (r oneRow) Scan(into ...any) error {
	return r.query(func(rows *sql.Rows) error {
		if !rows.Next() {
			return ErrNotFound
		}
		return rows.Scan(into...)
	}, r.text, r.args...)
}

func (r Reader) row(query string, args ...any) scanner { return oneRow{r, query, args} }

// collect reads every row of a query with scan, which must not run a query itself.
func collect[T any](r Reader, scan func(scanner) (T, error), query string, args ...any) (all []T, err error) {
	err = r.query(func(rows *sql.Rows) error {
		for rows.Next() {
			one, err := scan(rows)
			if err != nil {
				return err
			}
			all = append(all, one)
		}
		return nil
	}, query, args...)
	if err != nil {
		return nil, err
	}
	return all, nil
}

// column scans a row of one column.
func column[T any](row scanner) (value T, err error) {
	err = row.Scan(&value)
	return value, err
}

func (tx *Tx) exec(query string, args ...any) error {
	_, err := tx.affected(query, args...)
	return err
}

// affected runs a statement and returns how many rows it changed.
func (tx *Tx) affected(query string, args ...any) (int64, error) {
	// SQLite may have rolled back, as on a full disk, and would commit further statements one by one.
	if tx.failure != nil {
		return 0, tx.failure
	}
	result, err := tx.execute(query, args...)
	if err != nil {
		tx.failure = err
		return 0, err
	}
	count, err := result.RowsAffected()
	tx.wrote = tx.wrote || count > 0
	return count, err
}

// millis is a time as it is stored. The zero time is NULL.
func millis(t time.Time) sql.NullInt64 {
	return sql.NullInt64{Int64: t.UnixMilli(), Valid: !t.IsZero()}
}

// timeColumn scans stored milliseconds into a time. NULL and 0 give the zero time.
type timeColumn struct{ into *time.Time }

func (c timeColumn) Scan(value any) error {
	*c.into = time.Time{}
	if ms, _ := value.(int64); ms != 0 {
		*c.into = time.UnixMilli(ms)
	}
	return nil
}

// nullable stores an empty string as NULL.
func nullable(text string) sql.NullString { return sql.NullString{String: text, Valid: text != ""} }

// storable removes from outside text what PostgreSQL refuses to hold.
func storable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "")
}

// NewRef returns a random name for a record: 20 upper-case hexadecimal digits.
func NewRef() string {
	var random [10]byte
	rand.Read(random[:])
	return fmt.Sprintf("%X", random)
}

// mustAffect is exec, but fails with ErrNotFound if no row changed.
func (tx *Tx) mustAffect(query string, args ...any) error {
	count, err := tx.affected(query, args...)
	if err == nil && count == 0 {
		return ErrNotFound
	}
	return err
}
