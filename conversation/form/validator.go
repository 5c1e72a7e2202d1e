package form

import (
	"encoding/json"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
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
	document *value         // As the library has read it.
	patterns map[string]int // Their sizes, in instructions.
	rebased  bool           // A nested $id changes what references mean.
}

// compile has no loader, so a remote $ref is never fetched.
func compile(document *value) *validator {
	var parsed jsonschema.Schema
	if rereading(document) > maxCompiled || json.Unmarshal(document.encode(), &parsed) != nil {
		return nil
	}
	// The validator knows two drafts, each by its exact address.
	old := strings.Contains(parsed.Schema, "/draft-0")
	parsed.Schema = ""
	if old {
		parsed.Schema = "http://json-schema.org/draft-07/schema#"
	}
	understood, _ := json.Marshal(&parsed) // A failure leaves nothing to decode.
	document, err := decode(understood, maxSchemaDepth)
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
	for node := range document.all {
		c.rebased = c.rebased || node != document && node.get("$id").is('"')
	}
	return c
}

func rereading(document *value) (bytes int) {
	for node := range document.all {
		bytes += node.size
	}
	return bytes
}

// patternSizes returns nil if a pattern cannot be compiled, or they would be too large.
func patternSizes(document *value) map[string]int {
	sizes, total := map[string]int{}, 0
	for node := range document.all {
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

func patternsOf(node *value) (patterns []string) {
	if pattern := node.get("pattern"); pattern.is('"') {
		patterns = append(patterns, pattern.text)
	}
	if keyed := node.get("patternProperties"); keyed != nil {
		patterns = append(patterns, keyed.keys...)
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
func (c *validator) refuses(values *value, budget *schema) bool {
	if c == nil {
		return false
	}
	for v := range values.all {
		if v.is('0') {
			if _, err := strconv.ParseFloat(v.text, 64); err != nil {
				return false // The validator would write out every digit of 1e999999.
			}
		}
	}
	return meter{c, budget}.apply(c.document, values, 0) && c.resolved.Validate(values.instance()) != nil
}

// meter charges for the schemas that the validator might apply to a value, taking every branch.
type meter struct {
	*validator
	budget *schema
}

// steps is the cost of one schema without those inside it. A refusal quotes the value and what was wanted.
func (m meter) steps(node, v *value) int {
	steps := stepsToValidate + v.size/16 + len(v.members)
	for _, keyword := range []string{"enum", "const", "required", "properties", "dependentRequired", "$ref"} {
		if given := node.get(keyword); given != nil {
			steps += len(given.text) + 8*len(given.members)
		}
	}
	for _, pattern := range patternsOf(node) {
		steps += 1 + m.patterns[pattern]*max(v.size, len(v.text))/16
	}
	return steps
}

// apply reports whether the count stays within limits. A loop never does, nor a reference that is no local pointer.
func (m meter) apply(node, v *value, depth int) bool {
	if node == nil || depth > maxStepDepth || !m.budget.spend(m.steps(node, v)+len(node.keys)) {
		return false
	}
	all := func(nodes []*value, values ...*value) bool {
		return !slices.ContainsFunc(nodes, func(node *value) bool {
			return slices.ContainsFunc(values, func(v *value) bool { return !m.apply(node, v, depth+1) })
		})
	}
	for i, keyword := range node.keys {
		given, within := node.members[i], true
		listed := []*value{given}
		if given.is('[') || slices.Contains([]string{"dependentSchemas", "dependencies", "patternProperties"}, keyword) {
			listed = given.members
		}
		switch keyword {
		case "$dynamicRef":
			within = false
		case "$ref":
			within = !m.rebased && m.apply(m.document.follow(given.text), v, depth+1)
		case "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas", "dependencies":
			within = all(listed, v)
		case "properties":
			for i, name := range v.keys {
				within = within && (given.get(name) == nil || m.apply(given.get(name), v.members[i], depth+1))
			}
		case "items", "prefixItems", "additionalItems", "unevaluatedItems", "contains",
			"patternProperties", "additionalProperties", "unevaluatedProperties", "propertyNames":
			within = all(listed, v.members...)
		}
		if !within {
			return false
		}
	}
	return true
}
