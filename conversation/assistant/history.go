package assistant

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"valet/conversation/assistant/llm"
	"valet/conversation/interpret"
)

// History is one user's conversation with the model, and the place where the loop stands.
// The zero value is an empty one. It is not safe for concurrent use.
type History struct {
	ReadOnly bool // No write or sign-in is offered, as for a schedule.

	turns    []turn // The last is the current one.
	progress progress
	long     []longResult
	serial   int        // Numbers the call ids and long results that we name.
	photo    *llm.Image // That of the current request. Never stored.
	declined bool       // The last request was.

	sources      []string // The servers that have written into the conversation, sorted.
	unattributed bool     // It has gained text that any server may have written.
	origins      []Origin // The tools that have written into it.
}

// turn is a request and all that followed from it.
type turn struct {
	At       time.Time
	Typed    string    // The user's own words, without what they quoted.
	Messages []message // The first is the request.
}

type message struct {
	llm.Message
	From string // The server that wrote a result.
}

// dropReasoning is due once anything before the message has changed, which voids a provider's signature.
func (m *message) dropReasoning() (had bool) {
	had, m.Opaque = m.Opaque.Data != "", llm.Opaque{}
	m.Calls = slices.Clone(m.Calls) // A draft shares them with the history.
	for i := range m.Calls {
		had, m.Calls[i].Opaque = had || m.Calls[i].Opaque.Data != "", llm.Opaque{}
	}
	return had
}

// messages yields those of all turns, oldest first.
func (h *History) messages(yield func(*message) bool) {
	for _, t := range h.turns {
		for i := range t.Messages {
			if !yield(&t.Messages[i]) {
				return
			}
		}
	}
}

// progress is the state of the current turn.
type progress struct {
	Unanswered bool       `json:",omitzero"`
	Open       []openCall `json:",omitzero"` // The last reply's calls, until all have results.
	Steps      int        `json:",omitzero"`
	Faults     int        `json:",omitzero"` // Replies that could not be used.
	CutOff     bool       `json:",omitzero"`
	Wrote      bool       `json:",omitzero"`
	Unasked    int        `json:",omitzero"` // Writes that ran on a standing yes.
	Unverified []string   `json:",omitzero"` // Servers written to and not read since.
	Approved   []Call     `json:",omitzero"` // Calls with Flows that the user has said yes to.
}

type openCall struct {
	ID, Name  string
	Arguments llm.Arguments
	Proposed  string `json:",omitzero"` // The server, once the call was handed out as a write.
	Result    string `json:",omitzero"`
	From      string `json:",omitzero"` // The server that wrote Result.
}

// Request is what a user asks.
type Request struct {
	Text, Quoted string
	At           time.Time  // In the user's zone.
	ZoneUnknown  bool       // Then At is in UTC.
	Language     string     // In English. Empty if nobody has named one.
	Shown        []Shown    // Since the last request, oldest first.
	File         string     // A placeholder that tools accept for a file's content.
	Image        *llm.Image // Sent until the turn ends or the History is stored.
}

// WriteReport is what became of a proposed write.
type WriteReport struct {
	Tool     string
	Summary  string // The bot's own statement of the outcome.
	Result   *interpret.Result
	Verify   bool // It was applied, or may have been: a fresh read is due before the answer.
	Unasked  bool // It ran on a standing yes.
	Doubtful bool // It failed or its outcome is unclear, so only the user may decide on another.
}

// Ask begins a turn. Writes that are still unresolved are closed as not approved.
func (h *History) Ask(r Request) {
	h.abandon()
	h.trim()
	first := len(h.turns) == 0
	for _, shown := range r.Shown {
		h.addShown(shown, r.At)
	}
	h.turns = append(h.turns, turn{At: r.At, Typed: strings.TrimSpace(scrub(r.Text) + "\n" + r.File)})
	h.add(llm.Message{Role: llm.User, Text: r.words(first)})
	h.unattributed = h.unattributed || r.Quoted != ""
	h.progress, h.photo = progress{Unanswered: true}, r.Image
}

// words carries the time too, which in the system prompt would defeat the provider's cache.
func (r Request) words(first bool) string {
	var b strings.Builder
	zone := r.At.Format("-07:00 ") + r.At.Location().String()
	if r.ZoneUnknown && first {
		zone = "UTC. Their time zone is unknown: if it matters, ask them to send /zone CITY"
	} else if r.ZoneUnknown {
		zone = "UTC, zone unknown"
	}
	b.WriteString(r.At.Format("[Monday 2006-01-02 15:04 ") + zone + "]\n")
	if r.Language != "" {
		b.WriteString("[Their language is " + r.Language + ".]\n")
	}
	if r.Quoted != "" {
		b.WriteString("[In reply to this message:]\n" + fence(clip(scrub(r.Quoted), pageBytes)) + "\n")
	}
	if r.Image != nil {
		b.WriteString("[A photo came with this message. If you cannot see it, say so.]\n")
	}
	if r.File != "" {
		b.WriteString("[A file is attached. Where a tool takes its content, as text or base64, pass exactly: ")
		b.WriteString(r.File + "]\n")
	}
	b.WriteString(scrub(r.Text))
	return b.String()
}

// maxUnasked is how many writes one request may make on a standing yes.
const maxUnasked = 5

// MayWriteUnasked reports whether so many more writes of the current request may run on a standing yes.
func (h *History) MayWriteUnasked(writes int) bool { return h.progress.Unasked+writes <= maxUnasked }

// Awaits reports whether the current turn is unanswered, and is that of request, unless that is empty.
func (h *History) Awaits(request string) bool {
	return h.progress.Unanswered && strings.HasPrefix(h.current().Typed, strings.TrimSpace(scrub(request)))
}

// Request returns what the user typed for the current turn, if that is unanswered.
func (h *History) Request() string {
	if !h.progress.Unanswered {
		return ""
	}
	return h.current().Typed
}

// Words of the bot's by which it knows a message again.
const (
	outcomeLabel = "Outcome, already told to the user: "
	noAnswer     = "(No answer was given.)"
)

// Resolve records the outcome of a proposed write. An id that is not open is ignored.
func (h *History) Resolve(callID string, w WriteReport) {
	i := slices.IndexFunc(h.progress.Open, func(c openCall) bool { return c.ID == callID && c.Result == "" })
	if i < 0 {
		return
	}
	call := &h.progress.Open[i]
	// The summary is the bot's, but may quote the server.
	note := outcomeLabel + escape(scrub(w.Summary))
	if w.Doubtful {
		h.progress.Unasked = maxUnasked
	} else if w.Unasked {
		h.progress.Unasked++
	}
	if w.Verify {
		note += "\nRead the affected record afresh before you answer. Do not repeat the write."
		h.progress.Wrote = true
		h.progress.Unverified = append(h.progress.Unverified, call.Proposed)
	}
	call.Result, call.From = note, call.Proposed
	h.addOrigin(call.From, w.Tool, false)
	if w.Result != nil {
		call.Result += "\n" + h.show(findingOf(w.Result), call.From)
	}
}

// abandon closes an unfinished turn in a way that every provider accepts.
func (h *History) abandon() {
	if !h.progress.Unanswered {
		return
	}
	for i := range h.progress.Open {
		switch call := &h.progress.Open[i]; {
		case call.Result != "":
		case call.Proposed != "":
			call.Result = "Not approved, nothing was written."
		default:
			call.Result = "Not run."
		}
	}
	h.closeCalls()
	h.add(llm.Message{Role: llm.Assistant, Text: noAnswer})
}

// closeCalls records the results in the order of the calls, which some providers match them by.
func (h *History) closeCalls() {
	t := h.current()
	for _, call := range h.progress.Open {
		result := llm.Message{Role: llm.Result, CallID: call.ID, Text: call.Result}
		t.Messages = append(t.Messages, message{result, call.From})
		if call.From != "" {
			h.addSource(call.From)
		}
	}
	h.progress.Open = nil
}

func (h *History) current() *turn { return &h.turns[len(h.turns)-1] }

func (h *History) add(m llm.Message) {
	h.current().Messages = append(h.current().Messages, message{Message: m})
}

// correct records a reply that was not accepted, and what the model should do instead.
func (h *History) correct(reply, instruction string) {
	h.add(llm.Message{Role: llm.Assistant, Text: reply})
	h.add(llm.Message{Role: llm.User, Text: "[From the bot; the user did not see your last reply] " + instruction})
}

// uniqueID returns id unless it is empty or taken: some local servers number every reply's calls from zero.
func (h *History) uniqueID(id string) string {
	isOpen := func(c openCall) bool { return c.ID == id }
	isAnswered := func(t turn) bool {
		return slices.ContainsFunc(t.Messages, func(m message) bool { return m.CallID == id })
	}
	for id == "" || slices.ContainsFunc(h.progress.Open, isOpen) || slices.ContainsFunc(h.turns, isAnswered) {
		h.serial++
		id = fmt.Sprintf("call%05d", h.serial)
	}
	return id
}
