package loose

import (
	"encoding/json"
	"iter"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
)

// Members yields an object's keys and values in their own order, as far as they can be read.
func Members(raw json.RawMessage) iter.Seq2[string, json.RawMessage] {
	return func(yield func(string, json.RawMessage) bool) {
		if !IsObject(raw) {
			return
		}
		decoder := newDecoder(raw)
		_, _ = decoder.ReadToken() // The opening brace.
		for decoder.PeekKind() == '"' {
			quoted, err := decoder.ReadValue()
			if err != nil {
				return
			}
			key := String(json.RawMessage(quoted))
			value, err := decoder.ReadValue()
			if end := int(decoder.InputOffset()); err != nil || !yield(key, raw[end-len(value):end:end]) {
				return
			}
		}
	}
}

// IsList reports whether a value that is known to be JSON is an array.
func IsList(raw json.RawMessage) bool { return len(raw) > 0 && raw[0] == '[' }

// Quote returns text as a JSON string.
func Quote(text string) json.RawMessage {
	quoted, _ := jsontext.AppendQuote(nil, text) // It replaces invalid UTF-8.
	return quoted
}

// SplitKey returns the words of a key or a tool's name, as in "add_note", "add-note" and "addNote".
func SplitKey(name string) []string {
	var spaced strings.Builder
	letters := []rune(name)
	for i, r := range letters {
		inNumber := i > 0 && i+1 < len(letters) && unicode.IsDigit(letters[i-1]) && unicode.IsDigit(letters[i+1])
		if r == '_' || (r == '-' || r == '.') && !inNumber {
			r = ' '
		}
		if i > 0 && unicode.IsUpper(r) {
			endsAcronym := unicode.IsUpper(letters[i-1]) && i+2 < len(letters) &&
				unicode.IsLower(letters[i+1]) && unicode.IsLower(letters[i+2])
			if endsAcronym || unicode.IsLower(letters[i-1]) {
				spaced.WriteByte(' ')
			}
		}
		spaced.WriteRune(r)
	}
	return strings.Fields(spaced.String())
}
