package assistant

import "slices"

// Origin is where something in a conversation came from. In the zero value that is unknown.
type Origin struct {
	Server   string `json:",omitzero"` // Alone, it stands for what the server says of itself.
	Tool     string `json:",omitzero"`
	Reads    bool   `json:",omitzero"` // The server or the admin marked the tool read-only, when it was last on offer.
	Resource bool   `json:",omitzero"` // Or a prompt.
}

// addOrigin records that the conversation holds a tool's result or, with no tool, a resource.
// Like a source, that outlasts the result.
func (h *History) addOrigin(server, tool string, knownToRead bool) {
	if !slices.ContainsFunc(h.origins, func(o Origin) bool { return o.Server == server && o.Tool == tool }) {
		h.origins = append(h.origins, Origin{Server: server, Tool: tool, Reads: knownToRead, Resource: tool == ""})
	}
}

// markOrigins remembers which tools only read, for a later run in which their server is down.
func (r *run) markOrigins() {
	for i, o := range r.h.origins {
		if s := r.box.server(o.Server); s != nil && s.Catalog != nil {
			if t, offered := s.Catalog.Tool(o.Tool); offered {
				r.h.origins[i].Reads = t.ReadOnly && !t.Unmarked
			}
		}
	}
}

// forgetBarred empties a conversation that holds anything which the user may no longer use: the model's answers
// repeat its results, so no part of it is safe. Only a request that the model has not yet seen stays.
func (r *run) forgetBarred() (forgot bool) {
	h := r.h
	r.markOrigins()
	barred := func(o Origin) bool { return !r.host.MayUse(o) }
	barredServer := func(server string) bool { return barred(Origin{Server: server}) }
	if !slices.ContainsFunc(h.origins, barred) && !slices.ContainsFunc(h.sources, barredServer) {
		return false
	}
	h.turns, h.long, h.sources, h.origins = h.turns[len(h.turns)-1:], nil, nil, nil
	if h.progress.Steps > 0 {
		h.turns, h.progress = nil, progress{}
	}
	return true
}
