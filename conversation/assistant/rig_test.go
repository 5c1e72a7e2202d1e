package assistant

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"valet/conversation/assistant/llm"
	"valet/conversation/assistant/modeltest"
	"valet/conversation/interpret"
	"valet/internal/config"
	"valet/internal/health"
	"valet/internal/secret"
	"valet/mcpclient"
)

const testKey = "sk-not-a-real-key"

// rig is one user with one server, and a scripted model on loopback.
type rig struct {
	testing.TB
	*Assistant
	model   modeltest.Model
	config  config.Config
	health  health.Tracker
	history History
	now     time.Time

	servers []Server
	read    func(Call) (*interpret.Result, error)
	invalid error
	trusted []Flow
	barred  []Origin
	budget  int

	mu   sync.Mutex
	runs []string // What reached the server.
}

func newRig(tb testing.TB, steps ...modeltest.Step) *rig {
	r := &rig{TB: tb, now: time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC), budget: 1 << 40}
	r.model.Script(steps...)
	server := httptest.NewServer(&r.model)
	endpoint := config.Endpoint{BaseURL: server.URL + "/v1/", Name: "scripted", APIKey: secret.New(testKey)}
	r.config = config.Config{
		Name: "Valet", Model: &config.Model{Provider: config.Provider{Endpoint: endpoint}}, Transcription: &endpoint,
		Retention: config.Retention{History: 8 * 24 * time.Hour},
	}
	r.Assistant = New(Options{
		HTTP: func(string) *http.Client { return server.Client() }, Config: func() *config.Config { return &r.config },
		Health: &r.health, Now: func() time.Time { return r.now },
	})
	r.servers = []Server{{
		Name: "crm", Connected: true, Context: "Alice at Heron Labs",
		SkillURI: "crm://skills/operating/SKILL.md", Skill: "See [merging](references/merging.md#top).",
		Catalog: &mcpclient.Catalog{Instructions: "Check the context first.", Tools: []mcpclient.Tool{{Name: "list_notes", ReadOnly: true}, {Name: "add_note"}}},
	}}
	r.returns(`{"notes":["Met on Friday"]}`)
	tb.Cleanup(func() {
		server.Close()
		if complaints := r.model.Complaints(); len(complaints) > 0 || r.model.Remaining() > 0 {
			tb.Errorf("the endpoint complained of %q, and has %d steps left", complaints, r.model.Remaining())
		}
	})
	return r
}

func (r *rig) returns(data string) {
	r.read = func(Call) (*interpret.Result, error) {
		return &interpret.Result{Result: mcpclient.Result{Content: []mcpclient.Content{{Type: "text", Text: data}}}}, nil
	}
}

func (r *rig) record(run string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.runs = append(r.runs, run)
}

func (r *rig) Servers(context.Context) []Server { return r.servers }
func (r *rig) Trusts(flow Flow, _ string) bool  { return slices.Contains(r.trusted, flow) }
func (r *rig) CheckSchedule(Schedule) error     { return r.invalid }
func (r *rig) MayUse(o Origin) bool             { return !slices.Contains(r.barred, o) }
func (r *rig) Check(Call) error                 { return r.invalid }

func (r *rig) Spend(used llm.Usage) bool {
	r.budget -= used.Charged()
	return r.budget > 0
}

func (r *rig) Read(_ context.Context, call Call) (*interpret.Result, error) {
	r.record(call.Tool + string(call.Arguments))
	return r.read(call)
}

func (r *rig) Resource(_ context.Context, _, uri string) (string, error) {
	r.record(uri)
	return "Then read [fields](../fields.md).", nil
}

// resume runs the loop and then stores and loads the history, as a restart would.
func (r *rig) resume() (Stop, error) {
	r.Helper()
	stop, err := r.Run(r.Context(), r, &r.history)
	stored, _ := r.history.MarshalBinary()
	r.history = History{}
	if err := r.history.UnmarshalBinary(stored); err != nil {
		r.Fatal(err)
	}
	return stop, err
}

func (r *rig) ask(text string) (Stop, error) {
	r.Helper()
	r.history.Ask(Request{Text: text, At: r.now})
	return r.resume()
}

// wantAnswer checks the result of ask or resume.
func (r *rig) wantAnswer(want string) func(Stop, error) {
	return func(stop Stop, err error) {
		r.Helper()
		if err != nil || stop.Answer.Markdown != want || stop.needsUser() {
			r.Fatalf("stopped with %+v, %v; want the answer %q", stop, err, want)
		}
	}
}

func (r *rig) chat(text string) {
	r.Helper()
	r.model.Script(modeltest.Say("Noted."))
	r.wantAnswer("Noted.")(r.ask(text))
}

func (r *rig) sent() modeltest.Request {
	requests := r.model.Requests()
	return requests[len(requests)-1]
}

func (r *rig) wantRuns(want string) {
	r.Helper()
	if got := strings.Join(r.runs, " "); got != want {
		r.Errorf("the server got %q, want %q", got, want)
	}
}

func (r *rig) wantIn(text string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.Errorf("%q is missing from %.3000s", part, text)
		}
	}
}

func (r *rig) wantNotIn(text string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			r.Errorf("%q is in %.3000s", part, text)
		}
	}
}

func kindOf(err error) llm.Kind {
	if failure, ok := errors.AsType[*llm.Error](err); ok {
		return failure.Kind
	}
	return ""
}

func manyTools(n int) []mcpclient.Tool {
	tools := []mcpclient.Tool{{Name: "list_notes", ReadOnly: true}, {Name: "archive_invoice", Description: "Put a paid bill away."}}
	for i := len(tools); i < n; i++ {
		tools = append(tools, mcpclient.Tool{
			Name: fmt.Sprintf("get_record_%d", i), ReadOnly: true, Description: "Get one record of this kind, with its fields and its owner.",
			Schema: json.RawMessage(`{"type":"object","properties":{"id":{"type":"string","description":"The record's id"}},"required":["id"]}`),
		})
	}
	return tools
}
