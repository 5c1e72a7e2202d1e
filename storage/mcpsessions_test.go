package storage_test

import (
	"testing"
	"time"

	"valet/storage"
)

func TestMCPSessionGoesWithWhatItBelongsTo(t *testing.T) {
	open := storage.MCPSession{User: alice, Endpoint: "E2"}
	for name, c := range map[string]struct {
		change func(*storage.Tx) error
		left   int
	}{
		"connection": {func(tx *storage.Tx) error { return tx.DeleteConnection("C1") }, 1},
		"endpoint":   {func(tx *storage.Tx) error { return tx.DeleteEndpointsExcept([]string{"E2"}) }, 1},
		"forgotten":  {func(tx *storage.Tx) error { return tx.ForgetUser(alice) }, 0},
		"removed":    {func(tx *storage.Tx) error { return tx.RemoveUser(aliceUser, now) }, 0},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t).addSpecimen()
			r.write(func(tx *storage.Tx) error { return tx.PutMCPSession(open, []byte("open"), time.Time{}) })
			r.write(c.change)
			equal(t, r.count("mcp_sessions"), c.left)
			equal(t, must(r.read().MCPSession(aliceSession, now)), nil)
		})
	}
}

func TestMCPSessionIsNotStoredAfterItsSignInEnded(t *testing.T) {
	r := newRig(t).addSpecimen()
	r.write(func(tx *storage.Tx) error { return tx.DeleteConnection("C1") })
	r.write(func(tx *storage.Tx) error { return tx.PutMCPSession(aliceSession, []byte("late"), time.Time{}) })
	equal(t, r.count("mcp_sessions"), 0)
}

func TestMCPSessionExpiresAndItsEndpointStays(t *testing.T) {
	r := newRig(t).addSpecimen()
	equal(t, must(r.read().LegacyUntil("E1")), time.Time{})
	r.write(func(tx *storage.Tx) error { return tx.SetLegacyUntil("E1", now) })
	r.write(func(tx *storage.Tx) error { return tx.PutMCPSession(aliceSession, []byte("brief"), now.Add(day)) })
	equal(t, string(must(r.read().MCPSession(aliceSession, now))), "brief")
	equal(t, must(r.read().MCPSession(aliceSession, now.Add(day))), nil)
	check(t, r.Prune(t.Context(), now.Add(2*day), storage.Retention{}))
	equal(t, r.count("mcp_sessions"), 0)
	equal(t, must(r.read().LegacyUntil("E1")), now)
}
