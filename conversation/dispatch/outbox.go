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

const (
	sendLease   = "send/"
	batchSize   = 8
	sendTimeout = 2 * time.Minute
	maxBackoff  = time.Minute
	// awaitingUserPause is how long a reply that awaits its user is left alone. Any new reply tries it sooner.
	awaitingUserPause = 24 * time.Hour
)

func (d *Dispatcher) send(tx *storage.Tx, user storage.UserID, reply channel.Reply) error {
	body, err := json.Marshal(reply)
	if err != nil {
		return err
	}
	tx.AfterCommit(func() { d.sends.wake(user, queuedHere) })
	return tx.AddOutgoing(user, reply.ID, body, d.Now())
}

// deliver sends a user's queued replies in order. It retries the send, never the work behind it.
func (d *Dispatcher) deliver(w *worker) {
	user, err := d.DB.Read(d.work).User(w.user)
	if err != nil {
		if !errors.Is(err, storage.ErrNotFound) {
			d.warn("find a reply's recipient", err)
		}
		return
	}
	r := d.runnerOf(user)
	var lease *storage.Lease
	if r != nil && r.sendsHere() {
		lease, err = d.DB.TryLease(d.work, sendLease+w.user.String())
	}
	if lease == nil {
		d.warn("claim a user's outbox", err)
		d.signalIfQueuedHere(outboxQueue, w)
		return
	}
	defer lease.Release()
	ctx, unbind := lease.Bind(d.work)
	defer unbind()
	delivery := delivery{d, r, lease, user}
	for more := true; more; {
		if more, err = delivery.sendBatch(ctx, w.woken); err != nil {
			d.warn("record a delivery", err)
			return
		}
	}
}

// delivery is the work on one user's outbox, under its lease.
type delivery struct {
	*Dispatcher
	runner *channelRunner
	lease  *storage.Lease
	user   storage.User
}

func (d *delivery) sendBatch(ctx context.Context, woken <-chan struct{}) (more bool, err error) {
	batch, err := d.DB.Read(ctx).Outbox(d.user.ID, batchSize)
	if err != nil || len(batch) == 0 {
		return false, err
	}
	done := 0
	var failure error
	for _, outgoing := range batch {
		failure = d.sendOne(ctx, outgoing)
		if failure != nil {
			break
		}
		done++
	}

	more = done == batchSize
	// If this commit is lost, a reply is sent again under the same id.
	// So it needs no fsync, and waits for a commit to share unless something waits for it.
	hurry := woken
	if answerWaits := batch[len(batch)-1].Ref == d.user.Question; more || answerWaits {
		hurry = storage.AtOnce
	}
	return more, d.DB.WriteUnhurried(context.WithoutCancel(ctx), hurry, func(tx *storage.Tx) error {
		for _, outgoing := range batch[:done] {
			if err := tx.RemoveOutgoing(outgoing); err != nil {
				return err
			}
		}
		switch {
		case failure != nil:
			if err := tx.Fence(d.lease); err != nil { // A successor may have delivered what we could not.
				return err
			}
			return d.postpone(tx, batch[done], failure)
		case d.user.Forgotten:
			return tx.DropForgotten(d.user.ID)
		}
		return nil
	})
}

// sendOne returns nil if the reply is done with.
func (d *delivery) sendOne(ctx context.Context, outgoing storage.Outgoing) error {
	ctx, done := d.Budget.Share(ctx)
	defer done()
	if err := budget.HoldForTransfer(ctx, outgoing.Unread); err != nil {
		return err
	}
	body, err := d.DB.Read(ctx).ReadOutgoing(d.user.ID, outgoing)
	if err != nil {
		return err
	}
	var reply channel.Reply
	if err := json.Unmarshal(body, &reply); err != nil {
		d.Log.Error("dropped a stored reply that is damaged", "user", d.user.ID, "error", err)
		return nil
	}
	if !d.Admits(d.user) {
		d.Log.Info("dropped a reply to someone who is no longer let in", "user", d.user.ID)
		return nil
	}
	setQuestion := func(id string, asked time.Time) error {
		return d.DB.Write(ctx, func(tx *storage.Tx) error {
			if err := tx.Fence(d.lease); err != nil { // A successor may have asked a newer one.
				return err
			}
			return resetQuestion(tx, d.user.ID, reply.ID, id, asked)
		})
	}
	// Before the send, because the answer can be back before Send returns.
	if reply.Question && d.user.Question != reply.ID {
		if err := setQuestion(reply.ID, d.Now()); err != nil {
			return err
		}
		d.user.Question = reply.ID
	}

	sending, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	began := d.Now()
	err = contain.Panic(func() error { return d.runner.Send(sending, recipient(d.user), reply) })
	if d.OnSend != nil {
		d.OnSend(d.runner.Name(), err)
	}
	if errors.Is(err, channel.ErrUndeliverable) || errors.Is(err, contain.ErrPanic) {
		d.Log.Error("dropped a reply that cannot be delivered", "user", d.user.ID,
			"channel", d.runner.Name(), "error", err)
		if !reply.Question {
			return nil
		}
		return setQuestion("", time.Time{})
	}
	// What came during so slow a send may be older than the question.
	if err == nil && reply.Question && d.Now().Sub(began) > clockSlack {
		return setQuestion(reply.ID, d.Now())
	}
	return err
}

// resetQuestion says which question new messages answer, and that none so far answers the one being sent.
func resetQuestion(tx *storage.Tx, user storage.UserID, sending, open string, asked time.Time) error {
	if err := tx.ClearItemQuestions(user, sending); err != nil {
		return err
	}
	return tx.SetQuestion(user, open, asked)
}

// postpone decides when a reply that was not sent, and those behind it, are tried again.
func (d *delivery) postpone(tx *storage.Tx, unsent storage.Outgoing, failure error) error {
	if errors.Is(failure, channel.ErrIdentityChanged) {
		_, err := d.lockUser(tx, d.user)
		return err
	}
	if d.user.Question == unsent.Ref { // Nothing can answer a question that was not seen.
		if err := resetQuestion(tx, d.user.ID, unsent.Ref, "", time.Time{}); err != nil {
			return err
		}
	}
	wait := awaitingUserPause
	if !errors.Is(failure, channel.ErrAwaitingUser) {
		wait = min(time.Second<<min(unsent.Tries, 8), maxBackoff)
		d.Log.Warn("could not send a reply; it will be tried again", "user", d.user.ID, "in", wait, "error", failure)
	}
	return tx.PostponeOutbox(d.user.ID, d.Now().Add(wait))
}
