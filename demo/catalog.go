package demo

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/google/jsonschema-go/jsonschema"
)

// Tool is something that a client can call.
type Tool struct {
	Name, Title, Description string
	Schema                   string // The input schema as JSON. Empty takes any object.
	ReadOnly, Destructive    bool
	OpenWorld                bool
	Unmarked                 bool   // It is listed with no annotations.
	Scope                    string // If set, a token without it is refused with insufficient_scope.

	// Run gets the arguments unchecked. An error becomes a JSON-RPC error.
	Run func(*Call) (Result, error)
}

// Checked completes a tool with a handler whose arguments have passed its schema.
func Checked[Arguments any](tool Tool, run func(*Call, Arguments) Result) Tool {
	resolve := sync.OnceValues(func() (*jsonschema.Resolved, error) {
		var schema jsonschema.Schema
		if err := json.Unmarshal(tool.schema(), &schema); err != nil {
			return nil, err
		}
		return schema.Resolve(nil)
	})
	tool.Run = func(call *Call) (Result, error) {
		schema, err := resolve()
		if err != nil {
			return nil, err
		}
		var untyped any
		var arguments Arguments
		if err := cmp.Or(
			json.Unmarshal(call.Arguments, &untyped),
			schema.Validate(untyped),
			json.Unmarshal(call.Arguments, &arguments),
		); err != nil {
			return nil, &Error{Code: invalidParams, Message: "Invalid arguments: " + err.Error()}
		}
		return run(call, arguments), nil
	}
	return tool
}

func (t Tool) schema() json.RawMessage {
	return json.RawMessage(cmp.Or(t.Schema, `{"type":"object"}`))
}

// listing is a tool's entry in tools/list.
func (t Tool) listing() json.RawMessage {
	var hints object
	if !t.Unmarked {
		hints = object{"readOnlyHint": t.ReadOnly, "destructiveHint": t.Destructive, "openWorldHint": t.OpenWorld}
	}
	return encode(struct {
		Name        string          `json:"name"`
		Title       string          `json:"title,omitempty"`
		Description string          `json:"description,omitempty"`
		InputSchema json.RawMessage `json:"inputSchema"`
		Annotations object          `json:"annotations,omitempty"`
	}{t.Name, t.Title, t.Description, t.schema(), hints})
}

// catalog holds the tools in the order in which they were first set.
type catalog struct {
	revision atomic.Int64

	mu    sync.RWMutex
	names []string
	tools map[string]Tool
}

// SetTool adds a tool, or replaces the one of that name. A client that has listed the tools is told
// of the change during its next call.
func (s *Server) SetTool(tool Tool) {
	c := &s.catalog
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tools == nil {
		c.tools = map[string]Tool{}
	}
	if _, known := c.tools[tool.Name]; !known {
		c.names = append(c.names, tool.Name)
	}
	c.tools[tool.Name] = tool
	c.revision.Add(1)
}

// RemoveTool takes a tool out of the catalog.
func (s *Server) RemoveTool(name string) {
	c := &s.catalog
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.tools, name)
	c.names = slices.DeleteFunc(c.names, func(other string) bool { return other == name })
	c.revision.Add(1)
}

// Tool returns the tool of that name, to be changed or wrapped and then set again.
func (s *Server) Tool(name string) (Tool, bool) {
	s.catalog.mu.RLock()
	defer s.catalog.mu.RUnlock()
	tool, known := s.catalog.tools[name]
	return tool, known
}

func (c *catalog) page(cursor string) (json.RawMessage, *Error) {
	const size = 100
	c.mu.RLock()
	defer c.mu.RUnlock()
	start, err := strconv.Atoi(cmp.Or(cursor, "0"))
	if err != nil || start < 0 || start > len(c.names) {
		return nil, &Error{Code: invalidParams, Message: "Unknown cursor"}
	}
	end := min(start+size, len(c.names))
	listings := make([]json.RawMessage, 0, end-start)
	for _, name := range c.names[start:end] {
		listings = append(listings, c.tools[name].listing())
	}
	page := object{"tools": listings}
	if end < len(c.names) {
		page["nextCursor"] = strconv.Itoa(end)
	}
	return encode(page), nil
}
