package oauthflow

import (
	"context"
	"errors"
	"fmt"
	"time"

	"valet/internal/config"
	"valet/internal/contain"
	"valet/internal/sleep"
	"valet/storage"
)

const (
	// refreshTimeout is long, because to stop waiting may be to drop the only copy of a rotated token.
	refreshTimeout = 75 * time.Second
	// repeatWindow is how long an issuer may be expected to repeat its answer to a spent token.
	repeatWindow = 10 * time.Second
	savePause    = 250 * time.Millisecond
)

// repeatPauses spread the tries after a lost answer over repeatWindow: the sweep's next would come too late.
var repeatPauses = []time.Duration{
	0, 100 * time.Millisecond, 400 * time.Millisecond, time.Second, 2 * time.Second, 2 * time.Second, 3 * time.Second,
}

// RefreshError means that a refresh failed and the tokens are kept. It holds no secret.
// If the issuer said no, rather than nothing or "not now", it is also ErrSignInNeeded,
// or ErrClientRefused where a new sign-in would be refused too.
type RefreshError struct {
	cause         error
	clientRefused bool
}

func (e *RefreshError) Error() string { return "refresh the sign-in: " + e.cause.Error() }

func (e *RefreshError) Unwrap() error { return e.cause }

// Is makes a refusal ErrClientRefused or ErrSignInNeeded.
func (e *RefreshError) Is(target error) bool {
	if e.clientRefused {
		return target == ErrClientRefused
	}
	return target == ErrSignInNeeded && isRefusal(e.cause)
}

// refresh renews c's tokens and commits them, or fails with a *RefreshError or a storage error.
// The caller holds c's lease, and after a *RefreshError postpones or ends c.
func (f *Flow) refresh(ctx context.Context, c *connection, server *config.Server) error {
	// Without an fsync: after a power cut it would be too late to ask again anyway.
	err := f.db.WriteUnhurried(ctx, storage.AtOnce, func(tx *storage.Tx) error {
		return tx.BeginRefresh(c.row, f.o.Now().Add(claimLife))
	})
	if err != nil {
		return err
	}
	tokens, err := f.requestRefresh(ctx, c, server)
	f.o.OnRefresh(c.row.Server, err)
	advice := c.Authority.refreshRemedy(err, server.SignIn)
	f.report(c.row.User, server, c.Authority, err, advice)
	if err == nil {
		return f.saveRotation(c, tokens, server)
	}
	f.o.Log.Warn("refresh failed", "server", c.row.Server, "user", c.row.User, "error", err)
	if advice != "" {
		f.adviseNow(ctx, server, advice)
	}
	return &RefreshError{err, advice == adviseClient && !c.Authority.clientReplaced(server.SignIn)}
}

// requestRefresh asks again at once if an answer was lost, now or before a crash. The issuer may have
// rotated the token: many then repeat their answer for some seconds, and none does later.
func (f *Flow) requestRefresh(ctx context.Context, c *connection, server *config.Server) (issued, error) {
	tokens, err := f.sendRefresh(ctx, c, server)
	if !c.row.Refreshing && !answerLost(err) {
		return tokens, err
	}
	lostAt := time.Now()
	for _, pause := range f.repeatPauses {
		if err == nil || isRefusal(err) || time.Since(lostAt) > repeatWindow || !sleep.For(ctx, pause) {
			break
		}
		tokens, err = f.sendRefresh(ctx, c, server)
	}
	return tokens, err
}

// saveRotation commits tokens to c, however long the database fails: the old refresh token is spent,
// so until then the sign-in exists only here. The lease keeps others from presenting the spent one.
func (f *Flow) saveRotation(c *connection, tokens issued, server *config.Server) error {
	spent := c.Refresh
	c.take(tokens)
	for warned := false; ; {
		err := f.saveOnce(c, spent, tokens, server)
		if err == nil || errors.Is(err, storage.ErrNotFound) || errors.Is(err, contain.ErrPanic) {
			return err
		}
		if !warned {
			f.o.Log.Warn("holding renewed tokens until they can be stored",
				"server", c.row.Server, "user", c.row.User, "error", err)
			warned = true
		}
		if !sleep.For(f.working, savePause) {
			return err
		}
	}
}

// saveOnce fails with storage.ErrNotFound only if the connection is gone, or has newer tokens.
func (f *Flow) saveOnce(c *connection, spent stored, tokens issued, server *config.Server) error {
	ctx, cancel := context.WithTimeout(f.working, requestTimeout)
	defer cancel()
	for {
		conflict := f.db.Write(ctx, func(tx *storage.Tx) error { return f.swap(tx, c, server) })
		if !errors.Is(conflict, storage.ErrNotFound) {
			return conflict
		}
		// A commit that seemed to fail went through, or a replica wrote while our lease had lapsed.
		all, err := decodeConnections(f.db.Read(ctx).ConnectionsAt(c.row.User, c.row.Server))
		if err != nil {
			return err
		}
		current, _ := pick(all, c.row.ID)
		if current == nil || !current.Refresh.Equal(spent.String) && !current.Refresh.Equal(c.Refresh.String) {
			return conflict
		}
		*c = *current
		c.take(tokens)
	}
}

// dead reports whether a refresh's error is a definite refusal. A configured or published client
// that is refused is the admin's to mend, and its tokens will work again afterwards.
func (c *connection) dead(err error) bool {
	return tokenRefused(err) || clientRefused(err) && c.Authority.Client.Source == Registered
}

// refreshForCaller ignores the sweep's back-off, and ends a dead grant without a notice:
// the caller has a user to answer.
func (f *Flow) refreshForCaller(ctx context.Context, c *connection, server *config.Server) error {
	var failure error
	why := notRenewable
	if !c.Refresh.IsZero() {
		why, failure = refreshRefused, f.refresh(ctx, c, server)
		if _, failed := errors.AsType[*RefreshError](failure); !failed {
			return explainConflict(failure)
		}
		if !c.dead(failure) {
			c.postpone(failure, server, f.o.Now())
			return errors.Join(failure, f.db.Write(ctx, func(tx *storage.Tx) error { return f.swap(tx, c, server) }))
		}
	}
	if err := f.db.Write(ctx, func(tx *storage.Tx) error { return f.end(tx, c, why, failure) }); err != nil {
		return explainConflict(err)
	}
	return ErrSignInNeeded
}

// explainConflict explains a failed compare-and-swap. Calling again finds what is stored now.
func explainConflict(err error) error {
	if errors.Is(err, storage.ErrNotFound) {
		return &RefreshError{cause: fmt.Errorf("the connection changed meanwhile: %w", err)}
	}
	return err
}

// end deletes c, and its client if that is what the issuer refused.
func (f *Flow) end(tx *storage.Tx, c *connection, why Ending, failure error) error {
	if clientRefused(failure) {
		if err := forgetClient(tx, c.Authority.Client); err != nil {
			return err
		}
	}
	if err := tx.EndConnection(c.row); err != nil {
		return err
	}
	return f.auditEnd(tx, c, why, NotConnected)
}
