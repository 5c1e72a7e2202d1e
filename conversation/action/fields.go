package action

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"valet/internal/nearest"
)

// Servers do not document their fields, so results are searched by likely names in any spelling.

// object is one level of a JSON object.
type object map[string]json.RawMessage

// searchDepth is how many wrapping objects a search looks through.
const searchDepth = 3

func asObject(value json.RawMessage) (o object) {
	if json.Unmarshal(value, &o) != nil {
		return nil
	}
	return o
}

func asList(value json.RawMessage) (list []json.RawMessage) {
	if json.Unmarshal(value, &list) != nil {
		return nil
	}
	return list
}

// members returns a list's items or an object's values.
func members(value json.RawMessage) []json.RawMessage {
	return slices.AppendSeq(asList(value), maps.Values(asObject(value)))
}

// scalar returns a string's text or a number's digits, and "" for anything else.
func scalar(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) == nil {
		return text
	}
	var number json.Number
	_ = json.Unmarshal(value, &number)
	return number.String()
}

func isNull(value json.RawMessage) bool { return len(value) == 0 || bytes.Equal(value, []byte("null")) }

// fold is nearest.Fold for a context's keys, where "company.name" means "company_name" too.
func fold(name string) string { return nearest.Fold(strings.ReplaceAll(name, ".", "")) }

func (o object) keys() []string { return slices.Sorted(maps.Keys(o)) }

func (o object) encode() json.RawMessage {
	encoded, _ := json.Marshal(o) // Its members were decoded before.
	return encoded
}

// key returns the object's own spelling of a field that has a value, or "".
func (o object) key(name string) (spelled string) {
	name = fold(name)
	for key, value := range o {
		if !isNull(value) && (spelled == "" || key < spelled) && fold(key) == name {
			spelled = key
		}
	}
	return spelled
}

// get returns the first of the named fields that has a value.
func (o object) get(names ...string) json.RawMessage {
	for _, name := range names {
		if key := o.key(name); key != "" {
			return o[key]
		}
	}
	return nil
}

// levels returns an object and those nested in it, shallowest first.
func (o object) levels() []object {
	all := []object{o}
	for depth, start := 0, 0; depth < searchDepth; depth++ {
		level := all[start:]
		start = len(all)
		for _, parent := range level {
			for _, key := range parent.keys() {
				if child := asObject(parent[key]); child != nil {
					all = append(all, child)
				}
			}
		}
	}
	return all
}

// find is get at any depth.
func (o object) find(names ...string) json.RawMessage {
	for _, level := range o.levels() {
		if value := level.get(names...); value != nil {
			return value
		}
	}
	return nil
}

// subject is all that an object says of one thing, such as "company", "company_name" and "company_id".
type subject struct {
	key    string          // The name under which it was found.
	value  json.RawMessage // The best of its fields. Nil if it was not found.
	fields object
}

func spellings(name string) []string {
	return []string{name, name + "name", "current" + name, "active" + name, name + "email", name + "id"}
}

func (o object) subject(names []string) subject {
	for _, level := range o.levels() {
		for _, name := range names {
			found := subject{key: name, value: level.get(spellings(name)...), fields: object{}}
			if found.value == nil {
				continue
			}
			for _, spelling := range spellings(name) {
				if key := level.key(spelling); key != "" {
					found.fields[key] = level[key]
				}
			}
			return found
		}
	}
	return subject{}
}

// id returns the subject's id, from within its record or from beside it.
func (s subject) id() string {
	return cmp.Or(asObject(s.value).id(s.key), scalar(s.fields.get(s.key+"id")))
}

// loneList returns the one list of records that an object holds, if it holds just one.
func (o object) loneList() (found subject) {
	for _, level := range o.levels() {
		for key, value := range level {
			if list := asList(value); len(list) == 0 || asObject(list[0]) == nil {
				continue
			}
			if found.value != nil {
				return subject{}
			}
			found = subject{key: key, value: value, fields: object{key: value}}
		}
	}
	return found
}

// without returns an object less some fields, wherever a search can have found them.
func (o object) without(fields object, depth int) object {
	rest := object{}
	for key, value := range o {
		if bytes.Equal(fields[key], value) {
			continue
		}
		if child := asObject(value); len(child) > 0 && depth < searchDepth {
			child = child.without(fields, depth+1)
			if len(child) == 0 {
				continue
			}
			value = child.encode()
		}
		rest[key] = value
	}
	return rest
}
