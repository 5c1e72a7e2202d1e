package mcpclient

import (
	"context"
	"math/rand/v2"
	"net/http"
	"time"

	"valet/internal/config"
	"valet/internal/secret"
	"valet/internal/sleep"
)

// operation is one call of a Client's method. It holds the budget for recovery, which all its requests share.
type operation struct {
	session *session
	server  *config.Server

	renewed    bool
	reopened   bool
	justOpened bool // The session was opened just before, for this operation.
	reusing    bool // The server's session is from an earlier operation, so it may have been lost since.
	retries    int
	maybeRan   bool // The caller's own request, as opposed to a handshake or a listing.
}

// withSession runs work in an initialized and listed session, and once more in a new one if the server lost it.
func (o *operation) withSession(ctx context.Context, wanted need, work func(*handshake, listing) *Error) *Error {
	for {
		h, listed, fault := o.open(ctx, wanted)
		if fault == nil {
			fault = work(h, listed)
		}
		switch {
		case h == nil:
			return fault
		case fault == nil:
			o.session.store(ctx, h)
			return nil
		case o.lost(h, fault):
			o.session.drop(h)
			if o.reopened {
				return fault
			}
			o.reopened = true
		case fault.doubtsSession():
			if o.session.unstore(ctx, h); h.unconfirmed.Load() {
				o.session.drop(h)
			}
			return fault
		default:
			return fault
		}
	}
}

// lost reports whether a new session may cure a fault. Some servers answer a lost one with 401, which only a new
// session tells from a bad token. One from the database is old enough for any error in its first answer to count.
func (o *operation) lost(h *handshake, fault *Error) bool {
	return fault.outdated || fault.Kind == Unauthorized && o.reusing ||
		h.unconfirmed.Load() && (fault.Kind == Protocol || fault.Kind == Unavailable && fault.Status != 0)
}

// doubtsSession reports whether this could be a server's own way to say that a session is lost.
func (e *Error) doubtsSession() bool {
	return e.Kind == Unavailable || e.Kind == Forbidden || e.Kind == Timeout || e.Kind == Protocol && e.rpc == nil
}

// open finds a handshake and lists, as far as is needed. The handshake is returned even if its listing failed.
func (o *operation) open(ctx context.Context, wanted need) (*handshake, listing, *Error) {
	s := o.session
	if h, listed := o.current(); listed.lacks(wanted) == nil {
		return h, listed, nil
	}
	select {
	case s.opening <- struct{}{}:
		defer func() { <-s.opening }()
	case <-ctx.Done():
		return nil, listing{}, interrupted(ctx)
	}
	h, listed := o.current()
	missing := listed.lacks(wanted)
	if missing == nil {
		return h, listed, nil
	}
	if h == nil {
		var fault *Error
		if h, fault = o.restoreOrNegotiate(ctx); fault != nil {
			return nil, listing{}, fault.at(stepInitialize)
		}
	}

	s.mu.Lock()
	if h.ctx.Err() == nil {
		s.handshake = h
	}
	changes := s.changes
	s.mu.Unlock()

	if fault := o.list(ctx, h, missing, &listed); fault != nil {
		return h, listing{}, fault
	}
	h.unconfirmed.Store(false)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.changes != changes { // What we hold may be from before the change.
		listed.expire()
	}
	if s.handshake == h {
		s.listing = listed
	}
	return h, listed, nil
}

func (o *operation) restoreOrNegotiate(ctx context.Context) (h *handshake, fault *Error) {
	if s := o.session; !s.lookedUp {
		s.lookedUp = true
		if h = s.restore(ctx); h != nil {
			o.reusing = h.id != ""
			return h, nil
		}
	}
	fault = o.withRetries(ctx, true, func(token secret.String) (fault *Error) {
		h, fault = o.negotiate(ctx, token)
		return fault
	})
	return h, fault
}

func (o *operation) current() (*handshake, listing) {
	h, listed := o.session.current()
	o.reusing = h != nil && h.id != "" && !o.justOpened
	return h, listed
}

// withRetries makes an attempt with the user's token. It tries again after a 401, with a renewed token,
// and after a transient failure if the attempt is safe to repeat.
func (o *operation) withRetries(ctx context.Context, repeatable bool, attempt func(secret.String) *Error) *Error {
	for {
		if fault := o.session.awaitRetryAfter(ctx); fault != nil {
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
		if !repeatable || !fault.transient() || o.retries == maxRetries {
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

func (e *Error) transient() bool {
	return e.RetryAfter <= maxRetryWait &&
		(e.Kind == RateLimited || e.Kind == Unavailable && e.Status != http.StatusNotImplemented)
}

// tokenError keeps the challenge of the 401 that led to it, since a new sign-in starts from there.
func tokenError(ctx context.Context, err error, rejected *Error) *Error {
	kind := NoToken
	if ctx.Err() != nil {
		kind = interrupted(ctx).Kind
	}
	return &Error{Kind: kind, Status: rejected.Status, Challenge: rejected.Challenge, Err: err}
}

func (s *session) noteRetryAfter(fault *Error) {
	if fault.Kind == RateLimited && fault.RetryAfter > 0 {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.retryAt = time.Now().Add(min(fault.RetryAfter, maxCooldown))
	}
}

// awaitRetryAfter waits out a short Retry-After, and refuses during a long one.
func (s *session) awaitRetryAfter(ctx context.Context) *Error {
	s.mu.Lock()
	wait := time.Until(s.retryAt)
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
	if !sleep.For(ctx, d) {
		return interrupted(ctx)
	}
	return nil
}
