package storage

import (
	"context"
	"time"
)

// VoidPending drops all that was under way in a database that has been restored, since it may have been
// finished after the backup. It queues a RestoredItem for each user who loses something, and counts them.
func (db *DB) VoidPending(ctx context.Context, now time.Time) (told int, err error) {
	err = db.Write(ctx, func(tx *Tx) error {
		// users.question outlives its answer, so it is the state that shows an open one.
		affected, err := collect(tx.Reader, column[UserID], `SELECT id FROM users WHERE address IS NOT NULL AND NOT forgotten AND id IN (
			SELECT user_id FROM documents WHERE name = $1 AND (expires_at IS NULL OR expires_at > $2)
			UNION SELECT user_id FROM inbox
			UNION SELECT user_id FROM outbox
			UNION SELECT user_id FROM attempts WHERE `+attemptIsOpen+`)`, StateDocument, now.UnixMilli())
		if err != nil {
			return err
		}
		for _, t := range tables {
			if t.pending == "" {
				continue
			}
			if err := tx.exec(`DELETE FROM ` + t.name + ` WHERE ` + t.pending); err != nil {
				return err
			}
		}
		if err := tx.exec(`UPDATE users SET question = '', asked_at = 0 WHERE question <> ''`); err != nil {
			return err
		}
		for _, user := range affected {
			if err := tx.AddItem(Item{User: user, Kind: RestoredItem, ReceivedAt: now}); err != nil {
				return err
			}
		}
		told = len(affected)
		return tx.AddAudit(AdminAction("restore", User{}, "entries since the backup are lost", now))
	})
	return told, err
}
