package toolschema

import (
	"slices"

	"valet/internal/jsontree"
	"valet/internal/nearest"
)

// Property describes a member of an object. One that several variants have may be as any of them says.
func (f *Field) Property(name string) *Field {
	nodes := f.declarations(name)
	if len(nodes) == 0 {
		return f.Schema.Describe(f.Keyword("additionalProperties"))
	}
	if f == f.Schema.Root && name != "" && name == f.Schema.Single {
		return f.Schema.Describe(nodes...).Item()
	}
	return f.Schema.Describe(nodes...)
}

func (f *Field) declarations(name string) []*jsontree.Value {
	if !f.Schema.Spend((1 + len(f.nodes)) * (1 + len(name)/bytesPerStep)) {
		return nil
	}
	var own, alternatives []*jsontree.Value
	for _, node := range f.nodes {
		if declared := node.Get("properties").Get(name); declared != nil {
			own = append(own, declared)
		}
	}
	for _, variant := range f.Variants {
		alternatives = append(alternatives, variant.declarations(name)...)
	}
	if len(own) > 0 || len(alternatives) == 0 {
		return own
	}
	union := jsontree.NewObject()
	union.Set("anyOf", &jsontree.Value{Kind: '[', Members: alternatives})
	return []*jsontree.Value{union}
}

// Open reports whether keys that the schema does not name are meant to be used.
// A schema that lists properties and says no more allows others, but a typed one is a mistake.
func (f *Field) Open() bool {
	if extra := f.Keyword("additionalProperties"); extra != nil && f.Keyword("patternProperties") == nil {
		return !extra.Is('f')
	}
	return f.Keyword("patternProperties") != nil || !f.HasProperties() && (len(f.Types) == 0 || f.Takes("object"))
}

// Fitting returns the indexes of the variants that best fit what an object holds so far.
func (f *Field) Fitting(object *jsontree.Value) []int {
	if !f.Schema.Spend(len(f.Variants)) {
		return nil
	}
	var best []int
	most := 0
	for i, variant := range f.Variants {
		score := 0
		for _, name := range variant.Names() {
			if given := object.Get(name); given != nil {
				if score++; !variant.Property(name).Offers(given) {
					score = -1
					break
				}
			}
		}
		switch {
		case len(variant.Types) > 0 && !variant.Takes("object"):
		case score > most:
			best, most = []int{i}, score
		case score == most:
			best = append(best, i)
		}
	}
	return best
}

// Narrowed is the field once one of its variants is settled on.
func (f *Field) Narrowed(variant int) *Field {
	one := *f
	one.nodes, one.Variants, one.members = slices.Concat(f.nodes, f.Variants[variant].nodes), nil, nil
	return &one
}

// Missing lists the required properties that an object lacks.
func (f *Field) Missing(object *jsontree.Value) []string {
	return slices.DeleteFunc(f.Required(), func(name string) bool { return object.Get(name) != nil })
}

// members are the properties of an object and of all its variants.
type members struct {
	names    []string // In the schema's order.
	required []string
	needed   map[string]bool   // For each name, whether it is required.
	folded   map[string]string // The first name with each folded spelling, once one is looked for.
}

func (f *Field) listMembers() *members {
	if f.members != nil {
		return f.members
	}
	m := &members{needed: map[string]bool{}}
	add := func(names ...string) {
		for _, name := range names {
			if !f.Schema.Spend(StepsForNode + len(name)) {
				return
			}
			if _, seen := m.needed[name]; !seen {
				m.names, m.needed[name] = append(m.names, name), false
			}
		}
	}
	for _, node := range f.nodes {
		if properties := node.Get("properties"); properties != nil {
			add(properties.Keys...)
		}
	}
	for _, node := range f.nodes {
		for _, name := range node.Get("required").Items() {
			if add(name.Text); f.Schema.Spent() {
				break
			}
			m.required, m.needed[name.Text] = append(m.required, name.Text), true
		}
	}
	for _, variant := range f.Variants {
		add(variant.Names()...)
	}
	f.members = m
	return m
}

// Names lists the properties, and charges for going through them.
func (f *Field) Names() []string {
	if names := f.listMembers().names; f.Schema.Spend(len(names)) {
		return slices.Clone(names)
	}
	return nil
}

// Required lists the properties that must be given.
func (f *Field) Required() []string {
	if names := f.listMembers().required; f.Schema.Spend(len(names)) {
		return slices.Clone(names)
	}
	return nil
}

// Needs reports whether a property is required.
func (f *Field) Needs(name string) bool { return f.listMembers().needed[name] }

// Declares reports whether the object has a property.
func (f *Field) Declares(name string) bool {
	_, found := f.listMembers().needed[name]
	return found
}

// HasProperties reports whether the object declares any.
func (f *Field) HasProperties() bool { return len(f.listMembers().names) > 0 }

// Nearest returns the property that a mistyped key probably means.
func (f *Field) Nearest(key string) (string, bool) {
	names := f.Names()
	for _, name := range names {
		f.Schema.Spend(4 + min(len(key), bytesPerStep)*min(len(name), bytesPerStep)/8)
	}
	if f.Schema.Spent() {
		return "", false
	}
	return nearest.Name(key, names)
}

// Spelling returns the property that a typed key means, whatever its capitals and separators.
func (f *Field) Spelling(key string) (string, bool) {
	if f.Declares(key) {
		return key, true
	}
	m := f.listMembers()
	if m.folded == nil {
		m.folded = map[string]string{}
		for _, name := range slices.Backward(m.names) {
			m.folded[nearest.Fold(name)] = name
		}
	}
	if name, found := m.folded[nearest.Fold(key)]; found {
		return name, true
	}
	return key, false
}
