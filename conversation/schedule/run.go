package schedule

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"valet/conversation/action"
	"valet/conversation/assistant"
	"valet/conversation/assistant/llm"
	"valet/conversation/chat"
	"valet/conversation/interpret"
	"valet/conversation/phrase"
	"valet/conversation/tools"
	"valet/conversation/turn"
	"valet/mcpclient"
	"valet/storage"
)

// Item is the kind of inbox item that runs a schedule. Its body is the schedule's Ref.
const Item = "schedule"

// LostItem is the kind of inbox item that tells a user of a damaged schedule.
const LostItem = "schedule lost"

// Many people choose 8:00. Their schedules wait in their rows, where they hold up nobody's messages,
// and each one that ends starts the next.
const (
	maxRunning = 32
	// Slow is when a schedule stops counting as running, so that a server that hangs holds up no others.
	Slow = 30 * time.Second

	// A run that a server or the model has no room for is put off, twice as long each time.
	firstPostponement = 10 * time.Second
	maxPostponements  = 8
)

// Runner queues the schedules that are due, and runs them.
type Runner struct {
	Env  *turn.Env
	Chat *chat.Service
	Log  *slog.Logger
}

// Sweep queues those that are due.
func (r Runner) Sweep(ctx context.Context) error {
	if due, err := r.Env.DB.Read(ctx).AnyScheduleDue(r.Env.Now()); err != nil || !due {
		return err
	}
	return r.Env.DB.Write(ctx, func(tx *storage.Tx) error { return r.queue(tx, "") })
}

// queue queues as many due schedules as there is room for, besides the item that is just ending.
// They leave half of a server's calls in flight to the people who are waiting for an answer.
func (r Runner) queue(tx *storage.Tx, ending string) error {
	now := r.Env.Now()
	running, err := tx.CountItems(Item, now.Add(-Slow), ending)
	if err != nil {
		return err
	}
	room := min(max(r.Env.Config().Limits.CallsInFlight/2, 1), maxRunning) - running
	// A reminder calls nobody, so it needs no room. Watches come last: they are many, and nobody expects one.
	if _, err := r.queueKind(tx, storage.Reminder, maxRunning, now); err != nil {
		return err
	}
	queued, err := r.queueKind(tx, storage.Repeat, room, now)
	if err == nil {
		_, err = r.queueKind(tx, storage.Watch, room-queued, now)
	}
	return err
}

func (r Runner) queueKind(tx *storage.Tx, kind storage.ScheduleKind, room int, now time.Time) (int, error) {
	if room <= 0 {
		return 0, nil
	}
	rows, err := tx.ClaimSchedules(kind, now, room)
	for i := 0; i < len(rows) && err == nil; i++ {
		err = r.queueOne(tx, rows[i], now)
	}
	return len(rows), err
}

// queueOne counts the next time from now, so that downtime brings one run and no burst.
func (r Runner) queueOne(tx *storage.Tx, row storage.Schedule, now time.Time) error {
	s, err := decode(row)
	if err != nil {
		r.Log.Error("removed a stored schedule that is damaged", "user", row.User, "error", err)
		if err := erase(tx, row); err != nil {
			return err
		}
		return r.Env.Dispatcher.Post(tx, row.User, LostItem, nil)
	}
	if err := tx.PutSchedule(s.dueAfter(now)); err != nil {
		return err
	}
	return r.Env.Dispatcher.Post(tx, row.User, Item, []byte(row.Ref))
}

// Run runs an Item as the user, on their tokens, and leaves their open question and history alone.
func (r Runner) Run(ctx context.Context, t *turn.Turn, item storage.Item) error {
	defer t.Store.Stage(func(tx *storage.Tx) error { return r.queue(tx, item.Ref) })
	all, err := load(t.Store.Read(ctx), t.User.ID)
	i := slices.IndexFunc(all, func(s schedule) bool { return s.row.Ref == string(item.Body) })
	if locked := t.User.Address == ""; i < 0 || all[i].paused() || locked {
		return err
	}
	s := all[i]
	t.Reply.Flush()
	switch s.row.Kind {
	case storage.Reminder:
		remind(t, s)
		return nil
	case storage.Watch:
		if now := t.Now(); s.Hours.Next(now, turn.Location(s.Zone)).After(now) {
			return nil // It fell due while the bot was down, and its hours are over.
		}
		err = r.look(ctx, t, &s)
	default:
		t.Say(s.heading())
		err = r.repeat(ctx, t, &s)
	}
	if postpone(t, &s, err) {
		return nil
	}
	if signIn, needed := turn.SignInFor(err); needed { // Nobody is there to use a link before it expires.
		t.Reply.Take()
		t.Say(s.heading())
		t.Say(turn.Describe(err))
		return pause(ctx, t, func(other schedule) bool {
			return other.row.Ref == s.row.Ref || slices.Contains(other.Servers, signIn.Server.Name)
		})
	}
	hanging := hungServer(err)
	if s.row.Kind == storage.Watch && ctx.Err() == nil {
		err = s.noteFailure(t, err)
	}
	if row := s.dueAfter(t.Now()); s.row.Kind == storage.Watch && hanging != nil {
		backOff(t, s, all, hanging.Name)
	} else if !bytes.Equal(row.Body, s.row.Body) {
		put(t, row)
	}
	return err
}

func (s schedule) heading() phrase.Text {
	return phrase.Lines(s.words().Heading(s.times()), phrase.Verbatim(s.excerpt()))
}

// postpone puts off a run that found no room, and reports whether it did.
func postpone(t *turn.Turn, s *schedule, err error) bool {
	wait, busy := overloaded(err)
	if !busy || s.Postponed >= maxPostponements {
		s.Postponed = 0
		return false
	}
	t.Reply.Take()
	retry := t.Now().Add(max(wait, firstPostponement<<s.Postponed))
	s.Postponed++
	row := s.dueAfter(t.Now())
	if retry.Before(row.DueAt) {
		row.DueAt = retry
	}
	put(t, row)
	return true
}

func (r Runner) repeat(ctx context.Context, t *turn.Turn, s *schedule) error {
	if s.Call == nil {
		return r.consult(ctx, t, s, "", nil)
	}
	call, err := s.call(t.Now())
	if err != nil {
		return err
	}
	result, err := read(ctx, t, call)
	if err == nil {
		t.Reply.ShowScheduled(ctx, call, result)
	}
	return err
}

func read(ctx context.Context, t *turn.Turn, call action.Call) (*interpret.Result, error) {
	c, err := t.Servers.OpenFor(ctx, action.Scheduled, call)
	if err != nil {
		return nil, err
	}
	result, err := c.Read(ctx, action.Scheduled, call)
	if errors.Is(err, action.ErrNotARead) {
		err = tools.WhyNoRead(ctx, t, c, call.Tool)
	}
	return result, err
}

func (r Runner) consult(ctx context.Context, t *turn.Turn, s *schedule, instruction string, w chat.Watcher) error {
	if t.Settings.Model == nil {
		return phrase.ScheduleNeedsModel.Err()
	}
	request := assistant.Request{Text: s.Request + instruction, At: t.Now().In(turn.Location(s.Zone))}
	used, err := r.Chat.Unattended(ctx, t, request, s.Servers, w)
	if used != nil {
		s.Servers = used
	}
	return err
}

// overloaded reports whether err asks only for patience, and for how long if it says.
func overloaded(err error) (wait time.Duration, busy bool) {
	if failure, ok := errors.AsType[*mcpclient.Error](err); ok {
		return failure.RetryAfter, failure.Kind == mcpclient.Busy || failure.Kind == mcpclient.RateLimited
	}
	return 0, llm.Is(err, llm.RateLimited)
}
