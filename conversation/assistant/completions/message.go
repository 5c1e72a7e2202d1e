package completions

import (
	"encoding/json"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"valet/conversation/assistant/llm"
	"valet/internal/config"
)

type message struct {
	Role       llm.Role   `json:"role"` // This API's names are llm's.
	Content    content    `json:"content"`
	ToolCalls  []toolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
	reasoning
}

type toolCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string        `json:"name"`
		Arguments llm.Arguments `json:"arguments"`
	} `json:"function"`
	reasoning
}

func (m *message) set(from *llm.Message) {
	m.Role, m.Content, m.ToolCallID = from.Role, content{from.Text, from.Image}, from.CallID
	m.restore(from.Opaque)
	m.ToolCalls = make([]toolCall, len(from.Calls))
	for i, call := range from.Calls {
		to := &m.ToolCalls[i]
		to.ID, to.Type, to.Function.Name, to.Function.Arguments = call.ID, "function", call.Name, call.Arguments
		to.restore(call.Opaque)
	}
}

func (m *message) neutral() llm.Message {
	to := llm.Message{Role: m.Role, Text: m.Content.text, CallID: m.ToolCallID, Opaque: m.opaque()}
	for _, call := range m.ToolCalls {
		f := call.Function
		to.Calls = append(to.Calls, llm.Call{ID: call.ID, Name: f.Name, Arguments: f.Arguments, Opaque: call.opaque()})
	}
	return to
}

// reasoning is what providers hand out with a reply or a call, and demand back unchanged.
type reasoning struct {
	ExtraContent     *json.RawMessage `json:"extra_content,omitzero"`     // Gemini.
	ReasoningDetails *json.RawMessage `json:"reasoning_details,omitzero"` // OpenRouter.
	ReasoningContent *json.RawMessage `json:"reasoning_content,omitzero"` // DeepSeek, llama.cpp.
	Reasoning        *json.RawMessage `json:"reasoning,omitzero"`         // Ollama, vLLM.
}

func (r reasoning) opaque() llm.Opaque {
	if r == (reasoning{}) {
		return llm.Opaque{}
	}
	data, _ := jsonv2.Marshal(r, llm.Lenient) // It came as JSON.
	return llm.Opaque{API: config.ChatCompletions, Data: string(data)}
}

func (r *reasoning) restore(o llm.Opaque) {
	if o.API == config.ChatCompletions {
		_ = jsonv2.Unmarshal([]byte(o.Data), r, llm.Lenient) // The method opaque wrote it.
	}
}

// content is a string, or a list of parts.
type content struct {
	text  string
	image *llm.Image
}

type part struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitzero"`
	ImageURL struct {
		URL string `json:"url"`
	} `json:"image_url,omitzero"`
}

func (c *content) MarshalJSONTo(to *jsontext.Encoder) error {
	if *c == (content{}) {
		return to.WriteToken(jsontext.Null)
	}
	if c.image == nil {
		return to.WriteToken(jsontext.String(c.text))
	}
	parts := []part{{Type: "text", Text: c.text}, {Type: "image_url"}}
	parts[1].ImageURL.URL = c.image.DataURL()
	return jsonv2.MarshalEncode(to, parts)
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, &c.text)
	}
	var parts []struct{ Text content }
	err := json.Unmarshal(data, &parts)
	for _, part := range parts {
		c.text += part.Text.text
	}
	return err
}
