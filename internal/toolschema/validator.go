package toolschema

import (
	"encoding/json"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"valet/internal/jsontree"
)

// The validator follows every reference afresh and cannot be stopped, so a few lines of schema
// could keep it busy for years. Its work is therefore counted first, against the budget and these limits.
const (
	maxStepDepth = 500
	maxPattern   = 4 << 10 // Bytes of one pattern.
	maxPatterns  = 50_000  // Instructions that all of a schema's patterns compile to.
	maxCompiled  = 8 << 20 // Bytes that compiling may read: each level of nesting is read again.
)

// validator is a compiled schema.
type validator struct {
	resolved *jsonschema.Resolved
	document *jsontree.Value // As the library has read it.
	patterns map[string]int  // Their sizes, in instructions.
	rebased  bool            // A nested $id changes what references mean.
}

// compile has no loader, so a remote $ref is never fetched.
func compile(document *jsontree.Value) *validator {
	var parsed jsonschema.Schema
	if rereading(document) > maxCompiled || json.Unmarshal(document.Encode(), &parsed) != nil {
		return nil
	}
	// The validator knows two drafts, each by its exact address.
	old := strings.Contains(parsed.Schema, "/draft-0")
	parsed.Schema = ""
	if old {
		parsed.Schema = "http://json-schema.org/draft-07/schema#"
	}
	understood, _ := json.Marshal(&parsed) // A failure leaves nothing to decode.
	document, err := jsontree.Decode(understood, maxSchemaDepth)
	if err != nil {
		return nil
	}
	c := &validator{document: document, patterns: patternSizes(document)}
	if c.patterns == nil {
		return nil
	}
	if c.resolved, err = parsed.Resolve(nil); err != nil {
		return nil
	}
	for node := range document.All {
		c.rebased = c.rebased || node != document && node.Get("$id").Is('"')
	}
	return c
}

func rereading(document *jsontree.Value) (bytes int) {
	for node := range document.All {
		bytes += node.Size
	}
	return bytes
}

// patternSizes returns nil if a pattern cannot be compiled, or they would be too large.
func patternSizes(document *jsontree.Value) map[string]int {
	sizes, total := map[string]int{}, 0
	for node := range document.All {
		for _, pattern := range patternsOf(node) {
			if len(pattern) > maxPattern {
				return nil
			}
			tree, err := syntax.Parse(pattern, syntax.Perl)
			if err != nil {
				return nil
			}
			sizes[pattern] = instructions(tree)
			if total += sizes[pattern]; total > maxPatterns {
				return nil
			}
		}
	}
	return sizes
}

func patternsOf(node *jsontree.Value) (patterns []string) {
	if pattern := node.Get("pattern"); pattern.Is('"') {
		patterns = append(patterns, pattern.Text)
	}
	if keyed := node.Get("patternProperties"); keyed != nil {
		patterns = append(patterns, keyed.Keys...)
	}
	return patterns
}

// instructions estimates a compiled pattern, in which each repetition is written out.
func instructions(tree *syntax.Regexp) int {
	size := 1 + len(tree.Rune)/2
	for _, sub := range tree.Sub {
		size += instructions(sub)
	}
	return size * max(tree.Min, tree.Max, 1)
}

// refuses reports whether values certainly break the schema. Without a validator, or past its limits, nothing does.
func (c *validator) refuses(values *jsontree.Value, budget *Schema) bool {
	if c == nil {
		return false
	}
	for v := range values.All {
		if v.Is('0') {
			if _, err := strconv.ParseFloat(v.Text, 64); err != nil {
				return false // The validator would write out every digit of 1e999999.
			}
		}
	}
	return meter{c, budget}.apply(c.document, values, 0) && c.resolved.Validate(instance(values)) != nil
}

// Refuses reports whether values certainly break the schema. Afterwards the budget is as it was,
// since to word the mistake goes over the same values again.
func (s *Schema) Refuses(values *jsontree.Value) bool {
	defer func(left int) { s.left = left }(s.left)
	return s.validator().refuses(values, s)
}

// meter charges for the schemas that the validator might apply to a value, taking every branch.
type meter struct {
	*validator
	budget *Schema
}

// steps is the cost of one schema without those inside it. A refusal quotes the value and what was wanted.
func (m meter) steps(node, v *jsontree.Value) int {
	steps := stepsToValidate + v.Size/16 + len(v.Members)
	for _, keyword := range []string{"enum", "const", "required", "properties", "dependentRequired", "$ref"} {
		if given := node.Get(keyword); given != nil {
			steps += len(given.Text) + 8*len(given.Members)
		}
	}
	for _, pattern := range patternsOf(node) {
		steps += 1 + m.patterns[pattern]*max(v.Size, len(v.Text))/16
	}
	return steps
}

// apply reports whether the count stays within limits. A loop never does, nor a reference that is no local pointer.
func (m meter) apply(node, v *jsontree.Value, depth int) bool {
	if node == nil || depth > maxStepDepth || !m.budget.Spend(m.steps(node, v)+len(node.Keys)) {
		return false
	}
	all := func(nodes []*jsontree.Value, values ...*jsontree.Value) bool {
		return !slices.ContainsFunc(nodes, func(node *jsontree.Value) bool {
			return slices.ContainsFunc(values, func(v *jsontree.Value) bool { return !m.apply(node, v, depth+1) })
		})
	}
	for i, keyword := range node.Keys {
		given, within := node.Members[i], true
		listed := []*jsontree.Value{given}
		keyed := keyword == "dependentSchemas" || keyword == "dependencies" || keyword == "patternProperties"
		if keyed || given.Is('[') {
			listed = given.Members
		}
		switch keyword {
		case "$dynamicRef":
			within = false
		case "$ref":
			within = !m.rebased && m.apply(Follow(m.document, given.Text), v, depth+1)
		case "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas", "dependencies":
			within = all(listed, v)
		case "properties":
			for i, name := range v.Keys {
				within = within && (given.Get(name) == nil || m.apply(given.Get(name), v.Members[i], depth+1))
			}
		case "items", "prefixItems", "additionalItems", "unevaluatedItems", "contains",
			"patternProperties", "additionalProperties", "unevaluatedProperties", "propertyNames":
			within = all(listed, v.Members...)
		}
		if !within {
			return false
		}
	}
	return true
}

// instance converts for the validator. It holds limits as floats, so fractions must be rounded alike.
func instance(v *jsontree.Value) any {
	switch v.Kind {
	case '{':
		object := make(map[string]any, len(v.Keys))
		for i, key := range v.Keys {
			object[key] = instance(v.Members[i])
		}
		return object
	case '[':
		list := make([]any, len(v.Members))
		for i, member := range v.Members {
			list[i] = instance(member)
		}
		return list
	case '0':
		if fraction, err := strconv.ParseFloat(v.Text, 64); err == nil && strings.ContainsAny(v.Text, ".eE") {
			return fraction
		}
		return json.Number(v.Text)
	case '"':
		return v.Text
	case 'n':
		return nil
	}
	return v.Kind == 't'
}

// RefusesAlone reports whether v breaks one keyword by itself.
func (s *Schema) RefusesAlone(keyword string, bound, v *jsontree.Value) bool {
	c, known := s.limits[bound]
	if !known && s.Spend(stepsToCompile+bound.Size) {
		alone := jsontree.NewObject()
		alone.Set(keyword, bound)
		c = parseSchema(alone.Encode()).validator()
		s.limits[bound] = c
		if c != nil {
			s.Spend(StepsForNode * c.patterns[bound.Text])
		}
	}
	return c.refuses(v, s)
}
