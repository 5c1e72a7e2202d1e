package action

import (
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"valet/conversation/form"
	"valet/internal/config"
	"valet/mcpclient"
)

// ReadBack is what a fresh read shows of the record that a write concerned.
type ReadBack struct {
	Tool   string // The last that was tried, or "" for a link.
	Failed bool   // It brought no answer that can be searched.

	Record  *mcpclient.Result // Nil unless just one record fits.
	Differs []string          // The arguments for which it holds something else than was sent.
	Holds   bool              // It has what was sent. A record that was to be deleted is found, and holds nothing.
	Alike   int               // How many records have the values that were sent, where no id tells which is meant.
}

// Found reports whether the record, or one like it, is there.
func (r *ReadBack) Found() bool { return r != nil && (r.Record != nil || r.Alike > 0) }

// lookup is a read that may show the written record.
type lookup struct {
	tool       string
	run        func(context.Context) (*mcpclient.Result, error)
	arguments  object // Those that it shares with the write say where the record is, not what it holds.
	byID       bool
	configured bool
}

// What one read-back may cost.
const (
	maxLookups  = 2
	maxSearched = 1 << 20 // Bytes of an answer. Taking one apart needs many times its size.
)

// ReadBack looks for the record that a write concerned, given its result if there is one.
// It returns nil if there is no read that could show it.
func (c *Connection) ReadBack(ctx context.Context, write Call, result *mcpclient.Result) (found *ReadBack) {
	w := newWritten(write, result)
	lookups := c.lookups(ctx, write, result, w)
	for _, l := range lookups[:min(len(lookups), maxLookups)] {
		answer, err := l.run(ctx)
		if err != nil || answer.Outcome == mcpclient.Failed {
			found = &ReadBack{Tool: l.tool, Failed: true}
		} else if found = w.locate(l, answer); found.Found() {
			break
		}
	}
	return found
}

// lookups returns the read that the configuration names or else, best first, a link in the result,
// the tools that take the record's id, and those that list its kind.
func (c *Connection) lookups(ctx context.Context, write Call, result *mcpclient.Result, w written) (all []lookup) {
	if typed, ok := configuredRead(c.Server.Verify, write.Tool, w.answer, w.sent); ok {
		tool, _, _ := strings.Cut(typed, " ")
		return []lookup{{tool: tool, configured: true, run: func(ctx context.Context) (*mcpclient.Result, error) {
			return inSession(ctx, c, func(s session) (*mcpclient.Result, error) { return s.readConfigured(ctx, typed) })
		}}}
	}
	if result != nil {
		if i := slices.IndexFunc(result.Content, func(c mcpclient.Content) bool { return c.Type == "resource_link" }); i >= 0 {
			all = append(all, lookup{run: func(ctx context.Context) (*mcpclient.Result, error) {
				return c.Resource(ctx, result.Content[i].URI)
			}})
		}
	}
	catalog, err := c.Catalog(ctx)
	if err != nil {
		return all
	}
	var lists []lookup
	for _, tool := range catalog.Tools {
		l, ok := w.lookupWith(tool)
		l.run = func(ctx context.Context) (*mcpclient.Result, error) {
			return c.Read(ctx, Check, Call{Server: write.Server, Tool: tool.Name, Arguments: l.arguments.encode()})
		}
		if ok && l.byID {
			all = append(all, l)
		} else if ok {
			lists = append(lists, l)
		}
	}
	return append(all, lists...)
}

// lookupWith reports whether a tool reads this kind of record, and needs nothing but its id and what the write was given.
func (w written) lookupWith(tool mcpclient.Tool) (lookup, bool) {
	if !reads(tool, w.kind) || len(w.ids) == 0 && len(w.sent) == 0 {
		return lookup{}, false
	}
	l, arguments := lookup{tool: tool.Name}, json.RawMessage(`{}`)
	for _, key := range requiredBy(tool) {
		value := w.idFor(key)
		l.byID = l.byID || value != nil
		if value == nil && w.idWord(key) == "" {
			value = w.sent.get(key)
		}
		var err error
		if arguments, err = form.Set(tool.Schema, arguments, key, scalar(value)); err != nil || scalar(value) == "" {
			return lookup{}, false
		}
	}
	l.arguments = asObject(arguments)
	return l, true
}

func requiredBy(tool mcpclient.Tool) []string {
	var schema struct{ Required []string }
	_ = json.Unmarshal(tool.Schema, &schema) // A schema without the list requires nothing.
	return schema.Required
}

func reads(tool mcpclient.Tool, kind []string) bool {
	return tool.ReadOnly && len(kind) > 0 && slices.Equal(kindOf(tool.Name), kind)
}

// locate finds the written record in the answer to a lookup, by its id or else by its values.
func (w written) locate(l lookup, answer *mcpclient.Result) *ReadBack {
	found := &ReadBack{Tool: l.tool}
	asked := l.configured || l.byID && w.certain // The server was asked for this very record.
	w.sent = maps.Clone(w.sent)
	maps.DeleteFunc(w.sent, func(key string, _ json.RawMessage) bool { return l.arguments.key(key) != "" })

	data := answer.Structured
	if data == nil {
		data = json.RawMessage(Text(answer))
	}
	if len(data) > maxSearched {
		return &ReadBack{Tool: l.tool, Failed: true}
	}
	if asObject(data) == nil && asList(data) == nil {
		return w.locateInProse(l, asked, answer)
	}
	records := w.records(data, true, 0)
	for _, r := range records {
		var c comparison
		w.compare(&c, w.sent, r.fields, 0)
		shown := answer
		if r.listed {
			shown = &mcpclient.Result{Structured: r.raw}
		}
		same, other := w.identifies(r.fields)
		byID := same && (w.certain || c.longestHeld || c.longestCut)
		fits := !other && c.overlaps() || w.answeredWith(r.fields)
		byRequest := !r.listed && (asked && fits || l.configured && len(records) == 1)
		switch {
		case byID || byRequest:
			return &ReadBack{Tool: l.tool, Record: shown, Differs: c.differs, Holds: c.holds()}
		case !other && c.alike():
			found.addAlike(shown)
		}
	}
	return found
}

// locateInProse takes the whole text for a record that was asked for, and else looks for a line with all the values.
func (w written) locateInProse(l lookup, asked bool, answer *mcpclient.Result) *ReadBack {
	found, text := &ReadBack{Tool: l.tool}, Text(answer)
	if c := w.compareProse(text); l.configured || asked && c.overlaps() {
		found.Record, found.Differs, found.Holds = answer, c.differs, c.holds()
		return found
	}
	for line := range strings.Lines(text) {
		if c := w.compareProse(line); c.values > 0 && c.agreed == c.values {
			found.addAlike(&mcpclient.Result{Content: []mcpclient.Content{{Type: "text", Text: line}}})
		}
	}
	return found
}

func (r *ReadBack) addAlike(record *mcpclient.Result) {
	r.Alike++
	r.Holds = true
	if r.Record = record; r.Alike > 1 {
		r.Record = nil
	}
}

var blank = regexp.MustCompile(`\{(\w+)\}`)

// configuredRead fills in the blanks of the admin's read for a tool.
func configuredRead(reads map[string]string, tool string, returned, given object) (typed string, ok bool) {
	for _, pattern := range slices.Sorted(maps.Keys(reads)) {
		if !(config.List{pattern}).Matches(tool) {
			continue
		}
		name, blanks, _ := strings.Cut(reads[pattern], " ")
		arguments := map[string]json.RawMessage{}
		ok = true
		for pair := range strings.FieldsSeq(blanks) {
			key, value, _ := strings.Cut(pair, "=")
			arguments[key] = fillBlank(value, returned, given)
			ok = ok && arguments[key] != nil
		}
		// As JSON, so that a value from the server stays one value whatever it holds.
		if encoded, err := json.Marshal(arguments); ok && err == nil {
			return name + " " + string(encoded), true
		}
	}
	return "", false
}

// fillBlank returns the field that "{name}" stands for, from a write's result or else its arguments,
// or nil if neither has it. Any other value stands for itself.
func fillBlank(value string, returned, given object) json.RawMessage {
	if field := blank.FindStringSubmatch(value); field != nil {
		if found := returned.find(field[1]); found != nil {
			return found
		}
		return given.find(field[1])
	}
	if json.Valid([]byte(value)) {
		return json.RawMessage(value)
	}
	text, _ := json.Marshal(value) // A string always encodes.
	return text
}

// RelatedReads names the read-only tools that concern the same kind of record as a write.
func RelatedReads(catalog *mcpclient.Catalog, write string) (names []string) {
	for _, tool := range catalog.Tools {
		if reads(tool, kindOf(write)) {
			names = append(names, tool.Name)
		}
	}
	return names
}
