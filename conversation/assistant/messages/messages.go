// Package messages speaks Anthropic's Messages API, with prompt caching.
package messages

import (
	"context"
	"encoding/json"
	"net/http"

	"valet/conversation/assistant/llm"
	"valet/internal/config"
)

// maxTokens bounds a reply with its thinking. The API has no default.
const maxTokens = 16000

// cacheMark asks the provider to cache the request up to here. It reads tools, then system, then messages.
var cacheMark = json.RawMessage(`{"type":"ephemeral"}`)

type tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"input_schema"`
	Cache       json.RawMessage `json:"cache_control,omitzero"`
}

type message struct {
	Role    llm.Role `json:"role"`
	Content []any    `json:"content"` // A *block or, for thinking, its JSON.
}

// block is text, an image, a call or its result.
type block struct {
	Type      string          `json:"type"`
	Text      string          `json:"text,omitzero"`
	Source    *image          `json:"source,omitzero"`
	ID        string          `json:"id,omitzero"`
	Name      string          `json:"name,omitzero"`
	Input     json.RawMessage `json:"input,omitzero"`
	ToolUseID string          `json:"tool_use_id,omitzero"`
	Content   string          `json:"content,omitzero"`
	Cache     json.RawMessage `json:"cache_control,omitzero"`
}

type image struct {
	Type string `json:"type"`
	MIME string `json:"media_type"`
	Data []byte `json:"data"`
}

// Complete asks for the model's next message.
func Complete(ctx context.Context, client llm.Client, r llm.Request) (llm.Reply, error) {
	var messages []message
	for _, m := range r.Messages {
		role := m.Role
		if role == llm.Result {
			role = llm.User
		}
		if len(messages) == 0 || messages[len(messages)-1].Role != role { // A reply's results share one message.
			messages = append(messages, message{Role: role})
		}
		last := &messages[len(messages)-1]
		last.Content = append(last.Content, blocks(m)...)
	}
	content := messages[len(messages)-1].Content
	if last, ok := content[len(content)-1].(*block); ok {
		last.Cache = cacheMark
	}
	system := []block{{Type: "text", Text: r.System, Cache: cacheMark}}
	body := llm.Body{"system": system, "messages": messages, "max_tokens": maxTokens}
	var tools []tool
	for _, t := range r.Tools {
		tools = append(tools, tool{Name: t.Name, Description: t.Description, Schema: t.Parameters})
	}
	if tools != nil {
		tools[len(tools)-1].Cache = cacheMark // Users share their tools, but not their context in the system prompt.
		body["tools"] = tools
	}
	client.Header = http.Header{"Anthropic-Version": {"2023-06-01"}}
	if !client.APIKey.IsZero() {
		client.Header.Set("X-Api-Key", client.APIKey.Reveal())
	}
	return client.Exchange(ctx, "/v1/messages", r, body, &response{})
}

func blocks(m *llm.Message) (list []any) {
	if m.Role == llm.Result {
		return []any{&block{Type: "tool_result", ToolUseID: llm.PortableID(m.CallID), Content: m.Text}}
	}
	if m.Image != nil {
		list = append(list, &block{Type: "image", Source: &image{"base64", m.Image.MIME, m.Image.Data}})
	}
	for _, part := range m.Parts(config.Messages) {
		switch call := part.Call; {
		case part.Reasoning != nil:
			list = append(list, part.Reasoning)
		case call != nil:
			id := llm.PortableID(call.ID)
			list = append(list, &block{Type: "tool_use", ID: id, Name: call.Name, Input: []byte(call.Arguments)})
		default:
			list = append(list, &block{Type: "text", Text: part.Text})
		}
	}
	return list
}

type response struct {
	Content    []llm.Verbatim[block]
	StopReason string `json:"stop_reason"`
	Usage      struct {
		Input      int `json:"input_tokens"` // Without the next two.
		CacheWrite int `json:"cache_creation_input_tokens"`
		CacheRead  int `json:"cache_read_input_tokens"`
		Output     int `json:"output_tokens"`
	}
}

func (r *response) Reply() llm.Reply {
	var parts []llm.Part
	for _, content := range r.Content {
		switch b := content.Value; b.Type {
		case "thinking", "redacted_thinking":
			parts = append(parts, llm.Part{Reasoning: content.JSON})
		case "tool_use":
			parts = append(parts, llm.Part{Call: &llm.Call{ID: b.ID, Name: b.Name, Arguments: llm.Arguments(b.Input)}})
		case "text":
			parts = append(parts, llm.Part{Text: b.Text})
		}
	}
	u := r.Usage
	return llm.Reply{
		Message:  llm.Join(config.Messages, parts),
		CutOff:   r.StopReason == "max_tokens" || r.StopReason == "model_context_window_exceeded",
		Declined: r.StopReason == "refusal",
		Usage:    llm.Usage{Input: u.Input + u.CacheWrite, Cached: u.CacheRead, Output: u.Output},
	}
}
