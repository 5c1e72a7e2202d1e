package demo_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"valet/demo"
	"valet/demo/demotest"
	"valet/internal/config"
)

func TestTools(t *testing.T) {
	s := demotest.Start(t)
	alice := connect(t, s, "alice", nil)
	s.SetCompany("Bob", "Egret Works")
	for _, step := range [][3]string{
		{"get_fundraising_context", `{}`, `"company":{"name":"Heron Labs"}`},
		{"search_investors", `{"query":"climate","limit":1}`, `[{"name":"Marlin Ventures","kind":"fund","focus":"climate","stage":"meeting"}]`},
		{"search_investors", `{"limit":"1"}`, "Invalid arguments"},
		{"add_note", `{"investor":"Sam","note":"Met"}`, `"status":"needs_resolution"`},
		{"add_note", `{"investor":"Nobody","note":"Met"}`, `"status":"no_write"`},
		{"add_note", `{"investor":"Osprey","note":"Met"}`, `"status":"excluded"`},
		{"add_note", `{"investor":"kestrel","note":"Met"}`, `"note_id":"note-1","status":"applied"`},
		{"add_note", `{"investor":"Kestrel Capital","note":"Met"}`, `"note_id":"note-1","status":"unchanged"`},
		{"get_note", `{"note_id":"note-1"}`, `"investor":"Kestrel Capital","note":"Met"`},
		{"get_note", `{"note_id":"note-2"}`, "There is no note"},
		{"update_stage", `{"investor":"Marlin","stage":"diligence"}`, `"status":"proposal"`},
		{"attach_file", `{"investor":"Marlin","kind":"deck","content":"AAEC"}`, `"bytes":3`},
		{"attach_file", `{"investor":"Marlin","kind":"deck","content":"not base64"}`, "Invalid arguments"},
		{"submit_feedback", `{"observed":"a","expected":"b","idempotency_key":"k"}`, "feedback-1"},
		{"submit_feedback", `{"observed":"c","expected":"d","idempotency_key":"k"}`, "feedback-1"},
		{"get_feedback", `{"feedback_id":"feedback-1"}`, `"observed":"a"`},
	} {
		wantText(t, call(t, alice, step[0], step[1]), step[2])
	}
	bob := connect(t, s, "bob", nil)
	want(t, "bob's notes", call(t, bob, "list_notes", `{}`), `{"notes":[]}`)
	wantText(t, call(t, bob, "get_fundraising_context", `{}`), "Egret Works")
	want(t, "alice's writes", s.Ledger().Count("add_note", "Alice"), 5)
	want(t, "bob's writes", s.Ledger().Count("add_note", "bob"), 0)
}

func TestSettingsAndLibrary(t *testing.T) {
	s := demotest.Start(t)
	settings := must(config.Parse([]byte("servers:\n  sample: " + s.Settings()))).Servers["sample"]
	preset := must(config.Parse([]byte("servers: {ray: {preset: ray}}"))).Servers["ray"]
	want(t, "skill", settings.Skill, preset.Skill)
	want(t, "return page", settings.SignIn.ReturnPage, preset.SignIn.ReturnPage)
	want(t, "context call", settings.Context.Call, preset.Context.Call)

	session := connect(t, s, "alice", nil)
	read := func(uri string) string {
		return must(session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})).Contents[0].Text
	}
	wantText(t, read(settings.Skill), "(references/stages.md)")
	wantText(t, read(strings.Replace(settings.Skill, "SKILL.md", "references/stages.md", 1)), "diligence")
	wantText(t, read("sample://investors/Sam%20Ortiz"), "angel")
	prompt := must(session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "meeting_brief", Arguments: map[string]string{"investor": "Marlin"}}))
	wantText(t, prompt.Messages[0].Content.(*mcp.TextContent).Text, "Marlin")

	s.RemoveTool("attach_file")
	for n := range 100 {
		s.SetTool(demo.Tool{Name: fmt.Sprint("tool", n)})
	}
	tools := 0
	for tool, err := range session.Tools(t.Context(), nil) {
		want(t, "the removed tool is listed", must(tool, err).Name == "attach_file", false)
		tools++
	}
	want(t, "tools, and those on the first page", fmt.Sprint(tools, len(must(session.ListTools(t.Context(), nil)).Tools)), "108 100")
}

func TestServerSpeaksDuringACall(t *testing.T) {
	s := demotest.Start(t)
	heard := make(chan string, 2)
	session := connect(t, s, "alice", &mcp.ClientOptions{
		ToolListChangedHandler:      func(context.Context, *mcp.ToolListChangedRequest) { heard <- "changed" },
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { heard <- r.Params.Message },
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"day": "Friday"}}, nil
		},
	})
	must(session.ListTools(t.Context(), nil))
	s.SetTool(demo.Tool{Name: "book", Run: func(c *demo.Call) (demo.Result, error) {
		c.Progress(1, 2, "looking")
		answer, err := c.Elicit("Which day?", `{"type":"object","properties":{"day":{"type":"string"}}}`)
		return demo.Text(c.Person + " " + string(answer.Content)), err
	}})
	want(t, "result", call(t, session, "book", `{}`), `alice {"day":"Friday"}`)
	want(t, "notifications", <-heard+", "+<-heard, "changed, looking")
}

func TestSessionRules(t *testing.T) {
	a := newAgent(t, "none")
	s, token := a.Server, a.signIn("alice").field("access_token")
	wantText(t, post(s, "", initialize).header.Get("WWW-Authenticate"), `resource_metadata="`+s.Origin+`/.well-known/oauth-protected-resource/mcp/"`)

	id := post(s, token, initialize).header.Get("Mcp-Session-Id")
	in := func(token, body string) answer {
		return post(s, token, body, "Mcp-Session-Id", id, "Mcp-Protocol-Version", "2025-11-25")
	}
	const list = `{"jsonrpc":"2.0","id":2,"method":"tools/list"}`
	want(t, "before initialized", in(token, list).status, http.StatusBadRequest)
	want(t, "initialized", in(token, `{"jsonrpc":"2.0","method":"notifications/initialized"}`).status, http.StatusAccepted)
	want(t, "afterwards", in(token, list).status, http.StatusOK)
	want(t, "no version", post(s, token, list, "Mcp-Session-Id", id).status, http.StatusBadRequest)
	want(t, "someone else", in(s.Token("bob"), list).status, http.StatusNotFound)

	s.SetTool(demo.Tool{Name: "purge", Scope: "admin"})
	refusal := in(token, `{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"purge"}}`)
	wantText(t, refusal.header.Get("WWW-Authenticate"), `error="insufficient_scope", scope="admin"`)

	want(t, "sessions", s.Sessions(), 1)
	s.DropSessions()
	want(t, "after a restart", in(token, list).status, http.StatusNotFound)
}

// BenchmarkRequest shows that a request costs the same however many grants there are.
func BenchmarkRequest(b *testing.B) {
	for _, grants := range []int{1, 100_000} {
		b.Run(fmt.Sprint(grants, " grants"), func(b *testing.B) {
			s := demotest.Start(b)
			var token string
			for n := range grants {
				token = s.Token(fmt.Sprint("user", n))
			}
			for b.Loop() {
				if status := post(s, token, initialize).status; status != http.StatusOK {
					b.Fatal(status)
				}
			}
		})
	}
}
