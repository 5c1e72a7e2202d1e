package dispatch

import (
	"context"
	"errors"

	"valet/internal/contain"
	"valet/storage"
)

// FailedItem stands in for an overtaking message whose work keeps failing.
const FailedItem = "failed"

// overtake works on the user's items that must not wait for a running turn.
func (d *Dispatcher) overtake(w *worker) {
	ctx := context.WithoutCancel(d.work) // A stop waits for these: they are short and cannot be repeated.
	unlock, err := d.DB.Lock(d.work, overtakeLease+w.user.String())
	if err != nil {
		d.warn("claim an overtaking message", err)
		return
	}
	defer unlock()
	items, err := d.DB.Read(ctx).Inbox(w.user)
	for _, item := range items {
		if item.Lane == storage.Overtake && err == nil {
			err = d.overtakeWith(ctx, item, w.why == scanned)
		}
	}
	d.warn("finish an overtaking message; it will run again", err)
}

func (d *Dispatcher) overtakeWith(ctx context.Context, item storage.Item, unfinished bool) error {
	become := func(tx *storage.Tx, kind string, body []byte) error {
		tx.AfterCommit(func() { d.turns.wake(item.User, queuedHere) })
		return tx.ReplaceItem(item, kind, body)
	}
	if unfinished {
		if err := d.DB.Write(ctx, func(tx *storage.Tx) error { return tx.CountTry(item) }); err != nil {
			return err
		}
	}
	ctx, done := d.Budget.Share(ctx)
	defer done()
	item, err := d.load(ctx, item)
	if err != nil {
		return err
	}
	in, err := read(item)
	if err == nil && item.Tries < maxTries {
		err = contain.Panic(func() error { return d.handler.Overtake(ctx, item.User, in.Message, become) })
		if !errors.Is(err, contain.ErrPanic) {
			return err
		}
	}
	d.Log.Error("set aside an overtaking message that keeps failing", "turn", item.Ref, "user", item.User, "error", err)
	return d.DB.Write(ctx, func(tx *storage.Tx) error { return become(tx, FailedItem, nil) })
}
