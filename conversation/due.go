package conversation

import (
	"context"
	"errors"
	"time"

	"valet/conversation/assistant"
	"valet/mcpclient"
	"valet/storage"
)

// Many people choose 8:00. Their schedules wait in their rows, where they hold up nobody's messages,
// and each one that ends starts the next.
const (
	maxRunningSchedules = 32
	// slowSchedule is when a schedule stops counting as running, so that a server that hangs holds up no others.
	slowSchedule = 30 * time.Second

	// A run that a server or the model has no room for is put off, twice as long each time.
	firstPostponement = 10 * time.Second
	maxPostponements  = 8
)

func (b *Bot) startDueSchedules(ctx context.Context) error {
	if due, err := b.db.Read(ctx).AnyScheduleDue(b.now()); err != nil || !due {
		return err
	}
	return b.db.Write(ctx, func(tx *storage.Tx) error { return b.startSchedules(tx, "") })
}

// startSchedules queues as many due schedules as there is room for, besides the item that is just ending.
// They leave half of a server's calls in flight to the people who are waiting for an answer.
func (b *Bot) startSchedules(tx *storage.Tx, ending string) error {
	now := b.now()
	running, err := tx.CountItems(scheduleItem, now.Add(-slowSchedule), ending)
	room := min(max(b.config().Limits.CallsInFlight/2, 1), maxRunningSchedules) - running
	if err != nil || room <= 0 {
		return err
	}
	rows, err := tx.ClaimSchedules(now, room)
	for i := 0; i < len(rows) && err == nil; i++ {
		err = b.startSchedule(tx, rows[i], now)
	}
	return err
}

// startSchedule counts the next time from now, so that downtime brings one run and no burst.
func (b *Bot) startSchedule(tx *storage.Tx, row storage.Schedule, now time.Time) error {
	r, err := readRoutine(row)
	if err != nil {
		b.log.Error("removed a stored schedule that is damaged", "user", row.User, "error", err)
		return tx.DeleteSchedule(row.Ref)
	}
	if err := tx.PutSchedule(r.dueAfter(now)); err != nil {
		return err
	}
	return b.dispatcher.Post(tx, row.User, scheduleItem, []byte(row.Ref))
}

// overloaded reports whether err asks only for patience, and for how long if it says.
func overloaded(err error) (wait time.Duration, busy bool) {
	if failure, ok := errors.AsType[*mcpclient.Error](err); ok {
		return failure.RetryAfter, failure.Kind == mcpclient.Busy || failure.Kind == mcpclient.RateLimited
	}
	failure, ok := errors.AsType[*assistant.Error](err)
	return 0, ok && failure.Kind == assistant.RateLimited
}

// dueWithin returns the schedule's row, due after wait unless its next time is sooner.
func (r routine) dueWithin(now time.Time, wait time.Duration) storage.Schedule {
	row := r.dueAfter(now)
	if retry := now.Add(wait); retry.Before(row.DueAt) {
		row.DueAt = retry
	}
	return row
}
