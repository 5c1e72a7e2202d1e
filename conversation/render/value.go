package render

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"valet/conversation/phrase"
	"valet/internal/loose"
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
}

var tolerant = []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}

func newReader(data []byte) *reader {
	return &reader{Decoder: jsontext.NewDecoder(bytes.NewBuffer(data), tolerant...), data: data}
}

// more reports whether the open object or array has another member.
func (r *reader) more() bool {
	kind := r.PeekKind()
	return kind != '}' && kind != ']' && kind != 0
}

// ahead returns a second decoder, just inside the object or array that comes next.
func (r *reader) ahead(size int) *jsontext.Decoder {
	next := bytes.TrimLeft(r.data[r.InputOffset():], " \t\r\n,:")
	if r.peeker == nil {
		r.peeker = new(jsontext.Decoder)
	}
	r.peeker.Reset(bytes.NewBuffer(next[:min(size, len(next))]), r.Options())
	_, _ = r.peeker.ReadToken() // A failure shows again at the next read.
	return r.peeker
}

var titleKeys = append(slices.Clip(loose.NameKeys), "subject")

// title finds the field that names the object that comes next.
func (r *reader) title() (key, title string) {
	keys := titleKeys
	for fields := r.ahead(lookahead); len(keys) > 0 && fields.PeekKind() == '"'; {
		name, err := fields.ReadValue()
		if err != nil {
			break
		}
		rank := slices.Index(keys, string(name[1:len(name)-1]))
		if rank < 0 || fields.PeekKind() != '"' {
			if fields.SkipValue() != nil {
				break
			}
		} else if value, err := fields.ReadToken(); err == nil {
			if words := value.String(); len(words) <= maxTitle && strings.TrimSpace(words) != "" {
				key, title, keys = keys[rank], words, keys[:rank]
			}
		}
	}
	return key, title
}

// scalar words a string, number, boolean or null, under the label of its field.
func scalar(label string, token jsontext.Token) string {
	switch token.Kind() {
	case 'n':
		return ""
	case 't':
		return phrase.ValueTrue.String()
	case 'f':
		return phrase.ValueFalse.String()
	case '0':
		return number(label, token.String())
	}
	return timeInWords(token.String())
}

// timeInWords rewrites a date and time in ISO 8601, and leaves any other text alone.
func timeInWords(words string) string {
	if len(words) >= len(time.DateTime) && words[10] == 'T' {
		if t, err := time.Parse(time.RFC3339, words); err == nil {
			return moment(t) + " " + strings.TrimSuffix("UTC"+t.Format("-07:00"), "+00:00")
		}
		if t, err := time.Parse("2006-01-02T15:04:05", words); err == nil {
			return moment(t)
		}
	}
	return words
}

func moment(t time.Time) string {
	return strings.TrimSuffix(t.Format("2 Jan 2006, 15:04:05.999999999"), ":00")
}

// Summary says what a JSON value is in one safe line. An object that has a name is just that name.
func Summary(value json.RawMessage, maxRunes int) string {
	return Line(newReader(value).summary("", chunkSize+4*maxRunes, 0), maxRunes)
}

// summary words the next value, and stops reading once it has more than room bytes.
func (r *reader) summary(label string, room, depth int) string {
	kind := r.PeekKind()
	if kind == '{' {
		if _, title := r.title(); title != "" && r.SkipValue() == nil {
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
		return scalar(label, token)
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
		return phrase.NoItems.String()
	case len(members) > 1 && kind == '{' && depth > 0:
		return "(" + words + ")"
	default:
		return words
	}
}
