package dispatch

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"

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
func (a *arrival) refuse(user storage.UserID, lane storage.Lane) (bool, error) {
	limits := a.Config().Limits
	say := func(limit Limit) (bool, error) {
		reply := a.handler.Refuse(a.tx.Reader, user, a.message, limit)
		reply.ID = storage.NewRef()
		return true, a.send(a.tx, user, reply)
	}
	allowed, warned := a.rates.allow(user, limits.MessagesPerMinute, a.Now())
	switch {
	case warned: // Answering every message of a flood would be a flood of our own.
		return true, nil
	case !allowed:
		return say(TooFast)
	case len(a.message.Text)+len(a.message.Quoted) > MaxMessageBytes:
		return say(TooLong)
	case lane != storage.InOrder: // These are how a user gets out of a full queue.
		return false, nil
	}
	if queued, err := a.tx.InboxSize(user); err != nil || queued < limits.QueuedMessages {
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
