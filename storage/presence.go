package storage

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	// presenceLock is the advisory lock that does on PostgreSQL what the lock file does on SQLite.
	// Every connection of a replica shares it, and maintenance takes it alone.
	presenceLock = 0x76616c6574 // "valet"

	// The server frees a lock a moment after its holder has hung up.
	presenceTries = 20
	presencePause = 25 * time.Millisecond
)

// setUpConnection vets and sets up a new connection. A replica that was cut off while the key was rotated
// gets none, and so seals nothing under the old key.
func (p *postgres) setUpConnection(ctx context.Context, conn *pgx.Conn) error {
	// A release is built without pgx's default types, which an address with default_query_exec_mode=exec needs.
	conn.TypeMap().RegisterDefaultPgType(int64(0), "int8")
	conn.TypeMap().RegisterDefaultPgType(0, "int8")
	conn.TypeMap().RegisterDefaultPgType(false, "bool")
	conn.TypeMap().RegisterDefaultPgType([]byte(nil), "bytea")
	err := p.takePresenceLock(ctx, conn)
	if err == nil && !p.alone {
		// A replica that freezes inside a transaction must not hold its rows past its leases.
		// PgBouncer would refuse this as a start-up parameter.
		_, err = conn.Exec(ctx, `SET idle_in_transaction_session_timeout = '10s'`)
	}
	if db := p.keyed.Load(); db != nil && err == nil {
		_, err = db.checkKey(func(name string) scanner { return conn.QueryRow(ctx, selectSetting, name) })
	}
	if err != nil {
		return errors.Join(err, conn.Close(ctx))
	}
	return nil
}

func (p *postgres) takePresenceLock(ctx context.Context, conn *pgx.Conn) error {
	take, advice := `SELECT pg_try_advisory_lock_shared($1)`, "wait for its key rotation, restore or migration to end"
	if p.alone {
		take, advice = `SELECT pg_try_advisory_lock($1)`, "stop every replica first"
	}
	for range presenceTries {
		if taken, err := column[bool](conn.QueryRow(ctx, take, presenceLock)); taken || err != nil {
			return err
		}
		time.Sleep(presencePause)
	}
	return fmt.Errorf("%w on this database: %s", ErrInUse, advice)
}
