package oauthflow

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"valet/internal/config"
	"valet/storage"
)

// saveTries is how often rotated tokens are offered to a database that is failing, a second apart.
const saveTries = 20

// RefreshError means that a refresh failed but may work later. It holds no secret.
type RefreshError struct {
	Status int // The issuer's HTTP status, or zero if it did not answer.
	cause  error
}

func (e *RefreshError) Error() string { return "refresh the sign-in: " + e.cause.Error() }

func (e *RefreshError) Unwrap() error { return e.cause }

// refresh renews c's tokens and commits them, or fails with a *RefreshError or a storage error.
// The caller holds c's lease.
func (f *Flow) refresh(ctx context.Context, c *connection, server *config.Server) error {
	form := url.Values{"grant_type": {"refresh_token"}, "refresh_token": {c.Refresh.Reveal()}}
	form.Set("resource", c.Authority.refreshResource(server.SignIn))
	tokens, err := f.requestTokens(ctx, c.Authority.withSettings(server), form)
	f.o.OnRefresh(c.row.Server, err)
	if err != nil {
		f.o.Log.Warn("refresh failed", "server", c.row.Server, "user", c.row.User, "error", err)
		failure := &RefreshError{cause: err}
		if r, ok := errors.AsType[*refusal](err); ok {
			failure.Status = r.status
		}
		return failure
	}
	c.take(tokens)
	// The old refresh token is spent, so the sign-in exists only in memory until this commits.
	for try := 1; ; try++ {
		err = f.db.Write(ctx, func(tx *storage.Tx) error { return f.swap(tx, c, server) })
		if err == nil || errors.Is(err, storage.ErrNotFound) || try == saveTries || !sleep(ctx, time.Second) {
			return err
		}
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
	if !c.Refresh.IsZero() {
		failure = f.refresh(ctx, c, server)
		if !c.dead(failure) {
			return overtaken(failure)
		}
	}
	if err := f.db.Write(ctx, func(tx *storage.Tx) error { return c.end(tx, failure) }); err != nil {
		return overtaken(err)
	}
	return ErrSignInNeeded
}

// overtaken explains a failed compare-and-swap. Calling again finds what is stored now.
func overtaken(err error) error {
	if errors.Is(err, storage.ErrNotFound) {
		return &RefreshError{cause: fmt.Errorf("the connection changed meanwhile: %w", err)}
	}
	return err
}

// end deletes c, and its client if that is what the issuer refused.
func (c *connection) end(tx *storage.Tx, failure error) error {
	if clientRefused(failure) {
		if err := forgetClient(tx, c.Authority.Client); err != nil {
			return err
		}
	}
	return tx.EndConnection(c.row)
}
