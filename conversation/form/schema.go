package form

import (
	"encoding/json"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	maxSchemaDepth = 100
	// maxCached is how many bytes of schemas are kept compiled.
	maxCached = 128 << 10
)

// schema is one use of a tool's JSON Schema, by one goroutine and within one budget.
type schema struct {
	*parsedSchema
	root      *field
	left      int                   // Steps of the budget.
	described map[*value]*field     // By node.
	limits    map[*value]*validator // Each for one keyword, by its value.
	exact     bool                  // The text comes from a program, and has no marks of a keyboard.
}

// parsedSchema is shared by all uses.
type parsedSchema struct {
	document  *value
	validator func() *validator // Nil if the schema cannot be compiled.
}

var cache struct {
	sync.Mutex
	schemas map[string]*parsedSchema
	size    int
}

// load readies a schema for so many bytes of input.
func load(source json.RawMessage, input int) *schema {
	s := &schema{parsedSchema: parseSchema(source), described: map[*value]*field{}, limits: map[*value]*validator{}}
	s.left = baseSteps + stepsPerSchema*len(source) + stepsPerInput*input
	s.root = s.describe(s.document)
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

	document, _ := decode(source, maxSchemaDepth)
	if !document.is('{') {
		document = newObject()
	}
	relax(document)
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

// relax drops fractional steps, which the validator divides as floats: it finds 19.99 no multiple of 0.01.
func relax(document *value) {
	for node := range document.all {
		if step := node.get("multipleOf"); step.is('0') && strings.ContainsAny(step.text, ".-") {
			node.set("multipleOf", &value{kind: 'n', text: "null"})
		}
	}
}

// follow returns what a $ref within the document v points to, or nil.
func (v *value) follow(ref string) *value {
	fragment, local := strings.CutPrefix(ref, "#")
	pointer, err := url.PathUnescape(fragment)
	if !local || err != nil || !jsontext.Pointer(pointer).IsValid() {
		return nil
	}
	node := v
	for token := range jsontext.Pointer(pointer).Tokens() {
		if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < len(node.items()) {
			node = node.members[i]
		} else {
			node = node.get(token)
		}
	}
	return node
}
