package whatsapp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"go.mau.fi/whatsmeow/types"
	"go.mau.fi/whatsmeow/types/events"

	"valet/channel/whatsapp/internal/devicestore"
	"valet/internal/health"
	"valet/internal/kv"
)

// sendingHealth is apart from the connection's: a restricted account still logs in, and reaches some people.
const sendingHealth = Name + "_sending"

var errRestricted = errors.New("WhatsApp refuses messages to this person for now (463)")

var timeLockKey = kv.Key{Kind: "time-lock"}

// timeLock is WhatsApp's notice that the account may write only to people whose privacy token it has.
type timeLock struct {
	Active bool      `json:"active"`
	Ends   time.Time `json:"ends,omitzero"` // Zero if it did not say.
}

// restrictions holds back replies that WhatsApp has refused with 463. Each refusal counts against the account,
// so the outbox's retries are answered here until something has changed, or an hour has passed.
type restrictions struct {
	health *health.Tracker

	mu    sync.Mutex
	lock  timeLock
	chats map[types.JID]heldChat
}

type heldChat struct {
	token   []byte // The one that was refused, if we had any.
	retryAt time.Time
}

func (r *restrictions) holds(chat types.JID, token []byte) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	held := r.chats[chat]
	return time.Now().Before(held.retryAt) && bytes.Equal(held.token, token)
}

func (r *restrictions) refused(chat types.JID, token []byte) {
	r.update(func() { r.chats[chat] = heldChat{token, time.Now().Add(refusedWait)} })
}

func (r *restrictions) accepted(chat types.JID) { r.update(func() { delete(r.chats, chat) }) }

// heardFrom allows another try, since a person's own message may have opened their chat.
func (r *restrictions) heardFrom(chat types.JID) {
	r.update(func() {
		if _, held := r.chats[chat]; held {
			r.chats[chat] = heldChat{retryAt: time.Now()}
		}
	})
}

func (r *restrictions) setLock(lock timeLock) {
	r.update(func() {
		if r.lock.Active && !lock.Active {
			clear(r.chats)
		}
		r.lock = lock
	})
}

// expire ends a time lock that has run out, and forgets the chats whose replies are no longer being tried.
func (r *restrictions) expire() {
	r.update(func() {
		if !r.lock.Ends.IsZero() && time.Now().After(r.lock.Ends) {
			r.lock = timeLock{}
			clear(r.chats)
		}
		maps.DeleteFunc(r.chats, func(_ types.JID, held heldChat) bool { return time.Since(held.retryAt) > refusedWait })
	})
}

func (r *restrictions) reset() {
	r.update(func() {
		r.lock = timeLock{}
		clear(r.chats)
	})
}

// update makes a change, and keeps the health record in step.
func (r *restrictions) update(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
	switch {
	case r.lock.Active && r.lock.Ends.IsZero():
		r.health.Set(sendingHealth, problemTimeLock, "")
	case r.lock.Active:
		r.health.Set(sendingHealth, problemTimeLock, "until "+r.lock.Ends.UTC().Format("2 Jan 15:04 MST"))
	case len(r.chats) > 0:
		r.health.Set(sendingHealth, problemRestricted, fmt.Sprintf("chats waiting: %d", len(r.chats)))
	default:
		r.health.Clear(sendingHealth)
	}
}

// privacyToken returns what whatsmeow would send along with a message to a chat.
func (c *connection) privacyToken(ctx context.Context, chat types.JID) []byte {
	if token, _ := internals(c.client).EnsureTCToken(ctx, chat); token != nil {
		return token
	}
	return internals(c.client).GenerateCsToken(ctx, chat)
}

// noteTimeLock stores the notice, which WhatsApp sends only once.
func (c *connection) noteTimeLock(notice *events.NotifyAccountReachoutTimelock) error {
	lock := timeLock{Active: notice.IsActive}
	if notice.IsActive && notice.TimeEnforcementEnds.Unix() > 0 {
		lock.Ends = notice.TimeEnforcementEnds.Time
	}
	if lock.Active {
		c.options.Log.Warn(problemTimeLock.Summary, "problem", problemTimeLock.Code, "advice", problemTimeLock.Advice)
	}
	c.restrictions.setLock(lock)
	return c.keys.Put(c.ctx, kv.Record{Key: timeLockKey, Value: devicestore.JSON(lock)})
}

func (c *connection) loadTimeLock(ctx context.Context, stored *devicestore.Store) error {
	lock, _, err := devicestore.GetJSON[timeLock](ctx, stored, timeLockKey)
	if err == nil && (lock.Ends.IsZero() || time.Now().Before(lock.Ends)) {
		c.restrictions.setLock(lock)
	}
	return err
}
