package dispatch

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"time"

	"valet/channel"
	"valet/internal/budget"
	"valet/internal/config"
	"valet/storage"
	"valet/storage/storagetest"
)

// echo is a handler that repeats each message, after running the test's hook.
type echo struct {
	hook func(context.Context, *Turn) error
}

func (echo) Sort(_ *storage.Tx, _ storage.User, m *channel.Message) (storage.Lane, bool, error) {
	if m.Text == "unsortable" {
		panic("unsortable")
	}
	return storage.InOrder, true, nil
}
func (echo) OnIgnored(context.Context, channel.Message) error { return nil }
func (echo) Overtake(context.Context, storage.UserID, channel.Message, func(*storage.Tx, string, []byte) error) error {
	return errors.New("nothing overtakes")
}

func (echo) Refuse(storage.Reader, storage.UserID, channel.Message, Limit) channel.Reply {
	return channel.Reply{Text: channel.Text{{Text: "refused"}}}
}

func (echo) Sweep(context.Context) error         { return nil }
func (echo) SetAside(_ context.Context, t *Turn) { say(t, "set aside") }

func (e echo) Turn(ctx context.Context, t *Turn) error {
	say(t, t.Kind+" "+t.Message.Text)
	if e.hook != nil {
		return e.hook(ctx, t)
	}
	return nil
}

func say(t *Turn, text string) { t.Send(channel.Reply{Text: channel.Text{{Text: text}}}) }

// bench is a running dispatcher, and its only channel.
type bench struct {
	*Dispatcher
	t      *testing.T
	inbox  chan channel.Inbox
	in     channel.Inbox
	heard  chan string
	stop   func()
	mu     sync.Mutex
	faults []error // What the next sends fail with.

	duringQuestion func()
}

func start(t *testing.T, db *storage.DB, handler echo) *bench {
	settings, err := config.Parse([]byte("access: {allow: 'console:*'}"))
	if err != nil {
		t.Fatal(err)
	}
	b := &bench{t: t, inbox: make(chan channel.Inbox), heard: make(chan string, 100)}
	b.Dispatcher = New(Options{
		DB: db, Config: func() *config.Config { return settings }, Channels: []channel.Channel{wire{b}}, Now: time.Now, Log: slog.New(slog.DiscardHandler),
		Budget: budget.New(t.TempDir()),
	})
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		if err := b.Run(ctx, handler); err != nil {
			t.Error(err)
		}
	})
	b.in, b.stop = <-b.inbox, func() { cancel(); running.Wait() }
	t.Cleanup(b.stop)
	return b
}

func (b *bench) say(from, text string) {
	b.t.Helper()
	if err := b.in.Accept(b.t.Context(), channel.Message{ID: text, From: from, Text: text, Identity: "keys"}); err != nil {
		b.t.Fatal(err)
	}
}

func (b *bench) expect(want ...string) {
	b.t.Helper()
	var got []string
	for range want {
		select {
		case reply := <-b.heard:
			got = append(got, reply)
		case <-time.After(time.Minute):
		}
	}
	if !slices.Equal(got, want) {
		b.t.Fatalf("heard %q, want %q", got, want)
	}
}

type wire struct{ *bench }

func (wire) Name() string                                                 { return "console" }
func (wire) Exclusive() bool                                              { return false }
func (wire) ChatLink(string) string                                       { return "" }
func (wire) Download(context.Context, channel.Attachment) ([]byte, error) { return nil, nil }
func (wire) Typing(context.Context, channel.Recipient)                    {}

func (w wire) Run(ctx context.Context, inbox channel.Inbox) error {
	w.inbox <- inbox
	<-ctx.Done()
	return nil
}

func (w wire) Send(_ context.Context, to channel.Recipient, reply channel.Reply) (err error) {
	if reply.Question && w.duringQuestion != nil {
		w.duringQuestion()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	outcome := ""
	if len(w.faults) > 0 {
		err, w.faults, outcome = w.faults[0], w.faults[1:], " (failed)"
	}
	w.heard <- fmt.Sprintf("%s: %s%s", to.Address, reply.Text, outcome)
	return err
}

func TestAPanicHarmsOnlyItsOwnTurn(t *testing.T) {
	b := start(t, storagetest.Open(t), echo{func(_ context.Context, t *Turn) error {
		if t.Message.Text == "boom" {
			panic("boom")
		}
		return nil
	}})
	b.say("alice", "boom")
	b.say("alice", "unsortable")
	b.say("alice", "next")
	b.expect("alice: set aside", "alice: set aside", "alice: message next")
}

func TestATurnThatKeepsFailingIsSetAside(t *testing.T) {
	db, tried := storagetest.Open(t), make(chan struct{}, 100)
	failing := echo{func(context.Context, *Turn) error {
		tried <- struct{}{}
		return errors.New("fails every time")
	}}
	b := start(t, db, failing)
	b.say("alice", "poison")
	for setAside := false; !setAside; {
		select {
		case <-tried:
			b.stop()
			b = start(t, db, failing)
		case reply := <-b.heard:
			if setAside = true; reply != "alice: set aside" {
				t.Fatalf("a failed turn said %q", reply)
			}
		}
	}
}

func TestOneSlowUserDelaysNoOtherAndKeepsTheirOrder(t *testing.T) {
	release := make(chan struct{})
	b := start(t, storagetest.Open(t), echo{func(_ context.Context, t *Turn) error {
		if t.Message.Text == "slow" {
			<-release
		}
		return nil
	}})
	b.say("alice", "slow")
	b.say("alice", "quick")
	b.say("bob", "hello")
	b.expect("bob: message hello")
	close(release)
	b.expect("alice: message slow", "alice: message quick")
}

func TestAMessageThatCannotBeStoredIsNotAcknowledged(t *testing.T) {
	db := storagetest.Open(t)
	b := start(t, db, echo{})
	_ = db.Close()
	if err := b.in.Accept(t.Context(), channel.Message{ID: "1", From: "alice"}); err == nil {
		t.Error("acknowledged")
	}
}

func TestAFailedSendIsRetriedInOrderWithoutItsTurn(t *testing.T) {
	turns := make(chan string, 10)
	b := start(t, storagetest.Open(t), echo{func(_ context.Context, t *Turn) error {
		turns <- t.Message.Text
		say(t, "and more")
		return nil
	}})
	b.faults = []error{errors.New("offline")}
	b.say("alice", "one")
	b.expect("alice: message one (failed)", "alice: message one", "alice: and more")
	if len(turns) != 1 {
		t.Errorf("%d turns ran", len(turns))
	}
}

func TestAnUndeliverableReplyDoesNotBlockTheNext(t *testing.T) {
	b := start(t, storagetest.Open(t), echo{})
	b.faults = []error{channel.ErrUndeliverable}
	b.say("alice", "one")
	b.say("alice", "two")
	b.expect("alice: message one (failed)", "alice: message two")
}

func TestAnIdentityChangeOnSendingLocksTheQueuedReplies(t *testing.T) {
	db := storagetest.Open(t)
	b := start(t, db, echo{})
	b.faults = []error{channel.ErrIdentityChanged}
	b.say("alice", "private")
	b.expect("alice: message private (failed)")
	b.stop()

	b = start(t, db, echo{})
	b.say("alice", "hello")
	b.expect("alice: new identity ", "alice: message hello")
}

func TestSomeoneRemovedIsNotSpokenTo(t *testing.T) {
	db, ran := storagetest.Open(t), make(chan struct{})
	b := start(t, db, echo{func(ctx context.Context, _ *Turn) error {
		defer close(ran)
		return db.Write(ctx, func(tx *storage.Tx) error { return tx.SetMember("console:alice", storage.Member{Removed: true}) })
	}})
	b.say("alice", "one")
	<-ran
	b.say("alice", "two")
	b.stop()
	if len(b.heard) > 0 {
		t.Errorf("heard %q", <-b.heard)
	}
}

func TestAStopLetsTheRunningTurnFinish(t *testing.T) {
	running := make(chan struct{})
	var b *bench
	b = start(t, storagetest.Open(t), echo{func(ctx context.Context, _ *Turn) error {
		close(running)
		<-b.closing
		return ctx.Err()
	}})
	b.say("alice", "one")
	<-running
	b.stop()
	b.expect("alice: message one")
	if err := b.in.Accept(t.Context(), channel.Message{ID: "2", From: "alice"}); err == nil {
		t.Error("a stopped dispatcher acknowledged a message")
	}
}

func TestAMessageAnswersOnlyAQuestionThatArrived(t *testing.T) {
	for name, faults := range map[string][]error{"delivered": nil, "failed": {channel.ErrAwaitingUser}, "undeliverable": {channel.ErrUndeliverable}} {
		t.Run(name, func(t *testing.T) {
			var question string
			answers := make(chan bool, 1)
			b := start(t, storagetest.Open(t), echo{func(ctx context.Context, t *Turn) error {
				if t.Message.Text == "ask" {
					t.staged = nil
					question = t.Send(channel.Reply{Question: true})
					return nil
				}
				answer, err := t.Answers(ctx, question)
				answers <- answer
				return err
			}})
			b.faults, b.duringQuestion = faults, sync.OnceFunc(func() { b.say("alice", "yes") })
			b.say("alice", "ask")
			if got := <-answers; got != (faults == nil) {
				t.Errorf("a yes during the send counts: %v", got)
			}
		})
	}
}

func TestAMessageFromBeforeAnIdentityChangeIsNotRunAgain(t *testing.T) {
	b := start(t, storagetest.Open(t), echo{})
	b.say("alice", "old")
	b.expect("alice: message old")
	renewed := func(text string) {
		if err := b.in.Accept(t.Context(), channel.Message{ID: text, From: "alice", Text: text, Identity: "new keys"}); err != nil {
			t.Fatal(err)
		}
	}
	renewed("new")
	b.expect("alice: new identity ", "alice: message new")
	b.say("alice", "old")
	renewed("newer")
	b.expect("alice: message newer")
}
