package mcpclient

import (
	"context"
	"encoding/json"
	"net/url"

	"valet/internal/loose"
)

// Elicitation is a server's question: a form to fill in by Schema, or a URL to visit.
type Elicitation struct {
	Message string
	URL     string
	Schema  json.RawMessage
}

// Action is what the user did with a question.
type Action string

// The user answered or agreed, refused, or walked away.
const (
	Accept  Action = "accept"
	Decline Action = "decline"
	Cancel  Action = "cancel"
)

// Answer is the reply to an Elicitation. Content is an accepted form's object;
// the schema's defaults fill in what it leaves out.
type Answer struct {
	Action  Action          `json:"action"`
	Content json.RawMessage `json:"content,omitempty"`
}

func parseElicitation(raw json.RawMessage) (Elicitation, *Error) {
	var p struct {
		Mode, Message, URL string
		RequestedSchema    json.RawMessage
	}
	if json.Unmarshal(raw, &p) != nil || loose.TooDeep(p.RequestedSchema) {
		return Elicitation{}, malformed(BadElicitation)
	}
	switch p.Mode {
	case "", "form":
		return Elicitation{Message: p.Message, Schema: objectSchema(p.RequestedSchema)}, nil
	case "url":
		if address, err := url.Parse(p.URL); err != nil || address.Scheme != "https" && address.Scheme != "http" {
			return Elicitation{}, malformed(BadElicitationURL)
		}
		return Elicitation{Message: p.Message, URL: p.URL}, nil
	}
	return Elicitation{}, malformed(UnsupportedMode)
}

// objectSchema stands in for a schema that the server left out.
func objectSchema(schema json.RawMessage) json.RawMessage {
	if loose.IsObject(schema) {
		return schema
	}
	return json.RawMessage(`{"type":"object"}`)
}

// elicit asks the user, and returns an answer that is fit to send.
func (c Call) elicit(ctx context.Context, asked Elicitation) Answer {
	if c.Elicit == nil {
		return Answer{Action: Decline}
	}
	if ctx.Err() != nil {
		return Answer{Action: Cancel}
	}
	answer, err := c.Elicit(ctx, asked)
	switch {
	case err != nil, answer.Action != Accept && answer.Action != Decline:
		return Answer{Action: Cancel}
	case answer.Action == Decline, asked.URL != "":
		return Answer{Action: answer.Action}
	}
	content, err := withDefaults(answer.Content, asked.Schema)
	if err != nil {
		return Answer{Action: Cancel}
	}
	return Answer{Action: Accept, Content: content}
}

func withDefaults(content, schema json.RawMessage) (json.RawMessage, error) {
	values := map[string]json.RawMessage{}
	if loose.Present(content) {
		if err := json.Unmarshal(content, &values); err != nil {
			return nil, err
		}
	}
	var form struct {
		Properties map[string]struct{ Default json.RawMessage }
	}
	_ = json.Unmarshal(schema, &form) // A property that is not an object has no default.
	for name, property := range form.Properties {
		if _, given := values[name]; !given && loose.Present(property.Default) {
			values[name] = property.Default
		}
	}
	return json.Marshal(values)
}
