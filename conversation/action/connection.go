// Package action makes one tool call safe: the context check, the proposal, the run, the read-back
// and the audit entry. Typed calls, the model and schedules all come through here.
package action

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"valet/internal/config"
	"valet/mcpclient"
	"valet/oauthflow"
	"valet/storage"
)

// Call is a tool call with all of its arguments.
type Call struct {
	Server    string          `json:"server"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
}

// SameAs reports whether two calls ask for the same thing. It serves a warning, so it overlooks
// letter case, punctuation, idempotency keys and which upload of a file is meant.
func (c Call) SameAs(other Call) bool {
	gist := func(arguments json.RawMessage) (words []string) {
		given := asObject(arguments)
		for _, key := range given.keys() {
			if isContent(key, given[key]) {
				words = append(words, key, phrase(strings.Join(slices.Sorted(slices.Values(leaves(given[key], maxFactDepth))), " ")))
			}
		}
		return words
	}
	return c.Server == other.Server && c.Tool == other.Tool && slices.Equal(gist(c.Arguments), gist(other.Arguments))
}

// Origin says who asked for a call.
type Origin string

// The origins.
const (
	Typed     Origin = "command"
	Model     Origin = "model"
	Scheduled Origin = "schedule"
	Check     Origin = "check" // Our own context read or read-back.
)

// Attendant is the user's side of a running call.
type Attendant interface {
	// Audit records a call that was sent. The entry's user and time are the attendant's to fill in.
	Audit(storage.AuditEntry)
	// Progress shows how far a call has come.
	Progress(server *config.Server, progress mcpclient.Progress)
	// Elicit puts a server's question to the user.
	Elicit(ctx context.Context, server *config.Server, question mcpclient.Elicitation) (mcpclient.Answer, error)
	// Expand puts the user's files in place of their placeholders.
	Expand(ctx context.Context, schema, arguments json.RawMessage) (json.RawMessage, error)
}

// Errors of a call that is refused before it is sent.
var (
	ErrNoSuchTool = errors.New("the server offers no such tool")
	ErrNotARead   = errors.New("the tool may change something, so it needs approval")
)

// Error is any error of a Connection, with the server that it concerns.
type Error struct {
	Server *config.Server
	Err    error
}

func (e *Error) Error() string { return e.Server.Name + ": " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Connection is one user's access to one server. It is cheap to make, and safe for concurrent use.
type Connection struct {
	Server *config.Server
	Grant  *oauthflow.Grant // Nil for a server with no sign-in.

	client    *mcpclient.Client
	policy    policy
	user      storage.UserID
	key       string
	attendant Attendant
}

// Connect returns the connection that acts with grant.
func Connect(pool *mcpclient.Pool, user storage.UserID, server *config.Server, grant *oauthflow.Grant, attendant Attendant) *Connection {
	c := &Connection{Server: server, Grant: grant, user: user, policy: policy{server.Tools}, attendant: attendant}
	var tokens mcpclient.Tokens
	if grant != nil {
		c.key, tokens = grant.ID, grant
	} else {
		c.key = user.String() + "@" + server.URL
	}
	c.client = pool.Client(c.key, server, tokens)
	return c
}

// Key names the connection's session. A new sign-in has a new key.
func (c *Connection) Key() string { return c.key }

func (c *Connection) fail(err error) error {
	if _, named := errors.AsType[*Error](err); named || err == nil {
		return err
	}
	return &Error{c.Server, err}
}

// Tool returns a tool of the live catalog.
func (c *Connection) Tool(ctx context.Context, name string) (mcpclient.Tool, error) {
	return inSession(ctx, c, func(s session) (mcpclient.Tool, error) { return s.tool(name) })
}

// Resource reads a resource.
func (c *Connection) Resource(ctx context.Context, uri string) (*mcpclient.Result, error) {
	result, err := c.client.Read(ctx, uri)
	return result, c.fail(err)
}

// Prompt fetches a prompt.
func (c *Connection) Prompt(ctx context.Context, name string, arguments map[string]string) (*mcpclient.Result, error) {
	result, err := c.client.Prompt(ctx, name, arguments)
	return result, c.fail(err)
}

// Read runs a read-only tool, and refuses any other.
func (c *Connection) Read(ctx context.Context, origin Origin, call Call) (*mcpclient.Result, error) {
	return inSession(ctx, c, func(s session) (*mcpclient.Result, error) {
		tool, err := s.tool(call.Tool)
		if err != nil {
			return nil, err
		}
		if !tool.ReadOnly {
			return nil, ErrNotARead
		}
		arguments, err := c.attendant.Expand(ctx, tool.Schema, call.Arguments)
		if err != nil {
			return nil, err
		}
		return s.send(ctx, tool, arguments, origin, "")
	})
}
