package oauthflow

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"valet/internal/contain"
	"valet/storage"
)

// add stores a new connection in place of any other that awaits verification.
func (f *Flow) add(tx *storage.Tx, made *connection) error {
	all, err := decodeConnections(tx.ConnectionsAt(made.row.User, made.row.Server))
	if err != nil {
		return err
	}
	c := *made // The transaction may be undone.
	c.inheritRevocations(slices.DeleteFunc(all, func(old *connection) bool { return old.row.Verified }))
	row, err := f.encode(&c, f.serverOf(&c))
	if err != nil {
		return err
	}
	return tx.AddConnection(row)
}

// Adopt marks g as verified, with a label and a fingerprint of whose it is, and lets it replace the
// older grant. It may be called again to change those. It fails with ErrSignInNeeded if g is gone.
// It sets g's fields, so nothing else may be reading them.
func (f *Flow) Adopt(ctx context.Context, g *Grant, account, person string) error {
	user := g.current.Load().row.User
	return f.lockConnections(ctx, user, g.Server, func(ctx context.Context, all []*connection) error {
		c, others := pick(all, g.ID)
		if c == nil || c.damaged {
			return ErrSignInNeeded
		}
		older := slices.DeleteFunc(others, func(other *connection) bool { return !other.row.Verified })
		c.row.Verified, c.Account, c.Person = true, account, person
		c.inheritRevocations(older)
		err := f.db.Write(ctx, func(tx *storage.Tx) error {
			if err := f.deleteAll(tx, older, Replaced, NotConnected); err != nil {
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
			if !old.damaged && old.apartFrom(c) {
				f.inFlight.Go(func() {
					contain.Logged(f.o.Log, "revoke a replaced grant", func() { f.revokeReplaced(c, old.revocable()) })
				})
			}
		}
		return nil
	})
}

// Discard deletes a grant that is not to be adopted, and spares the one that it would have replaced.
// Where revoking it could end that one too, it is revoked with that one.
func (f *Flow) Discard(ctx context.Context, g *Grant) error {
	user := g.current.Load().row.User
	return f.lockConnections(ctx, user, g.Server, func(ctx context.Context, all []*connection) error {
		c, others := pick(all, g.ID)
		if c == nil {
			return nil
		}
		if len(others) == 0 || others[0].damaged || c.apartFrom(others[0]) {
			f.revoke(ctx, c)
			others = nil
		}
		return f.db.Write(ctx, func(tx *storage.Tx) error {
			if err := tx.DeleteConnection(c.row.ID); err != nil || others == nil {
				return err
			}
			kept := *others[0] // The transaction may be undone.
			kept.inheritRevocations([]*connection{c})
			return f.swap(tx, &kept, f.serverOf(&kept))
		})
	})
}

// maxReplaced bounds the grants that a connection carries for revocation.
const maxReplaced = 8

// inheritRevocations takes on the revocation of the grants that c replaces.
func (c *connection) inheritRevocations(older []*connection) {
	for _, old := range older {
		c.Replaced = slices.Concat(c.Replaced, []revocable{old.revocable()}, old.Replaced)
		c.Leftover = max(c.Leftover, old.Leftover)
	}
	if len(c.Replaced) > maxReplaced {
		for _, dropped := range c.Replaced[maxReplaced:] {
			c.Leftover = max(c.Leftover, dropped.unasked())
		}
		c.Replaced = c.Replaced[:maxReplaced]
	}
}

// revokeReplaced revokes one of the grants that successor carries. If that fails, it goes on carrying it.
func (f *Flow) revokeReplaced(successor *connection, old revocable) {
	if f.revokeOne(f.working, successor, old) != Revoked {
		return
	}
	row := successor.row
	err := f.lockConnections(f.open, row.User, row.Server, func(ctx context.Context, all []*connection) error {
		c, _ := pick(all, row.ID)
		if c == nil {
			return nil
		}
		c.Replaced = slices.DeleteFunc(c.Replaced, func(r revocable) bool { return r.Token.Equal(old.Token.String) })
		return f.db.Write(ctx, func(tx *storage.Tx) error { return f.swap(tx, c, f.serverOf(c)) })
	})
	if unlessClosing(err) != nil {
		f.o.Log.Warn("could not record a revocation", "server", row.Server, "error", err)
	}
}

// apartFrom reports whether revoking c is sure to spare other. Many issuers revoke all that one
// person has granted a client, and a proxy passes that on for all of its clients.
func (c *connection) apartFrom(other *connection) bool {
	ours, theirs := c.Authority, other.Authority
	otherIssuer := !sameIssuer(ours.Issuer, theirs.Issuer) && ours.Token != theirs.Token // Its name may change.
	otherPerson := c.Subject != "" && other.Subject != "" && c.Subject != other.Subject
	return otherIssuer || otherPerson
}

// Disconnect withdraws a user's sign-ins at a server, configured or not: it retires their attempts,
// revokes their grants and those that they replaced where that is offered, and deletes them.
func (f *Flow) Disconnect(ctx context.Context, user storage.UserID, server string, why Ending) (Revocation, error) {
	// First, so that no exchange can add a grant behind our back.
	err := f.db.Write(ctx, func(tx *storage.Tx) error {
		attempts, err := decodeAttempts(tx.LockAttempts(user))
		if err != nil {
			return err
		}
		attempts = atServer(attempts, server)
		return withdraw(tx, attempts, Cancelled, storage.AttemptAwaitingUser, storage.AttemptExchanging)
	})
	if err != nil {
		return NotConnected, fmt.Errorf("withdraw sign-in links: %w", err)
	}
	outcome := NotConnected
	err = f.lockConnections(ctx, user, server, func(ctx context.Context, all []*connection) error {
		for _, c := range all {
			outcome = max(outcome, f.revoke(ctx, c))
		}
		return f.db.Write(ctx, func(tx *storage.Tx) error { return f.deleteAll(tx, all, why, outcome) })
	})
	return outcome, err
}

func (f *Flow) deleteAll(tx *storage.Tx, all []*connection, why Ending, revocation Revocation) error {
	for _, c := range all {
		if err := errors.Join(tx.DeleteConnection(c.row.ID), f.auditEnd(tx, c, why, revocation)); err != nil {
			return err
		}
	}
	return nil
}
