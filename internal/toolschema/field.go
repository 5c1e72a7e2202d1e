package toolschema

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"valet/internal/jsontree"
)

// maxNodes bounds the work of describing one field, since references can multiply or loop.
const maxNodes = 2000

var typeNames = []string{"string", "integer", "number", "boolean", "array", "object"}

// Field is what a schema says about one value, with references and wrappers flattened.
type Field struct {
	Schema   *Schema
	nodes    []*jsontree.Value // The schemas that all apply.
	Types    []string          // Without "null". None means any.
	Nullable bool
	Choices  []Choice // The only values allowed, if any.
	Variants []*Field // The alternatives of an anyOf or oneOf that is more than choices.
	members  *members // Of an object, once they are needed.
}

// Choice is a value that a field allows.
type Choice struct {
	Value *jsontree.Value
	Title string
}

// Describe returns the field that all of the nodes make together. With none, it allows anything.
func (s *Schema) Describe(nodes ...*jsontree.Value) *Field {
	budget := maxNodes
	if len(nodes) != 1 {
		return s.describeWithin(&budget, nodes...)
	}
	if s.described[nodes[0]] == nil {
		s.described[nodes[0]] = s.describeWithin(&budget, nodes...)
	}
	return s.described[nodes[0]]
}

func (s *Schema) describeWithin(budget *int, nodes ...*jsontree.Value) *Field {
	f := &Field{Schema: s}
	for _, node := range nodes {
		f.absorb(node, budget)
	}
	if len(f.Types) == 0 && f.Keyword("properties") != nil {
		f.Types = []string{"object"}
	}
	return f
}

func (f *Field) absorb(node *jsontree.Value, budget *int) {
	*budget--
	if !f.Schema.Spend(StepsForNode+len(f.nodes)) || *budget < 0 || !node.Is('{') || slices.Contains(f.nodes, node) {
		return
	}
	for _, keyword := range []string{"type", "const", "enum", "enumNames", "$ref", "title"} {
		if given := node.Get(keyword); given != nil {
			f.Schema.Spend(given.Size + len(given.Members))
		}
	}
	f.Schema.Spend(len(node.Get("allOf").Items()) + len(node.Get("oneOf").Items()) + len(node.Get("anyOf").Items()))
	f.nodes = append(f.nodes, node)
	kinds := node.Get("type")
	for _, kind := range append([]*jsontree.Value{kinds}, kinds.Items()...) {
		if kind.Is('"') {
			f.allow(kind.Text)
		}
	}
	if constant := node.Get("const"); constant != nil {
		f.Choices = []Choice{{constant, cmp.Or(node.Get("title").String(), constant.String())}}
	} else if len(f.Choices) == 0 {
		f.absorbEnum(node)
	}
	if ref := node.Get("$ref"); ref != nil {
		f.absorb(Follow(f.Schema.Document, ref.Text), budget)
	}
	for _, part := range node.Get("allOf").Items() {
		f.absorb(part, budget)
	}
	f.absorbAlternatives(cmp.Or(node.Get("oneOf"), node.Get("anyOf")).Items(), budget)
}

func (f *Field) allow(kind string) {
	if kind == "null" {
		f.Nullable = true
	} else if slices.Contains(typeNames, kind) && !f.Takes(kind) {
		f.Types = append(f.Types, kind)
	}
}

func (f *Field) absorbEnum(node *jsontree.Value) {
	titles := node.Get("enumNames").Items()
	for i, option := range node.Get("enum").Items() {
		switch {
		case option.Is('n'):
			f.Nullable = true
		case i < len(titles):
			f.Choices = append(f.Choices, Choice{option, titles[i].String()})
		default:
			f.Choices = append(f.Choices, Choice{option, option.String()})
		}
	}
}

func (f *Field) absorbAlternatives(alternatives []*jsontree.Value, budget *int) {
	isNull := func(node *jsontree.Value) bool { return node.Get("type").String() == "null" }
	others := slices.DeleteFunc(slices.Clone(alternatives), isNull)
	f.Nullable = f.Nullable || len(others) < len(alternatives)
	if len(others) == 1 {
		f.absorb(others[0], budget)
	}
	if len(others) <= 1 {
		return
	}
	var variants []*Field
	var choices []Choice
	closed := true
	for _, node := range others {
		if !f.Schema.Spend(StepsForNode) {
			return
		}
		variant := f.Schema.describeWithin(budget, node)
		variants, choices = append(variants, variant), append(choices, variant.Choices...)
		f.Schema.Spend(len(variant.Choices))
		closed = closed && len(variant.Choices) > 0
		f.Nullable = f.Nullable || variant.Nullable
	}
	if closed {
		f.Choices = choices
		return
	}
	f.Variants = variants
	if len(f.Types) == 0 && !slices.ContainsFunc(variants, func(v *Field) bool { return len(v.Types) == 0 }) {
		for _, variant := range variants {
			for _, kind := range variant.Types {
				f.allow(kind)
			}
		}
	}
}

// Takes reports whether the field names this type.
func (f *Field) Takes(kind string) bool { return slices.Contains(f.Types, kind) }

// Only reports whether the field names no other type.
func (f *Field) Only(kind string) bool { return len(f.Types) == 1 && f.Types[0] == kind }

// Keyword returns the first value that the field's schemas give a keyword, or nil.
func (f *Field) Keyword(name string) *jsontree.Value {
	f.Schema.Spend(len(f.nodes))
	for _, node := range f.nodes {
		if found := node.Get(name); found != nil {
			return found
		}
	}
	return nil
}

// Item describes the members of an array.
func (f *Field) Item() *Field {
	f.Schema.Spend(len(f.Variants))
	list := slices.IndexFunc(f.Variants, func(variant *Field) bool { return variant.Takes("array") })
	if list >= 0 && f.Keyword("items") == nil {
		return f.Variants[list].Item()
	}
	if f.Keyword("prefixItems") != nil {
		return f.Schema.Describe()
	}
	return f.Schema.Describe(f.Keyword("items"))
}

// DescribedItem is Item with the array's description, if the members have none of their own.
func (f *Field) DescribedItem() *Field {
	item, description := f.Item(), f.Keyword("description")
	if description == nil || item.Keyword("description") != nil {
		return item
	}
	described, node := *item, jsontree.NewObject()
	node.Set("description", description)
	described.nodes = append(slices.Clip(item.nodes), node)
	return &described
}

// TakesText reports whether a string will do.
func (f *Field) TakesText() bool { return len(f.Types) == 0 || f.Takes("string") }

// Fits reports whether v has one of the field's types.
func (f *Field) Fits(v *jsontree.Value) bool {
	if len(f.Types) == 0 {
		return true
	}
	switch v.Kind {
	case '"':
		return f.Takes("string")
	case '{':
		return f.Takes("object")
	case '[':
		return f.Takes("array")
	case 'n':
		return f.Nullable
	case '0':
		n, _ := strconv.ParseFloat(v.Text, 64)
		return f.Takes("number") || f.Takes("integer") && n == math.Trunc(n)
	}
	return f.Takes("boolean")
}

// Offers reports whether v is among the field's choices, if it has any.
func (f *Field) Offers(v *jsontree.Value) bool {
	if len(f.Choices) == 0 || !f.Schema.Spend(len(f.Choices)*(1+v.Size/bytesPerStep)) {
		return true
	}
	return slices.ContainsFunc(f.Choices, func(c Choice) bool { return c.Value.Equals(v) })
}
