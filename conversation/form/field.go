package form

import (
	"cmp"
	"slices"
)

// maxNodes bounds the work of describing one field, since references can multiply or loop.
const maxNodes = 2000

// field is what a schema says about one value, with references and wrappers flattened.
type field struct {
	schema   *schema
	nodes    []*value // The schemas that all apply.
	types    []string // Without "null". None means any.
	nullable bool
	choices  []choice // The only values allowed, if any.
	variants []*field // The alternatives of an anyOf or oneOf that is more than choices.
	members  *members // Of an object, once they are needed.
}

type choice struct {
	value *value
	title string
}

func (s *schema) describe(nodes ...*value) *field {
	budget := maxNodes
	if len(nodes) != 1 {
		return s.describeWithin(&budget, nodes...)
	}
	if s.described[nodes[0]] == nil {
		s.described[nodes[0]] = s.describeWithin(&budget, nodes...)
	}
	return s.described[nodes[0]]
}

func (s *schema) describeWithin(budget *int, nodes ...*value) *field {
	f := &field{schema: s}
	for _, node := range nodes {
		f.absorb(node, budget)
	}
	if len(f.types) == 0 && f.keyword("properties") != nil {
		f.types = []string{"object"}
	}
	return f
}

func (f *field) absorb(node *value, budget *int) {
	*budget--
	if !f.schema.spend(stepsForNode+len(f.nodes)) || *budget < 0 || !node.is('{') || slices.Contains(f.nodes, node) {
		return
	}
	for _, keyword := range []string{"type", "const", "enum", "enumNames", "$ref", "title"} {
		if given := node.get(keyword); given != nil {
			f.schema.spend(given.size + len(given.members))
		}
	}
	f.schema.spend(len(node.get("allOf").items()) + len(node.get("oneOf").items()) + len(node.get("anyOf").items()))
	f.nodes = append(f.nodes, node)
	kinds := node.get("type")
	for _, kind := range append([]*value{kinds}, kinds.items()...) {
		if kind.is('"') {
			f.allow(kind.text)
		}
	}
	if constant := node.get("const"); constant != nil {
		f.choices = []choice{{constant, cmp.Or(node.get("title").String(), constant.String())}}
	} else if len(f.choices) == 0 {
		f.absorbEnum(node)
	}
	if ref := node.get("$ref"); ref != nil {
		f.absorb(f.schema.document.follow(ref.text), budget)
	}
	for _, part := range node.get("allOf").items() {
		f.absorb(part, budget)
	}
	f.absorbAlternatives(cmp.Or(node.get("oneOf"), node.get("anyOf")).items(), budget)
}

func (f *field) allow(kind string) {
	if kind == "null" {
		f.nullable = true
	} else if typeWords[kind] != "" && !f.takes(kind) {
		f.types = append(f.types, kind)
	}
}

func (f *field) absorbEnum(node *value) {
	titles := node.get("enumNames").items()
	for i, option := range node.get("enum").items() {
		switch {
		case option.is('n'):
			f.nullable = true
		case i < len(titles):
			f.choices = append(f.choices, choice{option, titles[i].String()})
		default:
			f.choices = append(f.choices, choice{option, option.String()})
		}
	}
}

func (f *field) absorbAlternatives(alternatives []*value, budget *int) {
	others := slices.DeleteFunc(slices.Clone(alternatives), func(node *value) bool { return node.get("type").String() == "null" })
	f.nullable = f.nullable || len(others) < len(alternatives)
	if len(others) == 1 {
		f.absorb(others[0], budget)
	}
	if len(others) <= 1 {
		return
	}
	var variants []*field
	var choices []choice
	closed := true
	for _, node := range others {
		if !f.schema.spend(stepsForNode) {
			return
		}
		variant := f.schema.describeWithin(budget, node)
		variants, choices = append(variants, variant), append(choices, variant.choices...)
		f.schema.spend(len(variant.choices))
		closed = closed && len(variant.choices) > 0
		f.nullable = f.nullable || variant.nullable
	}
	if closed {
		f.choices = choices
		return
	}
	f.variants = variants
	if len(f.types) == 0 && !slices.ContainsFunc(variants, func(v *field) bool { return len(v.types) == 0 }) {
		for _, variant := range variants {
			for _, kind := range variant.types {
				f.allow(kind)
			}
		}
	}
}

func (f *field) takes(kind string) bool { return slices.Contains(f.types, kind) }

func (f *field) only(kind string) bool { return len(f.types) == 1 && f.types[0] == kind }

func (f *field) keyword(name string) *value {
	f.schema.spend(len(f.nodes))
	for _, node := range f.nodes {
		if found := node.get(name); found != nil {
			return found
		}
	}
	return nil
}

// item describes the members of an array.
func (f *field) item() *field {
	f.schema.spend(len(f.variants))
	list := slices.IndexFunc(f.variants, func(variant *field) bool { return variant.takes("array") })
	if list >= 0 && f.keyword("items") == nil {
		return f.variants[list].item()
	}
	if f.keyword("prefixItems") != nil {
		return f.schema.describe()
	}
	return f.schema.describe(f.keyword("items"))
}
