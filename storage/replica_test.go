//go:build integration

package storage_test

import (
	"context"
	"os"
	"strconv"
	"sync"
	"testing"
	"time"

	"valet/internal/secret"
	"valet/storage"
	"valet/storage/pgtest"
)

const liveReplicas = "replicas WHERE expires_at >= extract(epoch FROM clock_timestamp()) * 1000"

const workLeases = "leases WHERE name NOT LIKE 'home/%'"

// TestPostgreSQL has a server of its own, since one of its parts restarts it.
func TestPostgreSQL(t *testing.T) {
	server := must(pgtest.Start())
	t.Cleanup(func() { check(t, server.Stop()) })
	for name, test := range map[string]func(*testing.T, storage.Options){
		"replicas start together":          testStartingTogether,
		"leases are exclusive":             testExclusiveLeases,
		"a dead replica is fenced":         testFencing,
		"a restart takes over at once":     testRestartTakesOver,
		"a fence holds until its commit":   testFenceHolds,
		"a cut-off replica gives up":       testLapse,
		"a schedule is claimed once":       testClaims,
		"signals reach the others":         testSignals,
		"a stale key gets no connection":   testStaleKey,
		"a restart of the database":        func(t *testing.T, o storage.Options) { testRestart(t, o, server) },
		"a move keeps every record":        testMove,
		"a failed move leaves no rows":     testFailedMove,
		"a move needs an empty database":   testMoveRefusals,
		"a new database hides no records":  testEmptyPostgres,
		"a moved WhatsApp pairing logs in": testMovedPairing,
	} {
		t.Run(name, func(t *testing.T) {
			test(t, storage.Options{DataDir: t.TempDir(), URL: secret.New(must(server.NewDatabase()))})
		})
	}
}

func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never came to pass")
		}
	}
}

func testStartingTogether(t *testing.T, options storage.Options) {
	var starts sync.WaitGroup
	replicas, errs := make([]*storage.DB, 3), make([]error, 3)
	for i := range replicas {
		starts.Go(func() { replicas[i], errs[i] = storage.Open(t.Context(), options) })
	}
	starts.Wait()
	for i, db := range replicas {
		check(t, errs[i])
		defer db.Close()
	}
	first := (&rig{replicas[0], t, options}).addSpecimen()
	equal(t, first.count("format_versions WHERE version_id = 1"), 1)
	for _, db := range replicas {
		(&rig{db, t, options}).wantSpecimen()
	}
	equal(t, first.count(liveReplicas), 3)

	options.DataDir = t.TempDir()
	fails(t, errorOf(storage.Open(t.Context(), options)), storage.ErrMissingKey)
}

func testExclusiveLeases(t *testing.T, options storage.Options) {
	a, b, ctx := openRig(t, options).addSpecimen(), openRig(t, options), t.Context()
	lease := must(a.TryLease(ctx, "turn/1"))
	equal(t, must(b.TryLease(ctx, "turn/1")), nil)
	equal(t, must(b.read().UnleasedInboxes("turn/", now)), nil)
	lease.Release()
	must(b.Lock(ctx, "turn/1"))
	equal(t, must(a.TryLease(ctx, "turn/1")), nil)
	b.stop()
	equal(t, must(a.read().UnleasedInboxes("turn/", now)), []storage.UserID{alice})
	equal(t, a.count(liveReplicas), 1)
}

// expire stops a replica's heartbeat, and moves the end of its tenure into the past.
func (r *rig) expire() {
	r.Freeze()
	r.exec(`UPDATE replicas SET expires_at = 0 WHERE id = ` + strconv.FormatInt(r.FenceNumber(), 10))
}

func testFencing(t *testing.T, options storage.Options) {
	a, b, ctx := openRig(t, options), openRig(t, options), t.Context()
	lost := must(a.TryLease(ctx, "work"))
	bound, unbind := lost.Bind(ctx)
	defer unbind()
	a.expire()
	b.Freeze()
	check(t, b.Beat(ctx))
	taken := must(b.TryLease(ctx, "work"))
	fails(t, a.Write(ctx, func(tx *storage.Tx) error { return tx.Fence(lost) }), storage.ErrLeaseLost)

	check(t, a.Beat(ctx))
	<-bound.Done()
	fails(t, context.Cause(bound), storage.ErrLeaseLost)
	if a.FenceNumber() <= b.FenceNumber() {
		t.Errorf("rejoined as %d, after %d", a.FenceNumber(), b.FenceNumber())
	}
	lost.Release()
	equal(t, must(a.TryLease(ctx, "work")), nil)
	b.write(func(tx *storage.Tx) error { return tx.Fence(taken) })
}

func testRestartTakesOver(t *testing.T, options storage.Options) {
	first, ctx := openRig(t, options), t.Context()
	must(first.TryLease(ctx, "work"))
	equal(t, must(openRig(t, options).TryLease(ctx, "work")), nil) // Beside it, in the same folder.

	copied := options
	copied.DataDir = t.TempDir()
	check(t, os.CopyFS(copied.DataDir, os.DirFS(options.DataDir)))
	equal(t, must(openRig(t, copied).TryLease(ctx, "work")), nil)

	first.Die()
	equal(t, must(openRig(t, options).TryLease(ctx, "work")) != nil, true)
}

func testFenceHolds(t *testing.T, options storage.Options) {
	a, b, ctx := openRig(t, options), openRig(t, options), t.Context()
	lease, buried := must(a.TryLease(ctx, "work")), make(chan error, 1)
	b.Freeze()
	a.expire()
	a.write(func(tx *storage.Tx) error {
		err := tx.Fence(lease)
		go func() { buried <- b.Beat(ctx) }()
		eventually(t, func() bool { return b.count("pg_locks WHERE NOT granted") > 0 })
		equal(t, b.count(workLeases), 1)
		return err
	})
	check(t, <-buried)
	equal(t, b.count(workLeases), 0)
}

func testLapse(t *testing.T, options storage.Options) {
	a, ctx := openRig(t, options), t.Context()
	a.Freeze()
	lease := must(a.TryLease(ctx, "held"))
	bound, unbind := lease.Bind(ctx)
	defer unbind()
	a.Lapse()
	<-bound.Done()
	fails(t, a.Write(ctx, func(tx *storage.Tx) error { return tx.Fence(lease) }), storage.ErrLeaseLost)
	fails(t, errorOf(a.TryLease(ctx, "new")), storage.ErrLeaseLost)
	lease.Release()
	check(t, a.Beat(ctx))
	must(a.Lock(ctx, "other"))()
	equal(t, must(a.TryLease(ctx, "held")), nil) // Until the old tenure expires, since its work may still be winding down.
}

func testClaims(t *testing.T, options storage.Options) {
	a, b := openRig(t, options).addSpecimen(), openRig(t, options)
	a.write(func(first *storage.Tx) error {
		equal(t, len(must(first.ClaimSchedules(storage.Repeat, aliceSchedule.DueAt, 9))), 1)
		return b.Write(t.Context(), func(second *storage.Tx) error {
			equal(t, must(second.ClaimSchedules(storage.Repeat, aliceSchedule.DueAt, 9)), nil)
			return nil
		})
	})
}

func (r *rig) listen() <-chan storage.Signal {
	heard := make(chan storage.Signal, 9)
	go r.Listen(r.t.Context(), func(s storage.Signal) { heard <- s })
	return heard
}

func (r *rig) awaitListener() {
	eventually(r.t, func() bool {
		return r.count("pg_stat_activity WHERE datname = current_database() AND query = 'LISTEN valet' AND state = 'idle'") == 1
	})
}

func (r *rig) wantSignalFrom(sender *rig, heard <-chan storage.Signal) {
	r.awaitListener()
	signal := storage.Signal{Queue: "inbox", User: 7}
	eventually(r.t, func() bool { return r.Signal(r.t.Context(), storage.Signal{Queue: "own"}) == nil })
	eventually(r.t, func() bool { return sender.Signal(r.t.Context(), signal) == nil })
	equal(r.t, <-heard, signal)
}

func testSignals(t *testing.T, options storage.Options) {
	a := openRig(t, options)
	a.wantSignalFrom(openRig(t, options), a.listen())
}

func testStaleKey(t *testing.T, options storage.Options) {
	a := openRig(t, options).addSpecimen()
	a.Freeze()
	_, _ = a.SQL().Exec(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() ORDER BY pid = pg_backend_pid()`)
	must(storage.RotateKey(t.Context(), options))
	var err error
	for range 3 { // The first may meet the dead connection.
		if err = a.Memory("late").Remember(t.Context(), "value", []byte("x")); err == nil {
			break
		}
	}
	fails(t, err, storage.ErrWrongKey)
}

func testRestart(t *testing.T, options storage.Options, server *pgtest.Server) {
	a, b, ctx := openRig(t, options).addSpecimen(), openRig(t, options), t.Context()
	lease, heard := must(a.TryLease(ctx, "work")), a.listen()
	a.awaitListener()
	check(t, server.Restart())

	eventually(t, func() bool { return a.Write(ctx, func(tx *storage.Tx) error { return tx.Fence(lease) }) == nil })
	a.wantSpecimen()
	a.wantSignalFrom(b, heard)
	equal(t, must(b.TryLease(ctx, "work")), nil)
	fails(t, errorOf(storage.OpenStopped(ctx, options)), storage.ErrInUse)
	lease.Release()
	must(b.Lock(ctx, "work"))()
}
