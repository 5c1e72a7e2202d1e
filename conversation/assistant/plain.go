package assistant

import (
	"slices"

	"valet/internal/jsontree"
	"valet/internal/toolschema"
)

var jsonTypes = []string{"object", "array", "string", "number", "integer", "boolean", "null"}

// references has the $ref of each plain schema that had one.
type references map[*jsontree.Value]*jsontree.Value

// plainSchema keeps only the keywords that every provider takes: any other may get the whole request refused.
// Arguments are still checked against the server's own schema.
func plainSchema(schema *jsontree.Value) *jsontree.Value {
	refs := references{}
	root := refs.plain(schema)
	for node, ref := range refs {
		if target := toolschema.Follow(root, ref.Text); target.Is('{') && target != root {
			node.Set("$ref", ref)
		}
	}
	return root
}

func (refs references) plain(schema *jsontree.Value) *jsontree.Value {
	out := jsontree.NewObject()
	if !schema.Is('{') {
		return out
	}
	for i, keyword := range schema.Keys {
		value, keep := schema.Members[i], true
		switch keyword {
		case "$ref":
			refs[out], keep = value, false
		case "type":
			unknown := func(name string) bool { return !slices.Contains(jsonTypes, name) }
			keep = !slices.ContainsFunc(typesOf(value), unknown)
		case "properties", "$defs", "definitions":
			value, keep = refs.members(value), value.Is('{')
		case "anyOf", "oneOf", "allOf":
			value, keep = refs.members(value), len(value.Items()) > 0
		case "items":
			value = refs.plain(value)
		case "additionalProperties":
			if value.Is('{') {
				value = refs.plain(value)
			}
		case "required", "enum", "examples":
			keep = len(value.Items()) > 0
		case "description", "title", "format":
			keep = value.Is('"')
		default:
			keep = slices.Contains([]string{"const", "default", "minimum", "maximum"}, keyword)
		}
		if keep {
			out.Set(keyword, value)
		}
	}
	if slices.Contains(typesOf(out.Get("type")), "array") && out.Get("items") == nil {
		out.Set("items", jsontree.NewObject())
	}
	return out
}

// members makes each schema of a list or an object plain, in place.
func (refs references) members(schemas *jsontree.Value) *jsontree.Value {
	for i, schema := range schemas.Members {
		schemas.Members[i] = refs.plain(schema)
	}
	return schemas
}

func typesOf(keyword *jsontree.Value) (names []string) {
	for _, name := range keyword.Items() {
		names = append(names, name.Text)
	}
	if names == nil {
		return []string{keyword.String()}
	}
	return names
}
