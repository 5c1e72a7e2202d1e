package storage_test

import (
	"errors"
	"maps"
	"slices"
	"testing"
	"time"

	"valet/storage"
	"valet/storage/storagetest"
)

func TestConnectionsAreSwappedClaimedAndSummarised(t *testing.T) {
	db, now := storagetest.Open(t), time.UnixMilli(1e12)
	alice, bob := storagetest.AddUser(t, db, "console:alice"), storagetest.AddUser(t, db, "console:bob")
	inUse := storage.Connection{ID: "in use", User: alice, Server: "a", Verified: true, DueAt: now, EndsAt: now, Body: []byte("tokens")}
	storagetest.Write(t, db, func(tx *storage.Tx) error {
		return errors.Join(tx.AddConnection(inUse), tx.SwapConnection(inUse),
			tx.AddConnection(storage.Connection{ID: "replaced", User: alice, Server: "a", DueAt: now}),
			tx.AddConnection(storage.Connection{ID: "waiting", User: alice, Server: "a", DueAt: now.Add(-time.Second)}),
			tx.AddConnection(storage.Connection{ID: "bob's", User: bob, Server: "b", DueAt: now.Add(time.Hour)}))
	})
	expect := func(got []storage.Connection, err error) func(...string) {
		return func(want ...string) {
			t.Helper()
			if err != nil || !slices.EqualFunc(got, want, func(c storage.Connection, id string) bool { return c.ID == id }) {
				t.Errorf("got %+v, %v; want %q", got, err, want)
			}
		}
	}
	read := db.Read(t.Context())
	expect(read.ConnectionsAt(alice, "a"))("in use", "waiting")
	expect(read.ConnectionSummaries(alice))("in use")
	expect(read.ConnectionSummaries(bob))("bob's")
	if counts, err := read.ConnectionTotals(); err != nil || !maps.Equal(counts, map[string]storage.Count{"a": {N: 2}, "b": {N: 1}}) {
		t.Errorf("counted %v, %v", counts, err)
	}
	if due, err := read.ServersDue(now); err != nil || !slices.Equal(due, []string{"a"}) {
		t.Errorf("due: %v, %v", due, err)
	}

	storagetest.Write(t, db, func(tx *storage.Tx) error {
		for _, want := range [][]string{{"waiting"}, {"in use"}, nil} {
			expect(tx.ClaimConnections("a", now, now.Add(time.Minute), 1))(want...)
		}
		for _, stale := range []error{tx.SwapConnection(inUse), tx.EndConnection(inUse)} {
			if !errors.Is(stale, storage.ErrNotFound) {
				t.Errorf("a stale version gave %v", stale)
			}
		}
		return tx.DeleteUser(alice)
	})
	expect(read.Connections(alice))()
}
