// Package completions speaks OpenAI's Chat Completions, which most providers and local servers also take.
package completions

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"valet/conversation/assistant/llm"
)

// Demands are the optional fields that some providers insist on, and others refuse.
var Demands = []string{reasoningEffort, reasoningContent, thoughtSignature}

const (
	reasoningEffort  = "reasoning_effort"  // OpenAI's current models take tools here only if it is "none".
	reasoningContent = "reasoning_content" // DeepSeek wants it on every reply, even one that it did not write.
	thoughtSignature = "thought_signature" // Gemini wants one on a reply's first call, even if another model made it.
)

// unsigned is the signature that Gemini takes for a call that has none.
var unsigned = json.RawMessage(`{"google":{"thought_signature":"skip_thought_signature_validator"}}`)

// unfinished has the providers' reasons for a reply that stops in the middle.
var unfinished = []string{
	"length", "model_length", "model_context_window_exceeded", "error", "insufficient_system_resource",
}

type tool struct {
	Type     string    `json:"type"`
	Function *llm.Tool `json:"function"`
}

type response struct {
	Choices []struct {
		Message struct {
			message
			Refusal string
		}
		FinishReason string `json:"finish_reason"`
	}
	Usage struct {
		Prompt     int `json:"prompt_tokens"`
		Completion int `json:"completion_tokens"`
		Total      int `json:"total_tokens"`
		Details    struct {
			Cached int `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
	}
}

// Complete asks for the model's next message.
func Complete(ctx context.Context, client llm.Client, r llm.Request) (llm.Reply, error) {
	messages := make([]message, 1+len(r.Messages))
	messages[0] = message{Role: "system", Content: content{text: r.System}}
	for i, m := range r.Messages {
		to := &messages[1+i]
		to.set(m)
		if r.Needs[reasoningContent] && m.Role == llm.Assistant && to.ReasoningContent == nil {
			to.ReasoningContent = new(json.RawMessage(`""`))
		}
		if r.Needs[thoughtSignature] && len(m.Calls) > 0 && to.ToolCalls[0].ExtraContent == nil {
			to.ToolCalls[0].ExtraContent = &unsigned
		}
	}
	body := llm.Body{"messages": messages}
	if r.Needs[reasoningEffort] {
		body[reasoningEffort] = "none"
	}
	tools := make([]tool, len(r.Tools))
	for i := range r.Tools {
		tools[i] = tool{Type: "function", Function: &r.Tools[i]}
	}
	if len(tools) > 0 {
		body["tools"] = tools
	}
	return client.Exchange(ctx, "/chat/completions", r, body, &response{})
}

func (r *response) Reply() llm.Reply {
	u := r.Usage
	output := max(u.Completion, u.Total-u.Prompt) // Gemini counts its reasoning only in the total.
	reply := llm.Reply{Usage: llm.Usage{Input: u.Prompt - u.Details.Cached, Cached: u.Details.Cached, Output: output}}
	if len(r.Choices) == 0 {
		return reply
	}
	m, finish := r.Choices[0].Message, r.Choices[0].FinishReason
	reply.Message, reply.CutOff = m.neutral(), slices.Contains(unfinished, finish)
	// Gemini adds which filter it was.
	reply.Declined = m.Refusal != "" || strings.HasPrefix(finish, "content_filter") || finish == "refusal"
	return reply
}

// ParseMessages reads a JSON list of messages in this API's form.
func ParseMessages(list []byte) (messages []llm.Message, err error) {
	var parsed []message
	err = json.Unmarshal(list, &parsed)
	for _, m := range parsed {
		messages = append(messages, m.neutral())
	}
	return messages, err
}
