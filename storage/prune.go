package storage

import (
	"context"
	"fmt"
	"time"
)

const (
	// undeliveredLife is how long a reply waits for a chat that takes none.
	undeliveredLife = 14 * 24 * time.Hour
	// lockedLife is how long a locked user's records wait for their owner to sign in again.
	lockedLife = 45 * 24 * time.Hour
	// chatLife is how long a channel remembers something about a chat.
	chatLife = 7 * 24 * time.Hour
	// pruneBatch bounds how long one pruning transaction holds up other writes.
	pruneBatch = 2000
)

// Retention says how long finished things are kept.
type Retention struct{ MessageIDs, Audit time.Duration }

// Prune deletes what has outlived its use.
func (db *DB) Prune(ctx context.Context, now time.Time, keep Retention) error {
	for _, old := range []struct {
		table, key, condition string
		age                   time.Duration
	}{
		{"seen", "user_id, message_id", "received_at < $1", keep.MessageIDs},
		{"audit", "id", "called_at < $1", keep.Audit},
		{"documents", "user_id, name", "expires_at < $1", 0},
		{"settings", "name", "expires_at < $1", 0},
		{"channel_records", "channel, kind, person, name", "expires_at < $1", 0},
		{"invitations", "code_hash", "expires_at < $1", 0},
		{"outbox", "id", "queued_at < $1", undeliveredLife},
		{"users", "id", "successor_id IS NOT NULL AND changed_at < $1", lockedLife},
	} {
		query := fmt.Sprintf(`DELETE FROM %[1]s WHERE (%[2]s) IN (SELECT %[2]s FROM %[1]s WHERE %[3]s LIMIT $2)`, old.table, old.key, old.condition)
		for deleted := int64(pruneBatch); deleted == pruneBatch; {
			err := db.Write(ctx, func(tx *Tx) (err error) {
				deleted, err = tx.affected(query, now.Add(-old.age).UnixMilli(), pruneBatch)
				return err
			})
			if err != nil {
				return fmt.Errorf("prune %s: %w", old.table, err)
			}
		}
	}
	return db.Write(ctx, func(tx *Tx) error {
		if err := tx.deleteUsers(droppable); err != nil { // Their goodbye was never delivered.
			return err
		}
		return tx.pruneFormerUsers()
	})
}
