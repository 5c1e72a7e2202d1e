package whatsapp

import (
	"errors"
	"fmt"
	"time"

	"go.mau.fi/whatsmeow/types/events"
)

const (
	// closeReasonWait is how long a closed connection is given to say why it was closed.
	closeReasonWait = 100 * time.Millisecond
	refusedWait     = time.Hour
	missedPings     = 2
)

// handle takes every event from whatsmeow, which acknowledges a message only if it returns true.
func (c *connection) handle(event any) bool {
	switch event := event.(type) {
	case *events.Message:
		noted := errors.Join(c.noteHistory(event), c.noteTimer(event),
			c.notePhone(event.Info.MessageSource, event.Info.Timestamp))
		return noted == nil && c.receive(arrival{event: event, sender: c.keys.sender})
	case *events.UndecryptableMessage:
		return event.UnavailableType != events.UnavailableTypeViewOnce || c.receiveViewOnce(event.Info)
	case *events.Receipt:
		return errors.Join(c.noteReceipt(event), c.notePhone(event.MessageSource, event.Timestamp)) == nil
	case *events.NotifyAccountReachoutTimelock:
		return c.noteTimeLock(event) == nil
	case *events.PushNameSetting:
		c.pushName.Store(new(event.Action.GetName()))
		trySend(c.renamed, struct{}{})
	case *events.QR:
		trySend(c.codes, event.Codes)
	case *events.Connected:
		trySend(c.loggedIn, struct{}{})
	case *events.ManualLoginReconnect, *events.PairSuccess:
		c.prepareToLogIn()
	case *events.Disconnected:
		time.AfterFunc(closeReasonWait, c.disconnected)
	case *events.StreamError:
		c.lost(fmt.Errorf("stream error %q", event.Code))
	case *events.KeepAliveTimeout:
		if event.ErrorCount >= missedPings {
			c.lost(errors.New("WhatsApp stopped answering"))
		}
	default:
		if end := lastingFailure(event); end != nil {
			c.cancel(end)
		}
	}
	return true
}

// prepareToLogIn ends a pairing connection once both sides are done with it, in either order.
func (c *connection) prepareToLogIn() {
	reconnect := func() { c.cancel(&ending{next: atOnce}) }
	if !c.number.IsEmpty() || c.halfPaired.Swap(true) {
		reconnect()
	} else {
		time.AfterFunc(c.timing.send, reconnect)
	}
}

func (c *connection) disconnected() {
	if c.Pairing().waiting() {
		c.cancel(&ending{cause: errRoundOver})
	}
	c.lost(errors.New("the connection was closed"))
}

// lastingFailure reads the events after which connecting again at once would not help.
func lastingFailure(event any) *ending {
	switch event := event.(type) {
	case *events.LoggedOut:
		end := &ending{problem: problemLoggedOut, cause: errors.New(event.Reason.String()), next: afterRelink, unlink: true}
		if event.Reason == events.ConnectFailureUnknownLogout { // WhatsApp Web calls this code BANNED.
			end.problem = problemBanned
		}
		return end
	case *events.StreamReplaced:
		return &ending{problem: problemReplaced, next: afterRelink}
	case *events.TemporaryBan:
		end := &ending{problem: problemBanned, cause: errors.New(event.String()), next: afterPause, pause: refusedWait}
		if event.Expire > 0 {
			end.pause = event.Expire + time.Second // It is given in whole seconds.
		}
		return end
	case *events.ClientOutdated:
		return &ending{problem: problemOutdated, next: afterPause, pause: refusedWait}
	case *events.ConnectFailure:
		cause := fmt.Errorf("reason %d", int(event.Reason))
		return &ending{problem: problemRefused, cause: cause, next: afterPause, pause: refusedWait}
	case *events.PairPasskeyRequest, *events.PairPasskeyError:
		return &ending{problem: problemPasskey, next: afterRelink}
	case *events.PairError:
		return &ending{problem: problemUnpaired, cause: event.Error, unlink: true}
	default:
		return nil
	}
}

func trySend[T any](to chan<- T, value T) (taken bool) {
	select {
	case to <- value:
		return true
	default:
		return false
	}
}
