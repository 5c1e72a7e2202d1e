//go:build linux

package main

import (
	"log/slog"
	"path/filepath"
	"time"

	"valet/internal/health"
	"valet/storage"
)

// openRecords opens the database of a bot that is stopped, until the scope ends.
func (l *lab) openRecords(config string) *storage.DB {
	db, err := storage.Open(l.ctx, storage.Options{DataDir: filepath.Dir(config), Health: new(health.Tracker), Log: slog.New(slog.DiscardHandler)})
	l.check(err)
	l.cleanup(func() { _ = db.Close() }) // If it stays locked, the next start says so.
	return db
}

// populate signs one user in, and makes up the count with idle users who each have a sealed copy of
// that connection and an audit entry.
func (l *lab) populate(config string, count int) {
	bot := l.bot(config)
	bot.user().signIn()
	bot.stop()
	db := l.openRecords(config)
	alice, err := db.Read(l.ctx).UserAt("console:alice")
	l.check(err)
	connections, err := db.Read(l.ctx).Connections(alice.ID)
	l.check(err)

	const batch = 5000
	for first := 1; first < count; first += batch {
		l.check(db.Write(l.ctx, func(tx *storage.Tx) (err error) {
			for i := first; i < min(first+batch, count) && err == nil; i++ {
				err = addIdleUser(tx, "console:"+userName(i), connections[0])
			}
			return err
		}))
	}
}

func addIdleUser(tx *storage.Tx, address string, c storage.Connection) error {
	used := time.Now().Add(-2 * time.Hour)
	u, err := tx.AddUser(address, used)
	if err != nil {
		return err
	}
	c.ID, c.User, c.UsedAt, c.DueAt = storage.NewRef(), u.ID, used, used.Add(12*time.Hour)
	if err := tx.AddConnection(c); err != nil {
		return err
	}
	if err := tx.SwapConnection(c); err != nil { // Marks it as verified.
		return err
	}
	return tx.AddAudit(storage.AuditEntry{User: u.ID, At: used, Server: c.Server, Tool: "list_notes", Origin: "command", Outcome: "returned"})
}

// makeSchedulesDue brings forward the schedules of a crowd whose bot is stopped.
func (c *crowd) makeSchedulesDue(config string, kind storage.ScheduleKind) {
	now := time.Now()
	c.check(c.openRecords(config).Write(c.ctx, func(tx *storage.Tx) error {
		schedules, err := tx.ClaimSchedules(kind, now.AddDate(1, 0, 0), len(c.users))
		for i := 0; i < len(schedules) && err == nil; i++ {
			schedules[i].DueAt = now
			err = tx.PutSchedule(schedules[i])
		}
		return err
	}))
}
