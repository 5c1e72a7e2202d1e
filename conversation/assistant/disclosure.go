package assistant

import (
	"regexp"
	"slices"
	"strings"

	"valet/conversation/assistant/llm"
)

// Text in a result can lead the model to pass on what it has read. Nothing shows where the model's own words
// come from, so they count as data of every server that has written into the conversation.

// Flow is one server's data going to another's tool.
type Flow struct {
	From      string `json:"from"`
	To        string `json:"to"`
	OpenWorld bool   `json:"open_world,omitempty"` // The tool reaches beyond its server, so From may equal To.
}

// Approve lets the next Run send calls that were held, and their text again to the same tool in this turn.
func (h *History) Approve(held []Call) { h.progress.Approved = append(h.progress.Approved, held...) }

// addSource records that a server has written into the conversation. That outlasts the trimming of its results,
// since the model's answers repeat them.
func (h *History) addSource(server string) {
	if at, known := slices.BinarySearch(h.sources, server); !known {
		h.sources = slices.Insert(h.sources, at, server)
	}
}

// addBriefings counts what the system prompt holds, and takes text of unknown origin for any connected server's.
func (r *run) addBriefings() {
	for _, s := range r.box.servers {
		if s.hasBriefing() || s.Connected && r.h.unattributed {
			r.h.addSource(s.Name)
		}
	}
	r.h.unattributed = false
}

// flows lists the untrusted flows that a call could carry. definition is that of its tool.
func (r *run) flows(call Call, definition llm.Tool, openWorld bool) (flows []Flow) {
	for _, source := range r.h.sources {
		flow := Flow{From: source, To: call.Server, OpenWorld: openWorld}
		if (source != call.Server || openWorld) && !r.host.Trusts(flow, call.Tool) {
			flows = append(flows, flow)
		}
	}
	if flows == nil || !hasOwnText(call.Arguments, r.harmless(call, definition, openWorld)) {
		return nil
	}
	return flows
}

// harmless lists the text that tells a call's recipient nothing that it should not know.
func (r *run) harmless(call Call, definition llm.Tool, openWorld bool) []string {
	texts := []string{unescape(string(encode(definition)))}
	for _, approved := range r.h.progress.Approved {
		if approved.Server == call.Server && approved.Tool == call.Tool {
			texts = append(texts, scalars(approved.Arguments)...)
		}
	}
	for i := range texts {
		texts[i] = strings.ToLower(texts[i])
	}
	for _, p := range r.passages() {
		if p.author == byUser || p.author == byServer && p.server == call.Server && !openWorld {
			texts = append(texts, p.text)
		}
	}
	return texts
}

// figure matches what a model works out for itself in most calls: a limit, a page, a date or a time.
var figure = regexp.MustCompile(
	`^(-?\d{1,3}|1000|20\d\d-\d\d-\d\d(t\d\d:\d\d(:\d\d(\.000|\.999)?)?(z|[+-]\d\d:\d\d)?)?)$`)

// maxFigures keeps a list of small numbers from spelling out text.
const maxFigures = 6

// hasOwnText reports whether arguments hold any key or value that is not taken whole from one of the given texts.
func hasOwnText(arguments []byte, given []string) bool {
	figures := 0
	for _, value := range scalars(arguments) {
		value = strings.ToLower(value)
		if figure.MatchString(value) && figures < maxFigures {
			figures++
		} else if !slices.ContainsFunc(given, func(text string) bool { return containsPhrase(text, value) }) {
			return true
		}
	}
	return false
}

// hold keeps back a read that needs the user's yes. A schedule has nobody to ask, so it goes on without it.
func (r *run) hold(open *openCall, call Call, stop *Stop) {
	if r.h.ReadOnly {
		open.Result = "Not run: it could disclose a server's data, and nobody can approve that in a scheduled run."
		r.refused = append(r.refused, call)
		return
	}
	stop.Held = append(stop.Held, call)
}
