package mcpclient

import (
	"context"
	"encoding/json"
	"errors"

	"valet/internal/loose"
)

// Session is one of a server's sessions. A new one may have other tools and another active account,
// so a call is sent only in the Session that it was checked in.
type Session struct {
	Catalog *Catalog // The caller must not change it.

	client     *Client
	handshake  *handshake
	last       bool // No other follows if this one is lost.
	justOpened bool // It was opened for this work, so a 401 in it is about the token.
	renewed    bool // The work has had its one new token.
}

// InSession runs work, and once more from its start if the server turns out to have lost the session.
func (c *Client) InSession(ctx context.Context, work func(*Session) error) error {
	s, err := c.open(ctx)
	if err != nil {
		return err
	}
	if err = work(&s); !s.StartsOver(err) {
		return err
	}
	renewed := s.renewed
	if s, err = c.open(ctx); err != nil {
		return err
	}
	s.last, s.justOpened, s.renewed = true, true, s.renewed || renewed
	return work(&s)
}

// StartsOver reports whether err is that of a call which did not run, and makes InSession run its work again.
func (s *Session) StartsOver(err error) bool {
	fault, failed := errors.AsType[*Error](err)
	return failed && !fault.MaybeRan && !s.last && s.handshake.ctx.Err() != nil
}

// Call runs a tool. A failure that the server reports is a Result, not an error.
func (s *Session) Call(ctx context.Context, call Call) (*Result, error) {
	if len(call.Arguments) == 0 {
		call.Arguments = json.RawMessage("{}")
	}
	if loose.TooDeep(call.Arguments) {
		return nil, overLimit(ArgumentsTooDeep, loose.MaxDepth).at(call.Tool)
	}
	call.within = s
	return s.client.fetch(ctx, call.Tool, call, methodCallTool, params{Name: call.Tool, Arguments: call.Arguments})
}

// open returns the current session with a fresh catalog, after a handshake and a listing if those are needed.
func (c *Client) open(ctx context.Context, extras ...List) (opened Session, err error) {
	s, fault := c.pool.acquire(c)
	if fault != nil {
		return opened, fault.at(stepInitialize)
	}
	defer c.pool.release(s)
	wanted := need{fresh: true, extras: extras}
	if h, listed := s.current(); listed.lacks(wanted) == nil {
		return Session{Catalog: s.catalogOf(h, listed, extras), client: c, handshake: h}, nil
	}
	err = c.operate(ctx, stepInitialize, func(ctx context.Context, o *operation) *Error {
		return o.withSession(ctx, wanted, func(h *handshake, listed listing) *Error {
			catalog := s.catalogOf(h, listed, extras)
			opened = Session{Catalog: catalog, client: c, handshake: h, justOpened: !o.reusing, renewed: o.renewed}
			return nil
		})
	})
	return opened, err
}
