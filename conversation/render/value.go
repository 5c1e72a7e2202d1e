package render

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"valet/conversation/phrase"
	"valet/conversation/record"
	"valet/internal/locale"
)

const (
	// maxDepth is how many levels of JSON are shown.
	maxDepth = 24
	// lookahead is how many bytes of a record are searched for its name.
	lookahead = 4 << 10
	maxTitle  = 200
)

// reader streams JSON in its own order, without copying it, and can look a short way ahead.
type reader struct {
	*jsontext.Decoder
	data   []byte
	peeker *jsontext.Decoder
	viewer Viewer
}

var tolerant = []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}

func newReader(data []byte, viewer Viewer) *reader {
	return &reader{Decoder: jsontext.NewDecoder(bytes.NewBuffer(data), tolerant...), data: data, viewer: viewer}
}

// more reports whether the open object or array has another member.
func (r *reader) more() bool {
	kind := r.PeekKind()
	return kind != '}' && kind != ']' && kind != 0
}

// next returns the start of the value that comes next.
func (r *reader) next(size int) []byte {
	next := bytes.TrimLeft(r.data[r.InputOffset():], " \t\r\n,:")
	return next[:min(size, len(next))]
}

// ahead returns a second decoder, just inside the object or array that comes next.
func (r *reader) ahead(size int) *jsontext.Decoder {
	if r.peeker == nil {
		r.peeker = new(jsontext.Decoder)
	}
	r.peeker.Reset(bytes.NewBuffer(r.next(size)), r.Options())
	_, _ = r.peeker.ReadToken() // A failure shows again at the next read.
	return r.peeker
}

// title finds the name of the object that comes next, and the keys that hold it.
func (r *reader) title() (title string, keys []string) { return record.Name(r.next(lookahead)) }

// scalar words a string, number, boolean or null, under the label of its field.
func (r *reader) scalar(label string, token jsontext.Token) string {
	switch token.Kind() {
	case 'n':
		return ""
	case 't':
		return phrase.ValueTrue.In(r.viewer.Language)
	case 'f':
		return phrase.ValueFalse.In(r.viewer.Language)
	case '0':
		return r.viewer.number(label, token.String())
	}
	return r.viewer.text(label, token.String())
}

// Summary says what a JSON value is in one safe line. An object that has a name is just that name.
func Summary(value json.RawMessage, maxRunes int, language locale.Language) string {
	return Line(newReader(value, Viewer{Language: language}).summary("", chunkSize+4*maxRunes, 0), maxRunes)
}

// summary words the next value, and stops reading once it has more than room bytes.
func (r *reader) summary(label string, room, depth int) string {
	kind := r.PeekKind()
	if kind == '{' {
		if title, _ := r.title(); title != "" && r.SkipValue() == nil {
			return title
		}
	}
	if depth > maxDepth && r.SkipValue() == nil {
		return "…"
	}
	token, err := r.ReadToken()
	if err != nil {
		return ""
	}
	if kind != '{' && kind != '[' {
		return r.scalar(label, token)
	}
	var members []string
	for room > 0 && r.more() {
		lead := ""
		if kind == '{' {
			key, err := r.ReadToken()
			if err != nil {
				break
			}
			label = strings.ReplaceAll(key.String(), "_", " ")
			lead = label + ": "
		}
		before := r.InputOffset()
		if words := r.summary(label, room, depth+1); words != "" {
			members = append(members, lead+words)
			room -= len(words)
		}
		if r.InputOffset() == before {
			break
		}
	}
	_, _ = r.ReadToken() // The closing bracket, unless nothing more will be read.
	switch words := strings.Join(members, ", "); {
	case words == "" && kind == '[':
		return phrase.NoItems.In(r.viewer.Language)
	case len(members) > 1 && kind == '{' && depth > 0:
		return "(" + words + ")"
	default:
		return words
	}
}
