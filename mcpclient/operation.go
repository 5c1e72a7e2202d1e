package mcpclient

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"time"

	"valet/internal/config"
	"valet/internal/secret"
)

// operation is one call of a Client's method. It holds the budget for recovery, which all its requests share.
type operation struct {
	session *session
	server  *config.Server

	renewed  bool
	reopened bool
	young    bool // The session was opened just before, for this operation.
	reusing  bool // The server's session is from an earlier operation, so it may have been lost since.
	retries  int
	maybeRan bool // The caller's own request, as opposed to a handshake or a listing.
}

// withSession runs work in an initialized and listed session, and once more in a new one if the server lost it.
func (o *operation) withSession(ctx context.Context, fresh bool, work func(*link, *listing) *Error) *Error {
	for {
		l, listed, fault := o.open(ctx, fresh)
		if fault == nil {
			fault = work(l, listed)
		}
		if fault == nil || l == nil {
			return fault
		}
		// Some servers answer a lost session with 401, which only a new session tells from a bad token.
		if lost := fault.outdated || fault.Kind == Unauthorized && o.reusing; !lost {
			return fault
		}
		o.session.drop(l)
		if o.reopened {
			return fault
		}
		o.reopened = true
	}
}

// open shakes hands and lists as far as is needed. The link is returned even if its listing failed.
func (o *operation) open(ctx context.Context, fresh bool) (*link, *listing, *Error) {
	s := o.session
	if l, listed := o.current(fresh); listed != nil {
		return l, listed, nil
	}
	select {
	case s.opening <- struct{}{}:
		defer func() { <-s.opening }()
	case <-ctx.Done():
		return nil, nil, interrupted(ctx)
	}
	l, listed := o.current(fresh)
	if listed != nil {
		return l, listed, nil
	}
	if l == nil {
		fault := o.persist(ctx, true, func(token secret.String) (fault *Error) {
			l, fault = o.shakeHands(ctx, token)
			return fault
		})
		if fault != nil {
			return nil, nil, fault.at(stepInitialize)
		}
	}

	s.mu.Lock()
	if l.ctx.Err() == nil {
		s.link = l
	}
	changes := s.changes
	s.mu.Unlock()

	listed, life, fault := o.list(ctx, l)
	if fault != nil {
		return l, nil, fault
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.changes != changes { // What we hold may be from before the change.
		life = 0
	}
	if s.link == l {
		s.listing, s.listingExpires = listed, time.Now().Add(life)
	}
	return l, listed, nil
}

func (o *operation) current(fresh bool) (*link, *listing) {
	l, listed := o.session.current(fresh)
	o.reusing = l != nil && l.id != "" && !o.young
	return l, listed
}

// persist makes an attempt with the user's token. It tries again after a 401, with a renewed token,
// and after a passing failure if the attempt is safe to repeat.
func (o *operation) persist(ctx context.Context, repeatable bool, attempt func(secret.String) *Error) *Error {
	for {
		if fault := o.session.keepQuiet(ctx); fault != nil {
			return fault
		}
		token, err := o.session.token(ctx)
		if err != nil {
			return tokenError(ctx, err, &Error{})
		}
		fault := attempt(token)
		if tokens := o.session.currentTokens(); fault != nil && fault.Kind == Unauthorized && o.mayRenew(tokens) {
			o.renewed = true
			if token, err = tokens.Renew(ctx, token); err != nil {
				return tokenError(ctx, err, fault)
			}
			fault = attempt(token)
		}
		if fault == nil {
			return nil
		}
		o.session.noteRetryAfter(fault)
		if !repeatable || !fault.mayPass() || o.retries == maxRetries {
			return fault
		}
		backoff := firstBackoff << o.retries
		o.retries++
		if fault := pause(ctx, max(fault.RetryAfter, backoff+rand.N(backoff/2))); fault != nil {
			return fault
		}
	}
}

// mayRenew lets a new session go first where renewing could only end the grant.
func (o *operation) mayRenew(tokens Tokens) bool {
	return tokens != nil && !o.renewed && (tokens.Renewable() || !o.reusing)
}

// read sends a request of our own that changes nothing.
func (o *operation) read(ctx context.Context, l *link, method string, p params) (result json.RawMessage, fault *Error) {
	fault = o.persist(ctx, true, func(token secret.String) (fault *Error) {
		result, fault = o.exchange(l, token).call(ctx, method, l.stamp(p, ""))
		return fault
	})
	return result, fault.at(method)
}

func (e *Error) mayPass() bool {
	return e.RetryAfter <= maxRetryWait &&
		(e.Kind == RateLimited || e.Kind == Unavailable && e.Status != http.StatusNotImplemented)
}

// tokenError keeps the challenge of the refusal that led to it, since a new sign-in starts from there.
func tokenError(ctx context.Context, err error, refusal *Error) *Error {
	kind := NoToken
	if ctx.Err() != nil {
		kind = interrupted(ctx).Kind
	}
	return &Error{Kind: kind, Status: refusal.Status, Challenge: refusal.Challenge, Err: err}
}

func (s *session) noteRetryAfter(fault *Error) {
	if fault.Kind == RateLimited && fault.RetryAfter > 0 {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.quietUntil = time.Now().Add(min(fault.RetryAfter, maxCooldown))
	}
}

// keepQuiet waits out a short Retry-After, and refuses during a long one.
func (s *session) keepQuiet(ctx context.Context) *Error {
	s.mu.Lock()
	wait := time.Until(s.quietUntil)
	s.mu.Unlock()
	switch {
	case wait <= 0:
		return nil
	case wait > maxRetryWait:
		return &Error{Kind: RateLimited, Status: http.StatusTooManyRequests, RetryAfter: wait}
	}
	return pause(ctx, wait)
}

func pause(ctx context.Context, d time.Duration) *Error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return interrupted(ctx)
	}
}
