package form

import (
	"encoding/json"
	"slices"
	"strings"

	"valet/conversation/render"
)

// property describes a member of an object. One that several variants have may be as any of them says.
func (f *field) property(name string) *field {
	nodes := f.declarations(name)
	if len(nodes) == 0 {
		return f.schema.describe(f.keyword("additionalProperties"))
	}
	return f.schema.describe(nodes...)
}

func (f *field) declarations(name string) []*value {
	if !f.schema.spend((1 + len(f.nodes)) * (1 + len(name)/maxKey)) {
		return nil
	}
	var own, alternatives []*value
	for _, node := range f.nodes {
		if declared := node.get("properties").get(name); declared != nil {
			own = append(own, declared)
		}
	}
	for _, variant := range f.variants {
		alternatives = append(alternatives, variant.declarations(name)...)
	}
	if len(own) > 0 || len(alternatives) == 0 {
		return own
	}
	union := newObject()
	union.set("anyOf", &value{kind: '[', members: alternatives})
	return []*value{union}
}

// open reports whether keys that the schema does not name are meant to be used.
// A schema that lists properties and says no more allows others, but a typed one is a mistake.
func (f *field) open() bool {
	if extra := f.keyword("additionalProperties"); extra != nil && f.keyword("patternProperties") == nil {
		return !extra.is('f')
	}
	return f.keyword("patternProperties") != nil ||
		!f.hasProperties() && (len(f.types) == 0 || f.takes("object")) && f.keyword("properties") == nil
}

// locate finds the argument that a typed key such as "contact.Name" means.
func (f *field) locate(key string) (path, *field, error) {
	var at path
	for {
		name, known := f.spelling(key)
		rest, nested := "", false
		if !known {
			key, rest, nested = strings.Cut(key, ".")
			name, known = f.spelling(key)
		}
		if !known && (!f.open() || name == "") {
			return nil, nil, unknownKey(at, name, f)
		}
		at, f, key = at.child(name), f.property(name), rest
		if !nested {
			return at, f, nil
		}
		if len(at) >= MaxDepth {
			return nil, nil, tooDeep()
		}
	}
}

// fitting returns the indexes of the variants that best fit what an object holds so far.
func (f *field) fitting(object *value) []int {
	if !f.schema.spend(len(f.variants)) {
		return nil
	}
	var best []int
	most := 0
	for i, variant := range f.variants {
		score := 0
		for _, name := range variant.names() {
			if given := object.get(name); given != nil {
				if score++; !variant.property(name).offers(given) {
					score = -1
					break
				}
			}
		}
		switch {
		case len(variant.types) > 0 && !variant.takes("object"):
		case score > most:
			best, most = []int{i}, score
		case score == most:
			best = append(best, i)
		}
	}
	return best
}

// narrowed is the field once one of its variants is settled on.
func (f *field) narrowed(variant int) *field {
	one := *f
	one.nodes, one.variants, one.members = slices.Concat(f.nodes, f.variants[variant].nodes), nil, nil
	return &one
}

func (f *field) missing(object *value) []string {
	return slices.DeleteFunc(f.required(), func(name string) bool { return object.get(name) != nil })
}

// Usage shows how to type a tool's arguments, as in "query=… limit=… [stage=…]".
func Usage(schema json.RawMessage) string { return load(schema, 0).root.usage() }

func (f *field) usage() string {
	var needed, optional []string
	for _, name := range f.names() {
		if f.needs(name) {
			needed = append(needed, name+"=…")
		} else {
			optional = append(optional, "["+name+"=…]")
		}
	}
	return render.Line(strings.Join(append(needed, optional...), " "), maxMessage)
}
