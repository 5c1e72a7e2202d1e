package form

import (
	"slices"
	"strings"

	"valet/internal/nearest"
)

// members are the properties of an object and of all its variants.
type members struct {
	names    []string // In the schema's order.
	required []string
	needed   map[string]bool   // For each name, whether it is required.
	folded   map[string]string // The first name with each folded spelling, once one is looked for.
}

func (f *field) listMembers() *members {
	if f.members != nil {
		return f.members
	}
	m := &members{needed: map[string]bool{}}
	add := func(names ...string) {
		for _, name := range names {
			if !f.schema.spend(stepsForNode + len(name)) {
				return
			}
			if _, seen := m.needed[name]; !seen {
				m.names, m.needed[name] = append(m.names, name), false
			}
		}
	}
	for _, node := range f.nodes {
		if properties := node.get("properties"); properties != nil {
			add(properties.keys...)
		}
	}
	for _, node := range f.nodes {
		for _, name := range node.get("required").items() {
			if add(name.text); f.schema.spent() {
				break
			}
			m.required, m.needed[name.text] = append(m.required, name.text), true
		}
	}
	for _, variant := range f.variants {
		add(variant.names()...)
	}
	f.members = m
	return m
}

// names lists the properties, and charges for going through them.
func (f *field) names() []string {
	if names := f.listMembers().names; f.schema.spend(len(names)) {
		return slices.Clone(names)
	}
	return nil
}

func (f *field) required() []string {
	if names := f.listMembers().required; f.schema.spend(len(names)) {
		return slices.Clone(names)
	}
	return nil
}

func (f *field) needs(name string) bool { return f.listMembers().needed[name] }

func (f *field) declares(name string) bool {
	_, found := f.listMembers().needed[name]
	return found
}

func (f *field) hasProperties() bool { return len(f.listMembers().names) > 0 }

// nearest returns the property that a mistyped key probably means.
func (f *field) nearest(key string) (string, bool) {
	names := f.names()
	for _, name := range names {
		f.schema.spend(4 + min(len(key), maxKey)*min(len(name), maxKey)/8)
	}
	if f.schema.spent() {
		return "", false
	}
	return nearest.Name(key, names)
}

// spelling returns the property that a typed key means, whatever its capitals and separators.
func (f *field) spelling(key string) (string, bool) {
	if f.declares(key) {
		return key, true
	}
	m := f.listMembers()
	if m.folded == nil {
		m.folded = map[string]string{}
		for _, name := range slices.Backward(m.names) {
			m.folded[fold(name)] = name
		}
	}
	if name, found := m.folded[fold(key)]; found {
		return name, true
	}
	return key, false
}

// fold is nearest.Fold for typed text, which may also hold a phone's invisible marks.
func fold(name string) string { return nearest.Fold(strings.Join(strings.FieldsFunc(name, blank), "")) }
