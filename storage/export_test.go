package storage

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
)

// SQL is the writing handle, for tests that stage damage or look behind the records.
func (db *DB) SQL() *sql.DB { return db.engine.pool() }

// Tables lists every table.
func (db *DB) Tables(ctx context.Context) ([]string, error) {
	return collect(db.Read(ctx), column[string], db.engine.listTables())
}

// SealedTables lists the tables that a rotation reseals.
func SealedTables() (names []string) {
	return tablesWhere(func(t table) bool { return t.place != "" })
}

// ListedTables lists those that Move and the other jobs know of, and goose's.
func ListedTables() []string {
	return append(tablesWhere(func(table) bool { return true }), versionTable)
}

// SerialTables lists those whose ids Move continues.
func SerialTables() []string { return tablesWhere(func(t table) bool { return t.serial }) }

func tablesWhere(picked func(table) bool) (names []string) {
	for _, t := range tables {
		if picked(t) {
			names = append(names, t.name)
		}
	}
	return names
}

// Batch sizes, for tests that must pass them.
const (
	PruneBatch  = pruneBatch
	ResealBatch = resealBatch
)

// Freeze stops a replica's heartbeat, and Beat stands in for one.
func (db *DB) Freeze() {
	db.replica.stop()
	<-db.replica.done
}

// Die leaves a replica as SIGKILL would: silent, and with its files unlocked.
func (db *DB) Die() {
	db.Freeze()
	db.replica.home.leave()
}

func (db *DB) Beat(ctx context.Context) error { return db.replica.renew(ctx) }

// Lapse does what a replica's own clock does when the database has been silent for too long.
func (db *DB) Lapse() { db.replica.tenure.Load().end() }

func (db *DB) FenceNumber() int64 { return db.replica.tenure.Load().fence }

// LimitPages makes SQLite's disk full for the writing connection, once the file has that many pages.
func (db *DB) LimitPages(pages int) error {
	return db.Write(context.Background(), func(tx *Tx) error {
		_, err := column[int](tx.row(fmt.Sprint(`PRAGMA max_page_count = `, pages)))
		return err
	})
}

// DumpDirectory lists its entries.
func DumpDirectory(tx *Tx) ([]string, error) {
	return collect(tx.Reader, func(row scanner) (string, error) {
		var e directoryEntry
		err := row.Scan(&e.term, &e.address)
		return string(e.term) + " = " + e.address, err
	}, `SELECT term, address FROM directory ORDER BY term, address`)
}

// RebuildDirectory fills it as its migration does.
func RebuildDirectory(tx *Tx) error {
	return errors.Join(tx.exec(`DELETE FROM directory`), tx.fillDirectory())
}

// Plans returns how SQLite runs each query that read makes.
func (db *DB) Plans(ctx context.Context, read func(Reader)) []string {
	explaining := &explainer{Reader: db.Read(ctx)}
	read(Reader{db, explaining})
	return explaining.plans
}

type explainer struct {
	Reader
	plans []string
}

func (e *explainer) query(read func(*sql.Rows) error, query string, args ...any) error {
	steps, err := collect(e.Reader, func(row scanner) (step string, err error) {
		err = row.Scan(new(int), new(int), new(int), &step)
		return step, err
	}, `EXPLAIN QUERY PLAN `+query, args...)
	e.plans = append(e.plans, strings.Join(steps, "; "))
	return errors.Join(err, e.Reader.query(read, query, args...))
}
