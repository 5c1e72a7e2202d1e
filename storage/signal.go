package storage

import (
	"context"
	"fmt"

	"valet/internal/sleep"

	"github.com/jackc/pgx/v5"
)

// Signal tells the other replicas to look at a user's queue. It is a hint that may be lost,
// so each replica also scans the queues now and then.
type Signal struct {
	Queue string // One word.
	User  UserID
}

const signalFormat = "%d %s %d"

// Signal sends a signal. On SQLite there is nobody to tell.
func (db *DB) Signal(ctx context.Context, s Signal) error {
	if db.replica == nil {
		return nil
	}
	payload := fmt.Sprintf(signalFormat, db.replica.tenure.Load().fence, s.Queue, s.User)
	_, err := db.replica.shared.db.ExecContext(ctx, `SELECT pg_notify('valet', $1)`, payload)
	return err
}

// Listen passes other replicas' signals to heard until ctx ends.
func (db *DB) Listen(ctx context.Context, heard func(Signal)) {
	for db.replica != nil && ctx.Err() == nil {
		if err := db.replica.listen(ctx, heard); ctx.Err() == nil {
			db.log.Warn("not hearing other replicas", "error", err)
		}
		sleep.For(ctx, heartbeat/2)
	}
}

func (r *replica) listen(ctx context.Context, heard func(Signal)) error {
	conn, err := pgx.ConnectConfig(ctx, r.shared.config)
	if err != nil {
		return err
	}
	defer conn.Close(context.WithoutCancel(ctx))
	if _, err := conn.Exec(ctx, `LISTEN valet`); err != nil {
		return err
	}
	for {
		notice, err := conn.WaitForNotification(ctx)
		if err != nil {
			return err
		}
		var s Signal
		var sender int64
		if _, err := fmt.Sscanf(notice.Payload, signalFormat, &sender, &s.Queue, &s.User); err == nil && sender != r.tenure.Load().fence {
			heard(s)
		}
	}
}
