package dispatch

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"valet/channel"
	"valet/internal/budget"
	"valet/internal/contain"
	"valet/storage"
)

// The kinds of item that the dispatcher itself queues.
const (
	MessageItem     = "message"
	WelcomeItem     = "welcome"      // An invitation was redeemed.
	NewIdentityItem = "new identity" // The address's earlier user has been locked.
)

const (
	// A replica with more than shareAbove turns running gives the others a headStart on new ones.
	shareAbove = 16
	headStart  = 10 * time.Millisecond
)

// Accept implements channel.Inbox.
func (l *link) Accept(ctx context.Context, m channel.Message) error {
	d := l.dispatcher
	select {
	case <-d.closing:
		return errStopping
	default:
	}
	if m.Attachment != nil { // A console's travels whole.
		held, done := d.Budget.Share(ctx)
		defer done()
		if err := budget.Hold(held, int64(len(m.Attachment.Ref))); err != nil {
			return err
		}
	}
	if !m.Group {
		admitted := false
		err := d.DB.Write(ctx, func(tx *storage.Tx) error {
			user, err := l.sender(tx, m)
			if err != nil {
				return err
			}
			invited, err := d.redeemInvitation(tx, &user, m)
			if admitted = d.Admits(user.described); err != nil || !admitted {
				return err
			}
			return l.store(tx, user, invited, m)
		})
		if err != nil || admitted {
			return err
		}
		d.Log.Info("ignored a message from someone who is not on the allow list", "channel", l.Name())
	}
	var err error
	contain.Logged(d.Log, "read a message that is not for the bot", func() { err = d.handler.Overhear(ctx, m) })
	return err
}

func (l *link) store(tx *storage.Tx, user correspondent, invited bool, m channel.Message) error {
	d, now := l.dispatcher, l.dispatcher.Now()
	lane, wanted := storage.InOrder, true
	unsorted := contain.Panic(func() (err error) {
		lane, wanted, err = d.handler.Sort(tx, user.described, &m)
		return err
	})
	if unsorted != nil && !errors.Is(unsorted, contain.ErrPanic) {
		return unsorted
	}
	if !wanted && !invited {
		// Even a message that gets no answer reopens a chat whose replies were awaiting the user.
		tx.AfterCommit(func() { d.sends.wake(user.stored.ID, arose) })
		return nil
	}
	if user.stored.ID != 0 { // Before enrolling: a redelivered message may bear an identity that is long gone.
		if fresh, err := tx.MarkSeen(user.stored.ID, m.ID, now); err != nil || !fresh {
			return err
		}
	}
	enrolled, err := d.enrol(tx, user)
	if err != nil {
		return err
	}
	if user.stored.ID == 0 {
		if fresh, err := tx.MarkSeen(enrolled.ID, m.ID, now); err != nil || !fresh {
			return err
		}
	}
	if unsorted != nil { // Unacknowledged, it would come back for ever.
		d.Log.Error("could not sort a message", "user", enrolled.ID, "error", unsorted)
		return d.Post(tx, enrolled.ID, storage.DamagedItem, nil)
	}
	if invited {
		return d.Post(tx, enrolled.ID, WelcomeItem, nil)
	}
	if refused, err := d.refuse(tx, enrolled.ID, m, lane); err != nil || refused {
		return err
	}

	body, err := json.Marshal(m)
	if err != nil {
		return err
	}
	question, err := answered(tx, enrolled, m, now)
	if err != nil {
		return err
	}
	return d.queue(tx, storage.Item{User: enrolled.ID, Kind: MessageItem, Lane: lane, Question: question, Body: body})
}

// Post queues an event for a user's turn.
func (d *Dispatcher) Post(tx *storage.Tx, user storage.UserID, kind string, body []byte) error {
	return d.queue(tx, storage.Item{User: user, Kind: kind, Body: body})
}

func (d *Dispatcher) queue(tx *storage.Tx, item storage.Item) error {
	item.ReceivedAt = d.Now()
	tx.AfterCommit(func() {
		switch {
		case item.Lane == storage.Overtake:
			d.overtakes.wake(item.User, arose)
		case item.Lane == storage.Interrupt:
			d.turns.wake(item.User, arose)
			d.checkInterrupts(item.User)
		case d.DB.Shared() && d.turns.size() > shareAbove:
			d.signal(inboxQueue, item.User)
			time.AfterFunc(headStart, func() { d.turns.wake(item.User, told) })
		default:
			d.turns.wake(item.User, arose)
		}
	})
	return tx.AddItem(item)
}
