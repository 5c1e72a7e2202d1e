package interpret

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"valet/conversation/form"
	"valet/conversation/naming"
	"valet/internal/config"
	"valet/internal/loose"
	"valet/mcpclient"
)

// Written is what is known of the record that a write concerned.
type Written struct {
	tool string
	link []Lookup // The read of the first resource that the answer links to, if any.

	kind   []string     // What it is, in words: ["issue", "comment"].
	sent   loose.Object // The write's arguments.
	answer loose.Object // The server's answer, if that is JSON.

	ids     loose.Object // By field name, such as "note_id", "number" or "id".
	certain bool         // The ids are this record's, and not perhaps those of the one that it was added to.
}

var wrappers = []string{"result", "results", "data", "item", "items", "record"}

// NewWritten takes a write and its result, which is nil if none came.
func NewWritten(tool string, arguments json.RawMessage, result *Result) Written {
	w := Written{tool: tool, kind: kindOf(tool), sent: loose.AsObject(arguments), ids: loose.Object{}}
	creates := nameWords(tool).Has(naming.Creating...)
	last := len(w.kind) - 1
	isLastWord := func(key string) bool { return singular(loose.Fold(key)) == w.kind[last] }
	if !creates && last > 0 && slices.ContainsFunc(w.sent.Keys(), isLastWord) {
		w.kind = w.kind[:last] // update_issue_title changes an issue.
	}
	if result != nil {
		isLink := func(c mcpclient.Content) bool { return c.Type == "resource_link" }
		if i := slices.IndexFunc(result.Content, isLink); i >= 0 {
			w.link = []Lookup{{URI: result.Content[i].URI}}
		}
	}
	if result != nil && len(result.Structured) <= maxSearched {
		w.answer = loose.AsObject(result.Structured)
		for _, record := range w.records(result.Structured, false, 0) {
			if ids := w.idsOf(record.fields); len(ids) > 0 {
				if len(w.ids) > 0 { // Several records were written.
					return Written{tool: tool, link: w.link}
				}
				w.ids, w.certain = ids, record.named || w.echoedBy(record.fields)
			}
		}
	}
	for key, id := range w.idsOf(w.sent) {
		if !creates || !isBareID(key) { // The id given to add_note may be the investor's.
			maps.DeleteFunc(w.ids, func(old string, _ json.RawMessage) bool { return w.idWord(old) == w.idWord(key) })
			w.ids[key], w.certain = id, true
		}
	}
	w.certain = w.certain || slices.ContainsFunc(w.ids.Keys(), func(key string) bool { return !isBareID(key) })
	return w
}

// echoedBy reports whether a record has what was sent, under the same names. Its parent may have the values too.
func (w Written) echoedBy(fields loose.Object) bool {
	var c comparison
	w.compare(&c, w.sent, fields, 0)
	return c.alike() && !slices.ContainsFunc(w.sent.Keys(), func(key string) bool { return fields.Key(key) == "" })
}

func isBareID(field string) bool { return slices.Contains(idWords, loose.Fold(field)) }

// idWord returns "id" for a field such as "id" or "noteId" that identifies this kind of record, and "" for any other.
func (w Written) idWord(field string) string {
	for _, word := range idWords {
		if owner, ok := strings.CutSuffix(loose.Fold(field), word); ok && (owner == "" || w.isKind(owner)) {
			return word
		}
	}
	return ""
}

// isKind reports whether a folded name is that of this kind of record, with or without its first words.
func (w Written) isKind(name string) bool {
	for i := range w.kind {
		if singular(name) == strings.Join(w.kind[i:], "") {
			return true
		}
	}
	return false
}

func (w Written) idsOf(record loose.Object) loose.Object {
	ids := loose.Object{}
	for key, value := range record {
		if w.idWord(key) != "" && loose.Text(value) != "" {
			ids[key] = value
		}
	}
	return ids
}

// idFor returns the written record's id in the form that an argument asks for, or nil.
func (w Written) idFor(argument string) json.RawMessage {
	if word := w.idWord(argument); word != "" {
		for _, key := range w.ids.Keys() {
			if w.idWord(key) == word {
				return w.ids[key]
			}
		}
	}
	return nil
}

// Lookup is a read that may show the written record.
type Lookup struct {
	Tool      string       // Empty for a resource.
	URI       string       // Of the resource.
	Typed     string       // The admin's read, as it would be typed after /call.
	Arguments loose.Object // Those that it shares with the write say where the record is, not what it holds.
	byID      bool
}

// Lookups returns, best first, a link in the result, the tools that take the record's id, and those that list its kind.
func (w Written) Lookups(tools []mcpclient.Tool) Guess[[]Lookup] {
	var byID, lists []Lookup
	for _, tool := range tools {
		if l, ok := w.lookupWith(tool); ok && l.byID {
			byID = append(byID, l)
		} else if ok {
			lists = append(lists, l)
		}
	}
	return guess(slices.Concat(w.link, byID, lists))
}

// lookupWith reports whether a tool reads this kind of record, and needs only its id and what the write was given.
func (w Written) lookupWith(tool mcpclient.Tool) (Lookup, bool) {
	if !reads(tool, w.kind) || len(w.ids) == 0 && len(w.sent) == 0 {
		return Lookup{}, false
	}
	l, arguments := Lookup{Tool: tool.Name}, json.RawMessage(`{}`)
	for _, required := range loose.AsList(loose.AsObject(tool.Schema)["required"]) {
		key := loose.String(required)
		value := w.idFor(key)
		l.byID = l.byID || value != nil
		if value == nil && w.idWord(key) == "" {
			value = w.sent.Get(key)
		}
		var err error
		arguments, err = form.Set(tool.Schema, arguments, key, loose.Text(value))
		if err != nil || loose.Text(value) == "" {
			return Lookup{}, false
		}
	}
	l.Arguments = loose.AsObject(arguments)
	return l, true
}

func reads(tool mcpclient.Tool, kind []string) bool {
	return tool.ReadOnly && len(kind) > 0 && slices.Equal(kindOf(tool.Name), kind)
}

// RelatedReads names the read-only tools that concern the same kind of record as a write.
func RelatedReads(catalog *mcpclient.Catalog, write string) Guess[[]string] {
	var names []string
	for _, tool := range catalog.Tools {
		if reads(tool, kindOf(write)) {
			names = append(names, tool.Name)
		}
	}
	return guess(names)
}

var blankPattern = regexp.MustCompile(`\{(\w+)\}`)

// Configured returns the admin's read for the write, with its blanks filled in, or nil.
func (w Written) Configured(reads map[string]string) []Lookup {
	for _, pattern := range slices.Sorted(maps.Keys(reads)) {
		if !(config.List{pattern}).Matches(w.tool) {
			continue
		}
		name, blanks, _ := strings.Cut(reads[pattern], " ")
		arguments, filled := loose.Object{}, true
		for pair := range strings.FieldsSeq(blanks) {
			key, value, _ := strings.Cut(pair, "=")
			arguments[key] = fillBlank(value, w.answer, w.sent)
			filled = filled && arguments[key] != nil
		}
		if filled { // As JSON, so that a value from the server stays one value whatever it holds.
			return []Lookup{{Tool: name, Typed: name + " " + string(arguments.Encode())}}
		}
	}
	return nil
}

// fillBlank returns the field that "{name}" stands for, from a write's result or else its arguments,
// or nil if neither has it. Any other value stands for itself.
func fillBlank(value string, returned, given loose.Object) json.RawMessage {
	if field := blankPattern.FindStringSubmatch(value); field != nil {
		if found := returned.Find(field[1]); found != nil {
			return found
		}
		return given.Find(field[1])
	}
	if json.Valid([]byte(value)) {
		return json.RawMessage(value)
	}
	text, _ := json.Marshal(value) // A string always encodes.
	return text
}
