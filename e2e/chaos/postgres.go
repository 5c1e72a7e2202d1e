package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"valet/storage/pgtest"
)

// database is a throwaway PostgreSQL server with one database.
type database struct {
	*pgtest.Server
	url string
}

// withDatabase runs a trial beside a database of its own.
func withDatabase(t func(ctx context.Context, dir string, db database) (*report, error)) trial {
	return func(ctx context.Context, dir string) (_ *report, err error) {
		server, err := pgtest.Start()
		if err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, server.Stop()) }()
		url, err := server.NewDatabase()
		if err != nil {
			return nil, err
		}
		return t(ctx, dir, database{server, url})
	}
}

func (db database) setting() string { return fmt.Sprintf("database: %q", db.url) }

// column runs a query on a connection of its own, since a restart ends them all.
func (db database) column(ctx context.Context, query string) ([]string, error) {
	conn, err := pgx.Connect(ctx, db.url+"&bytea_output=escape") // Text within bytes stays readable.
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	rows, _ := conn.Query(ctx, query) // CollectRows returns its error.
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// dump shows every row of every table.
func (db database) dump(ctx context.Context, to sightings) error {
	tables, err := db.column(ctx, `SELECT format('%I.%I', schemaname, tablename) FROM pg_tables
		WHERE schemaname NOT IN ('pg_catalog', 'information_schema')`)
	if err != nil {
		return err
	}
	for i, table := range tables {
		tables[i] = "SELECT t::text FROM " + table + " t"
	}
	rows, err := db.column(ctx, strings.Join(tables, " UNION ALL "))
	to.look("the database", []byte(strings.Join(rows, "\n")))
	return err
}

// makeDue brings forward every schedule that is neither due nor paused, and counts that for its user.
func (db database) makeDue(ctx context.Context, due map[string]int) error {
	addresses, err := db.column(ctx, `UPDATE schedules SET due_at = 1 FROM users WHERE users.id = user_id AND due_at > 1 RETURNING address`)
	for _, address := range addresses {
		due[strings.TrimPrefix(address, "console:")]++
	}
	return err
}

func (db database) awaitSchedules(ctx context.Context, what, condition string) error {
	return await(ctx, what, func() bool {
		met, err := db.column(ctx, "SELECT ("+condition+")::text FROM schedules")
		return err == nil && met[0] == "true"
	})
}
