package whatsapp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.mau.fi/whatsmeow"
	"go.mau.fi/whatsmeow/binary"
	"go.mau.fi/whatsmeow/types"

	"valet/channel"
)

var (
	errOffline   = errors.New("not connected to WhatsApp")
	errUnreached = errors.New("the reply could not be encrypted for any of the recipient's devices")
	errStalled   = errors.New("WhatsApp was slow to give the recipient's keys, and other chats were waiting")
)

// lock is a mutex whose waiters keep a signal raised, so that a slow holder can give way.
type lock struct {
	held    chan struct{}
	waiting chan<- struct{}
}

func newLock(waiting chan<- struct{}) lock { return lock{make(chan struct{}, 1), waiting} }

func (l lock) acquire(ctx context.Context) error {
	for !trySend(l.held, struct{}{}) {
		select {
		case l.held <- struct{}{}:
			return nil
		case l.waiting <- struct{}{}:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

func (l lock) release() { <-l.held }

// transmission follows one SendMessage through whatsmeow's calls to the keystore.
type transmission struct {
	outgoing
	abort   context.CancelCauseFunc
	release func() // Lets go of the sessions.
	reached bool
	ack     <-chan *binary.Node
}

type transmissionKey struct{}

func transmissionOf(ctx context.Context) *transmission {
	t, _ := ctx.Value(transmissionKey{}).(*transmission)
	return t
}

// transmit sends one message, and returns once the server has it.
func (c *connection) transmit(ctx context.Context, part outgoing) error {
	ack, err := c.exchange(ctx, part)
	for try := 0; errors.Is(err, errStaleSession) && try < maxDevices; try++ {
		ack, err = c.exchange(ctx, part)
	}
	// The server gives its own hash of the recipient's devices when the message missed one.
	if err == nil && ack.Attrs["phash"] != nil && c.foundNewDevices(ctx, part.to) {
		part.again = true
		_, err = c.exchange(ctx, part)
	}
	return err
}

// exchange writes a message and waits for its acknowledgement. Other chats wait only for the writing.
func (c *connection) exchange(ctx context.Context, part outgoing) (*binary.Node, error) {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	defer context.AfterFunc(c.ctx, func() { abort(errOffline) })()
	if err := c.sending.acquire(ctx); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, c.timing.send, whatsmeow.ErrMessageTimedOut)
	defer cancel()

	t := &transmission{outgoing: part, abort: abort, release: func() {}}
	defer c.answerWaiter("iq", part.id) // Frees our place, if no acknowledgement has.
	err := c.write(ctx, t)
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, fmt.Errorf("sending to WhatsApp: %w", context.Cause(ctx))
	case err != nil:
		return nil, fmt.Errorf("sending to WhatsApp: %w", withoutNumbers(err))
	case t.ack == nil:
		return nil, errUnreached
	}
	select {
	case ack := <-t.ack:
		return ack, t.outcome(ack)
	case <-ctx.Done():
		return nil, fmt.Errorf("sending to WhatsApp: %w", context.Cause(ctx))
	}
}

// write encrypts and writes a message, and releases the sending lock. It may have to ask the server
// for devices and keys: if that stalls while anyone is waiting, it gives way.
func (c *connection) write(ctx context.Context, t *transmission) error {
	defer c.sending.release()
	defer func() { t.release() }()
	written := make(chan struct{})
	defer close(written)
	defer time.AfterFunc(c.timing.maxStall, func() {
		select {
		case <-c.waiting:
			t.abort(errStalled)
		case <-written:
		}
	}).Stop()
	_, err := c.client.SendMessage(context.WithValue(ctx, transmissionKey{}, t), t.to, t.message,
		whatsmeow.SendRequestExtra{ID: t.id, Timeout: c.timing.send})
	return err
}

// takeOverAck runs inside SendMessage, which would hold its lock for all chats until the server's
// acknowledgement. It gets a blank one now, and the real one goes to the transmission.
func (c *connection) takeOverAck(t *transmission) {
	c.answerWaiter("ack", t.id)
	t.ack = internals(c.client).WaitResponse(t.id)
}

// answerWaiter ends the wait for a response. CancelResponse would close a channel that the reader may be sending on.
func (c *connection) answerWaiter(tag, id string) {
	internals(c.client).ReceiveResponse(context.Background(), &binary.Node{Tag: tag, Attrs: binary.Attrs{"id": id}})
}

func (t *transmission) outcome(ack *binary.Node) error {
	const tooMany, noPrivacyToken = 429, 463
	if ack == nil || ack.Tag != "ack" {
		return errOffline
	}
	switch code := ack.AttrGetter().OptionalInt("error"); {
	case code == noPrivacyToken:
		return errRestricted
	case code >= 400 && code < 500 && code != tooMany:
		return fmt.Errorf("%w: WhatsApp answered %d", channel.ErrUndeliverable, code)
	case code != 0:
		return fmt.Errorf("WhatsApp answered %d", code)
	case !t.reached:
		return errUnreached
	default:
		return nil
	}
}

// foundNewDevices asks again for a person's devices, and reports whether they have changed.
func (c *connection) foundNewDevices(ctx context.Context, person types.JID) bool {
	ctx, cancel := context.WithTimeout(ctx, c.timing.maxStall)
	defer cancel()
	before, _ := c.client.GetUserDevices(ctx, []types.JID{person})
	// This notification is the only way to make whatsmeow drop its cached list.
	internals(c.client).HandleDeviceNotification(ctx,
		&binary.Node{Attrs: binary.Attrs{"from": person}, Content: []binary.Node{{Tag: "update"}}})
	after, err := c.client.GetUserDevices(ctx, []types.JID{person})
	return err == nil && !slices.Equal(before, after)
}
