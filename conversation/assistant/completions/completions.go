// Package completions speaks OpenAI's Chat Completions, which most providers and local servers also take.
package completions

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"

	"valet/conversation/assistant/llm"
)

// API is a model behind a Chat Completions endpoint.
type API struct{ Client llm.Client }

type request struct {
	Model    string    `json:"model"`
	Tools    []tool    `json:"tools,omitempty"`
	Messages []message `json:"messages"`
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
	}
}

// Complete asks for the model's next message, which is empty if the provider sent none.
func (a API) Complete(ctx context.Context, r llm.Request) (llm.Reply, error) {
	out := request{Model: a.Client.Name, Tools: make([]tool, len(r.Tools))}
	for i := range r.Tools {
		out.Tools[i] = tool{Type: "function", Function: &r.Tools[i]}
	}
	out.Messages = make([]message, 1+len(r.Messages))
	out.Messages[0] = message{Role: "system", Content: content{text: r.System}}
	imageBytes := 0
	for i, m := range r.Messages {
		out.Messages[1+i].set(m)
		if m.Image != nil {
			imageBytes += base64.StdEncoding.EncodedLen(len(m.Image.Data))
		}
	}
	body, err := jsonv2.Marshal(&out, llm.Lenient)
	if err != nil {
		return llm.Reply{}, &llm.Error{Kind: llm.Rejected, Detail: "the request cannot be written as JSON"}
	}
	var in response
	if err := a.Client.Post(ctx, "/chat/completions", "application/json", body, &in); err != nil {
		return llm.Reply{}, err
	}
	reply := in.reply()
	if reply.Tokens <= 0 { // Not reported, so count four bytes of text to a token.
		reply.Tokens = (len(body) - imageBytes + reply.Size()) / 4
	}
	return reply, nil
}

func (r *response) reply() llm.Reply {
	reply := llm.Reply{Tokens: max(r.Usage.Total, r.Usage.Prompt+r.Usage.Completion)}
	if len(r.Choices) == 0 {
		return reply
	}
	m, finish := r.Choices[0].Message, r.Choices[0].FinishReason
	reply.Message, reply.CutOff = m.neutral(), finish == "length"
	reply.Declined = m.Refusal != "" || finish == "content_filter" || finish == "refusal"
	if strings.HasPrefix(strings.TrimSpace(reply.Text), "<think>") { // Some local models reason before they answer.
		_, reply.Text, _ = strings.Cut(reply.Text, "</think>")
	}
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
