package loose

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode"

	"valet/internal/nearest"
)

// Servers do not document their fields, so results are searched by likely names in any spelling.

// SearchDepth is how many wrapping objects a search looks through.
const SearchDepth = 3

// Fold is nearest.Fold for keys, where "company.name" means "company_name" too.
func Fold(key string) string { return nearest.Fold(strings.ReplaceAll(key, ".", "")) }

// Key returns the object's own spelling of a field that has a value, or "".
func (o Object) Key(name string) (spelled string) {
	name = Fold(name)
	for key, value := range o {
		if Present(value) && (spelled == "" || key < spelled) && Fold(key) == name {
			spelled = key
		}
	}
	return spelled
}

// Get returns the first of the named fields that has a value.
func (o Object) Get(names ...string) json.RawMessage {
	for _, name := range names {
		if key := o.Key(name); key != "" {
			return o[key]
		}
	}
	return nil
}

// Levels returns an object and those nested in it, shallowest first.
func (o Object) Levels() []Object {
	all := []Object{o}
	for depth, start := 0, 0; depth < SearchDepth; depth++ {
		level := all[start:]
		start = len(all)
		for _, parent := range level {
			for _, key := range parent.Keys() {
				if child := AsObject(parent[key]); child != nil {
					all = append(all, child)
				}
			}
		}
	}
	return all
}

// Find is Get at any of the Levels.
func (o Object) Find(names ...string) json.RawMessage {
	for _, level := range o.Levels() {
		if value := level.Get(names...); value != nil {
			return value
		}
	}
	return nil
}

// Leaves returns the strings, numbers and booleans in a value, through so many lists and objects.
func Leaves(value json.RawMessage, depth int) (found []string) {
	if text, _ := Scalar(value); text != "" {
		return []string{text}
	}
	if depth > 0 {
		for _, member := range slices.AppendSeq(AsList(value), maps.Values(AsObject(value))) {
			found = append(found, Leaves(member, depth-1)...)
		}
	}
	return found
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
