package dispatch

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"time"

	"valet/channel"
	"valet/internal/budget"
	"valet/internal/locale"
	"valet/internal/sleep"
	"valet/storage"
)

// ErrInterrupted is the cause of a turn's context when a later message has cancelled it.
// Such a turn should say what became of its work and end without an error.
var ErrInterrupted = errors.New("interrupted by the user")

// Incoming is an inbox item, with its message read if it is one.
type Incoming struct {
	storage.Item
	Message channel.Message
}

// load fetches an item's large body, once the budget has room. It is an attachment, on its way to a server.
func (d *Dispatcher) load(ctx context.Context, item storage.Item) (storage.Item, error) {
	if item.Unread == 0 {
		return item, nil
	}
	if err := budget.HoldForTransfer(ctx, item.Unread); err != nil {
		return item, err
	}
	return d.DB.Read(ctx).ReadItem(item)
}

func read(item storage.Item) (in Incoming, err error) {
	in.Item = item
	switch item.Kind {
	case MessageItem:
		err = json.Unmarshal(item.Body, &in.Message)
		in.Body = nil // Or an attachment would be in memory twice.
	case storage.DamagedItem:
		err = errors.New("the stored item is damaged")
	}
	return in, err
}

// Turn is the work on one item. What it stages is committed together with the item's removal.
// Its methods are safe for concurrent use.
type Turn struct {
	Incoming
	User  storage.User
	State []byte // Their storage.StateDocument when the turn began.
	// Language is what the handler answers in. Each reply carries it to its channel.
	Language locale.Language

	dispatcher *Dispatcher
	worker     *worker
	lease      *storage.Lease
	interrupt  context.CancelCauseFunc
	later      []storage.Item

	mu          sync.Mutex
	staged      []func(*storage.Tx) error
	replacement *storage.Item
}

// Log returns a logger that names the turn.
func (t *Turn) Log() *slog.Logger { return t.dispatcher.Log.With("turn", t.Ref, "user", t.User.ID) }

// Stage adds a change to the next commit.
func (t *Turn) Stage(change func(*storage.Tx) error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.staged = append(t.staged, change)
}

// Send stages a reply, and returns its id.
func (t *Turn) Send(reply channel.Reply) string {
	reply.ID, reply.Language = storage.NewRef(), t.Language
	t.Stage(func(tx *storage.Tx) error { return t.dispatcher.send(tx, t.User.ID, reply) })
	return reply.ID
}

// Take stages the removal of a later item that this turn has dealt with.
func (t *Turn) Take(in Incoming) {
	t.Stage(func(tx *storage.Tx) error { return tx.ConsumeItem(in.Item) })
}

// Become makes the turn end by putting an event in its item's place, to be the next turn.
func (t *Turn) Become(kind string, body []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.replacement = &storage.Item{Kind: kind, Body: body}
}

// Checkpoint commits what has been staged so far. If the turn then dies, its item is run again
// before any other, so that the item which left work half done is the one to find it.
func (t *Turn) Checkpoint() error {
	t.Stage(func(tx *storage.Tx) error { return tx.KeepFirst(t.Item) })
	return t.commit()
}

func (t *Turn) commit() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	err := t.dispatcher.DB.Write(t.dispatcher.work, func(tx *storage.Tx) error {
		if err := tx.Fence(t.lease); err != nil {
			return err
		}
		for _, change := range t.staged {
			if err := change(tx); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		t.staged = nil
	}
	return err
}

func (t *Turn) finish() error {
	t.Stage(func(tx *storage.Tx) error {
		if t.replacement != nil {
			return tx.ReplaceItem(t.Item, t.replacement.Kind, t.replacement.Body)
		}
		return tx.ConsumeItem(t.Item)
	})
	return t.commit()
}

// Answers reports whether the message was written after a question had reached the user.
// If that is still being sent, it waits to learn how the send ends.
func (t *Turn) Answers(ctx context.Context, question string) (bool, error) {
	for pause := 100 * time.Microsecond; t.Question == question; pause = min(2*pause, time.Second) {
		open, sending, err := t.dispatcher.DB.Read(ctx).ItemQuestion(t.Item)
		if err != nil || !sending {
			return open == question, err
		}
		if !sleep.For(ctx, pause) {
			return false, context.Cause(ctx)
		}
	}
	return false, nil
}

// PiledUp returns the messages that stood directly behind this one when the turn began, up to the first large one.
func (t *Turn) PiledUp() []Incoming {
	var messages []Incoming
	for _, item := range t.later {
		in, err := read(item)
		if err != nil || item.Unread > 0 || item.Kind != MessageItem || item.Lane != storage.InOrder {
			break
		}
		messages = append(messages, in)
	}
	return messages
}

// Await waits for the first message that the user writes after being sent a question.
// The message stays in the inbox unless the turn takes it.
func (t *Turn) Await(ctx context.Context, question string) (Incoming, error) {
	d := t.dispatcher
	budget.Yield(ctx)
	for closing := false; ; {
		items, err := d.DB.Read(ctx).Inbox(t.User.ID)
		if err != nil {
			return Incoming{}, err
		}
		for _, item := range items {
			if item.Kind == MessageItem && item.Lane == storage.InOrder && item.Question == question {
				if item, err = d.load(ctx, item); err != nil {
					return Incoming{}, err
				}
				return read(item)
			}
		}
		if closing {
			return Incoming{}, errStopping
		}
		select {
		case <-t.worker.woken:
		case <-d.closing:
			closing = true
		case <-ctx.Done():
			return Incoming{}, context.Cause(ctx)
		}
	}
}
