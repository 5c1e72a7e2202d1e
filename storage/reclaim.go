package storage

import (
	"context"
	"fmt"
	"os"
	"time"
)

const (
	// sparePages are left free for the next writes, so that a steady load never shrinks the file. A page is 4 KiB.
	sparePages = 256
	// reclaimBatch bounds how many pages one transaction moves, and so how long it holds up other writes.
	reclaimBatch = 1024
	// usualLog is twice the size at which SQLite checkpoints its write-ahead log, and starts to reuse it.
	usualLog = 8 << 20
)

// Reclaim gives the space of deleted rows back to the file system. It is cheap when there is little.
// After someone has been deleted it spares nothing, since free pages and the log may still hold their address.
// PostgreSQL's autovacuum reuses space by itself.
func (db *DB) Reclaim(ctx context.Context) error {
	s, ok := db.engine.(*sqlite)
	if !ok {
		return nil
	}
	erasures := db.erasures.Load()
	free, err := column[int](db.Read(ctx).row(`PRAGMA freelist_count`))
	if err != nil {
		return err
	}
	shrinks := free > sparePages || erasures > 0
	for ; shrinks && free > 0; free -= reclaimBatch {
		err := db.Write(ctx, func(tx *Tx) error {
			// It frees one page for each row that is read.
			_, err := collect(tx.Reader, func(scanner) (struct{}, error) { return struct{}{}, nil },
				fmt.Sprintf(`PRAGMA incremental_vacuum(%d)`, reclaimBatch))
			return err
		})
		if err != nil {
			return err
		}
	}
	if log, err := os.Stat(sqlitePath(s.dir, mainDatabase) + "-wal"); err != nil || !shrinks && log.Size() <= usualLog {
		return err
	}
	// The file shrinks at a checkpoint. That holds up writes while it waits for readers, such as a backup.
	emptied, err := s.emptyLog(ctx, 50*time.Millisecond)
	if emptied {
		db.erasures.Add(-erasures)
	}
	return err
}

// noteErasure has the next Reclaim leave no copy of what this transaction deletes.
func (tx *Tx) noteErasure() { tx.AfterCommit(func() { tx.db.erasures.Add(1) }) }

// allowReclaim turns on incremental vacuuming. A file that was made without it has to be rewritten, once.
func (db *DB) allowReclaim(ctx context.Context) error {
	const incremental = 2
	s, ok := db.engine.(*sqlite)
	if !ok {
		return nil
	}
	mode, err := column[int](db.Read(ctx).row(`SELECT auto_vacuum FROM pragma_auto_vacuum`))
	if err != nil || mode == incremental {
		return err
	}
	_, err = s.writers.ExecContext(ctx, `PRAGMA auto_vacuum = INCREMENTAL; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)`)
	return db.noteDamage(err)
}
