package interpret

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"valet/internal/config"
	"valet/internal/loose"
	"valet/internal/nearest"
	"valet/mcpclient"
)

// Outcome is what became of a call that the server answered. Only the protocol and the configured statuses give one
// that claims anything. A guess can only take a claim back, to Mixed or Unknown.
type Outcome int

const (
	// Returned means that the result does not say what became of the call.
	Returned Outcome = iota
	// Failed is a request that was refused, a result marked isError, or a status that is configured to mean so.
	Failed
	// Applied means that the server says it made the change.
	Applied
	// Proposed means that the change awaits someone's review.
	Proposed
	// NeedsResolution means that nothing was written, and the server has a question.
	NeedsResolution
	// NoWrite means that the server chose to write nothing.
	NoWrite
	// Excluded means that a rule kept the change out.
	Excluded
	// Unchanged means that the record already said so.
	Unchanged
	// UnknownStatus is a status that the configuration gives no meaning. It is not success.
	UnknownStatus
	// Mixed means that a write's answer mentions failures, or that its parts disagree. Some may have been applied.
	Mixed
	// Unknown is an error that does not show whether a write ran, such as a timeout inside the server.
	Unknown
)

func (o Outcome) String() string {
	return [...]string{
		"returned", "failed", "applied", "proposed", "needs_resolution", "no_write", "excluded", "unchanged",
		"unknown_status", "mixed", "unknown",
	}[o]
}

// Accepted reports whether nothing in the result speaks against the call having done its job.
func (o Outcome) Accepted() bool { return o == Returned || o == Applied || o == Unchanged }

// Result is what a server answered, and what became of the call by that answer.
type Result struct {
	mcpclient.Result
	Outcome Outcome
	Status  string // The status as the server spelled it.
}

// refusals are the JSON-RPC errors that refuse the request itself. Any other may come after the work is done.
var refusals = []int64{
	jsonrpc.CodeParseError, jsonrpc.CodeInvalidRequest, jsonrpc.CodeMethodNotFound, jsonrpc.CodeInvalidParams,
	mcpclient.CodeURLElicitationRequired,
}

// Judge reads the outcome of a read or a write from its answer.
func Judge(answer *mcpclient.Result, meanings config.Status, write bool) *Result {
	j, rpc := judge{meanings, write}, answer.RPCError
	found := j.value(answer.Structured, 0)
	if i := slices.IndexFunc(answer.Content, mcpclient.Content.IsText); i >= 0 && found == (finding{}) && rpc == nil {
		found = j.prose(answer.Content[i].Text)
	}
	if answer.IsError {
		found.outcome = Failed
	}
	mayHaveRun := rpc != nil && !slices.Contains(refusals, rpc.Code)
	if write && found.outcome == Failed && (mayHaveRun || soundsCutShort(answer).Likely) {
		found.outcome = Unknown
	}
	return &Result{*answer, found.outcome, found.status}
}

// finding is an outcome, and the status that it was read from.
type finding struct {
	outcome Outcome
	status  string
}

// judge reads the outcomes of one server's results. Only the configuration gives a status a meaning.
type judge struct {
	meanings config.Status
	write    bool // What a read returns are records, whose states say nothing of the call.
}

// status gives a status its meaning.
func (j judge) status(status string) finding {
	m := j.meanings
	// Applied comes last, so that a value listed twice is not taken for success.
	for _, meaning := range []struct {
		outcome Outcome
		values  config.List
	}{
		{NeedsResolution, m.NeedsResolution}, {Proposed, m.Proposal}, {NoWrite, m.NoWrite},
		{Excluded, m.Excluded}, {Unchanged, m.Unchanged}, {Failed, m.Failed}, {Applied, m.Applied},
	} {
		if (j.write || meaning.outcome != Failed) && hasFolded(meaning.values, status) {
			return finding{meaning.outcome, status}
		}
	}
	return finding{UnknownStatus, status}
}

// prose reads a text that opens with "Status: needs_resolution", "needs_resolution: …" or "Error: …".
func (j judge) prose(text string) finding {
	const opening, markup = 300, "*#`\" \r"
	line, _, _ := strings.Cut(strings.TrimSpace(text[:min(len(text), opening)]), "\n")
	lead, rest, _ := strings.Cut(line, ":")
	lead = strings.Trim(lead, markup)
	if hasFolded(j.meanings.Field, lead) {
		if end := strings.IndexAny(rest, ".,;:(—–"); end >= 0 {
			rest = rest[:end]
		}
		rest, _, _ = strings.Cut(rest, " - ")
		return j.status(strings.Trim(rest, markup))
	}
	if f := j.status(lead); f.outcome == NeedsResolution || f.outcome == NoWrite {
		return f
	}
	if j.write && namesTrouble(nearest.Fold(lead)) {
		return finding{outcome: Mixed}
	}
	return finding{}
}

// fields are an object's members that say something, by folded name.
type fields map[string]json.RawMessage

// value reads the outcome that structured content states.
func (j judge) value(raw json.RawMessage, depth int) finding {
	switch {
	case len(raw) == 0 || depth > loose.SearchDepth:
	case loose.IsObject(raw):
		return j.object(raw, depth)
	case raw[0] == '[' && j.write:
		return j.batch(raw, depth)
	}
	return finding{}
}

func (j judge) object(raw json.RawMessage, depth int) finding {
	object := fields{}
	for key, value := range loose.AsObject(raw) {
		// Of two spellings of one name, the same one must always win.
		if name := nearest.Fold(key); loose.Present(value) && string(value) > string(object[name]) {
			object[name] = value
		}
	}
	own := j.stated(object)
	if !own.outcome.Accepted() && own.outcome != UnknownStatus {
		return own
	}
	if j.write && object.mentionFailure().Likely {
		return finding{Mixed, own.status}
	}

	// Beside a change, a mere "ok" says only that the request arrived.
	definite := own.outcome == Applied && !oneOf(nearest.Fold(own.status), "ok", "success")
	inner := j.value(object.payload(own.status == ""), depth+1)
	switch {
	case own.status == "":
		return inner
	case own.outcome != Applied || inner.outcome.Accepted() || inner.outcome == UnknownStatus:
		return own
	case definite:
		return finding{Mixed, own.status}
	}
	return inner
}

// stated reads an object's status field, or a member that is itself named needs_resolution.
func (j judge) stated(object fields) (own finding) {
	for _, name := range j.meanings.Field {
		if status, ok := loose.Scalar(object[nearest.Fold(name)]); ok {
			own = j.status(status)
			break
		}
	}
	for _, name := range j.meanings.NeedsResolution {
		switch asked := object[nearest.Fold(name)]; {
		case !j.write || !loose.IsSet(asked) || !own.outcome.Accepted():
		case own.outcome == Applied || loose.IsSet(object["applied"]):
			return finding{Mixed, own.status}
		default:
			return finding{NeedsResolution, name}
		}
	}
	return own
}

// payload returns what an envelope wraps. The status of a record beside other records is that record's own.
func (f fields) payload(underAnyName bool) (wrapped json.RawMessage) {
	for _, name := range []string{"result", "results", "data"} {
		if isNested(f[name]) {
			return f[name]
		}
	}
	if !underAnyName {
		return nil
	}
	for name, value := range f {
		switch {
		case oneOf(name, "meta", "metadata", "warnings", "links"), isTraceID(name):
		case strings.HasSuffix(name, "id"), isNested(value) && wrapped != nil:
			return nil
		case isNested(value):
			wrapped = value
		}
	}
	return wrapped
}

// batch is a success only if each of its items is.
func (j judge) batch(raw json.RawMessage, depth int) (all finding) {
	for i, item := range loose.AsList(raw) {
		switch f := j.value(item, depth+1); {
		case i == 0:
			all = f
		case f.outcome == all.outcome:
		case !f.outcome.Accepted() || !all.outcome.Accepted():
			return finding{outcome: Mixed}
		case f.outcome == Returned || all.outcome == Unchanged:
			all = f
		}
	}
	return all
}

// mentionFailure never calls a write failed: it keeps it from being called done, or repeated unasked.
func (f fields) mentionFailure() Guess[bool] {
	denied := string(f["success"]) == "false" || string(f["ok"]) == "false"
	if denied || loose.IsSet(f["error"]) || loose.IsSet(f["errors"]) {
		return guess(true)
	}
	isRecord := false // Its words and status are about itself. A list or count of failures may be a batch's.
	for name := range f {
		isRecord = isRecord || strings.HasSuffix(name, "id") && !isTraceID(name)
	}
	for name, value := range f {
		if namesTrouble(name) && loose.IsSet(value) && (!isRecord || isListOrCount(value)) {
			return guess(true)
		}
	}
	code, _ := loose.Integer(f["status"])
	troubled := code >= http.StatusBadRequest || namesTrouble(nearest.Fold(loose.String(f["status"])))
	return guess(!isRecord && troubled)
}

// cutShort matches the errors that SDKs pass on from a handler that broke off, or whose output they then refused.
var cutShort = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)time[d ]*-?out|deadline|internal|unexpected|unhandled|panic|exception|` +
		`traceback|gateway|unavailable|upstream|\b5\d\d\b|hang ?up|hung up|socket|broken pipe|\bEOF\b|ECONN|` +
		`connection|network|fetch failed|abort|interrupt|cancell?ed|respon(d|se)|output (validation|schema)|` +
		`structured content|server error|unknown error|went wrong|took too long|crash|out of memory|partial|` +
		// A fault in the handler's own code.
		`\b(type|key|index|attribute|reference|runtime|read|write|protocol)error|nonetype|has no attribute|` +
		`cannot read propert|is not (a function|defined|iterable|valid json)|nil pointer|null ?(pointer|reference)|` +
		// An exception whose message is hidden or empty.
		`^(an )?error (occurred|(occurred invoking|calling tool|executing tool) \S+)\W*$`)
})

// badArgument matches what validators say in the words of cutShort.
var badArgument = regexp.MustCompile(`(?i)unexpected[ _]keyword|\b5\d\d (char|item|element|byte|word)`)

// soundsCutShort may only withdraw the claim that a write failed.
func soundsCutShort(r *mcpclient.Result) Guess[bool] {
	const opening = 2 << 10
	sounds := func(text string) bool {
		return cutShort().MatchString(badArgument.ReplaceAllString(text[:min(len(text), opening)], ""))
	}
	return guess(sounds(string(r.Structured[:min(len(r.Structured), opening)])) ||
		slices.ContainsFunc(r.Content, func(c mcpclient.Content) bool { return sounds(c.Text) }))
}

func isListOrCount(raw json.RawMessage) bool { return raw[0] == '[' || '1' <= raw[0] && raw[0] <= '9' }

func namesTrouble(folded string) bool {
	return strings.Contains(folded, "error") || strings.Contains(folded, "fail")
}

func isTraceID(folded string) bool { return oneOf(folded, "requestid", "traceid", "correlationid") }

func isNested(raw json.RawMessage) bool { return loose.IsSet(raw) && (raw[0] == '{' || raw[0] == '[') }

func hasFolded(names []string, name string) bool {
	name = nearest.Fold(name)
	return slices.ContainsFunc(names, func(one string) bool { return nearest.Fold(one) == name })
}

func oneOf(word string, words ...string) bool { return slices.Contains(words, word) }
