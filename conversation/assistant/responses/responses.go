// Package responses speaks OpenAI's Responses API. Each request holds the whole conversation, and none is stored.
package responses

import (
	"context"
	"crypto/sha256"
	"encoding/hex"

	"valet/conversation/assistant/llm"
	"valet/internal/config"
)

type tool struct {
	Type string `json:"type"`
	llm.Tool
	Strict bool `json:"strict"` // By default the provider would make every argument required.
}

// item is a message, a call or its output.
type item struct {
	Type      string        `json:"type"`
	Role      llm.Role      `json:"role,omitzero"`
	Phase     string        `json:"phase,omitzero"`
	Content   []content     `json:"content,omitzero"`
	CallID    string        `json:"call_id,omitzero"`
	Name      string        `json:"name,omitzero"`
	Arguments llm.Arguments `json:"arguments,omitzero"`
	Output    *string       `json:"output,omitzero"`
	Encrypted string        `json:"encrypted_content,omitzero"`
}

type content struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitzero"`
	ImageURL string `json:"image_url,omitzero"`
	Detail   string `json:"detail,omitzero"`
}

// Complete asks for the model's next message.
func Complete(ctx context.Context, client llm.Client, r llm.Request) (llm.Reply, error) {
	var input []any
	for _, m := range r.Messages {
		input = append(input, items(m)...)
	}
	prefix := sha256.Sum256([]byte(r.System)) // The key sends requests that start alike to the same cache.
	body := llm.Body{
		"instructions": r.System, "input": input, "store": false, "prompt_cache_key": hex.EncodeToString(prefix[:8]),
	}
	var tools []tool
	for _, t := range r.Tools {
		tools = append(tools, tool{Type: "function", Tool: t})
	}
	if tools != nil {
		body["tools"] = tools
	}
	return client.Exchange(ctx, "/responses", r, body, &response{})
}

// items holds an item or, for reasoning, its JSON.
func items(m *llm.Message) (list []any) {
	switch m.Role {
	case llm.Result:
		return []any{item{Type: "function_call_output", CallID: llm.PortableID(m.CallID), Output: &m.Text}}
	case llm.User:
		said := []content{{Type: "input_text", Text: m.Text}}
		if m.Image != nil {
			said = append(said, content{Type: "input_image", ImageURL: m.Image.DataURL(), Detail: "auto"})
		}
		return []any{item{Type: "message", Role: m.Role, Content: said}}
	}
	phase := "final_answer"
	if len(m.Calls) > 0 {
		phase = "commentary"
	}
	for _, part := range m.Parts(config.Responses) {
		switch call := part.Call; {
		case part.Reasoning != nil:
			list = append(list, part.Reasoning)
		case call != nil:
			id := llm.PortableID(call.ID)
			list = append(list, item{Type: "function_call", CallID: id, Name: call.Name, Arguments: call.Arguments})
		default:
			said := []content{{Type: "output_text", Text: part.Text}}
			list = append(list, item{Type: "message", Role: m.Role, Phase: phase, Content: said})
		}
	}
	return list
}

type response struct {
	Output     []llm.Verbatim[item]
	Incomplete struct{ Reason string } `json:"incomplete_details"`
	Usage      struct {
		Input   int `json:"input_tokens"`
		Output  int `json:"output_tokens"`
		Details struct {
			Cached int `json:"cached_tokens"`
		} `json:"input_tokens_details"`
	}
}

func (r *response) Reply() llm.Reply {
	reason, u := r.Incomplete.Reason, r.Usage
	usage := llm.Usage{Input: u.Input - u.Details.Cached, Cached: u.Details.Cached, Output: u.Output}
	reply := llm.Reply{CutOff: reason != "", Declined: reason == "content_filter", Usage: usage}
	var parts []llm.Part
	for _, output := range r.Output {
		switch it := output.Value; it.Type {
		case "reasoning":
			if it.Encrypted != "" || len(it.Content) > 0 { // Else it refers to what was not stored: a 404.
				parts = append(parts, llm.Part{Reasoning: output.JSON})
			}
		case "function_call":
			parts = append(parts, llm.Part{Call: &llm.Call{ID: it.CallID, Name: it.Name, Arguments: it.Arguments}})
		case "message":
			for _, said := range it.Content {
				parts = append(parts, llm.Part{Text: said.Text})
				reply.Declined = reply.Declined || said.Type == "refusal"
			}
		}
	}
	reply.Message = llm.Join(config.Responses, parts)
	return reply
}
