package dispatch

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"valet/channel"
	"valet/storage"
)

// MaxMessageBytes is the size of the longest text that is read.
const MaxMessageBytes = 64 << 10

// Limit is a bound that a message can pass.
type Limit int

// The limits.
const (
	TooLong Limit = iota
	TooFast
	TooManyQueued
)

// refuse answers a message that passes a limit, in place of queueing it.
func (d *Dispatcher) refuse(tx *storage.Tx, user storage.UserID, m channel.Message, lane storage.Lane) (bool, error) {
	limits := d.Config().Limits
	say := func(limit Limit) (bool, error) {
		return true, d.send(tx, user, channel.Reply{ID: storage.NewRef(), Text: d.handler.Refuse(limit)})
	}
	allowed, warned := d.rates.allow(user, limits.MessagesPerMinute, d.Now())
	switch {
	case warned: // Answering every message of a flood would be a flood of our own.
		return true, nil
	case !allowed:
		return say(TooFast)
	case len(m.Text)+len(m.Quoted) > MaxMessageBytes:
		return say(TooLong)
	case lane != storage.InOrder: // These are how a user gets out of a full queue.
		return false, nil
	}
	if queued, err := tx.InboxSize(user); err != nil || queued < limits.QueuedMessages {
		return false, err
	}
	return say(TooManyQueued)
}

// rateLimiter counts the messages of users who have written in the last minute.
type rateLimiter struct {
	mu    sync.Mutex
	users map[storage.UserID]*userRate
}

type userRate struct {
	*rate.Limiter
	refused bool
}

// allow reports whether a user may send one more message and, if not, whether they have been told.
func (l *rateLimiter) allow(user storage.UserID, perMinute int, now time.Time) (allowed, warned bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	own := l.users[user]
	if own == nil || own.Burst() != perMinute {
		if l.users == nil {
			l.users = map[storage.UserID]*userRate{}
		}
		own = &userRate{Limiter: rate.NewLimiter(rate.Limit(perMinute)/60, perMinute)}
		l.users[user] = own
	}
	allowed = own.AllowN(now, 1)
	warned, own.refused = !allowed && own.refused, !allowed
	return allowed, warned
}

func (l *rateLimiter) dropIdle(now time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	idle := func(_ storage.UserID, own *userRate) bool { return own.TokensAt(now) >= float64(own.Burst()) }
	maps.DeleteFunc(l.users, idle)
	if len(l.users) == 0 {
		l.users = nil // A map never shrinks.
	}
}
