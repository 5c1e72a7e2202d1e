package form

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"valet/conversation/render"
)

// value is JSON that keeps the order of its keys and the digits of its numbers. Nil is an absent value.
type value struct {
	kind    jsontext.Kind
	text    string   // Of a string, number, boolean or null.
	keys    []string // Of an object, one for each member.
	members []*value // Of an object or array.

	size  int            // In bytes, if it was decoded.
	index map[string]int // Of the keys, once there are many.
}

// manyKeys is where a map gets quicker than a search.
const manyKeys = 16

var errTooDeep = errors.New("nested too deeply")

func newObject() *value            { return &value{kind: '{'} }
func newString(text string) *value { return &value{kind: '"', text: text} }

func decode(data []byte, depth int) (*value, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data))
	v, err := read(decoder, depth)
	if err != nil {
		return nil, err
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("text follows the value")
	}
	return v, nil
}

func read(decoder *jsontext.Decoder, depth int) (*value, error) {
	start := decoder.InputOffset()
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	v := &value{kind: token.Kind()}
	defer func() { v.size = int(decoder.InputOffset() - start) }()
	if v.kind != '{' && v.kind != '[' {
		v.text = token.String()
		return v, nil
	}
	if depth <= 0 {
		return nil, errTooDeep
	}
	for decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		if v.kind == '{' {
			key, err := decoder.ReadToken()
			if err != nil {
				return nil, err
			}
			v.addKey(key.String())
		}
		member, err := read(decoder, depth-1)
		if err != nil {
			return nil, err
		}
		v.members = append(v.members, member)
	}
	_, err = decoder.ReadToken()
	return v, err
}

func (v *value) encode() json.RawMessage { return v.appendTo(nil) }

func (v *value) appendTo(out []byte) []byte {
	switch v.kind {
	case '"':
		out, _ = jsontext.AppendQuote(out, v.text) // Its only error is invalid UTF-8, which it replaces.
		return out
	case '{', '[':
		out = append(out, byte(v.kind))
		for i, member := range v.members {
			if i > 0 {
				out = append(out, ',')
			}
			if v.kind == '{' {
				out = append(newString(v.keys[i]).appendTo(out), ':')
			}
			out = member.appendTo(out)
		}
		if v.kind == '{' {
			return append(out, '}')
		}
		return append(out, ']')
	}
	return append(out, v.text...)
}

func (v *value) is(kind jsontext.Kind) bool { return v != nil && v.kind == kind }

// String is the value as a person would type it.
func (v *value) String() string {
	switch {
	case v == nil:
		return ""
	case v.is('{') || v.is('['):
		return string(v.encode())
	}
	return v.text
}

// shown is the value as a message repeats it: never as JSON.
func (v *value) shown() string {
	if v.is('{') || v.is('[') {
		return render.Summary(v.encode(), maxTitle)
	}
	return v.text
}

func (v *value) items() []*value {
	if !v.is('[') {
		return nil
	}
	return v.members
}

func (v *value) get(key string) *value {
	if v == nil {
		return nil
	}
	if i, ok := v.find(key); ok {
		return v.members[i]
	}
	return nil
}

func (v *value) set(key string, member *value) {
	if i, ok := v.find(key); ok {
		v.members[i] = member
		return
	}
	v.addKey(key)
	v.members = append(v.members, member)
}

func (v *value) find(key string) (int, bool) {
	if v.index != nil {
		i, ok := v.index[key]
		return i, ok
	}
	i := slices.Index(v.keys, key)
	return i, i >= 0
}

func (v *value) addKey(key string) {
	if v.keys = append(v.keys, key); len(v.keys) == manyKeys {
		v.index = map[string]int{}
	}
	for i := len(v.index); v.index != nil && i < len(v.keys); i++ {
		v.index[v.keys[i]] = i
	}
}

func (v *value) equals(other *value) bool {
	return v.kind == other.kind && v.text == other.text && slices.Equal(v.keys, other.keys) &&
		slices.EqualFunc(v.members, other.members, (*value).equals)
}

func (v *value) at(p path) *value {
	for _, key := range p {
		v = v.get(key)
	}
	return v
}

// put sets a nested value, making the objects on the way.
func (v *value) put(p path, member *value) {
	for _, key := range p[:len(p)-1] {
		if !v.get(key).is('{') {
			v.set(key, newObject())
		}
		v = v.get(key)
	}
	v.set(p[len(p)-1], member)
}

// all yields v and every value inside it.
func (v *value) all(yield func(*value) bool) { v.visit(yield) }

func (v *value) visit(yield func(*value) bool) bool {
	return yield(v) && !slices.ContainsFunc(v.members, func(member *value) bool { return !member.visit(yield) })
}

// instance converts for the validator. It holds limits as floats, so fractions must be rounded alike.
func (v *value) instance() any {
	switch v.kind {
	case '{':
		object := make(map[string]any, len(v.keys))
		for i, key := range v.keys {
			object[key] = v.members[i].instance()
		}
		return object
	case '[':
		list := make([]any, len(v.members))
		for i, member := range v.members {
			list[i] = member.instance()
		}
		return list
	case '0':
		if fraction, err := strconv.ParseFloat(v.text, 64); err == nil && strings.ContainsAny(v.text, ".eE") {
			return fraction
		}
		return json.Number(v.text)
	case '"':
		return v.text
	case 'n':
		return nil
	}
	return v.kind == 't'
}
