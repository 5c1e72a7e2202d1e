package config

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// reader fills structs from YAML by their tags. Unlike the library's decoder it goes on after
// a mistake, remembers each key's line for later checks, and keeps values out of its errors.
type reader struct {
	folder   string         // Where relative paths start.
	lenient  bool           // Variables and files may be missing, since the daemon may have what this process lacks.
	lines    map[string]int // Of each key that was written with a value.
	blank    map[string]int // Of each that was written without one.
	failed   map[string]bool
	problems []Problem
}

func newReader(folder string, lenient bool) *reader {
	return &reader{
		folder: folder, lenient: lenient, lines: map[string]int{}, blank: map[string]int{}, failed: map[string]bool{},
	}
}

// entry is a key of a mapping, with its value.
type entry struct{ key, value *yaml.Node }

// mentioned reports whether a key stands in the file, with a value or without.
func (r *reader) mentioned(key string) bool { return r.written(key) || r.blank[key] > 0 }

func (r *reader) read(node *yaml.Node, pointer any, key string) {
	r.readValue(node, reflect.ValueOf(pointer).Elem(), key)
}

// readValue leaves alone whatever node does not mention, so defaults and presets show through.
func (r *reader) readValue(node *yaml.Node, into reflect.Value, key string) {
	node = resolve(node)
	_, isText := reflect.TypeAssert[encoding.TextUnmarshaler](into.Addr())
	servers, isServers := reflect.TypeAssert[*map[string]*Server](into.Addr())
	switch {
	case node.Style&yaml.TaggedStyle != 0 && node.Tag != "!!str", node.Anchor != "" && isNull(node):
		r.fail(key, `put quotes around a value that starts with "!" or "&"`)
	case isNull(node):
		r.blank[key] = cmp.Or(r.blank[key], r.lines[key])
		delete(r.lines, key)
	case isServers:
		*servers = r.readServers(node, key)
	case into.Type() == reflect.TypeFor[json.RawMessage]():
		into.SetBytes(r.readJSON(node, key, 0))
	case isText:
		r.readScalar(node, into, key)
	case into.Kind() == reflect.Pointer:
		if into.IsNil() {
			into.Set(reflect.New(into.Type().Elem()))
		}
		r.readValue(node, into.Elem(), key)
	case into.Kind() == reflect.Struct:
		r.readStruct(node, into, key)
	case into.Kind() == reflect.Map:
		r.readMap(node, into, key)
	case into.Kind() == reflect.Slice:
		r.readList(node, into, key)
	default:
		r.readScalar(node, into, key)
	}
}

func (r *reader) readStruct(node *yaml.Node, into reflect.Value, section string) {
	fields := fieldsOf(into.Type())
	for _, e := range r.entries(node, section) {
		key := child(section, e.key.Value)
		if field, ok := fields[e.key.Value]; ok {
			r.readValue(e.value, into.FieldByIndex(field.Index), key)
		} else {
			r.fail(key, "unknown key; %s", suggestKey(e.key.Value, fields))
		}
	}
}

func suggestKey(unknown string, fields map[string]reflect.StructField) string {
	names := slices.Sorted(maps.Keys(fields))
	for _, name := range names {
		if section := indirect(fields[name].Type); section.Kind() == reflect.Struct {
			if _, ok := fieldsOf(section)[unknown]; ok {
				return fmt.Sprintf("did you mean to indent it under a section such as %q?", name)
			}
		}
	}
	return didYouMean(unknown, names)
}

// fieldsOf returns a struct's fields by their keys, with those of embedded structs.
func fieldsOf(t reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); name != "" && name != "-" {
			fields[name] = field
		}
	}
	return fields
}

func indirect(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

func (r *reader) readMap(node *yaml.Node, into reflect.Value, section string) {
	if into.IsNil() {
		into.Set(reflect.MakeMap(into.Type()))
	}
	for _, e := range r.entries(node, section) {
		key := child(section, e.key.Value)
		if isNull(resolve(e.value)) {
			r.fail(key, "has no value")
		}
		value := reflect.New(into.Type().Elem()).Elem()
		r.readValue(e.value, value, key)
		into.SetMapIndex(reflect.ValueOf(e.key.Value), value)
	}
}

func (r *reader) readList(node *yaml.Node, into reflect.Value, key string) {
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		items = slices.DeleteFunc(slices.Clone(node.Content), isNull)
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, node := range items {
		r.lines[item(key, i)] = node.Line
		r.readValue(node, into.Index(i), item(key, i))
	}
}

func item(list string, index int) string { return fmt.Sprintf("%s[%d]", list, index+1) }

// entries lists a section's keys, with those that "<<" brings in, and notes their lines.
func (r *reader) entries(node *yaml.Node, section string) []entry {
	if node.Kind != yaml.MappingNode {
		r.fail(section, `expected "key: value" lines, with a space after each colon`)
		return nil
	}
	var kept, merged []entry
	seen := map[string]int{}
	for _, e := range entriesOf(node) {
		if e.key.Tag == "!!merge" && resolve(e.value).Kind == yaml.MappingNode {
			merged = append(merged, entriesOf(resolve(e.value))...)
			continue
		}
		key := child(section, e.key.Value)
		r.lines[key] = e.key.Line
		if first, ok := seen[e.key.Value]; ok {
			r.fail(key, "already set on line %d", first)
			continue
		}
		seen[e.key.Value] = e.key.Line
		kept = append(kept, e)
	}
	for _, e := range merged {
		if _, ok := seen[e.key.Value]; !ok {
			r.lines[child(section, e.key.Value)] = e.key.Line
			kept = append(kept, e)
		}
	}
	return kept
}

func entriesOf(mapping *yaml.Node) []entry {
	if mapping.Kind != yaml.MappingNode {
		return nil
	}
	entries := make([]entry, 0, len(mapping.Content)/2)
	for pair := range slices.Chunk(mapping.Content, 2) {
		entries = append(entries, entry{pair[0], pair[1]})
	}
	return entries
}

// find returns the entry of a mapping that has a key, in any letter case.
func find(mapping *yaml.Node, key string) (entry, bool) {
	for _, e := range entriesOf(mapping) {
		if strings.EqualFold(e.key.Value, key) {
			return e, true
		}
	}
	return entry{}, false
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }
