package main

import (
	"context"
	"encoding/json"
	"log"

	"valet/mcpclient"
)

type toolCall struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

// useEverything makes the given calls, or else one of each tool, then reads each resource and prompt.
func (u *user) useEverything(ctx context.Context, calls []toolCall) error {
	var catalog *mcpclient.Catalog
	if err := u.do(ctx, func(c *mcpclient.Client) (err error) {
		catalog, err = c.Catalog(ctx, mcpclient.Resources, mcpclient.Templates, mcpclient.Prompts)
		return err
	}); err != nil {
		return err
	}
	if len(calls) == 0 {
		for _, tool := range catalog.Tools {
			calls = append(calls, toolCall{tool.Name, fillIn(tool.Schema, catalog.Tools[0].Schema)})
		}
	}

	var requests []func(*mcpclient.Client) (*mcpclient.Result, error)
	for _, call := range calls {
		requests = append(requests, func(c *mcpclient.Client) (result *mcpclient.Result, err error) {
			err = c.InSession(ctx, func(s *mcpclient.Session) (err error) {
				result, err = s.Call(ctx, mcpclient.Call{Tool: call.Name, Arguments: call.Arguments, Elicit: accept})
				return err
			})
			return result, err
		})
	}
	for _, resource := range catalog.Resources {
		requests = append(requests, func(c *mcpclient.Client) (*mcpclient.Result, error) { return c.Read(ctx, resource.URI) })
	}
	for _, prompt := range catalog.Prompts {
		requests = append(requests, func(c *mcpclient.Client) (*mcpclient.Result, error) { return c.Prompt(ctx, prompt.Name, nil) })
	}
	for _, request := range requests {
		if err := u.do(ctx, func(c *mcpclient.Client) error {
			result, err := request(c)
			if err == nil {
				log.Printf("isError=%t %s %v", result.IsError, result.Structured, result.Content)
			}
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}

func accept(_ context.Context, asked mcpclient.Elicitation) (mcpclient.Answer, error) {
	return mcpclient.Answer{Action: mcpclient.Accept, Content: fillIn(asked.Schema, nil)}, nil
}

// fillIn gives each required field of a schema a value of its type. Tools get a schema as their
// object: it is the richest one at hand, and shows the server what we kept of it.
func fillIn(schema, object json.RawMessage) json.RawMessage {
	var form struct {
		Required   []string
		Properties map[string]struct{ Type string }
	}
	_ = json.Unmarshal(schema, &form) // A field of no plain type gets null.
	samples := map[string]json.RawMessage{
		"string": []byte(`"sample"`), "number": []byte("5"), "integer": []byte("5"),
		"boolean": []byte("true"), "object": object, "array": []byte("[]"),
	}
	values := map[string]json.RawMessage{}
	for _, name := range form.Required {
		values[name] = samples[form.Properties[name].Type]
	}
	filled, _ := json.Marshal(values) // The samples are valid.
	return filled
}
