package chat

import (
	"context"
	"slices"

	"valet/conversation/action"
	"valet/conversation/assistant"
	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/conversation/turn"
	"valet/storage"
)

// lapsed stands in a Trust for the definition of a tool whose change has been recorded.
const lapsed = "-"

// serverTool names a tool.
type serverTool struct{ server, tool string }

// addTrust allows the calls' flows for good, to their recipients' tools as those are now.
func addTrust(ctx context.Context, t *turn.Turn, calls []assistant.Call) error {
	p, err := t.Store.Profile(ctx)
	if err != nil {
		return err
	}
	var added []string
	for _, call := range calls {
		c, err := t.Servers.Open(ctx, call.Server)
		if err != nil {
			return err
		}
		catalog, err := c.Catalog(ctx)
		if err != nil {
			return err
		}
		tools := map[string]string{}
		for _, tool := range catalog.Tools {
			tools[tool.Name] = action.Definition(tool)
		}
		for _, flow := range call.Flows {
			p.Trusted = slices.DeleteFunc(p.Trusted, func(old turn.Trust) bool { return old.Flow == flow })
			p.Trusted = append(p.Trusted, turn.Trust{Flow: flow, URL: c.Server.URL, Tools: tools})
			if words := t.DataFlow(flow).In(t.Language); !slices.Contains(added, words) {
				added = append(added, words)
			}
		}
	}
	t.Say(phrase.TrustAdded(phrase.Or(added)))
	return nil
}

// Trusts implements assistant.Host.
func (h *host) Trusts(flow assistant.Flow, name string) bool {
	servers := h.t.Settings.Servers
	if from := servers[flow.From]; from != nil && slices.Contains(from.ShareWith, flow.To) {
		return true
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	catalog := h.catalogs[flow.To]
	for _, given := range h.trusted {
		covers := given.From == flow.From && given.To == flow.To && (given.OpenWorld || !flow.OpenWorld)
		if !covers || given.URL != servers[flow.To].URL || catalog == nil {
			continue
		}
		tool, isTool := catalog.Tool(name)
		if !isTool { // It reads a resource.
			return true
		}
		if now := action.Definition(tool); now == given.Tools[name] {
			h.reliedOn[serverTool{flow.To, name}] = now
			return true
		}
		h.lapse(serverTool{flow.To, name}, given.Tools[name])
	}
	return false
}

// lapse ends all trust in a definition that a tool no longer has. The caller holds mu.
func (h *host) lapse(changed serverTool, old string) {
	if old == "" || old == lapsed { // The tool is newer than the trust, or this has been said.
		return
	}
	for _, given := range h.trusted {
		if given.To == changed.server && given.Tools[changed.tool] == old {
			given.Tools[changed.tool] = lapsed
		}
	}
	if slices.Contains(h.lapsed, changed) {
		return
	}
	h.lapsed = append(h.lapsed, changed)
	h.connections[changed.server].Audit(storage.AuditEntry{
		Kind: storage.AuditToolChanged, Tool: changed.tool, Outcome: storage.OutcomeDone, Detail: "trust ended",
	})
}

func (h *host) sayLapsed() {
	for _, changed := range h.lapsed {
		h.t.Say(phrase.TrustLapsed(h.t.Servers.EvenIfGone(changed.server).Title, render.Name(changed.tool)))
	}
	h.lapsed = nil
}
