package assistant

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"valet/internal/jsontree"
	"valet/internal/loose"
	"valet/internal/toolschema"
)

// Limits on a schema whose references multiply or loop.
const (
	maxBranches    = 256
	maxSchemaDepth = 500
	// The bytes that are read, again for each use of a part: so many times the schema's size, and some more.
	readsOfSchema = 8
	spareBytes    = 256 << 10
)

var errTooIntricate = errors.New("its schema refers to itself or has too many alternatives")

// flattener turns a root of alternatives into one object, which is all that providers take.
// The result is looser than the original; the server's own schema still decides.
type flattener struct {
	root     *jsontree.Value
	variants map[string][]*jsontree.Value // The schemas that each argument has in some branch.
	forms    []string                     // The alternatives, in words.
	branches int
	left     int // Bytes that may still be read.
}

// adaptSchema returns a tool's schema as providers accept it, and what that leaves unsaid.
func adaptSchema(schema json.RawMessage) (adapted []byte, note string, err error) {
	if !loose.Present(schema) {
		schema = []byte("{}")
	}
	root, err := jsontree.Decode(schema, maxSchemaDepth)
	if repeats := new(any); err != nil && json.Unmarshal(schema, repeats) == nil { // Of a repeated key, keep the last.
		root, _ = jsontree.Decode(encode(repeats), maxSchemaDepth)
	}
	if !root.Is('{') {
		return nil, "", errors.New("its schema is not a JSON object")
	}
	f := flattener{root: root, variants: map[string][]*jsontree.Value{}, left: readsOfSchema*len(schema) + spareBytes}
	required, err := f.collect(root)
	if err != nil {
		return nil, "", err
	}
	flat := loose.Object{}
	for i, keyword := range root.Keys {
		flat[keyword] = root.Members[i].Encode()
	}
	for _, keyword := range []string{"$schema", "$ref", "oneOf", "anyOf", "allOf", "not", "enum", "const", "required"} {
		delete(flat, keyword)
	}
	flat["type"] = []byte(`"object"`)
	if f.branches > 1 || !root.Get("properties").Is('{') {
		flat["properties"] = f.properties()
	}
	if len(required) > 0 {
		flat["required"] = encode(required)
	}
	if len(f.forms) > 0 {
		note = "\nGive the arguments of one of these forms: " + strings.Join(f.forms, " or ") + "."
	}
	if root, err = jsontree.Decode(encode(flat), maxSchemaDepth); err != nil {
		return nil, "", errTooIntricate
	}
	return plainSchema(root).Encode(), note, nil
}

func (f *flattener) properties() json.RawMessage {
	properties := loose.Object{}
	for name, variants := range f.variants {
		properties[name] = variants[0].Encode()
		if len(variants) > 1 {
			properties[name] = encode(loose.Object{"anyOf": (&jsontree.Value{Kind: '[', Members: variants}).Encode()})
		}
	}
	return encode(properties)
}

// collect gathers the arguments of a schema and its branches, and returns those that are always required, sorted.
func (f *flattener) collect(schema *jsontree.Value) (required []string, err error) {
	if f.branches++; f.branches > maxBranches || !f.spend(schema.Size) {
		return nil, errTooIntricate
	}
	if kind := schema.Get("type"); !schema.Is('{') || kind != nil && !strings.Contains(kind.String(), "object") {
		return nil, errors.New("its arguments are not an object")
	}
	if properties := schema.Get("properties"); properties.Is('{') {
		for i, name := range properties.Keys {
			if variant := properties.Members[i]; !slices.ContainsFunc(f.variants[name], variant.Equals) {
				f.variants[name] = append(f.variants[name], variant)
			}
		}
	}
	for _, name := range schema.Get("required").Items() {
		required = append(required, name.Text)
	}
	parts := slices.Clip(schema.Get("allOf").Items())
	if ref := schema.Get("$ref").String(); ref != "" {
		target := toolschema.Follow(f.root, ref)
		if target == nil {
			return nil, fmt.Errorf("its schema refers to %.200q, which is not in it", ref)
		}
		parts = append(parts, target)
	}
	for _, part := range parts {
		also, err := f.collect(part)
		if err != nil {
			return nil, err
		}
		required = append(required, also...)
	}
	common, err := f.collectAlternatives(slices.Concat(schema.Get("oneOf").Items(), schema.Get("anyOf").Items()))
	return slices.Compact(slices.Sorted(slices.Values(append(required, common...)))), err
}

func (f *flattener) collectAlternatives(alternatives []*jsontree.Value) (common []string, err error) {
	for i, alternative := range alternatives {
		required, err := f.collect(alternative)
		if err != nil {
			return nil, err
		}
		form := "(" + strings.Join(required, ", ") + ")"
		if f.forms = append(f.forms, form); !f.spend(len(form)) {
			return nil, errTooIntricate
		}
		if i == 0 {
			common = required
		}
		common = slices.DeleteFunc(common, func(name string) bool {
			_, found := slices.BinarySearch(required, name)
			return !found
		})
	}
	return common, nil
}

func (f *flattener) spend(bytes int) bool {
	f.left -= bytes
	return f.left >= 0
}
