package storage

import (
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// withCommitter runs test on a real database under a clock that moves only when every writer waits.
func withCommitter(t *testing.T, test func(*testing.T, *DB)) {
	synctest.Test(t, func(t *testing.T) {
		db, err := Open(t.Context(), Options{DataDir: t.TempDir()})
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		test(t, db)
	})
}

// together queues changes in order behind a commit that is held open, so that they share the next.
func together(t *testing.T, db *DB, changes ...func(*Tx) error) []error {
	var writers sync.WaitGroup
	release, errs := make(chan struct{}), make([]error, len(changes)+1)
	hold := func(*Tx) error { <-release; return nil }
	for i, change := range slices.Insert(changes, 0, hold) {
		writers.Go(func() { errs[i] = db.Write(t.Context(), change) })
		synctest.Wait()
	}
	close(release)
	writers.Wait()
	return errs[1:]
}

// enter adds a user, whose id records the order, and then does more.
func enter(address string, more func(*Tx) error) func(*Tx) error {
	return func(tx *Tx) error {
		if _, err := tx.AddUser(address, time.Now()); err != nil || more == nil {
			return err
		}
		return more(tx)
	}
}

func entered(t *testing.T, db *DB) string {
	addresses, err := collect(db.Read(t.Context()), column[string], `SELECT address FROM users ORDER BY id`)
	if err != nil {
		t.Error(err)
	}
	return strings.Join(addresses, " ")
}

func TestASharedCommitKeepsOrderAndContainsFailures(t *testing.T) {
	withCommitter(t, func(t *testing.T, db *DB) {
		refuse := func(*Tx) error { return ErrNotFound }
		if errs := together(t, db, enter("fails first", refuse), func(*Tx) error { return nil }); errs[0] == nil || errs[1] != nil {
			t.Errorf("got %v", errs)
		}
		errs := together(t, db, enter("a", nil), enter("fails", refuse), enter("b", nil),
			enter("panics", func(*Tx) error { panic("boom") }),
			enter("c", func(*Tx) error {
				if got := entered(t, db); got != "" {
					t.Errorf("%q had a commit of its own", got)
				}
				return nil
			}), enter("fails last", refuse))
		if errors.Join(errs[0], errs[2], errs[4]) != nil || !errors.Is(errs[1], ErrNotFound) || !errors.Is(errs[5], ErrNotFound) ||
			errs[3] == nil || !strings.Contains(errs[3].Error(), "boom") {
			t.Errorf("got %v", errs)
		}
		if got := entered(t, db); got != "a b c" {
			t.Errorf("stored %q", got)
		}
	})
}

func TestACrowdCommitsInBatchesAndInOrder(t *testing.T) {
	withCommitter(t, func(t *testing.T, db *DB) {
		var addresses []string
		var changes []func(*Tx) error
		var committed []int // How many each change finds on disk.
		for i := range 2*maxBatch + 1 {
			addresses = append(addresses, strconv.Itoa(i))
			changes = append(changes, enter(addresses[i], func(*Tx) error {
				committed = append(committed, len(strings.Fields(entered(t, db))))
				return nil
			}))
		}
		if err := errors.Join(together(t, db, changes...)...); err != nil {
			t.Fatal(err)
		}
		if got := slices.Compact(committed); !slices.Equal(got, []int{0, maxBatch, 2 * maxBatch}) {
			t.Errorf("commits began after %v writes", got)
		}
		if got := entered(t, db); got != strings.Join(addresses, " ") {
			t.Errorf("stored %q", got)
		}
	})
}

func TestOnAFullDiskEachWriterOfASharedCommitIsToldTheTruth(t *testing.T) {
	withCommitter(t, func(t *testing.T, db *DB) {
		if err := db.LimitPages(1); err != nil {
			t.Fatal(err)
		}
		overflow := func(tx *Tx) error { return tx.PutSetting("large", make([]byte, 1<<18), time.Time{}) }
		errs := together(t, db, enter("a", nil), enter("b", overflow), enter("c", nil))
		stored := entered(t, db)
		for i, address := range []string{"a", "b", "c"} {
			if strings.Contains(stored, address) != (errs[i] == nil) || errs[1] == nil || errs[i] != nil && !isFull(errs[i]) {
				t.Errorf("stored %q, and told %s: %v", stored, address, errs[i])
			}
		}
	})
}

func TestAnUnhurriedWriteWaitsBrieflyForCompany(t *testing.T) {
	withCommitter(t, func(t *testing.T, db *DB) {
		began, done := time.Now(), make(chan error)
		go func() { done <- db.WriteUnhurried(t.Context(), make(chan struct{}), enter("a", nil)) }()
		synctest.Wait()
		if got := entered(t, db); got != "" {
			t.Errorf("%q did not wait", got)
		}
		if err := errors.Join(db.Write(t.Context(), enter("b", nil)), <-done); err != nil || time.Since(began) != 0 {
			t.Errorf("with company: %v after %v", err, time.Since(began))
		}
		if err := db.WriteUnhurried(t.Context(), make(chan struct{}), enter("c", nil)); err != nil || time.Since(began) != batchDelay {
			t.Errorf("alone: %v after %v", err, time.Since(began))
		}
		if got := entered(t, db); got != "a b c" {
			t.Errorf("stored %q", got)
		}
	})
}

func TestAnUnhurriedWriteDoesNotWaitWhileWritesAreSparse(t *testing.T) {
	withCommitter(t, func(t *testing.T, db *DB) {
		nothing := func(*Tx) error { return nil }
		for i, step := range []struct{ waits, pause time.Duration }{
			{batchDelay, time.Second}, {0, time.Second}, {0, batchDelay / 2}, {batchDelay, 0},
		} {
			began := time.Now()
			err := db.WriteUnhurried(t.Context(), make(chan struct{}), nothing)
			waited := time.Since(began)
			time.Sleep(step.pause)
			if err := errors.Join(err, db.Write(t.Context(), nothing)); err != nil || waited != step.waits {
				t.Errorf("write %d waited %v, want %v: %v", i, waited, step.waits, err)
			}
		}
	})
}

func TestOnlyHousekeepingGoesUnsynced(t *testing.T) {
	withCommitter(t, func(t *testing.T, db *DB) {
		var levels []int
		note := func(tx *Tx) error {
			// Not through tx, which would compile the pragma once and for all.
			var level int
			err := db.engine.(*sqlite).commits.conn.QueryRowContext(t.Context(), `PRAGMA synchronous`).Scan(&level)
			levels = append(levels, level)
			return errors.Join(err, tx.PutSetting("s", []byte("x"), time.Time{}))
		}
		err := errors.Join(db.Write(t.Context(), note), db.WriteUnhurried(t.Context(), make(chan struct{}), note), db.Write(t.Context(), note))
		const normal, full = 1, 2
		if err != nil || !slices.Equal(levels, []int{full, normal, full}) {
			t.Errorf("committed at the levels %v: %v", levels, err)
		}
	})
}

func TestAHurriedWriteWaitsWithoutSpinning(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, hurry := &committer{busy: true}, make(chan struct{})
		close(hurry)
		go func() { _ = c.do(nil, hurry) }()

		synctest.Wait() // It would never return beside a writer that spins.

		if c.queue[0].unhurried {
			t.Error("the write is still waiting for a commit to share")
		}
		c.queue[0].wake <- false
	})
}

func TestAFileIsAuditedDurably(t *testing.T) {
	withCommitter(t, func(t *testing.T, db *DB) {
		err := readFile(t.Context(), filepath.Join(db.engine.(*sqlite).dir, RecordsFile), func(r Reader) error {
			const full = 2
			level, err := column[int](r.row(`PRAGMA synchronous`))
			if level != full {
				t.Errorf("it would commit at the level %d", level)
			}
			return err
		})
		if err != nil {
			t.Error(err)
		}
	})
}
