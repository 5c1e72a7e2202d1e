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
	for _, t := range tables {
		if t.expired == "" {
			continue
		}
		before := now
		if t.life != nil {
			before = now.Add(-t.life(keep))
		}
		query := fmt.Sprintf(`DELETE FROM %[1]s WHERE (%[2]s) IN (SELECT %[2]s FROM %[1]s WHERE %[3]s LIMIT $2)`,
			t.name, t.key, t.expired)
		for deleted := int64(pruneBatch); deleted == pruneBatch; {
			err := db.Write(ctx, func(tx *Tx) (err error) {
				deleted, err = tx.affected(query, before.UnixMilli(), pruneBatch)
				return err
			})
			if err != nil {
				return fmt.Errorf("prune %s: %w", t.name, err)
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
