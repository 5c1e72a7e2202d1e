package dispatch

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"valet/channel"
	"valet/internal/contain"
	"valet/internal/secret"
	"valet/storage"
)

const (
	turnLease     = "turn/"
	overtakeLease = "overtake/"

	// maxTries is how often an item's turn may be cut short before it is set aside.
	// Most such turns are bystanders of a crash, so one or two prove nothing.
	maxTries = 5

	// slowTurn is how long a turn may take before it is worth a line in the usual log.
	slowTurn = time.Second

	// Typing shows only for turns slow enough to notice, and networks hide it again within seconds.
	typingAfter = 200 * time.Millisecond
	typingEvery = 5 * time.Second
)

// takeTurns works through a user's inbox.
func (d *Dispatcher) takeTurns(s *shift) {
	lease, err := d.DB.TryLease(d.work, turnLease+s.user.String())
	if lease == nil {
		d.warn("claim a user's turn", err)
		d.passOn(inboxQueue, s)
		return
	}
	defer lease.Release()
	for more, unfinished := true, s.why == found; more && !d.turns.dismissed(); unfinished = false {
		if more, err = d.takeTurn(s, lease, unfinished); err != nil {
			d.warn("finish a turn; it will run again", err)
			return
		}
	}
}

// takeTurn runs the user's first item, and reports whether others may be waiting.
func (d *Dispatcher) takeTurn(s *shift, lease *storage.Lease, unfinished bool) (more bool, err error) {
	items, err := d.DB.Read(d.work).Inbox(s.user)
	if err != nil || len(items) == 0 {
		return false, err
	}
	if items[0].Lane == storage.Overtake { // What the user wrote next may depend on how it ends.
		d.overtakes.wake(s.user, s.why)
		return false, nil
	}
	if unfinished {
		if err := d.DB.Write(d.work, func(tx *storage.Tx) error { return tx.CountTry(items[0]) }); err != nil {
			return false, err
		}
	}
	ctx, done := d.Budget.Share(d.work)
	defer done()
	item, err := d.load(ctx, items[0])
	if err != nil {
		return false, err
	}
	user, state, err := d.DB.Read(d.work).UserWithState(s.user, d.Now())
	if err != nil && !errors.Is(err, secret.ErrUnsealable) {
		return false, err
	}
	in, unreadable := read(item)
	err = errors.Join(err, unreadable)
	t := &Turn{Incoming: in, User: user, State: state, dispatcher: d, shift: s, lease: lease, later: items[1:]}

	switch {
	case user.Address != "" && !d.Admits(user):
		t.Log().Info("dropped a message of someone who is no longer let in")
	case err != nil || in.Tries >= maxTries:
		d.setAside(t, err)
	default:
		if err := d.run(ctx, t); errors.Is(err, contain.ErrPanic) {
			d.setAside(t, err)
		} else if err != nil {
			return false, err
		}
	}
	return len(items) > 1 || t.heir != nil, t.finish()
}

func (d *Dispatcher) run(work context.Context, t *Turn) (err error) {
	held, unbind := t.lease.Bind(work)
	defer unbind()
	ctx, interrupt := context.WithCancelCause(held)
	defer interrupt(nil)
	t.interrupt = interrupt

	d.running.Store(t.User.ID, t)
	defer d.running.Delete(t.User.ID)
	if len(t.later) > 0 || len(t.shift.woken) > 0 {
		d.checkInterrupts(t.User.ID)
	}
	if t.Kind == MessageItem {
		defer time.AfterFunc(typingAfter, func() { d.keepTyping(ctx, t.User) }).Stop()
	}
	defer func(began time.Time) { d.observe(t, time.Since(began), err) }(time.Now())

	if err := contain.Panic(func() error { return d.handler.Turn(ctx, t) }); err != nil {
		return err
	}
	return context.Cause(held) // What a stopped turn has to say is about us, not about the request.
}

func (d *Dispatcher) observe(t *Turn, took time.Duration, err error) {
	name, _ := t.User.Channel()
	level := slog.LevelDebug
	if err != nil || took > slowTurn {
		level = slog.LevelInfo
	}
	d.Log.LogAttrs(d.work, level, "turn", slog.String("turn", t.Ref), slog.Int64("user", int64(t.User.ID)),
		slog.String("channel", name), slog.String("kind", t.Kind), slog.Duration("took", took), slog.Bool("ok", err == nil))
	if d.OnTurn != nil {
		d.OnTurn(name, took, err)
	}
}

func (d *Dispatcher) setAside(t *Turn, cause error) {
	t.Log().Error("set aside a message whose turn keeps failing", "tries", t.Tries, "error", cause)
	t.staged, t.heir = nil, nil
	d.warn("report a message that was set aside", contain.Panic(func() error {
		d.handler.SetAside(d.work, t)
		return nil
	}))
}

// checkInterrupts cancels the user's running turn if an interrupting item stands behind it.
func (d *Dispatcher) checkInterrupts(user storage.UserID) {
	running, ok := d.running.Load(user)
	if !ok {
		return
	}
	t := running.(*Turn)
	items, err := d.DB.Read(d.work).Inbox(user)
	d.warn("look for a cancellation", err)
	own := slices.IndexFunc(items, func(item storage.Item) bool { return item.Ref == t.Ref })
	if own >= 0 && slices.ContainsFunc(items[own+1:], func(item storage.Item) bool { return item.Lane == storage.Interrupt }) {
		t.interrupt(ErrInterrupted)
	}
}

func (d *Dispatcher) keepTyping(ctx context.Context, user storage.User) {
	name, address := user.Channel()
	for l := d.channels[name]; l != nil && l.sendsHere() && ctx.Err() == nil; {
		d.warn("show typing", contain.Panic(func() error {
			l.Typing(ctx, channel.Recipient{Address: address, Identity: user.Identity})
			return nil
		}))
		select {
		case <-ctx.Done():
		case <-time.After(typingEvery):
		}
	}
}
