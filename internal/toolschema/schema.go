// Package toolschema reads a tool's JSON Schema. It follows $ref, allOf, anyOf and oneOf within a budget of steps,
// so that no schema can make it work for long.
package toolschema

import (
	"encoding/json"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"valet/internal/jsontree"
	"valet/internal/locale"
)

const (
	maxSchemaDepth = 100
	// maxCached is how many bytes of schemas are kept compiled.
	maxCached = 128 << 10
)

// Schema is one use of a tool's JSON Schema, by one goroutine and within one budget.
type Schema struct {
	*parsedSchema
	Root      *Field
	left      int                            // Steps of the budget.
	described map[*jsontree.Value]*Field     // By node.
	limits    map[*jsontree.Value]*validator // Each for one keyword, by its value.
	Single    string                         // A list among the arguments that is read as its one member.
	Exact     bool                           // The input is from a program, not a keyboard.
	Language  locale.Language                // Of whoever types.
}

// parsedSchema is shared by all uses.
type parsedSchema struct {
	Document  *jsontree.Value
	validator func() *validator // Nil if the schema cannot be compiled.
}

var cache struct {
	sync.Mutex
	schemas map[string]*parsedSchema
	size    int
}

// Load readies a schema for so many bytes of input.
func Load(source json.RawMessage, input int) *Schema {
	s := &Schema{parsedSchema: parseSchema(source), left: baseSteps + stepsPerSchema*len(source) + stepsPerInput*input}
	s.described, s.limits = map[*jsontree.Value]*Field{}, map[*jsontree.Value]*validator{}
	s.Root = s.Describe(s.Document)
	return s
}

// parseSchema never fails: a schema that cannot be read allows anything, and the server has the last word.
func parseSchema(source json.RawMessage) *parsedSchema {
	cache.Lock()
	s := cache.schemas[string(source)]
	cache.Unlock()
	if s != nil {
		return s
	}

	document, _ := jsontree.Decode(source, maxSchemaDepth)
	if !document.Is('{') {
		document = jsontree.NewObject()
	}
	dropFractionalSteps(document)
	s = &parsedSchema{document, sync.OnceValue(func() *validator { return compile(document) })}

	cache.Lock()
	defer cache.Unlock()
	cache.size += len(source)
	if cache.schemas == nil || cache.size > maxCached {
		cache.schemas, cache.size = map[string]*parsedSchema{}, len(source)
	}
	cache.schemas[string(source)] = s
	return s
}

// dropFractionalSteps is needed since the validator divides as floats: it finds 19.99 no multiple of 0.01.
func dropFractionalSteps(document *jsontree.Value) {
	for node := range document.All {
		if step := node.Get("multipleOf"); step.Is('0') && strings.ContainsAny(step.Text, ".-") {
			node.Set("multipleOf", &jsontree.Value{Kind: 'n', Text: "null"})
		}
	}
}

// Follow returns what a $ref within the document points to, or nil.
func Follow(document *jsontree.Value, ref string) *jsontree.Value {
	fragment, local := strings.CutPrefix(ref, "#")
	pointer, err := url.PathUnescape(fragment)
	if !local || err != nil || !jsontext.Pointer(pointer).IsValid() {
		return nil
	}
	node := document
	for token := range jsontext.Pointer(pointer).Tokens() {
		if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < len(node.Items()) {
			node = node.Members[i]
		} else {
			node = node.Get(token)
		}
	}
	return node
}

// References let a few lines of schema describe an endless tree, so every use of a schema has a budget of steps.
// It grows with the schema and the input, which keeps the cost linear. A step is about one comparison, or a few
// bytes copied. Once it is spent, every field allows anything and every loop over the schema ends.
const (
	bytesPerStep    = 128 // Of a name or value that is compared.
	baseSteps       = 1 << 20
	stepsPerSchema  = 8   // For each byte of the schema.
	stepsPerInput   = 64  // For each byte of what is typed or checked.
	StepsForNode    = 16  // To describe one schema, or read one value.
	stepsToValidate = 48  // For the validator to apply one schema to one value.
	stepsToCompile  = 512 // For the validator to compile one keyword.
)

// Spend reports whether the budget covers the steps.
func (s *Schema) Spend(steps int) bool {
	s.left -= steps
	return !s.Spent()
}

// Spent reports whether the budget has run out. Nothing learnt since then can be trusted.
func (s *Schema) Spent() bool { return s.left < 0 }
