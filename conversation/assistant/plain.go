package assistant

import (
	"slices"
	"strings"
	"unicode"

	"valet/internal/jsontree"
	"valet/internal/nearest"
	"valet/internal/toolschema"
)

var (
	jsonTypes          = []string{"object", "array", "string", "number", "integer", "boolean", "null"}
	definitionKeywords = []string{"$defs", "definitions"}
)

// references has the $ref of each plain schema that had one.
type references map[*jsontree.Value]*jsontree.Value

// plainSchema keeps only the keywords that every provider takes, since any other may get the whole request refused,
// and of those what tells a model something. Arguments are still checked against the server's own schema.
func plainSchema(schema *jsontree.Value) *jsontree.Value {
	refs := references{}
	root := refs.plain(schema, "")
	root.Delete("title")
	used := map[*jsontree.Value]bool{}
	refs.restore(root, root, used)
	for _, keyword := range definitionKeywords {
		all, kept := root.Get(keyword), jsontree.NewObject()
		for i := 0; all != nil && i < len(all.Keys); i++ {
			for part := range all.Members[i].All {
				if used[part] {
					kept.Set(all.Keys[i], all.Members[i])
				}
			}
		}
		if root.Delete(keyword); kept.Keys != nil {
			root.Set(keyword, kept)
		}
	}
	return root
}

// restore puts back the references that lead somewhere, and marks all that can be reached from node.
func (refs references) restore(root, node *jsontree.Value, used map[*jsontree.Value]bool) {
	if used[node] {
		return
	}
	used[node] = true
	for i, member := range node.Members {
		if node != root || !slices.Contains(definitionKeywords, node.Keys[i]) {
			refs.restore(root, member, used)
		}
	}
	if ref := refs[node]; ref != nil {
		if target := toolschema.Follow(root, ref.Text); target.Is('{') && target != root {
			node.Set("$ref", ref)
			refs.restore(root, target, used)
		}
	}
}

// plain returns the plain form of the schema that has this name, if any.
func (refs references) plain(schema *jsontree.Value, name string) *jsontree.Value {
	out := jsontree.NewObject()
	if !schema.Is('{') {
		return out
	}
	mergeOptional(schema)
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
			value = refs.plain(value, "")
		case "additionalProperties":
			value, keep = refs.plain(value, ""), value.Is('{') && value.Keys != nil
		case "required", "enum", "examples":
			keep = len(value.Items()) > 0
		case "description", "format":
			value, keep = jsontree.NewString(squeeze(value.Text)), value.Is('"') && value.Text != ""
		case "title": // Generators make one of every name.
			keep = value.Is('"') && schema.Get("description") == nil && nearest.Fold(value.Text) != nearest.Fold(name)
		case "default":
			keep = !value.Is('n')
		case "minimum", "maximum": // And give every integer the bounds of its type.
			keep = value.Is('0') && strings.TrimPrefix(value.Text, "-") != "9007199254740991"
		default:
			keep = keyword == "const"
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

// mergeOptional turns "this or null, and null by default" into "this": leaving the argument out says null.
func mergeOptional(schema *jsontree.Value) {
	either := schema.Get("anyOf").Items()
	if len(either) != 2 || either[1].Get("type").String() != "null" || !schema.Get("default").Is('n') {
		return
	}
	schema.Delete("anyOf")
	for i, keyword := range either[0].Keys {
		if schema.Get(keyword) == nil {
			schema.Set(keyword, either[0].Members[i])
		}
	}
}

// members makes each schema of a list or an object plain, in place.
func (refs references) members(schemas *jsontree.Value) *jsontree.Value {
	for i, schema := range schemas.Members {
		name := ""
		if schemas.Is('{') {
			name = schemas.Keys[i]
		}
		schemas.Members[i] = refs.plain(schema, name)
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

// squeeze drops empty lines, and the indentation that all lines share. The rest may be that of an example.
func squeeze(text string) string {
	var lines []string
	shared := len(text)
	for line := range strings.Lines(text) {
		if line = strings.TrimRightFunc(line, unicode.IsSpace); line != "" {
			lines, shared = append(lines, line), min(shared, len(line)-len(strings.TrimLeft(line, " \t")))
		}
	}
	for i, line := range lines {
		lines[i] = line[shared:]
	}
	return strings.Join(lines, "\n")
}
