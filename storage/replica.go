package storage

import (
	"context"
	"database/sql"
	"errors"
	"sync/atomic"
	"time"

	"valet/internal/sleep"
)

const (
	heartbeat = 2 * time.Second
	// tenureLife is how long a silent replica keeps its leases.
	tenureLife = 15 * time.Second

	// databaseNow is the only clock that decides whether a replica is alive.
	databaseNow = `(extract(epoch FROM clock_timestamp()) * 1000)::bigint`
)

// replica is this process among the others on a PostgreSQL database.
// One heartbeat keeps all of its leases alive, however many it holds.
type replica struct {
	db         *DB
	shared     *postgres
	heartbeats *sql.DB // Its own connection, so that a busy pool cannot starve the heartbeat.
	home       home
	tenure     atomic.Pointer[tenure]
	stop       context.CancelFunc
	done       chan struct{}
}

// tenure is one unbroken stretch of being alive. Each has a higher fence than all before it.
type tenure struct {
	fence int64
	ctx   context.Context
	end   context.CancelFunc
	lapse *time.Timer // Ends the tenure when the database has not confirmed it for tenureLife.
}

func joinReplicas(ctx context.Context, db *DB, shared *postgres, dataDir string) (_ *replica, err error) {
	r := &replica{db: db, shared: shared, heartbeats: shared.open(1), done: make(chan struct{})}
	if r.home, err = takeHome(dataDir); err != nil {
		db.log.Warn("after a crash, this replica's work will wait for its leases to run out", "error", err)
	}
	if err = r.evictPredecessor(ctx); err == nil {
		err = r.join(ctx)
	}
	if err != nil {
		r.home.leave()
		return nil, errors.Join(err, r.heartbeats.Close())
	}
	ctx, r.stop = context.WithCancel(context.WithoutCancel(ctx))
	go r.beat(ctx)
	return r, nil
}

func (r *replica) join(ctx context.Context) error {
	t, asked := &tenure{}, time.Now()
	err := r.heartbeats.QueryRowContext(ctx,
		`INSERT INTO replicas (expires_at) VALUES (`+databaseNow+` + $1) RETURNING id`,
		tenureLife.Milliseconds()).Scan(&t.fence)
	if err == nil {
		err = r.claimHome(ctx, t)
	}
	if err != nil {
		return err
	}
	t.ctx, t.end = context.WithCancel(context.Background())
	t.lapse = time.AfterFunc(tenureLife-time.Since(asked), t.end)
	r.tenure.Store(t)
	return nil
}

func (r *replica) beat(ctx context.Context) {
	defer close(r.done)
	for sleep.For(ctx, heartbeat) {
		if err := r.renew(ctx); err != nil && ctx.Err() == nil {
			r.db.log.Warn("replica heartbeat failed", "error", err)
		}
	}
}

// renew extends our tenure or begins a new one, then frees the leases of dead replicas.
func (r *replica) renew(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, tenureLife/3)
	defer cancel()
	t, asked := r.tenure.Load(), time.Now()
	err := sql.ErrNoRows
	if t.ctx.Err() == nil {
		err = r.heartbeats.QueryRowContext(ctx,
			`UPDATE replicas SET expires_at = `+databaseNow+` + $1 WHERE id = $2 RETURNING id`,
			tenureLife.Milliseconds(), t.fence).Scan(new(int64))
	}
	if err == nil {
		t.lapse.Reset(tenureLife - time.Since(asked))
	} else if errors.Is(err, sql.ErrNoRows) {
		t.end()
		r.db.log.Warn("this replica was silent for too long and lost its leases; joining again")
		err = r.join(ctx)
	}
	if err != nil {
		return err
	}
	_, err = r.heartbeats.ExecContext(ctx, `DELETE FROM replicas WHERE id IN
		(SELECT id FROM replicas WHERE expires_at < `+databaseNow+skipLocked+`)`)
	return err
}

func (r *replica) leave() {
	r.stop()
	<-r.done
	t := r.tenure.Load()
	t.lapse.Stop()
	t.end()
	ctx, cancel := context.WithTimeout(context.Background(), heartbeat)
	defer cancel()
	_, _ = r.heartbeats.ExecContext(ctx, `DELETE FROM replicas WHERE id = $1`, t.fence) // Otherwise it expires.
	_ = r.heartbeats.Close()
	r.home.leave()
}

func (r *replica) acquire(ctx context.Context, l *Lease) (won bool, err error) {
	if l.tenure.ctx.Err() != nil {
		return false, ErrLeaseLost
	}
	if err := ctx.Err(); err != nil {
		return false, err
	}
	// Not on ctx: an abandoned insert could land after its own release, and would last as long as this replica.
	result, err := r.shared.db.ExecContext(l.tenure.ctx, `INSERT INTO leases (name, fence) VALUES ($1, $2) ON CONFLICT DO NOTHING`,
		l.name, l.tenure.fence)
	if err != nil {
		return false, err
	}
	inserted, err := result.RowsAffected()
	return inserted == 1, err
}

// release keeps trying, because the lease would otherwise last as long as this replica does.
func (r *replica) release(l *Lease) {
	for ctx := l.tenure.ctx; ctx.Err() == nil; {
		if _, err := r.shared.db.ExecContext(ctx, `DELETE FROM leases WHERE name = $1 AND fence = $2`, l.name, l.tenure.fence); err == nil {
			return
		}
		sleep.For(ctx, heartbeat/4)
	}
}
