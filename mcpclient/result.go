package mcpclient

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"

	"valet/internal/loose"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// Result is what a tool, resource or prompt returned. All of it is untrusted.
type Result struct {
	// Structured is the structured content, or else the one text block that is a JSON object or array.
	Structured json.RawMessage
	// Content leaves out text blocks that only repeat Structured.
	Content []Content
	// IsError says that the result is marked so, or stands for RPCError.
	IsError bool
	// RPCError is the JSON-RPC error that came in place of a result, if one did. Content has its message.
	RPCError *jsonrpc.Error
}

// Text returns the words of the content blocks.
func (r *Result) Text() string {
	var blocks []string
	for _, content := range r.Content {
		if content.Text != "" {
			blocks = append(blocks, content.Text)
		}
	}
	return strings.Join(blocks, "\n")
}

// Content is one block of a Result.
type Content struct {
	Type                  string // "text", "image", "audio", "resource", "resource_link", or one that we do not know.
	Text, MIME, URI, Name string
	Data                  []byte
}

// answer is the result of tools/call, resources/read or prompts/get, as it is on the wire.
type answer struct {
	ResultType    string
	InputRequests map[string]struct {
		Method string
		Params json.RawMessage
	}
	RequestState *string

	IsError           bool
	StructuredContent json.RawMessage
	Content           []block
	Contents          []block
	Messages          []struct{ Content block }
}

// block keeps its fields raw, so that an unknown type may give them any shape.
type block struct {
	Type, Text, Description, MIMEType, URI, Name, Data, Blob, Resource json.RawMessage
}

func parseAnswer(raw json.RawMessage) (*answer, *Error) {
	a := answer{Content: make([]block, 0, 1)} // The parser would make room for ten.
	if !loose.IsObject(raw) || loose.Decode(raw, &a) != nil {
		return nil, malformed(ResultNotMCP)
	}
	if a.ResultType != "" && a.ResultType != "complete" && !a.needsInput() {
		return nil, malformed(UnsupportedResult)
	}
	return &a, nil
}

func (a *answer) needsInput() bool { return a.ResultType == "input_required" }

func (a *answer) result() (*Result, *Error) {
	r := &Result{IsError: a.IsError}
	for _, b := range a.Content {
		r.Content = append(r.Content, b.content())
	}
	for _, b := range a.Contents {
		r.Content = append(r.Content, b.resource())
	}
	for _, message := range a.Messages {
		r.Content = append(r.Content, message.Content.content())
	}

	if loose.Present(a.StructuredContent) {
		if loose.TooDeep(a.StructuredContent) {
			return nil, tooDeep()
		}
		r.Structured = slices.Clip(a.StructuredContent)
		r.dropRepeats()
	}
	if r.Structured == nil && a.Messages == nil {
		r.promoteJSONText()
	}
	r.unquote()
	return r, nil
}

func (b block) content() Content {
	c := Content{
		Type: loose.String(b.Type), Text: loose.String(b.Text), MIME: loose.String(b.MIMEType),
		URI: loose.String(b.URI), Name: loose.String(b.Name),
	}
	switch c.Type {
	case "image", "audio":
		c.Data = bytesOf(b.Data)
	case "resource_link":
		c.Text = cmp.Or(c.Text, loose.String(b.Description))
	case "resource":
		var embedded block
		_ = loose.Decode(b.Resource, &embedded) // A malformed one is an empty one.
		return embedded.resource()
	}
	return c
}

func (b block) resource() Content {
	return Content{
		Type: "resource", Text: loose.String(b.Text), MIME: loose.String(b.MIMEType),
		URI: loose.String(b.URI), Name: loose.String(b.Name), Data: bytesOf(b.Blob),
	}
}

// bytesOf decodes base64, padded or not. It returns nil for anything else.
func bytesOf(raw json.RawMessage) []byte {
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(loose.String(raw), "=\r\n"))
	if err != nil || len(data) == 0 {
		return nil
	}
	return data
}

// IsText reports whether a block is plain text.
func (c Content) IsText() bool { return c.Type == "text" }

// promoteJSONText serves the many servers that return their data only as text.
func (r *Result) promoteJSONText() {
	var only json.RawMessage
	var at int
	for i, c := range r.Content {
		if !c.IsText() {
			continue
		}
		if document, ok := loose.Document(c.Text); ok && only != nil {
			return
		} else if ok {
			only, at = document, i
		}
	}
	if only != nil {
		r.Structured, r.Content = only, slices.Delete(r.Content, at, at+1)
	}
}

// unquote opens {"result": "<JSON>"}, which a Python tool gives when it encodes its own answer.
func (r *Result) unquote() {
	if !bytes.HasSuffix(bytes.TrimRight(r.Structured, "} \t\r\n"), []byte(`"`)) { // Spares a pass over a long list.
		return
	}
	if document, ok := loose.Document(loose.String(loose.Unwrap(r.Structured))); ok {
		r.Structured = document
	}
}

// doubtsCatalog reports whether a JSON-RPC error could come of a tool that has gone or changed.
func doubtsCatalog(fault *Error) bool {
	return fault.hasCode(jsonrpc.CodeMethodNotFound) || fault.hasCode(jsonrpc.CodeInvalidParams)
}

// missesTool recognises the servers that report an unknown tool as that tool's failure.
func (r *Result) missesTool() bool {
	if !r.IsError || len(r.Content) == 0 {
		return false
	}
	text := r.Content[0].Text
	text = strings.ToLower(text[:min(len(text), maxDetailRunes)])
	return strings.Contains(text, "tool") && containsAny(text, "unknown", "not found", "disabled")
}
