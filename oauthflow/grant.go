package oauthflow

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"valet/internal/config"
	"valet/internal/contain"
	"valet/internal/secret"
	"valet/storage"
)

// useResolution is how stale the record of a connection's last use may be. It spares most calls a commit.
const useResolution = 10 * time.Minute

// Grant is a user's sign-in at a server. Its fields are as they were when it was loaded or adopted;
// its methods are safe for concurrent use.
type Grant struct {
	ID, Server string
	Verified   bool
	Account    string    // The label given to Adopt.
	Person     string    // The fingerprint given to Adopt.
	Subject    string    // The issuer and subject of its ID token, if it came with one.
	EndsAt     time.Time // The hard limit, or zero.
	Orphaned   bool      // Its server is gone or has moved, or it is damaged. It can only be disconnected.

	flow        *Flow
	server      *config.Server
	current     atomic.Pointer[connection] // Replaced, never changed.
	lastAccount atomic.Pointer[storage.Account]
}

func (f *Flow) grantOf(c *connection, server *config.Server) *Grant {
	g := &Grant{
		ID: c.row.ID, Server: c.row.Server, Verified: c.row.Verified, Account: c.Account, Person: c.Person,
		Subject: c.Subject, EndsAt: c.endsAt(server), Orphaned: server == nil, flow: f, server: server,
	}
	g.current.Store(c)
	g.lastAccount.Store(new(c.row.Account))
	return g
}

// Grant returns the grant in use: the verified one, else one that awaits verification.
// It fails with ErrNotConnected.
func (f *Flow) Grant(ctx context.Context, user storage.UserID, server *config.Server) (*Grant, error) {
	all, err := f.connectionsFor(ctx, user, server)
	if err != nil {
		return nil, err
	}
	return f.grantOf(all[0], server), nil
}

// Newest returns the grant that awaits verification, else the verified one.
func (f *Flow) Newest(ctx context.Context, user storage.UserID, server *config.Server) (*Grant, error) {
	all, err := f.connectionsFor(ctx, user, server)
	if err != nil {
		return nil, err
	}
	return f.grantOf(all[len(all)-1], server), nil
}

// connectionsFor leaves out those made when the server's name led to another address.
func (f *Flow) connectionsFor(ctx context.Context, user storage.UserID, server *config.Server) ([]*connection, error) {
	all, err := decodeConnections(f.db.Read(ctx).ConnectionsAt(user, server.Name))
	if err != nil {
		return nil, fmt.Errorf("load connections: %w", err)
	}
	all = slices.DeleteFunc(all, func(c *connection) bool { return c.Authority.ServerURL != server.URL })
	if len(all) == 0 {
		return nil, ErrNotConnected
	}
	return all, nil
}

// Grants returns a user's grant in use at each server, by name, orphaned ones included.
func (f *Flow) Grants(ctx context.Context, user storage.UserID) ([]*Grant, error) {
	all, err := decodeConnections(f.db.Read(ctx).Connections(user))
	if err != nil {
		return nil, fmt.Errorf("load connections: %w", err)
	}
	var grants []*Grant
	for _, c := range all {
		g, last := f.grantOf(c, f.serverOf(c)), len(grants)-1
		if last < 0 || grants[last].Server != g.Server {
			grants = append(grants, g)
		} else if grants[last].Orphaned {
			grants[last] = g
		}
	}
	return grants, nil
}

// Token returns an access token, refreshing first if it must, and counts as use.
// It fails as Renew does.
func (g *Grant) Token(ctx context.Context) (secret.String, error) {
	if g.Orphaned {
		return secret.String{}, ErrSignInNeeded
	}
	c, now := g.current.Load(), g.flow.o.Now()
	if c.usable(now) {
		g.touch(ctx, c, now)
		return c.Access.String, nil
	}
	token, err := g.Renew(ctx, secret.String{})
	_, failedRefresh := errors.AsType[*RefreshError](err)
	kept := failedRefresh || !errors.Is(err, ErrSignInNeeded)
	if err != nil && kept && ctx.Err() == nil && !reached(c.Expiry, g.flow.o.Now()) {
		return c.Access.String, nil // It has a few seconds left.
	}
	return token, err
}

func (g *Grant) touch(ctx context.Context, c *connection, now time.Time) {
	if now.Sub(c.row.UsedAt) < useResolution {
		return
	}
	used := *c
	used.row.UsedAt = now
	if !g.current.CompareAndSwap(c, &used) {
		return
	}
	due := g.flow.plan(&used, g.server).due()
	err := g.flow.db.Write(ctx, func(tx *storage.Tx) error { return tx.TouchConnection(g.ID, now, due) })
	if err != nil {
		g.flow.o.Log.Warn("could not record a connection's use", "server", g.Server, "error", err)
	}
}

// Renew returns a token other than the one that the server rejected, refreshing unless someone already has.
// ErrSignInNeeded means that the grant is gone, or that the issuer refuses to renew it. Any other error is temporary.
// If ctx ends first, the refresh carries on and is saved.
func (g *Grant) Renew(ctx context.Context, rejected secret.String) (secret.String, error) {
	if g.Orphaned {
		return secret.String{}, ErrSignInNeeded
	}
	done := make(chan error, 1)
	user := g.current.Load().row.User
	go func() {
		err := g.flow.lockConnections(ctx, user, g.Server, func(ctx context.Context, all []*connection) error {
			c, _ := pick(all, g.ID)
			if c == nil || c.damaged {
				return ErrSignInNeeded
			}
			now, refused := g.flow.o.Now(), c.Access.Equal(rejected)
			if !c.usable(now) && !refused && c.Refresh.IsZero() {
				return ErrSignInNeeded // Only our clock says so. The sweep ends it, unless that has jumped.
			}
			if !c.usable(now) || refused {
				c.row.UsedAt, c.Rejected = now, c.Rejected || refused
				if err := g.flow.refreshForCaller(ctx, c, g.server); err != nil {
					return err
				}
			}
			g.current.Store(c)
			return nil
		})
		if errors.Is(err, contain.ErrPanic) { // The caller may have left.
			g.flow.o.Log.Error("could not renew a token", "server", g.Server, "error", err)
		}
		done <- err
	}()
	select {
	case <-ctx.Done():
		return secret.String{}, ctx.Err()
	case err := <-done:
		if err != nil {
			return secret.String{}, err
		}
		return g.Peek(), nil
	}
}

// Check returns why a call would get no token, as far as is known without making one.
// It tries to renew a token that has expired, or that the server has rejected.
func (g *Grant) Check(ctx context.Context) (err error) {
	c := g.current.Load()
	if c.Rejected {
		_, err = g.Renew(ctx, c.Access.String)
	} else if reached(c.Expiry, g.flow.o.Now()) {
		_, err = g.Token(ctx)
	}
	return err
}

// Renewable reports whether there is a refresh token. Without one, Renew ends the grant.
func (g *Grant) Renewable() bool { return !g.Orphaned && !g.current.Load().Refresh.IsZero() }

// Peek returns the last access token that g has seen, which may have expired. It never refreshes.
func (g *Grant) Peek() secret.String {
	if g.Orphaned {
		return secret.String{}
	}
	return g.current.Load().Access.String
}
