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
func (r *channelRunner) Accept(ctx context.Context, m channel.Message) error {
	d := r.dispatcher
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
			from, err := r.findSender(tx, m)
			if err != nil {
				return err
			}
			invited, err := d.redeemInvitation(tx, &from, m)
			if admitted = d.Admits(from.described); err != nil || !admitted {
				return err
			}
			return d.receive(tx, from, invited, m)
		})
		if err != nil || admitted {
			return err
		}
		d.Log.Info("ignored a message from someone who is not on the allow list", "channel", r.Name())
	}
	var err error
	contain.Logged(d.Log, "read a message that is not for the bot", func() { err = d.handler.OnIgnored(ctx, m) })
	return err
}

// receive queues what follows from the message of someone who is let in.
func (d *Dispatcher) receive(tx *storage.Tx, from sender, invited bool, m channel.Message) error {
	lane, wanted := storage.InOrder, true
	unsorted := contain.Panic(func() (err error) {
		lane, wanted, err = d.handler.Sort(tx, from.described, &m)
		return err
	})
	if unsorted != nil && !errors.Is(unsorted, contain.ErrPanic) {
		return unsorted
	}
	if !wanted && !invited {
		// Even a message that gets no answer reopens a chat whose replies were awaiting the user.
		tx.AfterCommit(func() { d.sends.wake(from.stored.ID, queuedHere) })
		return nil
	}
	user, fresh, err := d.recordArrival(tx, from, m.ID)
	switch {
	case err != nil || !fresh:
		return err
	case unsorted != nil: // Unacknowledged, it would come back for ever.
		d.Log.Error("could not sort a message", "user", user.ID, "error", unsorted)
		return d.Post(tx, user.ID, storage.DamagedItem, nil)
	case invited:
		return d.Post(tx, user.ID, WelcomeItem, nil)
	}
	return d.queueMessage(tx, user, m, lane)
}

// recordArrival stores a message's id and then its sender, unless the message is a redelivery:
// that may bear an identity that is long gone.
func (d *Dispatcher) recordArrival(tx *storage.Tx, from sender, id string) (user storage.User, fresh bool, err error) {
	if from.stored.ID == 0 {
		if from.stored, err = tx.AddUser(from.described.Address, d.Now()); err != nil {
			return user, false, err
		}
	}
	if fresh, err = tx.MarkSeen(from.stored.ID, id, d.Now()); err != nil || !fresh {
		return user, false, err
	}
	user, err = d.saveSender(tx, from)
	return user, true, err
}

// queueMessage puts a message in the inbox, unless it passes a limit.
func (d *Dispatcher) queueMessage(tx *storage.Tx, user storage.User, m channel.Message, lane storage.Lane) error {
	if refused, err := d.refuse(tx, user.ID, m, lane); err != nil || refused {
		return err
	}
	body, err := json.Marshal(m)
	if err != nil {
		return err
	}
	question, err := questionAnswered(tx, user, m, d.Now())
	if err != nil {
		return err
	}
	return d.queue(tx, storage.Item{User: user.ID, Kind: MessageItem, Lane: lane, Question: question, Body: body})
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
			d.overtakes.wake(item.User, queuedHere)
		case item.Lane == storage.Interrupt:
			d.turns.wake(item.User, queuedHere)
			d.checkInterrupts(item.User)
		case d.DB.Shared() && d.turns.size() > shareAbove:
			d.signal(inboxQueue, item.User)
			time.AfterFunc(headStart, func() { d.turns.wake(item.User, signalled) })
		default:
			d.turns.wake(item.User, queuedHere)
		}
	})
	return tx.AddItem(item)
}
