package interpret

import (
	"encoding/json"
	"html"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"valet/conversation/render"
	"valet/internal/loose"
	"valet/internal/nearest"
	"valet/mcpclient"
)

// ReadBack is what a fresh read shows of the record that a write concerned.
type ReadBack struct {
	Tool   string // The last that was tried, or "" for a link.
	Failed bool   // It brought no answer that can be searched.

	Record  *Result          // The one that has its id, or that the server was asked for.
	Differs []string         // The arguments for which Record holds something else than was sent.
	Alike   Guess[[]*Result] // Without a Record, those that have the values that were sent. They may be older.
	Holds   Guess[bool]      // What was sent is there. A record that was to be deleted is found, and holds nothing.
}

// Found reports whether the record, or one like it, is there.
func (r *ReadBack) Found() bool { return r != nil && (r.Record != nil || r.Alike.Likely != nil) }

// maxSearched bounds the bytes of an answer, since taking one apart needs many times its size.
const maxSearched = 1 << 20

// Locate finds the written record in the answer to a lookup, by its id or else by its values.
func (w Written) Locate(l Lookup, answer *Result) *ReadBack {
	found := &ReadBack{Tool: l.Tool}
	asked := l.Typed != "" || l.byID && w.certain // The server was asked for this very record.
	w.sent = maps.Clone(w.sent)
	maps.DeleteFunc(w.sent, func(key string, _ json.RawMessage) bool { return l.Arguments.Key(key) != "" })

	data := answer.Structured
	if data == nil {
		data = json.RawMessage(answer.Text())
	}
	if len(data) > maxSearched || answer.Outcome == Failed {
		return &ReadBack{Tool: l.Tool, Failed: true}
	}
	if loose.AsObject(data) == nil && loose.AsList(data) == nil {
		return w.locateInProse(l, asked, answer)
	}
	records := w.records(data, true, 0)
	for _, r := range records {
		var c comparison
		w.compare(&c, w.sent, r.fields, 0)
		shown := answer
		if r.listed {
			shown = &Result{Result: mcpclient.Result{Structured: r.raw}}
		}
		same, other := w.identifies(r.fields)
		byID := same && (w.certain || c.longestHeld || c.longestCut)
		fits := !other && c.overlaps() || w.answeredWith(r.fields)
		byRequest := !r.listed && (asked && fits || l.Typed != "" && len(records) == 1)
		switch {
		case byID || byRequest:
			return &ReadBack{Tool: l.Tool, Record: shown, Differs: c.differs, Holds: guess(c.holds())}
		case !other && c.alike():
			found.addAlike(shown)
		}
	}
	return found
}

// locateInProse takes the whole text for a record that was asked for, and else looks for a line with all the values.
func (w Written) locateInProse(l Lookup, asked bool, answer *Result) *ReadBack {
	found, text := &ReadBack{Tool: l.Tool}, answer.Text()
	if c := w.compareProse(text); l.Typed != "" || asked && c.overlaps() {
		found.Record, found.Differs, found.Holds = answer, c.differs, guess(c.holds())
		return found
	}
	for line := range strings.Lines(text) {
		if c := w.compareProse(line); c.values > 0 && c.agreed == c.values {
			found.addAlike(&Result{Result: mcpclient.Result{Content: []mcpclient.Content{{Type: "text", Text: line}}}})
		}
	}
	return found
}

func (r *ReadBack) addAlike(record *Result) {
	r.Alike.Likely, r.Holds = append(r.Alike.Likely, record), guess(true)
}

// match is an object in an answer that may be the written record.
type match struct {
	raw    json.RawMessage
	fields loose.Object
	named  bool // It stands under the name of its kind.
	listed bool
}

// records returns the objects in an answer, less their envelopes.
// A record's other members, such as a note's investor, are left out.
func (w Written) records(value json.RawMessage, anyList bool, depth int) (found []match) {
	for _, item := range loose.AsList(value) {
		fields := loose.AsObject(item)
		if fields == nil { // A list of plain values.
			fields = loose.Object{"": item}
		}
		found = append(found, match{raw: item, fields: fields, listed: true})
	}
	fields := loose.AsObject(value)
	if fields == nil {
		return found
	}
	itself := match{raw: value, fields: fields}
	if depth == loose.SearchDepth || len(w.idsOf(fields)) > 0 {
		return []match{itself}
	}
	envelope := false
	for _, key := range fields.Keys() {
		named, isList := w.isKind(loose.Fold(key)), fields[key][0] == '['
		wraps := (named || slices.Contains(wrappers, loose.Fold(key))) && (isList || fields[key][0] == '{')
		if wraps || anyList && isList {
			for _, inner := range w.records(fields[key], anyList, depth+1) {
				inner.named = inner.named || named
				found = append(found, inner)
			}
		}
		envelope = envelope || wraps
	}
	if !envelope {
		found = append(found, itself)
	}
	return found
}

// identifies reports whether a record has the written one's id, or else whether it has another.
func (w Written) identifies(fields loose.Object) (same, other bool) {
	for key, id := range w.idsOf(fields) {
		if ours := w.idFor(key); ours != nil && sameID(loose.Text(ours), loose.Text(id)) {
			return true, false
		} else if ours != nil {
			other = true
		}
	}
	return false, other
}

// answeredWith reports whether a record has the id that the write's answer gave.
// A write may name its record by a short key, where the server's answers have the id.
func (w Written) answeredWith(fields loose.Object) bool {
	w.ids = w.idsOf(w.answer)
	same, _ := w.identifies(fields)
	return same
}

// comparison is how a record stands to what a write sent.
type comparison struct {
	values  int      // How many were sent.
	agreed  int      // How many the record holds.
	differs []string // The arguments for which it holds something else.

	longest     int  // The length of the longest value, which tells the most.
	longestHeld bool // The record holds that one to the letter.
	longestCut  bool // It holds only the start of it.
}

// alike reports whether the values alone mark a record as one that this write would have made.
func (c comparison) alike() bool { return c.differs == nil && c.longestHeld && 2*c.agreed > c.values }

func (c comparison) holds() bool { return c.agreed > 0 && c.differs == nil }

// overlaps reports whether the record has anything in common with the write, as an error message would not.
func (c comparison) overlaps() bool { return c.agreed > 0 || c.differs != nil }

// compare adds the arguments in sent, which may stand in the record under their own names or under others.
func (w Written) compare(c *comparison, sent, record loose.Object, depth int) {
	anywhere := sync.OnceValue(func() []string { return loose.Leaves(record.Encode(), loose.SearchDepth) })
	for _, key := range sent.Keys() {
		value := sent[key]
		if list := loose.AsList(value); len(list) == 1 && loose.AsObject(list[0]) != nil {
			value = list[0] // A batch of one.
		}
		stored, present := storedAs(record, key)
		if nested := loose.AsObject(value); nested != nil && depth < loose.SearchDepth {
			if within := loose.AsObject(stored); within != nil {
				w.compare(c, nested, within, depth+1)
			} else {
				w.compare(c, nested, record, depth+1)
			}
			continue
		}
		wanted := loose.Leaves(value, 1)
		if len(wanted) == 0 || w.idWord(key) != "" || !isContent(key, value) {
			continue
		}
		held := loose.Leaves(stored, loose.SearchDepth)
		if !present {
			held = anywhere()
		}
		exact := !slices.ContainsFunc(wanted, func(one string) bool {
			return !slices.ContainsFunc(held, func(other string) bool { return sameValue(one, other) })
		})
		c.values++
		if !exact && present && w.resolved(key, value, stored) {
			c.agreed++
			continue
		}
		if len(value) > c.longest {
			c.longest, c.longestHeld = len(value), exact
			c.longestCut = isStartOf(loose.Text(value), loose.Text(stored))
		}
		if exact {
			c.agreed++
		} else if present {
			c.differs = append(c.differs, key)
		}
	}
}

// isStartOf reports whether stored is what a limit on length would leave of sent.
func isStartOf(sent, stored string) bool {
	stored = strings.TrimRight(stored, ".… ")
	return stored != "" && strings.HasPrefix(sent, stored)
}

// isContent reports whether a record can be expected to hold an argument as it was sent.
func isContent(key string, value json.RawMessage) bool {
	return !strings.Contains(loose.Fold(key), "idempot") && !strings.HasPrefix(loose.Text(value), "[file ")
}

// storedAs returns a record's field of some name, even if it is null.
func storedAs(record loose.Object, name string) (value json.RawMessage, present bool) {
	for _, level := range []loose.Object{record, loose.AsObject(record.Get("fields", "properties", "attributes"))} {
		for key, value := range level {
			if loose.Fold(key) == loose.Fold(name) {
				return value, true
			}
		}
	}
	return nil, false
}

// resolved reports whether the server has put a full name in place of a part of it, as "Kestrel Capital" for "Kestrel".
// Its answer to the write must say so too. If none came, only a field that refers to something else counts.
func (w Written) resolved(key string, sent, stored json.RawMessage) bool {
	if !nearest.WordsOf(loose.Text(stored)).Has(loose.Text(sent)) {
		return false
	}
	if w.answer != nil {
		return loose.Text(w.answer.Find(key)) == loose.Text(stored)
	}
	isProse := nameWords(key).Has(
		"name", "title", "text", "body", "content", "note", "comment", "description", "message", "summary")
	return !w.isKind(loose.Fold(key)) && !isProse
}

// sameValue overlooks what servers commonly normalise:
// letter case, spacing, HTML escapes, and the form of a number, a time or a UUID.
func sameValue(sent, stored string) bool {
	words := func(text string) []string { return strings.Fields(html.UnescapeString(text)) }
	if sameID(sent, stored) || slices.EqualFunc(words(sent), words(stored), strings.EqualFold) {
		return true
	}
	if strings.Contains(sent+stored, ".") { // Whole numbers may be ids that a float cannot tell apart.
		one, err1 := strconv.ParseFloat(sent, 64)
		other, err2 := strconv.ParseFloat(stored, 64)
		if err1 == nil && err2 == nil {
			return one == other
		}
	}
	one, err1 := time.Parse(time.RFC3339, sent)
	other, err2 := time.Parse(time.RFC3339, stored)
	isItsStart := len(sent) >= len(time.DateOnly) && strings.HasPrefix(stored, sent)
	return err2 == nil && (err1 == nil && one.Equal(other) || isItsStart)
}

var uuidForm = regexp.MustCompile(`^[[:xdigit:]]{8}(-?[[:xdigit:]]{4}){3}-?[[:xdigit:]]{12}$`)

// sameID overlooks only the dashes and letter case of a UUID.
func sameID(one, other string) bool {
	return one == other || uuidForm.MatchString(one) && loose.Fold(one) == loose.Fold(other)
}

// compareProse compares a record that came as text. An argument differs if the text has its name and not its value.
func (w Written) compareProse(text string) (c comparison) {
	said := nearest.WordsOf(text)
	for _, key := range w.sent.Keys() {
		value := loose.Text(w.sent[key])
		if value == "" || w.idWord(key) != "" || !isContent(key, w.sent[key]) {
			continue
		}
		c.values++
		switch {
		case said.Has(value):
			c.agreed++
		case !w.isKind(loose.Fold(key)) && said.Has(render.Label(key)):
			c.differs = append(c.differs, key)
		}
	}
	return c
}

// SameArguments guesses whether two calls of a tool ask for the same thing. It serves a warning, so it overlooks
// letter case, punctuation, idempotency keys and which upload of a file is meant.
func SameArguments(one, other json.RawMessage) Guess[bool] {
	gist := func(arguments json.RawMessage) map[string]nearest.Words {
		words := map[string]nearest.Words{}
		for key, value := range loose.AsObject(arguments) {
			if isContent(key, value) {
				leaves := slices.Sorted(slices.Values(loose.Leaves(value, maxDepth)))
				words[key] = nearest.WordsOf(strings.Join(leaves, " "))
			}
		}
		return words
	}
	return guess(maps.Equal(gist(one), gist(other)))
}
