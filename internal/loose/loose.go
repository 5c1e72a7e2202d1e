// Package loose reads JSON whose shape is not known in advance. A value of another shape than the one asked for,
// or one that is not JSON, reads as empty. What is returned points into the input, so neither may be changed.
package loose

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
	// The MCP SDK's own parser. It is several times faster than encoding/json on a large result, but recursive.
	fastjson "github.com/segmentio/encoding/json"

	"valet/internal/nearest"
)

// Object is one level of a JSON object.
type Object map[string]json.RawMessage

// AsObject is nil for anything but an object, and for one with more than MaxEntries.
func AsObject(raw json.RawMessage) Object {
	object := map[string]json.RawMessage{} // The parser would make a far larger one.
	if !decodeLevel(raw, '{', &object) {
		return nil
	}
	return object
}

// AsList is nil for anything but an array, and for one with more than MaxEntries.
func AsList(raw json.RawMessage) []json.RawMessage {
	list := []json.RawMessage{}
	if !decodeLevel(raw, '[', &list) {
		return nil
	}
	return list
}

func decodeLevel[T any](raw []byte, opening byte, target *T) bool {
	raw = bytes.TrimSpace(raw)
	if len(raw) == 0 || raw[0] != opening || !fitsParser(raw) {
		return false
	}
	rest, err := fastjson.Parse(raw, target, fastjson.DontCopyRawMessage)
	return err == nil && len(rest) == 0
}

// Decode is json.Unmarshal that copies no RawMessage. It recurses, so give it only what DeeperThan has checked.
func Decode[T any](raw json.RawMessage, target *T) error {
	_, err := fastjson.Parse(raw, target, fastjson.DontCopyRawMessage)
	return err
}

// Keys returns the object's keys, sorted.
func (o Object) Keys() []string { return slices.Sorted(maps.Keys(o)) }

// Encode returns the object as compact JSON, with its keys sorted.
func (o Object) Encode() json.RawMessage {
	encoded, _ := json.Marshal(o) // Its members were decoded before.
	return encoded
}

// IsObject reports whether a value that is known to be JSON is an object.
func IsObject(raw json.RawMessage) bool { return len(raw) > 0 && raw[0] == '{' }

// IsList reports whether a value that is known to be JSON is an array.
func IsList(raw json.RawMessage) bool { return len(raw) > 0 && raw[0] == '[' }

// Quote returns text as a JSON string.
func Quote(text string) json.RawMessage {
	quoted, _ := jsontext.AppendQuote(nil, text) // It replaces invalid UTF-8.
	return quoted
}

// Present reports whether there is a value, and it is not null.
func Present(raw json.RawMessage) bool { return len(raw) > 0 && string(raw) != "null" }

// IsSet reports whether a value is more than null, false, zero or empty.
func IsSet(raw json.RawMessage) bool {
	const roomForSpaces = 32
	unset := []string{"", "null", "false", "0", `""`, "[]", "{}"}
	return len(raw) > roomForSpaces || !slices.Contains(unset, nearest.Fold(string(raw)))
}

// String is empty for anything but a string.
func String(raw json.RawMessage) string {
	if len(raw) == 0 || raw[0] != '"' {
		return ""
	}
	// Much faster on a long text than fastjson. Its only error here is invalid Unicode, which it has replaced.
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(raw)), raw)
	return unsafe.String(unsafe.SliceData(text), len(text)) //nolint:gosec // Unshared, and it may be megabytes.
}

// Scalar spells out a string, number or boolean.
func Scalar(raw json.RawMessage) (text string, ok bool) {
	switch {
	case !Present(raw), raw[0] == '{', raw[0] == '[':
		return "", false
	case raw[0] == '"':
		return String(raw), true
	}
	return string(raw), true
}

// Text is a string's text or a number's digits, as a name or an id may be either. It is empty for anything else.
func Text(raw json.RawMessage) string {
	if string(raw) == "true" || string(raw) == "false" {
		return ""
	}
	text, _ := Scalar(raw)
	return text
}

// Integer reads a whole number, quoted or not.
func Integer(raw json.RawMessage) (int64, bool) {
	number, err := strconv.ParseFloat(Text(raw), 64)
	return int64(number), err == nil && number == float64(int64(number))
}

// Unwrap returns the value in {"result": …}, which Python servers put around one that is not an object.
// It is nil if anything else stands in that object, even the same key again.
func Unwrap(raw json.RawMessage) json.RawMessage {
	for _, token := range []string{"{", `"result"`, ":"} {
		var found bool
		if raw, found = bytes.CutPrefix(bytes.TrimSpace(raw), []byte(token)); !found {
			return nil
		}
	}
	value, closed := bytes.CutSuffix(raw, []byte("}"))
	if !closed || TooDeep(value) || !fastjson.Valid(value) {
		return nil
	}
	return bytes.TrimSpace(value)
}
