package mcpclient

import (
	"regexp"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"valet/internal/config"
	"valet/internal/nearest"
)

// Outcome is what became of a call that the server answered.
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
	// Mixed means that a write's answer mentions failures, or that its parts disagree. Some of it may have been applied.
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
	word, m := nearest.Fold(status), j.meanings
	// Applied comes last, so that a value listed twice is not taken for success.
	for _, meaning := range []struct {
		outcome Outcome
		values  config.List
	}{
		{NeedsResolution, m.NeedsResolution}, {Proposed, m.Proposal}, {NoWrite, m.NoWrite},
		{Excluded, m.Excluded}, {Unchanged, m.Unchanged}, {Failed, m.Failed}, {Applied, m.Applied},
	} {
		if meaning.outcome == Failed && !j.write {
			continue
		}
		if slices.ContainsFunc(meaning.values, func(value string) bool { return nearest.Fold(value) == word }) {
			return finding{meaning.outcome, status}
		}
	}
	return finding{UnknownStatus, status}
}

// ofError judges a JSON-RPC error. Only the codes that refuse the request itself show that it did not run.
func (j judge) ofError(rpc *jsonrpc.Error) *Result {
	r := &Result{Outcome: Failed, Content: []Content{{Type: "text", Text: rpc.Message}}}
	refusals := []int64{
		jsonrpc.CodeParseError, jsonrpc.CodeInvalidRequest, jsonrpc.CodeMethodNotFound, jsonrpc.CodeInvalidParams,
		mcp.CodeURLElicitationRequired,
	}
	if j.write && (!slices.Contains(refusals, rpc.Code) || r.soundsCutShort()) {
		r.Outcome = Unknown
	}
	return r
}

// cutShort matches the errors that SDKs pass on from a handler that broke off, or whose output they then refused.
var cutShort = regexp.MustCompile(`(?i)time[d ]*-?out|deadline|internal|unexpected|unhandled|panic|exception|traceback|` +
	`gateway|unavailable|upstream|\b5\d\d\b|hang ?up|hung up|socket|broken pipe|\bEOF\b|ECONN|connection|network|` +
	`fetch failed|abort|interrupt|cancell?ed|respon(d|se)|output (validation|schema)|structured content|` +
	`server error|unknown error|went wrong|took too long|crash|out of memory|partial|` +
	// A fault in the handler's own code.
	`\b(type|key|index|attribute|reference|runtime|read|write|protocol)error|nonetype|has no attribute|` +
	`cannot read propert|is not (a function|defined|iterable|valid json)|nil pointer|null ?(pointer|reference)|` +
	// An exception whose message is hidden or empty.
	`^(an )?error (occurred|(occurred invoking|calling tool|executing tool) \S+)\W*$`)

// soundsCutShort is a guess, so it may only withdraw the claim that a write failed.
func (r *Result) soundsCutShort() bool {
	const opening = 2 << 10
	sounds := func(text string) bool { return cutShort.MatchString(badArgument.ReplaceAllString(text, "")) }
	return sounds(string(r.Structured[:min(len(r.Structured), opening)])) ||
		slices.ContainsFunc(r.Content, func(c Content) bool { return sounds(c.Text[:min(len(c.Text), opening)]) })
}

// badArgument matches what validators say in the words of cutShort.
var badArgument = regexp.MustCompile(`(?i)unexpected[ _]keyword|\b5\d\d (char|item|element|byte|word)`)

// prose reads a text that opens with "Status: needs_resolution", "needs_resolution: …" or "Error: …".
func (j judge) prose(text string) finding {
	line, _, _ := strings.Cut(strings.TrimSpace(text[:min(len(text), maxDetailRunes)]), "\n")
	const markup = "*#`\" \r"
	lead, rest, _ := strings.Cut(line, ":")
	lead = strings.Trim(lead, markup)
	if j.isField(lead) {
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

func (j judge) isField(name string) bool {
	name = nearest.Fold(name)
	return slices.ContainsFunc(j.meanings.Field, func(field string) bool { return nearest.Fold(field) == name })
}

func oneOf(word string, words ...string) bool { return slices.Contains(words, word) }
