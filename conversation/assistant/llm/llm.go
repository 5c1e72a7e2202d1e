// Package llm is what all model APIs have in common: messages, tools, errors, and an HTTP client that retries.
// A package beside it translates for each API.
package llm

import (
	"encoding/json"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Request asks a model for its next message.
type Request struct {
	System   string
	Tools    []Tool
	Messages []*Message

	Parameters map[string]json.RawMessage // The admin's, which win over an API's defaults.
	Needs      map[string]bool            // Optional fields that this provider insists on.
}

// Tool is a function that the model may call.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"` // The JSON Schema of an object.
}

// Role says who wrote a Message.
type Role string

// The roles. Their names are stored.
const (
	User      Role = "user"
	Assistant Role = "assistant"
	Result    Role = "tool"
)

// Message is one entry of a conversation. The assistant stores every field but Image.
type Message struct {
	Role   Role
	Text   string
	Image  *Image
	Calls  []Call
	CallID string // The call that a Result answers.
	Opaque Opaque
}

// Image is a photo for the model to look at.
type Image struct {
	MIME string
	Data []byte
}

// Call is the model's use of a Tool.
type Call struct {
	ID, Name  string
	Arguments Arguments
	Opaque    Opaque
}

// Arguments is JSON inside a string, which may also arrive without the string.
type Arguments string

// UnmarshalJSON implements json.Unmarshaler.
func (a *Arguments) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return jsonv2.Unmarshal(data, (*string)(a), Lenient)
	}
	*a = Arguments(data)
	return nil
}

// Object returns the arguments if they are a JSON object, and else an empty one.
func (a Arguments) Object() (_ Arguments, valid bool) {
	trimmed := strings.TrimSpace(string(a))
	if strings.HasPrefix(trimmed, "{") && json.Valid([]byte(trimmed)) {
		return Arguments(trimmed), true
	}
	return "{}", trimmed == "" || trimmed == "null"
}

// Opaque is what a provider demands back unchanged, such as a model's reasoning or its signature.
// Only the package of the API that it names reads it. Any other leaves it out.
type Opaque struct {
	API, Data string
}

// Reply is a model's next message.
type Reply struct {
	Message
	CutOff   bool // It reached the limit on its length.
	Declined bool // By the model, or by a content filter.
	Usage    Usage
}

// Usage counts tokens, each of them once.
type Usage struct {
	Input  int // Those that were not read from the provider's cache.
	Cached int
	Output int // With the model's reasoning.
}

// Plus returns the sum.
func (u Usage) Plus(more Usage) Usage {
	return Usage{u.Input + more.Input, u.Cached + more.Cached, u.Output + more.Output}
}

// Charged is what counts against a budget. Providers bill a cached token at about a tenth of the price.
func (u Usage) Charged() int { return u.Input + u.Cached/10 + u.Output }

// Size is about how many bytes m adds to a request, without its image.
func (m *Message) Size() int {
	const messageSyntax, callSyntax = 32, 80
	size := messageSyntax + len(m.Text) + len(m.CallID) + len(m.Opaque.Data)
	for _, call := range m.Calls {
		size += callSyntax + len(call.ID) + len(call.Name) + len(call.Arguments) + len(call.Opaque.Data)
	}
	return size
}

// Lenient lets JSON hold what models and servers write: a name twice, or bytes that are not UTF-8.
var Lenient = jsonv2.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
