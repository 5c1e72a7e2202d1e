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
		var admitted bool
		var sender storage.User
		err := d.DB.Write(ctx, func(tx *storage.Tx) error {
			from, err := r.findSender(tx, m)
			if err != nil {
				return err
			}
			a := arrival{d, tx, from, m}
			invited, err := a.redeemInvitation()
			sender = a.from.described
			if admitted = d.Admits(sender); err != nil || !admitted {
				return err
			}
			return a.receive(invited)
		})
		if err != nil || admitted {
			return err
		}
		d.ignored.add(sender, d.Now())
		d.Log.Info("ignored a message from someone who is not on the allow list", "channel", r.Name())
	}
	var err error
	contain.Logged(d.Log, "read a message that is not for the bot", func() { err = d.handler.OnIgnored(ctx, m) })
	return err
}

// arrival is the work on one incoming message, inside its transaction.
type arrival struct {
	*Dispatcher
	tx      *storage.Tx
	from    sender
	message channel.Message
}

// receive queues what follows from the message of someone who is let in.
func (a *arrival) receive(invited bool) error {
	lane, wanted := storage.InOrder, true
	unsorted := contain.Panic(func() (err error) {
		lane, wanted, err = a.handler.Sort(a.tx, a.from.described, &a.message)
		return err
	})
	if unsorted != nil && !errors.Is(unsorted, contain.ErrPanic) {
		return unsorted
	}
	if !wanted && !invited {
		// Even a message that gets no answer reopens a chat whose replies were awaiting the user.
		a.tx.AfterCommit(func() { a.sends.wake(a.from.stored.ID, queuedHere) })
		return nil
	}
	user, fresh, err := a.record()
	switch {
	case err != nil || !fresh:
		return err
	case unsorted != nil: // Unacknowledged, it would come back for ever.
		a.Log.Error("could not sort a message", "user", user.ID, "error", unsorted)
		return a.Post(a.tx, user.ID, storage.DamagedItem, nil)
	case invited:
		return a.Post(a.tx, user.ID, WelcomeItem, nil)
	}
	return a.queueMessage(user, lane)
}

// record stores a message's id and then its sender, unless the message is a redelivery:
// that may bear an identity that is long gone.
func (a *arrival) record() (user storage.User, fresh bool, err error) {
	if a.from.stored.ID == 0 {
		if a.from.stored, err = a.tx.AddUser(a.from.described.Address, a.Now()); err != nil {
			return user, false, err
		}
	}
	if fresh, err = a.tx.MarkSeen(a.from.stored.ID, a.message.ID, a.Now()); err != nil || !fresh {
		return user, false, err
	}
	user, err = a.saveSender()
	return user, true, err
}

// queueMessage puts a message in the inbox, unless it passes a limit.
func (a *arrival) queueMessage(user storage.User, lane storage.Lane) error {
	if refused, err := a.refuse(user.ID, lane); err != nil || refused {
		return err
	}
	body, err := json.Marshal(a.message)
	if err != nil {
		return err
	}
	question, err := questionAnswered(a.tx, user, a.message, a.Now())
	if err != nil {
		return err
	}
	return a.queue(a.tx, storage.Item{User: user.ID, Kind: MessageItem, Lane: lane, Question: question, Body: body})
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
