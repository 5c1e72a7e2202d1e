package conversation

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"valet/conversation/action"
	"valet/conversation/assistant"
	"valet/conversation/form"
	"valet/conversation/render"
	"valet/internal/contain"
	"valet/mcpclient"
)

// host is the user's servers as the model's loop sees them. It can read, and nothing more.
type host struct {
	*turn
	origin      action.Origin
	connections map[string]*action.Connection
	trusted     []trust
	tokens      int // Spent today.

	mu       sync.Mutex
	catalogs map[string]*mcpclient.Catalog
	refusals map[string]error // Why a server needs a sign-in.
	used     []string         // The servers that the model has read from.
}

// briefingTimeout keeps one dead server from holding up a question about another.
const briefingTimeout = 10 * time.Second

func (t *turn) newHost(ctx context.Context, origin action.Origin) (*host, error) {
	h := &host{turn: t, origin: origin, connections: map[string]*action.Connection{}, catalogs: map[string]*mcpclient.Catalog{}, refusals: map[string]error{}}
	p, err := t.loadProfile(ctx)
	if err != nil {
		return nil, err
	}
	h.trusted = p.Trusted
	for _, server := range t.servers() {
		c, err := t.open(ctx, server)
		if err == nil {
			h.connections[server.Name] = c
		} else if describe(err) == nil {
			return nil, err
		}
	}
	return h, nil
}

// Servers implements assistant.Host.
func (h *host) Servers(ctx context.Context) []assistant.Server {
	ctx, cancel := context.WithTimeout(ctx, briefingTimeout)
	defer cancel()
	usable := h.servers()
	servers := make([]assistant.Server, len(usable))
	failures := contain.SideBySide(len(usable), func(i int) error {
		server := usable[i]
		servers[i] = assistant.Server{Name: server.Name, Title: server.Title, SkillURI: server.Skill}
		if c := h.connections[server.Name]; c != nil {
			h.brief(ctx, c, &servers[i])
		}
		return nil
	})
	if err := errors.Join(failures...); err != nil {
		h.Log().Error("could not brief the model on a server", "error", err)
	}
	return servers
}

func (h *host) brief(ctx context.Context, c *action.Connection, s *assistant.Server) {
	var b briefing
	catalog, err := c.Catalog(ctx)
	if err == nil {
		b, err = h.briefings.get(ctx, c, catalog, h.now())
	}
	if errors.Is(h.forModel(s.Name, err), assistant.ErrSignIn) {
		return
	}
	s.Connected, s.Catalog, s.Context, s.Skill = true, catalog, b.context, b.skill
	h.mu.Lock()
	defer h.mu.Unlock()
	h.catalogs[s.Name] = catalog
}

// Read implements assistant.Host.
func (h *host) Read(ctx context.Context, call assistant.Call) (*mcpclient.Result, error) {
	c := h.connections[call.Server]
	if c == nil {
		return nil, assistant.ErrSignIn
	}
	if err := h.Check(call); err != nil {
		return nil, err
	}
	h.mu.Lock()
	h.used = append(h.used, call.Server)
	h.mu.Unlock()
	result, err := c.Read(ctx, h.origin, action.Call{Server: call.Server, Tool: call.Tool, Arguments: call.Arguments})
	return result, h.forModel(call.Server, err)
}

// Check implements assistant.Host.
func (h *host) Check(call assistant.Call) error {
	h.mu.Lock()
	catalog := h.catalogs[call.Server]
	h.mu.Unlock()
	if catalog == nil {
		return action.ErrNoSuchTool
	}
	tool, ok := catalog.Tool(call.Tool)
	if !ok {
		return action.ErrNoSuchTool
	}
	if !tool.ReadOnly {
		if _, err := render.Arguments(call.Arguments); err != nil {
			return err
		}
	}
	return form.Validate(tool.Schema, call.Arguments)
}

// Resource implements assistant.Host.
func (h *host) Resource(ctx context.Context, server, uri string) (string, error) {
	c := h.connections[server]
	if c == nil {
		return "", assistant.ErrSignIn
	}
	text, err := resourceText(ctx, c, uri)
	return text, h.forModel(server, err)
}

func resourceText(ctx context.Context, c *action.Connection, uri string) (string, error) {
	result, err := c.Resource(ctx, uri)
	if err != nil {
		return "", err
	}
	text := cmp.Or(action.Text(result), string(result.Structured))
	if result.Outcome == mcpclient.Failed {
		return "", refuse("The server refused: %s", render.Line(text, 200))
	}
	return text, nil
}

// forModel gives the model the sentence that a user would get, and none of an error's insides.
func (h *host) forModel(server string, err error) error {
	if needsSignIn(err) {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.refusals[server] = err
		return assistant.ErrSignIn
	}
	if err == nil {
		return nil
	}
	return errors.New(cmp.Or(describe(err).String(), "The call failed."))
}
