// Package mcpclient talks to remote MCP servers on behalf of many users.
//
// A Pool holds one session for each user's grant, and stores it for as long as its server does.
// Every request is an exchange of its own, rather than a call in the SDK's ClientSession: that way a failure,
// a question or a progress note belongs to exactly one call, results keep their bytes and wait for room in the
// budget, and an idle session is only a few fields.
package mcpclient

import (
	"context"
	"encoding/json"
	"strconv"

	"valet/internal/config"
	"valet/internal/secret"
)

// Tokens hands out one grant's access tokens.
type Tokens interface {
	// Token returns a token that should work, refreshing first if it must.
	Token(ctx context.Context) (secret.String, error)
	// Renew returns a replacement for a token that the server rejected.
	Renew(ctx context.Context, rejected secret.String) (secret.String, error)
	// Renewable reports whether Renew can do better than to give the grant up.
	Renewable() bool
	// Peek returns the last known token and never refreshes.
	Peek() secret.String
}

// Owner is whose session it is.
type Owner struct {
	User  int64
	Grant string // Its id, or empty at a server with no sign-in.
}

// key names the owner's session at a server.
func (o Owner) key(server string) string {
	if o.Grant != "" {
		return o.Grant
	}
	return strconv.FormatInt(o.User, 10) + "/" + server
}

// Client is one user's handle on one server. It is safe for concurrent use, and its errors are *Error.
type Client struct {
	pool   *Pool
	owner  Owner
	key    string
	server *config.Server
	tokens Tokens
	serial uint64 // Higher for a newer handle.
}

// Call is one tool call. Its callbacks run one at a time, and only while Session.Call waits.
type Call struct {
	Tool      string
	Arguments json.RawMessage
	ReadOnly  bool // The call may be repeated after a failure.
	Progress  func(Progress)
	// Elicit puts a server's question to the user, and must return once its context ends.
	// An error counts as Cancel. Nil declines every question.
	Elicit func(context.Context, Elicitation) (Answer, error)

	within *Session // The only one in which it may be sent.
}

// Progress is how far a call has come. Total is zero if the server does not know it.
type Progress struct {
	Done, Total float64
	Message     string
}

// Catalog returns the tools that the server offers this user, and the other lists that are asked for.
// The caller must not change them.
func (c *Client) Catalog(ctx context.Context, extras ...List) (*Catalog, error) {
	s, err := c.open(ctx, extras...)
	return s.Catalog, err
}

// Read returns a resource's contents, each as a Content of type "resource".
func (c *Client) Read(ctx context.Context, uri string) (*Result, error) {
	const method = "resources/read"
	return c.fetch(ctx, method, Call{ReadOnly: true}, method, params{URI: uri})
}

// Prompt returns the content of a prompt's messages, in order.
func (c *Client) Prompt(ctx context.Context, name string, arguments map[string]string) (*Result, error) {
	const method = "prompts/get"
	p := params{Name: name}
	if len(arguments) > 0 {
		p.Arguments, _ = json.Marshal(arguments) // Strings always encode.
	}
	return c.fetch(ctx, method, Call{ReadOnly: true}, method, p)
}

func (c *Client) fetch(ctx context.Context, step string, call Call, method string, p params) (*Result, error) {
	var result *Result
	err := c.operate(ctx, step, func(ctx context.Context, o *operation) *Error {
		if s := call.within; s != nil { // InSession opens the next session, and its calls share one new token.
			o.reopened, o.justOpened, o.renewed = true, s.justOpened, s.renewed
			defer func() { s.renewed = o.renewed }()
		}
		answer, fault := o.requestWithInput(ctx, call, method, p)
		if fault == nil {
			result, fault = answer.result()
		} else if fault.rpc != nil && !fault.outdated && fault.Step == "" { // An earlier step would have named itself.
			result = &Result{IsError: true, RPCError: fault.rpc}
			result.Content = []Content{{Type: "text", Text: fault.rpc.Message}}
		}
		if result == nil {
			return fault
		}
		if doubtsCatalog(fault) || result.missesTool() {
			o.session.noteChange(false)
		}
		return nil
	})
	return result, err
}

// operate runs work in the user's session, under the limits that bind every request.
func (c *Client) operate(ctx context.Context, step string, work func(context.Context, *operation) *Error) error {
	s, fault := c.pool.acquire(c)
	if fault != nil {
		return fault.at(step)
	}
	defer c.pool.release(s)

	ctx, cancel := context.WithTimeout(ctx, maxCallTime)
	defer cancel()
	defer context.AfterFunc(s.ctx, cancel)()

	free, fault := c.pool.takeSlot(ctx, c.server.Name)
	if fault != nil {
		return fault.at(step)
	}
	defer free()

	o := &operation{session: s, server: c.server}
	fault = work(ctx, o)
	c.report(step, fault)
	if fault != nil {
		fault.MaybeRan = o.maybeRan
		return fault.at(step)
	}
	return nil
}
