// Package assistant turns a request in plain language into tool calls and an answer. The model is never
// trusted: it can read, but a write is only ever handed back to the caller as a proposal.
//
// The loop and the History know only the messages of package llm. A package for each API translates them.
package assistant

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"valet/conversation/assistant/llm"
	"valet/conversation/interpret"
	"valet/internal/config"
	"valet/internal/health"
	"valet/mcpclient"
)

// Options are what an Assistant needs. HTTP and Config are required.
type Options struct {
	HTTP   func(adminURL string) *http.Client
	Config func() *config.Config // Asked anew for each run.
	Health *health.Tracker
	Log    *slog.Logger
	Now    func() time.Time

	OnUsage func(section string, used llm.Usage) // For metrics.
}

// Assistant serves all users side by side. Whatever belongs to one of them is in their History.
type Assistant struct {
	options Options

	mu        sync.Mutex
	toolSets  map[toolSetKey]*toolSet // A cache.
	providers map[string]*provider    // By section.
}

// New returns an Assistant. It makes no request.
func New(options Options) *Assistant {
	options.Health = cmp.Or(options.Health, &health.Tracker{})
	options.Log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	if options.Now == nil {
		options.Now = time.Now
	}
	if options.OnUsage == nil {
		options.OnUsage = func(string, llm.Usage) {}
	}
	return &Assistant{options: options, toolSets: map[toolSetKey]*toolSet{}, providers: map[string]*provider{}}
}

func (a *Assistant) client(section string, endpoint *config.Endpoint) llm.Client {
	o := a.options
	return llm.Client{Endpoint: endpoint, Section: section, HTTP: o.HTTP(endpoint.BaseURL), Health: o.Health}
}

// ErrSignIn pauses the loop until the user has signed in, when a Host returns or wraps it.
// The call is made again by the next Run.
var ErrSignIn = errors.New("the user has to sign in")

// Host acts for one user. The text of its errors is given to the model.
type Host interface {
	Servers(ctx context.Context) []Server
	// Read runs a read-only tool. Read and Resource are called side by side.
	Read(ctx context.Context, call Call) (*interpret.Result, error)
	// Check validates a call before it is run or proposed.
	Check(call Call) error
	// CheckSchedule validates a schedule before it is proposed.
	CheckSchedule(Schedule) error
	Resource(ctx context.Context, server, uri string) (string, error)
	// MayUse reports whether the user may still have what came from somewhere.
	MayUse(Origin) bool
	// Trusts reports whether the user or the admin has allowed a flow to a tool for good.
	Trusts(flow Flow, tool string) bool
	// Spend charges the user's budget and reports whether any is left.
	Spend(llm.Usage) (remaining bool)
}

// Server is an MCP server as one user sees it.
type Server struct {
	Name, Title string
	Connected   bool
	// Context says whose account the connection acts in. A timestamp in it defeats the provider's cache.
	Context         string
	SkillURI, Skill string
	Catalog         *mcpclient.Catalog // Nil if the server is not connected, or is down.
}

// Call is a tool call that the model asked for. Arguments is a JSON object.
type Call struct {
	ID, Server, Tool string
	Arguments        json.RawMessage
	Flows            []Flow // If there are any, the user must see the arguments before they are sent.
}

// Stop says why the loop ended. At most one of Held, Writes, SignIn and Schedule is set; with none, the turn is over.
type Stop struct {
	Answer Answer // It may accompany the others.
	Held   []Call // Reads that have Flows. After a yes, pass them to History.Approve, then Run again.
	Writes []Call // Proposed. Pass the outcome of each to History.Resolve, then Run again.
	SignIn string // A server to offer. Run again once it is connected.

	Schedule *Schedule // Proposed. After a yes, call History.Scheduled, then Run again.

	Refused     []Call // Reads that would have been held, in a ReadOnly history.
	DroppedPast bool   // The provider would not take the earlier turns, which are now forgotten.
	Barred      bool   // The conversation held what the user may no longer use, and is now forgotten.
}

func (s Stop) needsUser() bool {
	return len(s.Held) > 0 || len(s.Writes) > 0 || s.SignIn != "" || s.Schedule != nil
}

// Answer is the model's words, with the facts to check them against.
type Answer struct {
	Markdown string
	Request  string                 // What the user typed.
	Wrote    bool                   // A write of this request was applied, or may have been.
	Given    func(link string) bool // Whether a server or the user gave a link, or one that starts with it.
}
