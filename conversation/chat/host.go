package chat

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"valet/conversation/action"
	"valet/conversation/assistant"
	"valet/conversation/assistant/llm"
	"valet/conversation/form"
	"valet/conversation/interpret"
	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/conversation/turn"
	"valet/internal/contain"
	"valet/mcpclient"
	"valet/oauthflow"
	"valet/storage"
)

// host is the user's servers as the model's loop sees them. It can read, and nothing more.
type host struct {
	service        *Service
	t              *turn.Turn
	origin         action.Origin
	connections    map[string]*action.Connection
	zone           string
	trusted        []turn.Trust
	earlier, spent llm.Usage // Today before this run, and in it.
	watcher        Watcher

	mu       sync.Mutex
	catalogs map[string]*mcpclient.Catalog
	refusals map[string]error      // Why a server needs a sign-in.
	used     []string              // The servers that the model has read from.
	reliedOn map[serverTool]string // The definitions that the user's trust has let a call through for.
	lapsed   []serverTool          // Those whose change the user has yet to hear of.
}

// briefingTimeout keeps one dead server from holding up a question about another.
const briefingTimeout = 10 * time.Second

func (s *Service) newHost(ctx context.Context, t *turn.Turn, origin action.Origin) (*host, error) {
	p, err := t.Store.Profile(ctx)
	if err != nil {
		return nil, err
	}
	h := &host{
		service: s, t: t, origin: origin, zone: p.Zone, trusted: p.Trusted, refusals: map[string]error{},
		connections: map[string]*action.Connection{}, catalogs: map[string]*mcpclient.Catalog{},
		reliedOn: map[serverTool]string{},
	}
	for _, server := range t.Servers.All() {
		c, err := t.Servers.Open(ctx, server.Name)
		if err == nil {
			h.connections[server.Name] = c
		} else if turn.Describe(err).IsZero() {
			return nil, err
		}
	}
	return h, nil
}

// run runs the model's loop on the user's budget for the day.
func (h *host) run(ctx context.Context, history *assistant.History) (assistant.Stop, error) {
	earlier, err := h.t.TokensToday(ctx)
	if err != nil {
		return assistant.Stop{}, err
	}
	h.earlier = earlier
	defer func() { h.t.Charge(h.spent) }()
	defer h.sayLapsed()
	return h.service.Assistant.Run(ctx, h, history)
}

// Spend implements assistant.Host.
func (h *host) Spend(used llm.Usage) (remaining bool) {
	h.spent = h.spent.Plus(used)
	return h.t.MaySpend(h.earlier.Plus(h.spent))
}

// MayUse implements assistant.Host.
func (h *host) MayUse(o assistant.Origin) bool {
	rights := h.t.Rights
	if o.Server == "" { // It may be from anywhere.
		_, limited := rights.Servers()
		return !limited && !rights.LimitsTools() && rights.MayRead()
	}
	server, err := h.t.Servers.Get(o.Server)
	if err != nil || o.Resource && !rights.MayRead() {
		return false
	}
	return o.Tool == "" || server.Tools.Offers(o.Tool) && rights.MayCall(o.Tool, o.Reads)
}

// Servers implements assistant.Host.
func (h *host) Servers(ctx context.Context) []assistant.Server {
	ctx, cancel := context.WithTimeout(ctx, briefingTimeout)
	defer cancel()
	usable := h.t.Servers.All()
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
		h.t.Log().Error("could not brief the model on a server", "error", err)
	}
	return servers
}

func (h *host) brief(ctx context.Context, c *action.Connection, s *assistant.Server) {
	var b briefing
	var extras []mcpclient.List
	if h.t.Rights.MayRead() {
		extras = append(extras, mcpclient.Resources)
	}
	catalog, err := c.Catalog(ctx, extras...)
	if err == nil {
		b, err = h.service.briefings.get(ctx, c, catalog.Version, h.t.Rights.Limits(), h.t.Now())
	} else { // The model is offered none of its tools, so no call will record the failure.
		c.AuditFailure(storage.AuditEntry{Kind: storage.AuditCall, Origin: string(h.origin)}, err)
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
func (h *host) Read(ctx context.Context, call assistant.Call) (*interpret.Result, error) {
	c := h.connections[call.Server]
	if c == nil {
		return nil, assistant.ErrSignIn
	}
	h.mu.Lock()
	h.used = append(h.used, call.Server)
	tool := serverTool{call.Server, call.Tool}
	definition := h.reliedOn[tool]
	h.mu.Unlock()
	result, err := c.ReadAsDefined(ctx, h.origin, callOf(call), definition)
	if errors.Is(err, action.ErrToolChanged) {
		h.mu.Lock()
		h.lapse(tool, definition)
		h.mu.Unlock()
	} else if err == nil && h.watcher != nil {
		result = h.watcher.Read(ctx, callOf(call), result)
	}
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
		if _, err := render.Arguments(call.Arguments, h.t.Language); err != nil {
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
	h.mu.Lock()
	name := c.ResourceName(h.catalogs[server], uri)
	h.mu.Unlock()
	text, err := resourceText(ctx, c, h.origin, name, uri)
	return text, h.forModel(server, err)
}

func resourceText(ctx context.Context, c *action.Connection, origin action.Origin, name, uri string) (string, error) {
	result, err := c.Resource(ctx, origin, name, uri)
	if err != nil {
		return "", err
	}
	text := cmp.Or(result.Text(), string(result.Structured))
	if result.Outcome == interpret.Failed {
		return "", phrase.Verbatim("The server refused: " + render.Line(text, 200)).Err() // Only the model reads it.
	}
	return text, nil
}

// forModel gives the model the sentence that a user would get, and none of an error's insides.
func (h *host) forModel(server string, err error) error {
	if turn.NeedsSignIn(err) {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.refusals[server] = err
		return assistant.ErrSignIn
	}
	if err == nil {
		return nil
	}
	return errors.New(cmp.Or(turn.Describe(err).String(), "The call failed."))
}

// signInError returns the error that leads to a sign-in for a server that the loop stopped at.
func (h *host) signInError(name string) error {
	if err := h.refusals[name]; err != nil {
		return err
	}
	server, err := h.t.Servers.Get(name)
	if err != nil {
		return err
	}
	return &action.Error{Server: server, Err: oauthflow.ErrNotConnected}
}
