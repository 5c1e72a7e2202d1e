package action

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"valet/conversation/render"
	"valet/mcpclient"
)

// written is what is known of the record that a write concerned.
type written struct {
	kind   []string // What it is, in words: ["issue", "comment"].
	sent   object   // The write's arguments.
	answer object   // The server's answer, if that is JSON.

	ids     object // By field name, such as "note_id", "number" or "id".
	certain bool   // The ids are this record's, and not perhaps those of the one that it was added to.
}

var (
	creatingVerbs = []string{"add", "create", "post", "append", "attach", "insert", "log", "new", "submit", "send"}
	otherVerbs    = []string{
		"get", "list", "find", "search", "query", "read", "retrieve", "fetch", "show", "view",
		"update", "edit", "patch", "put", "set", "save", "write", "upsert", "delete", "remove", "batch",
	}
	idWords  = []string{"id", "gid", "uuid", "number", "key"}
	wrappers = []string{"result", "results", "data", "item", "items", "record"}
)

// kindOf returns what a tool acts on: ["note"] for "add_note", "listNotes" and "note_read".
func kindOf(tool string) (kind []string) {
	words := strings.Fields(phrase(render.Label(tool)))
	for _, word := range words {
		if !slices.Contains(creatingVerbs, word) && !slices.Contains(otherVerbs, word) && word != "a" && word != "an" {
			kind = append(kind, singular(word))
		}
	}
	if len(kind) == len(words) && len(kind) > 1 { // It starts with a verb that we do not know.
		return kind[1:]
	}
	return kind
}

func singular(word string) string {
	if stem, ok := strings.CutSuffix(word, "ies"); ok {
		return stem + "y"
	}
	for _, ending := range []string{"ch", "sh", "x", "ss", "us"} {
		if stem := strings.TrimSuffix(word, "es"); strings.HasSuffix(stem, ending) {
			return stem
		}
	}
	return strings.TrimSuffix(word, "s")
}

func newWritten(call Call, result *mcpclient.Result) written {
	w := written{kind: kindOf(call.Tool), sent: asObject(call.Arguments), ids: object{}}
	creates := says(phrase(render.Label(call.Tool)), creatingVerbs...)
	if last := len(w.kind) - 1; !creates && last > 0 && slices.ContainsFunc(w.sent.keys(), func(key string) bool {
		return singular(fold(key)) == w.kind[last]
	}) {
		w.kind = w.kind[:last] // update_issue_title changes an issue.
	}
	if result != nil && len(result.Structured) <= maxSearched {
		w.answer = asObject(result.Structured)
		for _, record := range w.records(result.Structured, false, 0) {
			if ids := w.idsOf(record.fields); len(ids) > 0 {
				if len(w.ids) > 0 { // Several records were written.
					return written{}
				}
				w.ids, w.certain = ids, record.named || w.echoedBy(record.fields)
			}
		}
	}
	for key, id := range w.idsOf(w.sent) {
		if !creates || !isBareID(key) { // The id given to add_note may be the investor's.
			maps.DeleteFunc(w.ids, func(answered string, _ json.RawMessage) bool { return w.idWord(answered) == w.idWord(key) })
			w.ids[key], w.certain = id, true
		}
	}
	w.certain = w.certain || slices.ContainsFunc(w.ids.keys(), func(key string) bool { return !isBareID(key) })
	return w
}

// echoedBy reports whether a record has what was sent, under the same names. Its parent may have the values too.
func (w written) echoedBy(fields object) bool {
	var c comparison
	w.compare(&c, w.sent, fields, 0)
	return c.alike() && !slices.ContainsFunc(w.sent.keys(), func(key string) bool { return fields.key(key) == "" })
}

func isBareID(field string) bool { return slices.Contains(idWords, fold(field)) }

// idWord returns "id" for a field such as "id" or "noteId" that identifies this kind of record, and "" for any other.
func (w written) idWord(field string) string {
	for _, word := range idWords {
		if owner, ok := strings.CutSuffix(fold(field), word); ok && (owner == "" || w.isKind(owner)) {
			return word
		}
	}
	return ""
}

// isKind reports whether a folded name is that of this kind of record, with or without its first words.
func (w written) isKind(name string) bool {
	for i := range w.kind {
		if singular(name) == strings.Join(w.kind[i:], "") {
			return true
		}
	}
	return false
}

func (w written) idsOf(record object) object {
	ids := object{}
	for key, value := range record {
		if w.idWord(key) != "" && scalar(value) != "" {
			ids[key] = value
		}
	}
	return ids
}

// idFor returns the written record's id in the form that an argument asks for, or nil.
func (w written) idFor(argument string) json.RawMessage {
	if word := w.idWord(argument); word != "" {
		for _, key := range w.ids.keys() {
			if w.idWord(key) == word {
				return w.ids[key]
			}
		}
	}
	return nil
}

// record is an object in an answer that may be the written record.
type record struct {
	raw    json.RawMessage
	fields object
	named  bool // It stands under the name of its kind.
	listed bool
}

// records returns the objects in an answer, less their envelopes.
// A record's other members, such as a note's investor, are left out.
func (w written) records(value json.RawMessage, anyList bool, depth int) (found []record) {
	for _, item := range asList(value) {
		fields := asObject(item)
		if fields == nil { // A list of plain values.
			fields = object{"": item}
		}
		found = append(found, record{raw: item, fields: fields, listed: true})
	}
	fields := asObject(value)
	if fields == nil {
		return found
	}
	itself := record{raw: value, fields: fields}
	if depth == searchDepth || len(w.idsOf(fields)) > 0 {
		return []record{itself}
	}
	envelope := false
	for _, key := range fields.keys() {
		named, isList := w.isKind(fold(key)), fields[key][0] == '['
		wraps := (named || slices.Contains(wrappers, fold(key))) && (isList || fields[key][0] == '{')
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
func (w written) identifies(fields object) (same, other bool) {
	for key, id := range w.idsOf(fields) {
		if ours := w.idFor(key); ours != nil && sameID(scalar(ours), scalar(id)) {
			return true, false
		} else if ours != nil {
			other = true
		}
	}
	return false, other
}

// answeredWith reports whether a record has the id that the write's answer gave.
// A write may name its record by a short key, where the server's answers have the id.
func (w written) answeredWith(fields object) bool {
	w.ids = w.idsOf(w.answer)
	same, _ := w.identifies(fields)
	return same
}
