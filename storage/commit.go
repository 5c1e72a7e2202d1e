package storage

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"sync"
	"time"

	"valet/internal/contain"
)

const (
	// batchDelay is how long an unhurried write waits for a commit to share.
	batchDelay = 50 * time.Millisecond
	// maxBatch keeps a commit's pages within SQLite's cache, and lets the first of a crowd go on while the rest commit.
	maxBatch = 128
)

// committer lets writes that arrive together share one transaction, and so one fsync.
// It has no goroutine: a writer that finds it free commits the head of the queue, until its own change is in.
type committer struct {
	inUse   sync.Mutex // Held for a transaction, or for a read that borrows conn.
	conn    *sql.Conn
	writing prepared
	relaxed bool // Commits may not be synced at present.

	mu    sync.Mutex
	busy  bool
	queue []*queuedWrite

	housekeepingAt time.Time // Of the latest unhurried write, until another kind follows it.
	sparse         bool      // The last one was followed too late to share a commit.
}

type queuedWrite struct {
	change    func(session) error
	unhurried bool // It starts no commit until batchDelay has passed.
	unsynced  bool // Losing it to a power cut would do no harm.
	err       error
	wake      chan bool // True asks the writer to commit the next batch; false says that err is set.
}

// do queues a change and returns once it has been committed or undone. With a hurry channel it is housekeeping.
func (c *committer) do(change func(session) error, hurry <-chan struct{}) error {
	w := &queuedWrite{change: change, unsynced: hurry != nil, wake: make(chan bool, 1)}
	var delayOver <-chan time.Time
	c.mu.Lock()
	if w.unhurried = c.worthWaiting(hurry != nil); w.unhurried {
		delayOver = time.After(batchDelay)
	}
	c.queue = append(c.queue, w)
	c.handOver()
	c.mu.Unlock()
	for {
		select {
		case leads := <-w.wake:
			if !leads {
				return w.err
			}
			c.commitQueued()
		case <-hurry:
			hurry = nil // A closed channel is always ready.
			c.hurry(w)
		case <-delayOver:
			c.hurry(w)
		}
	}
}

// worthWaiting notes a write's arrival, and reports whether it should wait for a commit to share. Housekeeping does,
// unless writes have been sparse: to sleep in vain and wake with cold caches costs more than to commit at once.
// The caller holds mu.
func (c *committer) worthWaiting(housekeeping bool) bool {
	if housekeeping {
		c.housekeepingAt = time.Now()
	} else if !c.housekeepingAt.IsZero() {
		c.sparse, c.housekeepingAt = time.Since(c.housekeepingAt) > batchDelay, time.Time{}
	}
	return housekeeping && !c.sparse
}

func (c *committer) hurry(w *queuedWrite) {
	c.mu.Lock()
	defer c.mu.Unlock()
	w.unhurried = false
	c.handOver()
}

// handOver gives a free committer to the first writer that is in a hurry. The caller holds mu.
func (c *committer) handOver() {
	if c.busy {
		return
	}
	for _, w := range c.queue {
		if !w.unhurried {
			c.busy = true
			w.wake <- true
			return
		}
	}
}

func (c *committer) commitQueued() {
	c.mu.Lock()
	batch := c.queue[:min(len(c.queue), maxBatch)]
	c.queue = slices.Clone(c.queue[len(batch):])
	c.mu.Unlock()

	err := c.commit(batch)

	c.mu.Lock()
	c.busy = false
	c.handOver()
	c.mu.Unlock()
	for _, w := range batch {
		if w.err == nil {
			w.err = err
		}
		w.wake <- false
	}
}

func (c *committer) commit(batch []*queuedWrite) (err error) {
	c.inUse.Lock()
	defer c.inUse.Unlock()
	s := &c.writing
	run := func(statement string) error {
		_, err := s.execute(statement)
		return err
	}

	if err := c.setSyncing(slices.ContainsFunc(batch, func(w *queuedWrite) bool { return !w.unsynced })); err != nil {
		return err
	}
	if err := run("BEGIN IMMEDIATE"); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = run("ROLLBACK") // Fails if SQLite has rolled back already, as on a full disk.
		}
	}()
	batch[0].err = apply(batch[0].change, s)
	if batch[0].err != nil { // There is nothing else to keep, so the rest start afresh.
		_ = run("ROLLBACK")
		if err := run("BEGIN IMMEDIATE"); err != nil {
			return err
		}
	}
	for _, w := range batch[1:] {
		// A savepoint keeps a failed change from undoing those before it.
		if err := run("SAVEPOINT change"); err != nil {
			return err
		}
		if w.err = apply(w.change, s); w.err != nil {
			if err := run("ROLLBACK TO change"); err != nil {
				return errors.New("a shared commit failed: " + w.err.Error()) // Unwrapped: the cause is not the others' to act on.
			}
		}
		if w != batch[len(batch)-1] {
			if err := run("RELEASE change"); err != nil {
				return err
			}
		}
	}
	return run("COMMIT")
}

// setSyncing spares the disk an fsync for a commit that holds only housekeeping.
func (c *committer) setSyncing(on bool) error {
	if syncing := !c.relaxed; syncing == on {
		return nil
	}
	if c.conn == nil {
		return sql.ErrConnDone
	}
	level := "NORMAL"
	if on {
		level = "FULL"
	}
	// Not a prepared statement: this pragma acts when it is compiled.
	_, err := c.conn.ExecContext(context.Background(), "PRAGMA synchronous = "+level)
	c.relaxed = !on || err != nil
	return err
}

func (c *committer) close() error {
	c.inUse.Lock()
	defer c.inUse.Unlock()
	conn := c.conn
	c.conn = nil
	if conn == nil {
		return nil
	}
	return errors.Join(c.writing.close(), conn.Close())
}

// apply turns a panic into an error, since the change may be running on another writer's goroutine.
func apply(change func(session) error, s session) error {
	return contain.Panic(func() error { return change(s) })
}
