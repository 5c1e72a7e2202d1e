package mcpclient

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// withSDKServer runs a test against the SDK's own server, once in each protocol generation.
func withSDKServer(t *testing.T, test func(*testing.T, *mcp.Server, *rig)) {
	for version, stateless := range map[string]bool{legacyVersion: false, statelessVersion: true} {
		t.Run(version, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				server := mcp.NewServer(&mcp.Implementation{Name: "crm"}, &mcp.ServerOptions{Instructions: "Be brief."})
				r := newRig(t, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server },
					&mcp.StreamableHTTPOptions{Stateless: stateless}))
				test(t, server, r)
				l, _ := r.pool.sessions["alice"].current()
				equal(t, "version", l.Version, version)
				r.pool.End(t.Context(), r.owner, "crm", r.grant)
			})
		})
	}
}

func addTool(server *mcp.Server, name, schema string, handler mcp.ToolHandler) {
	server.AddTool(&mcp.Tool{Name: name, InputSchema: json.RawMessage(schema)}, handler)
}

func echo(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	return &mcp.CallToolResult{StructuredContent: request.Params.Arguments}, nil
}

const anyObject = `{"type":"object"}`

func TestQuestionsAndProgressInBothGenerations(t *testing.T) {
	withSDKServer(t, func(t *testing.T, server *mcp.Server, r *rig) {
		addTool(server, "book", anyObject, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			answer, answered := request.Params.InputResponses["when"].(*mcp.ElicitResult)
			if !answered {
				schema := json.RawMessage(`{"type":"object","properties":{"day":{"type":"string"}}}`)
				return &mcp.CallToolResult{RequestState: "step 2", InputRequests: mcp.InputRequestMap{
					"when": &mcp.ElicitParams{Mode: "form", Message: "Which day?", RequestedSchema: schema},
				}}, nil
			}
			err := request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
				ProgressToken: request.Params.GetProgressToken(), Message: "Booking",
			})
			text := fmt.Sprint(request.Params.RequestState, ": ", answer.Content["day"])
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, err
		})
		var progress string
		got := r.mustCall(t, Call{
			Tool:     "book",
			Progress: func(p Progress) { progress = p.Message },
			Elicit:   answering(Answer{Action: Accept, Content: []byte(`{"day":"Friday"}`)}, nil),
		})
		equal(t, "text", got.Content[0].Text, "step 2: Friday")
		equal(t, "progress", progress, "Booking")
	})
}

func TestChangedToolsAreNoticedInBothGenerations(t *testing.T) {
	withSDKServer(t, func(t *testing.T, server *mcp.Server, r *rig) {
		addTool(server, "find", anyObject, echo)
		r.mustCall(t, read)
		synctest.Wait()
		addTool(server, "save", anyObject, echo)
		time.Sleep(time.Second)
		got := r.mustCatalog(t)
		equal(t, "tools", len(got.Tools), 2)
		equal(t, "instructions", got.Instructions, "Be brief.")
	})
}

func TestResourcesAndPromptsInBothGenerations(t *testing.T) {
	withSDKServer(t, func(t *testing.T, server *mcp.Server, r *rig) {
		server.AddResource(&mcp.Resource{URI: "crm://logo", Name: "logo"}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{MIMEType: "image/png", Blob: []byte("png")}}}, nil
		})
		server.AddPrompt(&mcp.Prompt{Name: "brief"}, func(_ context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			text := &mcp.TextContent{Text: "Brief me on " + request.Params.Arguments["who"]}
			return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: text}}}, nil
		})
		logo, err := r.Read(t.Context(), "crm://logo")
		if err != nil || string(logo.Content[0].Data) != "png" || logo.Content[0].MIME != "image/png" {
			t.Errorf("got %+v, %v", logo, err)
		}
		if missing, err := r.Read(t.Context(), "crm://nothing"); err != nil || !missing.IsError {
			t.Errorf("got %+v, %v", missing, err)
		}
		brief, err := r.Prompt(t.Context(), "brief", map[string]string{"who": "Zoë"})
		if err != nil || brief.Content[0].Text != "Brief me on Zoë" {
			t.Errorf("got %+v, %v", brief, err)
		}
	})
}

// The SDK's server refuses a call whose headers do not mirror its arguments.
func TestArgumentsAreMirroredInHeadersEvenAfterASchemaChange(t *testing.T) {
	withSDKServer(t, func(t *testing.T, server *mcp.Server, r *rig) {
		addTool(server, "save", anyObject, echo)
		r.mustCatalog(t)
		addTool(server, "save", `{"type":"object","properties":{"city":{"type":"string","x-mcp-header":"City"},
			"page":{"type":"object","properties":{"size":{"type":"integer","x-mcp-header":"Size"}}}}}`, echo)
		const arguments = `{"city":"Zürich","page":{"size":20}}`
		equal(t, "result", string(r.mustCall(t, Call{Tool: "save", Arguments: []byte(arguments)}).Structured), arguments)
	})
}

func TestMisusedHeaderKeyword(t *testing.T) {
	const marked = `{"type":"string","x-mcp-header":"A"}`
	for schema, valid := range map[string]bool{
		`{"properties":{"x-mcp-header":{"default":` + marked + `}}}`: true,
		marked: false,
		`{"properties":{"a":` + marked + `,"b":{"type":"string","x-mcp-header":"a"}}}`: false,
		`{"properties":{"a":{"type":"number","x-mcp-header":"A"}}}`:                    false,
		`{"properties":{"a":{"type":["string"],"x-mcp-header":"A"}}}`:                  false,
		`{"properties":{"a":{"type":"string","x-mcp-header":"A B"}}}`:                  false,
		`{"oneOf":[{"properties":{"a":` + marked + `}}]}`:                              false,
	} {
		_, err := findParamHeaders([]byte(schema))
		equal(t, schema, err == nil, valid)
	}
}

func TestEndlessRequestsForInputAreRefused(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		s.always("server/discover", result(`{"supportedVersions":["2026-07-28"]}`))
		s.always("save", result(`{"resultType":"input_required","requestState":"again"}`))
		_, err := r.Call(t.Context(), write)
		wantError(t, err, Protocol, true)
		equal(t, "rounds", s.count("save"), maxInputRounds)
	})
}
