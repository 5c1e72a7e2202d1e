// Package jsontree decodes JSON into a tree that keeps the order of its keys and the digits of its numbers.
package jsontree

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Value is a JSON value. Nil is an absent one, which Is, String, Items, Get and At accept.
type Value struct {
	Kind    jsontext.Kind
	Text    string   // Of a string, number, boolean or null.
	Keys    []string // Of an object, one for each member.
	Members []*Value // Of an object or array.

	Size  int            // In bytes, if it was decoded.
	index map[string]int // Of the keys, once there are many.
}

// manyKeys is where a map gets quicker than a search.
const manyKeys = 16

// ErrTooDeep is Decode's error for a value past its depth.
var ErrTooDeep = errors.New("nested too deeply")

// NewObject returns an empty object.
func NewObject() *Value { return &Value{Kind: '{'} }

// NewString returns a string.
func NewString(text string) *Value { return &Value{Kind: '"', Text: text} }

// Decode reads one value of at most depth levels. A repeated key is an error.
func Decode(data []byte, depth int) (*Value, error) {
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

func read(decoder *jsontext.Decoder, depth int) (*Value, error) {
	start := decoder.InputOffset()
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	v := &Value{Kind: token.Kind()}
	defer func() { v.Size = int(decoder.InputOffset() - start) }()
	if v.Kind != '{' && v.Kind != '[' {
		v.Text = token.String()
		return v, nil
	}
	if depth <= 0 {
		return nil, ErrTooDeep
	}
	for decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		if v.Kind == '{' {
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
		v.Members = append(v.Members, member)
	}
	_, err = decoder.ReadToken()
	return v, err
}

// Encode returns compact JSON.
func (v *Value) Encode() json.RawMessage { return v.appendTo(nil) }

func (v *Value) appendTo(out []byte) []byte {
	switch v.Kind {
	case '"':
		out, _ = jsontext.AppendQuote(out, v.Text) // Its only error is invalid UTF-8, which it replaces.
		return out
	case '{', '[':
		out = append(out, byte(v.Kind))
		for i, member := range v.Members {
			if i > 0 {
				out = append(out, ',')
			}
			if v.Kind == '{' {
				out = append(NewString(v.Keys[i]).appendTo(out), ':')
			}
			out = member.appendTo(out)
		}
		if v.Kind == '{' {
			return append(out, '}')
		}
		return append(out, ']')
	}
	return append(out, v.Text...)
}

// Is reports whether v is there, and of this kind.
func (v *Value) Is(kind jsontext.Kind) bool { return v != nil && v.Kind == kind }

// String is the value as a person would type it.
func (v *Value) String() string {
	switch {
	case v == nil:
		return ""
	case v.Is('{') || v.Is('['):
		return string(v.Encode())
	}
	return v.Text
}

// Items returns the members of an array, and nil for anything else.
func (v *Value) Items() []*Value {
	if !v.Is('[') {
		return nil
	}
	return v.Members
}

// Get returns a member of an object, or nil.
func (v *Value) Get(key string) *Value {
	if v == nil {
		return nil
	}
	if i, ok := v.find(key); ok {
		return v.Members[i]
	}
	return nil
}

// Set adds or replaces a member of an object.
func (v *Value) Set(key string, member *Value) {
	if i, ok := v.find(key); ok {
		v.Members[i] = member
		return
	}
	v.addKey(key)
	v.Members = append(v.Members, member)
}

// Delete removes a member of an object, if both are there.
func (v *Value) Delete(key string) {
	if v.Get(key) != nil {
		i, _ := v.find(key)
		keys := slices.Delete(v.Keys, i, i+1)
		v.Keys, v.Members, v.index = nil, slices.Delete(v.Members, i, i+1), nil
		for _, key := range keys {
			v.addKey(key)
		}
	}
}

func (v *Value) find(key string) (int, bool) {
	if v.index != nil {
		i, ok := v.index[key]
		return i, ok
	}
	i := slices.Index(v.Keys, key)
	return i, i >= 0
}

func (v *Value) addKey(key string) {
	if v.Keys = append(v.Keys, key); len(v.Keys) == manyKeys {
		v.index = map[string]int{}
	}
	for i := len(v.index); v.index != nil && i < len(v.Keys); i++ {
		v.index[v.Keys[i]] = i
	}
}

// Equals compares as written: 1.0 is not 1, and the order of keys counts.
func (v *Value) Equals(other *Value) bool {
	return v.Kind == other.Kind && v.Text == other.Text && slices.Equal(v.Keys, other.Keys) &&
		slices.EqualFunc(v.Members, other.Members, (*Value).Equals)
}

// Clone returns a copy that shares nothing with v.
func (v *Value) Clone() *Value {
	clone := *v
	clone.Keys, clone.Members, clone.index = slices.Clone(v.Keys), nil, maps.Clone(v.index)
	for _, member := range v.Members {
		clone.Members = append(clone.Members, member.Clone())
	}
	return &clone
}

// At returns a nested value, or nil.
func (v *Value) At(p []string) *Value {
	for _, key := range p {
		v = v.Get(key)
	}
	return v
}

// Put sets a nested value, making the objects on the way.
func (v *Value) Put(p []string, member *Value) {
	for _, key := range p[:len(p)-1] {
		if !v.Get(key).Is('{') {
			v.Set(key, NewObject())
		}
		v = v.Get(key)
	}
	v.Set(p[len(p)-1], member)
}

// All yields v and every value inside it.
func (v *Value) All(yield func(*Value) bool) { v.visit(yield) }

func (v *Value) visit(yield func(*Value) bool) bool {
	return yield(v) && !slices.ContainsFunc(v.Members, func(member *Value) bool { return !member.visit(yield) })
}
