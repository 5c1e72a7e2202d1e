//go:build integration

package storage_test

import (
	"testing"

	"valet/internal/secret"
	"valet/storage"
	"valet/storage/pgtest"
)

// TestPgBouncer repeats the tests that rest on a session's state: its settings, locks and LISTEN.
func TestPgBouncer(t *testing.T) {
	server := must(pgtest.Start())
	t.Cleanup(func() { check(t, server.Stop()) })
	pooler := must(server.StartPooler())
	t.Cleanup(func() { check(t, pooler.Stop()) })
	for name, test := range map[string]func(*testing.T, storage.Options){
		"replicas start together":          testStartingTogether,
		"signals reach the others":         testSignals,
		"connections have the timeout":     testTransactionTimeout,
		"maintenance waits for replicas":   testPresenceEnds,
		"a restart of the database":        func(t *testing.T, o storage.Options) { testRestart(t, o, server) },
		"a moved WhatsApp pairing logs in": testMovedPairing,
	} {
		t.Run(name, func(t *testing.T) {
			test(t, storage.Options{DataDir: t.TempDir(), URL: secret.New(must(pooler.NewDatabase()))})
		})
	}
}

func testTransactionTimeout(t *testing.T, options storage.Options) {
	var timeout string
	check(t, openRig(t, options).SQL().QueryRow(`SHOW idle_in_transaction_session_timeout`).Scan(&timeout))
	equal(t, timeout, "10s")
}

// testPresenceEnds matters with a pooler, whose connections to the server outlive the replica.
func testPresenceEnds(t *testing.T, options storage.Options) {
	r := openRig(t, options).addSpecimen()
	fails(t, errorOf(storage.RotateKey(t.Context(), options)), storage.ErrInUse)
	r.stop()
	must(storage.RotateKey(t.Context(), options))
	r.start().wantSpecimen()
}
