package assistant

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// shape is as much of a JSON Schema as says which arguments there are.
type shape struct {
	Type       json.RawMessage            `json:"type"`
	Ref        string                     `json:"$ref"`
	Properties map[string]json.RawMessage `json:"properties"`
	Required   []string                   `json:"required"`
	OneOf      []json.RawMessage          `json:"oneOf"`
	AnyOf      []json.RawMessage          `json:"anyOf"`
	AllOf      []json.RawMessage          `json:"allOf"`
}

// Limits on a schema whose references multiply or loop.
const (
	maxBranches = 256
	// The bytes that are parsed, again for each use of a part: so many times the schema's size, and some more.
	parsesOfSchema = 8
	spareBytes     = 256 << 10
)

var errTooIntricate = errors.New("its schema refers to itself or has too many alternatives")

// flattener turns a root of alternatives into one object, which is all that providers take.
// The result is looser than the original; the server's own schema still decides.
type flattener struct {
	root     map[string]json.RawMessage
	variants map[string][]json.RawMessage // The schemas that each argument has in some branch.
	forms    []string                     // The alternatives, in words.
	branches int
	left     int                                   // Bytes that may still be parsed.
	opened   map[string]map[string]json.RawMessage // The objects that references lead through, by path.
}

// adaptSchema returns a tool's schema as providers accept it, and what that leaves unsaid.
func adaptSchema(schema json.RawMessage) (adapted []byte, note string, err error) {
	f := flattener{
		root:     map[string]json.RawMessage{},
		variants: map[string][]json.RawMessage{},
		opened:   map[string]map[string]json.RawMessage{},
		left:     parsesOfSchema*len(schema) + spareBytes,
	}
	if len(schema) == 0 || string(schema) == "null" {
		schema = []byte("{}")
	}
	if json.Unmarshal(schema, &f.root) != nil {
		return nil, "", errors.New("its schema is not a JSON object")
	}
	required, err := f.collect(schema)
	if err != nil {
		return nil, "", err
	}
	if f.branches > 1 || f.root["properties"] == nil {
		properties := map[string]json.RawMessage{}
		for name, variants := range f.variants {
			properties[name] = variants[0]
			if len(variants) > 1 {
				properties[name] = encode(map[string][]json.RawMessage{"anyOf": variants})
			}
		}
		f.root["properties"] = encode(properties)
	}
	for _, keyword := range []string{"$schema", "$ref", "oneOf", "anyOf", "allOf", "not", "enum", "const", "required"} {
		delete(f.root, keyword)
	}
	f.root["type"] = []byte(`"object"`)
	if len(required) > 0 {
		f.root["required"] = encode(required)
	}
	if len(f.forms) > 0 {
		note = "\nGive the arguments of one of these forms: " + strings.Join(f.forms, " or ") + "."
	}
	return encode(f.root), note, nil
}

// collect gathers the arguments of a schema and its branches, and returns those that are always required, sorted.
func (f *flattener) collect(schema json.RawMessage) (required []string, err error) {
	var s shape
	if f.branches++; f.branches > maxBranches || !f.spend(len(schema)) {
		return nil, errTooIntricate
	}
	if json.Unmarshal(schema, &s) != nil || s.Type != nil && !bytes.Contains(s.Type, []byte(`"object"`)) {
		return nil, errors.New("its arguments are not an object")
	}
	for name, variant := range s.Properties {
		if !slices.ContainsFunc(f.variants[name], func(known json.RawMessage) bool { return bytes.Equal(known, variant) }) {
			f.variants[name] = append(f.variants[name], variant)
		}
	}
	if s.Ref != "" {
		target, err := f.resolve(s.Ref)
		if err != nil {
			return nil, err
		}
		s.AllOf = append(s.AllOf, target)
	}
	required = s.Required
	for _, part := range s.AllOf {
		also, err := f.collect(part)
		if err != nil {
			return nil, err
		}
		required = append(required, also...)
	}
	common, err := f.collectAlternatives(slices.Concat(s.OneOf, s.AnyOf))
	return slices.Compact(slices.Sorted(slices.Values(append(required, common...)))), err
}

func (f *flattener) collectAlternatives(alternatives []json.RawMessage) (common []string, err error) {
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

func (f *flattener) resolve(ref string) (json.RawMessage, error) {
	missing := fmt.Errorf("its schema refers to %.200q, which is not in it", ref)
	path, local := strings.CutPrefix(ref, "#/")
	if !local {
		return nil, missing
	}
	var target json.RawMessage
	within, end := f.root, 0
	for step := range strings.SplitSeq(path, "/") {
		end += len(step)
		target, within = within[step], f.opened[path[:end]]
		if within == nil {
			if !f.spend(len(target)) {
				return nil, errTooIntricate
			}
			if json.Unmarshal(target, &within) != nil {
				return nil, missing
			}
			f.opened[path[:end]] = within
		}
		end += len("/")
	}
	return target, nil
}

func (f *flattener) spend(bytes int) bool {
	f.left -= bytes
	return f.left >= 0
}
