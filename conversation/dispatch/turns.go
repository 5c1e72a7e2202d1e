package dispatch

import (
	"context"
	"errors"
	"log/slog"
	"runtime"
	"slices"
	"time"

	"valet/internal/contain"
	"valet/internal/secret"
	"valet/internal/sleep"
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

// growStack gives the goroutine the stack that a turn needs while that is cheap to move. Left to double on demand,
// it is moved three times from deep inside, which is a twentieth of the CPU of a call.
//
//go:noinline
func growStack() {
	var frame [20 << 10]byte
	runtime.KeepAlive(&frame)
}

// takeTurns works through a user's inbox.
func (d *Dispatcher) takeTurns(w *worker) {
	growStack()
	lease, err := d.DB.TryLease(d.work, turnLease+w.user.String())
	if lease == nil {
		d.warn("claim a user's turn", err)
		d.signalIfQueuedHere(inboxQueue, w)
		return
	}
	defer lease.Release()
	for more, unfinished := true, w.why == scanned; more && !d.turns.stopped(); unfinished = false {
		if more, err = d.takeTurn(w, lease, unfinished); err != nil {
			d.warn("finish a turn; it will run again", err)
			return
		}
	}
}

// AwaitTurn returns once no turn of the user's is running, on any replica.
func (d *Dispatcher) AwaitTurn(ctx context.Context, user storage.UserID) error {
	unlock, err := d.DB.Lock(ctx, turnLease+user.String())
	if err == nil {
		unlock()
	}
	return err
}

// takeTurn runs the user's first item, and reports whether others may be waiting.
func (d *Dispatcher) takeTurn(w *worker, lease *storage.Lease, unfinished bool) (more bool, err error) {
	items, err := d.DB.Read(d.work).Inbox(w.user)
	if err != nil || len(items) == 0 {
		return false, err
	}
	if items[0].Lane == storage.Overtake { // What the user wrote next may depend on how it ends.
		d.overtakes.wake(w.user, w.why)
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
	user, state, err := d.DB.Read(d.work).UserWithState(w.user, d.Now())
	if err != nil && !errors.Is(err, secret.ErrUnsealable) {
		return false, err
	}
	in, unreadable := read(item)
	err = errors.Join(err, unreadable)
	t := &Turn{Incoming: in, User: user, State: state, dispatcher: d, worker: w, lease: lease, later: items[1:]}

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
	return len(items) > 1 || t.replacement != nil, t.finish()
}

func (d *Dispatcher) run(work context.Context, t *Turn) (err error) {
	held, unbind := t.lease.Bind(work)
	defer unbind()
	ctx, interrupt := context.WithCancelCause(held)
	defer interrupt(nil)
	t.interrupt = interrupt

	d.running.Store(t.User.ID, t)
	defer d.running.Delete(t.User.ID)
	if len(t.later) > 0 || len(t.worker.woken) > 0 {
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
		slog.String("channel", name), slog.String("kind", t.Kind),
		slog.Duration("took", took), slog.Bool("ok", err == nil))
	if d.OnTurn != nil {
		d.OnTurn(name, took, err)
	}
}

func (d *Dispatcher) setAside(t *Turn, cause error) {
	t.Log().Error("set aside a message whose turn keeps failing", "tries", t.Tries, "error", cause)
	t.staged, t.replacement = nil, nil
	contain.Logged(d.Log, "report a message that was set aside", func() { d.handler.SetAside(d.work, t) })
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
	interrupts := func(item storage.Item) bool { return item.Lane == storage.Interrupt }
	if own >= 0 && slices.ContainsFunc(items[own+1:], interrupts) {
		t.interrupt(ErrInterrupted)
	}
}

func (d *Dispatcher) keepTyping(ctx context.Context, user storage.User) {
	for r := d.runnerOf(user); r != nil && r.sendsHere() && ctx.Err() == nil; {
		contain.Logged(d.Log, "show typing", func() { r.Typing(ctx, recipient(user)) })
		sleep.For(ctx, typingEvery)
	}
}
