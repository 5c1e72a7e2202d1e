package oauthflow

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"valet/internal/config"
	"valet/internal/contain"
	"valet/storage"
)

const (
	// laneWidth bounds the sweep's refreshes in flight for one server: 320 a second at 200 ms each.
	laneWidth = 64
	// claimLife is how long a claimed connection stays hidden from other sweeps if its claimant dies.
	claimLife = 30 * time.Second

	firstBackOff = 5 * time.Second
	maxBackOff   = 30 * time.Minute
	// secondOpinion is how long a refusal waits to be confirmed, under retry_invalid_grant.
	secondOpinion = 5 * time.Minute
)

// lane is the sweep's share of one server. A server that hangs fills its own lane only,
// and callers use none.
type lane struct {
	slots    chan struct{}
	claiming sync.Mutex
}

// Sweep refreshes the grants that are due, warns of and ends those at their limits, and clears
// away old attempts. It waits for that work for half a sweep interval at most; what is slower
// carries on beside later sweeps.
func (f *Flow) Sweep(ctx context.Context) error {
	if err := f.enter(); err != nil {
		return err
	}
	defer f.inFlight.Done()
	if err := f.resume(ctx); err != nil {
		return fmt.Errorf("resume the sweep: %w", err)
	}
	now, err := f.watchClock(ctx)
	if err != nil {
		return fmt.Errorf("record the clock: %w", err)
	}
	servers, err := f.db.Read(ctx).ServersDue(now)
	if err != nil {
		return fmt.Errorf("find due connections: %w", err)
	}
	done := make(chan error, len(servers))
	for _, server := range servers {
		f.inFlight.Go(func() { done <- contain.Panic(func() error { return f.sweepServer(server) }) })
	}
	err = f.sweepAttempts(ctx, now)
	patience := time.After(f.sweepInterval() / 2)
	for range servers {
		select {
		case failure := <-done:
			err = errors.Join(err, failure)
		case <-patience:
			return err
		case <-ctx.Done():
			return errors.Join(err, ctx.Err())
		}
	}
	return err
}

// resume takes up, once, what the last stop left: the record of the clock, and the refreshes that a crash
// cut off. Those go first, since an issuer repeats its answer only briefly.
func (f *Flow) resume(ctx context.Context) error {
	if f.resumed.Load() {
		return nil
	}
	err := errors.Join(f.clock.load(f.db.Read(ctx)), f.db.Write(ctx, (*storage.Tx).ResumeRefreshes))
	f.resumed.Store(err == nil)
	return err
}

func (f *Flow) laneOf(server string) *lane {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.lanes[server] == nil {
		f.lanes[server] = &lane{slots: make(chan struct{}, laneWidth)}
	}
	return f.lanes[server]
}

// sweepServer claims a server's due connections as fast as its lane has room, until none is left.
func (f *Flow) sweepServer(server string) error {
	l := f.laneOf(server)
	if !l.claiming.TryLock() {
		return nil // An earlier sweep is still at it, and takes whatever has come due since.
	}
	var working sync.WaitGroup
	defer working.Wait()
	defer l.claiming.Unlock()
	for {
		l.slots <- struct{}{} // Only this loop fills slots, so the room can only grow.
		<-l.slots
		room := laneWidth - len(l.slots)
		var claimed []storage.Connection
		err := f.db.Write(f.open, func(tx *storage.Tx) (err error) {
			now := f.o.Now()
			claimed, err = tx.ClaimConnections(server, now, now.Add(claimLife), room)
			return err
		})
		if err != nil {
			return unlessClosing(err)
		}
		for _, head := range claimed {
			l.slots <- struct{}{}
			working.Go(func() {
				defer func() { <-l.slots }()
				err := f.lockConnections(f.open, head.User, server, func(ctx context.Context, all []*connection) error {
					return f.sweepConnection(ctx, all, head.ID)
				})
				if unlessClosing(err) != nil && !errors.Is(err, storage.ErrNotFound) {
					f.o.Log.Error("the sweep could not tend a connection",
						"server", server, "user", head.User, "error", err)
				}
			})
		}
		if len(claimed) < room {
			return nil
		}
	}
}

func unlessClosing(err error) error {
	if errors.Is(err, ErrClosed) || errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// sweepConnection does what is due for one connection, which may be nothing by now.
func (f *Flow) sweepConnection(ctx context.Context, all []*connection, id string) error {
	c, others := pick(all, id)
	if c == nil {
		return nil
	}
	server, now := f.serverOf(c), f.observeClock()
	if allowed, err := f.o.Allowed(f.db.Read(ctx), c.row.User, c.row.Server); err != nil {
		return err
	} else if !allowed {
		server = nil // For them, it is gone.
	}
	if err := f.keepIfNeeded(ctx, c, server, now); err != nil {
		return err
	}
	p := f.plan(c, server)
	// A user who has another grant here, or no longer has this server, has nothing to do about it.
	tell := func(tx *storage.Tx, kind NoticeKind, at time.Time) error {
		if server == nil || len(others) > 0 && f.serverOf(others[0]) != nil {
			return nil
		}
		return f.o.Notify(tx, Notice{c.row.User, c.row.Server, kind, at})
	}
	end := func(kind NoticeKind, why Ending, failure error) error {
		return f.db.Write(ctx, func(tx *storage.Tx) error {
			if err := f.end(tx, c, why, failure); err != nil {
				return err
			}
			return tell(tx, kind, now)
		})
	}

	switch {
	case reached(p.end, now):
		return end(Ended, limitReached, nil)
	case reached(p.unused, now):
		if len(others) == 0 || c.apartFrom(others[0]) {
			f.revoke(ctx, c)
		}
		return end(Unused, longUnused, nil)
	case reached(p.refresh, now):
		err := f.refresh(ctx, c, server)
		if _, failed := errors.AsType[*RefreshError](err); !failed {
			return err
		}
		if !c.postpone(err, server, f.o.Now()) {
			return end(Ended, refreshRefused, err)
		}
	}
	return f.db.Write(ctx, func(tx *storage.Tx) error {
		if reached(p.warn, now) {
			c.Warned = true
			if err := tell(tx, EndsSoon, c.endsAt(server)); err != nil {
				return err
			}
		}
		return f.swap(tx, c, server)
	})
}

// keepIfNeeded counts a connection as used if it would be ended as unused, and yet is relied on.
func (f *Flow) keepIfNeeded(ctx context.Context, c *connection, server *config.Server, now time.Time) error {
	if server == nil || !reached(f.plan(c, server).unused, now) {
		return nil
	}
	needed, err := f.o.Needed(f.db.Read(ctx), c.row.User, server.Name)
	if needed {
		c.row.UsedAt = now.Add(-activeWindow) // It needs no live token.
	}
	return err
}

// postpone sets the next try after a failed refresh, and reports whether there is to be one.
func (c *connection) postpone(failure error, server *config.Server, now time.Time) bool {
	c.row.Refreshing = false
	switch {
	case !c.dead(failure):
		wait := min(firstBackOff<<min(c.Failures, 16), maxBackOff)
		c.Failures++
		c.RetryAt = now.Add(wait + rand.N(wait/4)) // Spreads out the users whom one outage hit.
	case server.SignIn.RetryInvalidGrant && !c.Doubted && tokenRefused(failure):
		c.Doubted, c.RetryAt = true, now.Add(secondOpinion)
	default:
		return false
	}
	return true
}
