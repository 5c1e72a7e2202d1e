//go:build integration

package pgtest_test

import (
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"valet/storage/pgtest"
)

func TestRestartEndsConnectionsAndKeepsData(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	server, err := pgtest.Start()
	must(err)
	t.Cleanup(func() { must(server.Stop()) })
	database, err := server.NewDatabase()
	must(err)

	before, err := pgconn.Connect(t.Context(), database)
	must(err)
	must(before.Exec(t.Context(), "CREATE TABLE kept AS SELECT 7").Close())
	must(server.Restart())
	if before.Ping(t.Context()) == nil {
		t.Error("a connection outlived the restart")
	}

	after, err := pgconn.Connect(t.Context(), database)
	must(err)
	results, err := after.Exec(t.Context(), "TABLE kept").ReadAll()
	must(err)
	if got := string(results[0].Rows[0][0]); got != "7" {
		t.Errorf("read back %q, want 7", got)
	}

	must(server.Stop())
	if _, err := pgconn.Connect(t.Context(), database); err == nil {
		t.Error("the stopped server took a connection")
	}
}

func TestTextIsNotOrderedByItsBytes(t *testing.T) {
	server, err := pgtest.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Stop() })
	database, err := server.NewDatabase()
	if err != nil {
		t.Fatal(err)
	}
	conn, err := pgconn.Connect(t.Context(), database)
	if err != nil {
		t.Fatal(err)
	}
	results, err := conn.Exec(t.Context(),
		`SELECT current_setting('server_version_num')::int < 150000 OR 'a' < 'B' AND 'ab' < 'a-c'`).ReadAll()
	if err != nil || string(results[0].Rows[0][0]) != "t" {
		t.Errorf("letter case or punctuation decides the order: %v", err)
	}
}
