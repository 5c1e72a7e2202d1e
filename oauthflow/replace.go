package oauthflow

import (
	"context"
	"errors"
	"slices"

	"valet/internal/contain"
	"valet/storage"
)

// Revocation says what a disconnect achieved at the issuer. The local tokens are deleted in every case.
type Revocation int

// The outcomes, each worse than the one before.
const (
	NotConnected Revocation = iota
	Revoked
	NotOffered
	RevocationFailed
)

// Adopt marks g as verified, with a label and a fingerprint of whose it is, and lets it replace the
// older grant. It may be called again to change those. It fails with ErrSignInNeeded if g is gone.
// It sets g's fields, so nothing else may be reading them.
func (f *Flow) Adopt(ctx context.Context, g *Grant, account, person string) error {
	return f.holding(ctx, g.current.Load().row.User, g.Server, func(ctx context.Context, all []*connection) error {
		c, others := pick(all, g.ID)
		if c == nil {
			return ErrSignInNeeded
		}
		older := slices.DeleteFunc(others, func(other *connection) bool { return !other.row.Verified })
		c.row.Verified, c.Account, c.Person = true, account, person
		err := f.db.Write(ctx, func(tx *storage.Tx) error {
			if err := deleteAll(tx, older); err != nil {
				return err
			}
			return f.swap(tx, c, g.server)
		})
		if errors.Is(err, storage.ErrNotFound) {
			return ErrSignInNeeded
		} else if err != nil {
			return err
		}
		g.Verified, g.Account, g.Person = true, account, person
		g.current.Store(c)
		for _, old := range older {
			if old.apartFrom(c) {
				f.inFlight.Go(func() {
					contain.Logged(f.o.Log, "revoke a replaced grant", func() { f.revoke(context.WithoutCancel(ctx), old) })
				})
			}
		}
		return nil
	})
}

// apartFrom reports whether revoking c is sure to spare other. Many issuers revoke all that one
// person has granted a client, and a proxy passes that on for all of its clients.
func (c *connection) apartFrom(other *connection) bool {
	return !sameIssuer(c.Authority.Issuer, other.Authority.Issuer) || c.Subject != "" && other.Subject != "" && c.Subject != other.Subject
}

// Disconnect withdraws a user's sign-ins at a server, configured or not: it retires their attempts,
// revokes their grants where that is offered, and deletes them.
func (f *Flow) Disconnect(ctx context.Context, user storage.UserID, server string) (Revocation, error) {
	// First, so that no exchange can add a grant behind our back.
	err := f.db.Write(ctx, func(tx *storage.Tx) error {
		attempts, err := decodeAttempts(tx.LockAttempts(user))
		if err != nil {
			return err
		}
		return withdraw(tx, atServer(attempts, server), Cancelled, storage.AttemptAwaitingUser, storage.AttemptExchanging)
	})
	if err != nil {
		return NotConnected, err
	}
	outcome := NotConnected
	err = f.holding(ctx, user, server, func(ctx context.Context, all []*connection) error {
		for _, c := range all {
			outcome = max(outcome, f.revoke(ctx, c))
		}
		return f.db.Write(ctx, func(tx *storage.Tx) error { return deleteAll(tx, all) })
	})
	return outcome, err
}

func deleteAll(tx *storage.Tx, all []*connection) error {
	for _, c := range all {
		if err := tx.DeleteConnection(c.row.ID); err != nil {
			return err
		}
	}
	return nil
}
