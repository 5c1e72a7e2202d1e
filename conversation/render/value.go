package render

import (
	"cmp"
	"encoding/json"
	"strings"

	"valet/conversation/phrase"
	"valet/conversation/record"
	"valet/internal/locale"
	"valet/internal/loose"
)

const (
	// maxDepth is how many levels of JSON are shown.
	maxDepth = 24
	// lookahead is how many bytes of a record are searched for its name.
	lookahead = 4 << 10
	maxTitle  = 200
)

// scalar words a string, number, boolean or null, under the label of its field.
func (v Viewer) scalar(label string, value json.RawMessage) string {
	words, _ := loose.Scalar(value)
	switch shown, isTime := v.time(label, words, true); {
	case string(value) == "true":
		return phrase.ValueTrue.In(v.Language)
	case string(value) == "false":
		return phrase.ValueFalse.In(v.Language)
	case isTime && value[0] == '"':
		return shown
	case isTime: // A number keeps every digit, since only its label and its size suggest a time.
		return words + " (" + shown + ")"
	}
	return words
}

// Summary says what a JSON value is in one safe line. An object that has a name is just that name.
func Summary(value json.RawMessage, maxRunes int, language locale.Language) string {
	return Line(Viewer{Language: language}.summary(loose.NewReader(value), "", chunkSize+4*maxRunes, 0), maxRunes)
}

// summary words the next value, and stops reading once it has more than room bytes.
func (v Viewer) summary(r *loose.Reader, label string, room, depth int) string {
	kind := r.Kind()
	switch title, _ := record.Name(r.Peek(lookahead)); {
	case kind != '{' && kind != '[':
		return v.scalar(label, r.Value())
	case title != "" || depth > maxDepth:
		r.Value()
		return cmp.Or(title, "…")
	}
	var members []string
	for key := range r.Entries {
		lead := ""
		if kind == '{' {
			label = strings.ReplaceAll(key, "_", " ")
			lead = label + ": "
		}
		if words := v.summary(r, label, room, depth+1); words != "" {
			members = append(members, lead+words)
			room -= len(words)
		}
		if room <= 0 {
			break
		}
	}
	switch words := strings.Join(members, ", "); {
	case words == "" && kind == '[':
		return phrase.NoItems.In(v.Language)
	case len(members) > 1 && kind == '{' && depth > 0:
		return "(" + words + ")"
	default:
		return words
	}
}
