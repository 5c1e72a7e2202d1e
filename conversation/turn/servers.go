package turn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"valet/conversation/action"
	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/internal/config"
	"valet/mcpclient"
	"valet/oauthflow"
	"valet/storage"
)

// ServerWait is how long one server may hold up a request that is also about others.
const ServerWait = 5 * time.Second

// Servers is the servers that the user may use, and their connections to them.
type Servers struct {
	t         *Turn
	attendant action.Attendant
	grants    []*oauthflow.Grant // Loaded on first use.
}

// All returns them in the order of their names.
func (s *Servers) All() (usable []*config.Server) {
	for _, name := range slices.Sorted(maps.Keys(s.t.Settings.Servers)) {
		if s.t.Rights.MayUse(name) {
			usable = append(usable, s.t.Settings.Servers[name])
		}
	}
	return usable
}

// Get returns the server of a call or question from an earlier turn, if it is still on offer.
func (s *Servers) Get(name string) (*config.Server, error) {
	if server := s.t.Settings.Servers[name]; server != nil && s.t.Rights.MayUse(name) {
		return server, nil
	}
	return nil, phrase.ServerGone(name).Err()
}

// EvenIfGone returns a configured server, or enough of a removed one to speak of it.
func (s *Servers) EvenIfGone(name string) *config.Server {
	return cmp.Or(s.t.Settings.Servers[name], &config.Server{Name: name, Title: name})
}

// Label words a tool for people, without its server's name in front: "Create task" for Tracker's tracker_create_task.
func (s *Servers) Label(server, tool string) string {
	label := render.Label(tool)
	for _, name := range []string{s.EvenIfGone(server).Title, server} {
		if n := len(name) + 1; len(label) > n && strings.EqualFold(label[:n], render.Label(name)+" ") {
			return render.Label(label[n:])
		}
	}
	return label
}

// Named finds a server by its name or title, in any letter case, or returns nil.
func (s *Servers) Named(typed string) *config.Server {
	typed = phrase.Bare(typed)
	if server := s.t.Settings.Servers[typed]; server != nil && s.t.Rights.MayUse(typed) {
		return server
	}
	for _, server := range s.All() {
		if strings.EqualFold(server.Title, typed) {
			return server
		}
	}
	return nil
}

// Grants returns the user's sign-ins.
func (s *Servers) Grants(ctx context.Context) (_ []*oauthflow.Grant, err error) {
	if s.grants == nil {
		if s.grants, err = s.t.env.Flow.Grants(context.WithoutCancel(ctx), s.t.User.ID); err != nil {
			return nil, fmt.Errorf("load the sign-ins: %w", err)
		}
	}
	return s.grants, nil
}

// Reload makes the next use see a sign-in that this turn has changed.
func (s *Servers) Reload() { s.grants = nil }

// With returns a connection that acts with grant, which is nil for a server with no sign-in.
func (s *Servers) With(server *config.Server, grant *oauthflow.Grant) *action.Connection {
	rights := s.t.env.Dispatcher.Rights(s.t.env.Config(), s.t.User) // So that a reload stops a long turn's next write.
	return action.Connect(s.t.env.Pool, rights, server, grant, s.attendant)
}

// Connection returns the user's connection to a server, if they have one. It makes no request.
// Its grant is the verified one, or else one that awaits verification.
func (s *Servers) Connection(ctx context.Context, server *config.Server) (c *action.Connection, ok bool, err error) {
	grants, err := s.Grants(ctx)
	if err != nil {
		return nil, false, err
	}
	usable := func(g *oauthflow.Grant) bool { return g.Server == server.Name && !g.Orphaned }
	p, err := s.t.Store.Profile(ctx)
	if err != nil {
		return nil, false, err
	}
	if i := slices.IndexFunc(grants, usable); i >= 0 {
		c = s.With(server, grants[i])
	} else if p.Open[server.Name] == server.URL {
		c = s.With(server, nil)
	} else {
		return nil, false, nil
	}
	c.Vouched = p.vouched(server)
	return c, true, nil
}

// Connected returns the servers that the user has connected to.
func (s *Servers) Connected(ctx context.Context) (servers []*config.Server, err error) {
	for _, server := range s.All() {
		if _, ok, err := s.Connection(ctx, server); err != nil {
			return nil, err
		} else if ok {
			servers = append(servers, server)
		}
	}
	return servers, nil
}

// Open returns a working connection to a server, or the error that leads to a sign-in.
func (s *Servers) Open(ctx context.Context, name string) (*action.Connection, error) {
	server, err := s.Get(name)
	if err != nil {
		return nil, err
	}
	c, ok, err := s.Connection(ctx, server)
	switch {
	case err != nil:
		return nil, err
	case !ok:
		return nil, &action.Error{Server: server, Err: oauthflow.ErrNotConnected}
	case c.Grant != nil && !c.Grant.Verified:
		if err := s.t.env.Verify(ctx, s.t, c); !OnlyWritesBlocked(err) {
			return c, err
		}
	}
	return c, nil
}

// OpenFor is Open for a call that is about to be made. It audits one at a server that the user may not use.
func (s *Servers) OpenFor(ctx context.Context, origin action.Origin, call action.Call) (*action.Connection, error) {
	if server := s.t.Settings.Servers[call.Server]; server != nil && !s.t.Rights.MayUse(call.Server) {
		request := storage.AuditEntry{Kind: storage.AuditCall, Tool: call.Tool, Origin: string(origin)}
		s.With(server, nil).AuditFailure(request, action.ErrNotInRole)
	}
	return s.Open(ctx, call.Server)
}

// Tool returns the connection that a call goes through, and its tool as the server offers it now.
func (s *Servers) Tool(ctx context.Context, call action.Call) (*action.Connection, mcpclient.Tool, error) {
	c, err := s.Open(ctx, call.Server)
	if err != nil {
		return nil, mcpclient.Tool{}, err
	}
	tool, err := c.Tool(ctx, call.Tool)
	return c, tool, err
}

// OnlyWritesBlocked reports whether a connection works but for its context, which a write reads for itself.
func OnlyWritesBlocked(err error) bool {
	return errors.As(err, new(*action.ContextError)) && !NeedsSignIn(err)
}

// HowToConnect puts the ways to connect, such as "/connect a or /connect b", into a sentence.
func (s *Servers) HowToConnect(sentence func(commands phrase.Text) phrase.Text) phrase.Text {
	var ways []string
	for _, server := range s.All() {
		ways = append(ways, "/connect "+server.Name)
	}
	if len(ways) == 0 {
		return phrase.NoServers
	} else if len(ways) > 3 {
		ways = []string{"/connect"}
	}
	return sentence(phrase.Or(ways))
}
