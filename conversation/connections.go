package conversation

import (
	"context"
	"errors"

	"valet/conversation/action"
	"valet/internal/config"
	"valet/mcpclient"
	"valet/oauthflow"
)

func (t *turn) loadGrants(ctx context.Context) (err error) {
	if t.grants == nil {
		t.grants, err = t.flow.Grants(context.WithoutCancel(ctx), t.User.ID)
	}
	return err
}

// grantFor returns the grant in use for a server: the verified one, else one that awaits verification.
func (t *turn) grantFor(ctx context.Context, server *config.Server) (*oauthflow.Grant, error) {
	if err := t.loadGrants(ctx); err != nil {
		return nil, err
	}
	for _, g := range t.grants {
		if g.Server == server.Name && !g.Orphaned {
			return g, nil
		}
	}
	return nil, nil
}

// lookUp returns the user's connection to a server, or nil. It makes no request.
func (t *turn) lookUp(ctx context.Context, server *config.Server) (*action.Connection, error) {
	grant, err := t.grantFor(ctx, server)
	if err != nil {
		return nil, err
	}
	if grant == nil {
		if p, err := t.loadProfile(ctx); err != nil || p.Open[server.Name] != server.URL {
			return nil, err
		}
	}
	return action.Connect(t.pool, t.User.ID, server, grant, attendant{t}), nil
}

// open returns a working connection to a server, or the error that leads to a sign-in.
func (t *turn) open(ctx context.Context, server *config.Server) (*action.Connection, error) {
	c, err := t.lookUp(ctx, server)
	switch {
	case err != nil:
		return nil, err
	case c == nil:
		return nil, &action.Error{Server: server, Err: oauthflow.ErrNotConnected}
	case c.Grant != nil && !c.Grant.Verified:
		if err := t.verify(ctx, c); !onlyWritesBlocked(err) {
			return c, err
		}
	}
	return c, nil
}

// onlyWritesBlocked reports whether a connection works but for its context, which a write reads for itself.
func onlyWritesBlocked(err error) bool {
	return errors.As(err, new(*action.ContextError)) && !needsSignIn(err)
}

func (t *turn) openNamed(ctx context.Context, name string) (*action.Connection, error) {
	server, err := t.stillOffered(name)
	if err != nil {
		return nil, err
	}
	return t.open(ctx, server)
}

// openTool returns the connection that a call goes through, and its tool as the server offers it now.
func (t *turn) openTool(ctx context.Context, call action.Call) (*action.Connection, mcpclient.Tool, error) {
	c, err := t.openNamed(ctx, call.Server)
	if err != nil {
		return nil, mcpclient.Tool{}, err
	}
	tool, err := c.Tool(ctx, call.Tool)
	return c, tool, err
}

// connected returns the servers that the user has signed in to.
func (t *turn) connected(ctx context.Context) (servers []*config.Server, err error) {
	if err := t.loadGrants(ctx); err != nil {
		return nil, err
	}
	for _, server := range t.servers() {
		c, err := t.lookUp(ctx, server)
		if err != nil {
			return nil, err
		}
		if c != nil {
			servers = append(servers, server)
		}
	}
	return servers, nil
}
