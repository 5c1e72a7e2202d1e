package record

import (
	"encoding/json"
	"slices"
	"strings"

	"valet/internal/loose"
)

// What one record may cost.
const (
	maxRead    = 256 << 10 // Bytes of a value that is looked into.
	maxMembers = 300       // Of one object.
	maxLooked  = 2000      // Values. Those after them stay as they came.
	maxDepth   = 6
)

// member is a key and its value.
type member struct {
	key   string
	name  string // The key in lower case, with "_" between its words.
	value json.RawMessage
}

func newMember(key string, value json.RawMessage) member {
	name := key
	if strings.ContainsFunc(key, func(r rune) bool { return r != '_' && (r < 'a' || r > 'z') }) {
		name = strings.ToLower(strings.Join(loose.SplitKey(key), "_"))
	}
	return member{key, strings.Trim(name, "_$@"), value}
}

// first and last return one word of the key.
func (m member) first() string { word, _, _ := strings.Cut(m.name, "_"); return word }
func (m member) last() string  { return m.name[strings.LastIndexByte(m.name, '_')+1:] }

// members is one level of an object, in its own order.
type members []member

// membersOf reads as far as it can, so the object may be cut short.
func membersOf(raw json.RawMessage) members {
	if !loose.IsObject(raw) {
		return nil
	}
	all := make(members, 0, 32) // On the stack, so that most objects cost one allocation.
	r := loose.NewReader(raw)
	for key := range r.Entries {
		value := r.Value()
		if value == nil || len(all) == maxMembers {
			break
		}
		all = append(all, newMember(key, value))
	}
	return append(members(nil), all...)
}

// find returns the place of the first of the names that has a value, or -1.
func (all members) find(names ...string) int {
	for _, name := range names {
		if i := slices.IndexFunc(all, func(m member) bool { return m.name == name && !isEmpty(m.value) }); i >= 0 {
			return i
		}
	}
	return -1
}

func (all members) get(names ...string) json.RawMessage {
	if i := all.find(names...); i >= 0 {
		return all[i].value
	}
	return nil
}

// text returns the first of the names that holds a string or a number.
func (all members) text(names ...string) string {
	for _, name := range names {
		if text := loose.Text(all.get(name)); text != "" {
			return text
		}
	}
	return ""
}

// isEmpty differs from loose.IsSet in that false and zero are values.
func isEmpty(value json.RawMessage) bool {
	if len(value) > 0 && (value[0] == '{' || value[0] == '[' || value[0] == '"') {
		return !loose.IsSet(value) && !strings.ContainsAny(string(value), "_-")
	}
	return !loose.Present(value)
}

// open returns a record's members, with those of its wrappers in their place. The outer of two namesakes wins.
func open(raw json.RawMessage) members { return membersOf(raw).opened(0) }

func (all members) opened(depth int) members {
	if depth == loose.SearchDepth {
		return all
	}
	flat := make(members, 0, len(all))
	kind := all.text("type") // As in {"type": "to_do", "to_do": {…}}.
	for _, m := range all {
		if loose.IsObject(m.value) && ownIDs.has(m.name) { // As in {"$id": {"type": "ID", "value": "7"}}.
			if id := plain(m.value, maxDepth-1); loose.Text(id) != "" {
				m.value = id
			}
		}
		holds := holders.has(m.name) && all.find(ownIDs...) < 0 && all.find(references...) < 0 &&
			membersOf(m.value).find(ownIDs...) >= 0
		inner, isWrapper := m.unwrapped(holds || len(all) == 1 || m.key == kind || m.key == "_source")
		if !isWrapper {
			flat = append(flat, m)
		}
		if len(flat) >= maxMembers {
			break
		}
		for _, field := range inner[:min(len(inner), maxMembers)].opened(depth + 1) {
			if i := all.find(field.name); i < 0 || all[i].key == m.key || all[i].key != field.key {
				flat = append(flat, field)
			}
		}
	}
	return flat[:min(len(flat), maxMembers)]
}

// unwrapped returns what a member holds, if that belongs to the record itself.
func (m member) unwrapped(wraps bool) (inner members, isWrapper bool) {
	switch {
	case loose.IsObject(m.value) && (wraps || wrappers.has(m.name)):
		return membersOf(m.value), true
	case loose.IsList(m.value) && pairLists.has(m.name) && len(m.value) <= maxRead:
		for _, item := range loose.AsList(m.value) {
			pair := membersOf(item)
			key := pair.text("name", "key", "title", "label")
			if key == "" {
				return nil, false
			}
			if field := newMember(key, pair.get("display_value", "text", "value")); m.name != "headers" ||
				mailHeaders.has(field.name) {
				inner = append(inner, field)
			}
		}
		return inner, true
	}
	return nil, false
}

// encode returns the members as an object.
func (all members) encode() json.RawMessage {
	object := []byte{'{'}
	for i, m := range all {
		if i > 0 {
			object = append(object, ',')
		}
		object = append(append(append(object, loose.Quote(m.key)...), ':'), m.value...)
	}
	return append(object, '}')
}

func encodeList(items []json.RawMessage) json.RawMessage {
	list := []byte{'['}
	for i, item := range items {
		if i > 0 {
			list = append(list, ',')
		}
		list = append(list, item...)
	}
	return append(list, ']')
}
