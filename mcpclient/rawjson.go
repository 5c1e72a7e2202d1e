package mcpclient

import (
	"bytes"
	"encoding/json"
	"strings"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
	// The SDK's own parser. It is several times faster than encoding/json on a large result, but
	// recursive: give it only what nestsDeeperThan has checked.
	fastjson "github.com/segmentio/encoding/json"
)

// decodeInPlace leaves the RawMessages in target pointing into raw.
func decodeInPlace[T any](raw json.RawMessage, target *T) error {
	_, err := fastjson.Parse(raw, target, fastjson.DontCopyRawMessage)
	return err
}

func isObject(raw json.RawMessage) bool { return len(raw) > 0 && raw[0] == '{' }

func isPresent(raw json.RawMessage) bool { return len(raw) > 0 && string(raw) != "null" }

// members is empty for anything but an object, and for one with more than maxEntries.
func members(raw json.RawMessage) map[string]json.RawMessage {
	if tooManyAt(1, raw) {
		return nil
	}
	object := map[string]json.RawMessage{} // The parser would make a far larger one.
	if decodeInPlace(raw, &object) != nil {
		return nil
	}
	return object
}

// items is empty for anything but an array, and for one with more than maxEntries.
func items(raw json.RawMessage) (list []json.RawMessage) {
	if tooManyAt(1, raw) || decodeInPlace(raw, &list) != nil {
		return nil
	}
	return list
}

// stringOf is empty for anything but a string.
func stringOf(raw json.RawMessage) string {
	if len(raw) == 0 || raw[0] != '"' {
		return ""
	}
	// Much faster on a long text than fastjson. Its only error here is invalid Unicode, which it has replaced.
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(raw)), raw)
	return unsafe.String(unsafe.SliceData(text), len(text)) //nolint:gosec // Nothing else has text, and it may be megabytes.
}

// scalarText spells out a string, number or boolean.
func scalarText(raw json.RawMessage) (string, bool) {
	switch {
	case !isPresent(raw), raw[0] == '{', raw[0] == '[':
		return "", false
	case raw[0] == '"':
		return stringOf(raw), true
	}
	return string(raw), true
}

// asDocument returns text as JSON, if it is an object or an array.
func asDocument(text string) (json.RawMessage, bool) {
	text = strings.TrimSpace(text)
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return nil, false
	}
	document := json.RawMessage(text)
	return document, !nestsTooDeep(document) && fastjson.Valid(document)
}

func tooDeep() *Error { return overLimit("the answer is nested more than %d levels deep", maxDepth) }

func tooMany() *Error { return overLimit("the answer has more than %d entries", maxEntries) }

func nestsTooDeep(raw []byte) bool { return nestsDeeperThan(maxDepth, raw) }

func nestsDeeperThan(limit int, raw []byte) bool {
	if bytes.Count(raw, []byte("{"))+bytes.Count(raw, []byte("[")) <= limit {
		return false
	}
	depth, _ := measure(raw, 0)
	return depth > limit
}

// listsTooMany is asked before decoding, since a three-byte entry costs a hundred times that in memory.
func listsTooMany(result []byte) bool { return tooManyAt(2, result) }

// tooIntricate reports whether raw has too many values, at all levels together, to be decoded into a tree.
func tooIntricate(raw []byte) bool { return tooManyAt(anyLevel, raw) }

const anyLevel = -1

func tooManyAt(level int, raw []byte) bool {
	if len(raw) < maxEntries || level != anyLevel && bytes.Count(raw, []byte(",")) < maxEntries {
		return false
	}
	_, entries := measure(raw, level)
	return entries >= maxEntries
}

// measure returns how deeply raw nests, and about how many entries it has at a level, where 1 is its own.
func measure(raw []byte, level int) (deepest, entries int) {
	depth := 0
	for i := 0; i < len(raw); i++ {
		switch raw[i] {
		case '"':
			i = stringEnd(raw, i) - 1
		case '{', '[':
			depth++
			deepest = max(deepest, depth)
			if level == anyLevel {
				entries++
			}
		case '}', ']':
			depth--
		case ',':
			if depth == level || level == anyLevel {
				entries++
			}
		}
	}
	return deepest, entries
}

// stringEnd returns the position after the string that opens at start.
func stringEnd(raw []byte, start int) int {
	for i := start + 1; i < len(raw); i++ {
		switch raw[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(raw)
}
