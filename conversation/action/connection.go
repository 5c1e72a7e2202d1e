// Package action makes one tool call safe: the tool policy, the context check, the proposal, the write, the read-back
// and the audit entry. Typed calls, the model and schedules all come through here. It leaves every guess to interpret.
package action

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"valet/conversation/form"
	"valet/conversation/interpret"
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

// SameAs guesses whether two calls ask for the same thing.
func (c Call) SameAs(other Call) interpret.Guess[bool] {
	if c.Server != other.Server || c.Tool != other.Tool {
		return interpret.Guess[bool]{}
	}
	return interpret.SameArguments(c.Arguments, other.Arguments)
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
func Connect(
	pool *mcpclient.Pool, user storage.UserID, server *config.Server, grant *oauthflow.Grant, attendant Attendant,
) *Connection {
	c := &Connection{Server: server, Grant: grant, user: user, policy: policy{server.Tools}, attendant: attendant}
	c.key = user.String() + "@" + server.URL
	if grant != nil {
		c.key = grant.ID
	}
	owner, tokens := sessionOf(user, grant)
	c.client = pool.Client(owner, server, tokens)
	return c
}

// EndSession ends the session that a connection with this grant has at a server, which may be gone.
func EndSession(ctx context.Context, pool *mcpclient.Pool, user storage.UserID, server string, grant *oauthflow.Grant) {
	owner, tokens := sessionOf(user, grant)
	pool.End(ctx, owner, server, tokens)
}

func sessionOf(user storage.UserID, grant *oauthflow.Grant) (mcpclient.Owner, mcpclient.Tokens) {
	if grant == nil {
		return mcpclient.Owner{User: int64(user)}, nil
	}
	return mcpclient.Owner{User: int64(user), Grant: grant.ID}, grant
}

// Key names the connection's session. A new sign-in has a new key.
func (c *Connection) Key() string { return c.key }

func (c *Connection) fail(err error) error {
	if _, named := errors.AsType[*Error](err); named || err == nil {
		return err
	}
	return &Error{c.Server, err}
}

// policy is which of a server's tools one person is offered, and which of them count as reads.
type policy struct{ config.Tools }

// apply returns a tool as the policy marks it, and whether it is offered.
func (p policy) apply(tool mcpclient.Tool) (mcpclient.Tool, bool) {
	if p.ReadOnly.Matches(tool.Name) {
		tool.ReadOnly, tool.Destructive = true, false
	}
	return tool, p.Offers(tool.Name)
}

// Catalog returns the tools that this user is offered, and any extra lists. The caller must not change it.
func (c *Connection) Catalog(ctx context.Context, extras ...mcpclient.List) (*mcpclient.Catalog, error) {
	listed, err := c.Listed(ctx, extras...)
	if p := c.policy; err != nil || len(p.Include)+len(p.Exclude)+len(p.ReadOnly) == 0 {
		return listed, err
	}
	tools := make([]mcpclient.Tool, 0, len(listed.Tools))
	for _, tool := range listed.Tools {
		if tool, offered := c.policy.apply(tool); offered {
			tools = append(tools, tool)
		}
	}
	return listed.WithTools(tools, fmt.Sprintf("%q", c.policy)), nil
}

// Listed returns what the server lists, before the policy.
func (c *Connection) Listed(ctx context.Context, extras ...mcpclient.List) (*mcpclient.Catalog, error) {
	catalog, err := c.client.Catalog(ctx, extras...)
	return catalog, c.fail(err)
}

// MayAlwaysAllow reports whether this user may stop being asked about a tool.
func (c *Connection) MayAlwaysAllow(tool mcpclient.Tool) bool {
	return !tool.Destructive && c.policy.AllowAlways.Matches(tool.Name)
}

// Tool returns a tool of the live catalog.
func (c *Connection) Tool(ctx context.Context, name string) (mcpclient.Tool, error) {
	return inSession(ctx, c, func(s session) (mcpclient.Tool, error) { return s.tool(name) })
}

// Resource reads a resource.
func (c *Connection) Resource(ctx context.Context, uri string) (*interpret.Result, error) {
	return c.judgeRead(c.client.Read(ctx, uri))
}

// Prompt fetches a prompt.
func (c *Connection) Prompt(ctx context.Context, name string, arguments map[string]string) (*interpret.Result, error) {
	return c.judgeRead(c.client.Prompt(ctx, name, arguments))
}

func (c *Connection) judgeRead(answer *mcpclient.Result, err error) (*interpret.Result, error) {
	if err != nil {
		return nil, c.fail(err)
	}
	return interpret.Judge(answer, c.Server.Status, false), nil
}

// Read runs a read-only tool, and refuses any other.
func (c *Connection) Read(ctx context.Context, origin Origin, call Call) (*interpret.Result, error) {
	return inSession(ctx, c, func(s session) (*interpret.Result, error) {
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

// session is a connection within one of the server's sessions. What is checked in it holds for what is sent in it.
type session struct {
	*Connection
	mcp *mcpclient.Session
}

// inSession runs work, and again with all its checks if the server has lost the session.
func inSession[T any](ctx context.Context, c *Connection, work func(session) (T, error)) (value T, err error) {
	err = c.client.InSession(ctx, func(mcp *mcpclient.Session) (err error) {
		value, err = work(session{c, mcp})
		return err
	})
	return value, c.fail(err)
}

func (s session) tool(name string) (mcpclient.Tool, error) {
	tool, listed := s.mcp.Catalog.Tool(name)
	tool, offered := s.policy.apply(tool)
	if !listed || !offered {
		return tool, fmt.Errorf("%s: %w", name, ErrNoSuchTool)
	}
	return tool, nil
}

// readConfigured runs a read that the admin wrote as it would be typed after /call.
func (s session) readConfigured(ctx context.Context, typed string) (*interpret.Result, error) {
	name, rest, _ := strings.Cut(strings.TrimSpace(typed), " ")
	tool, listed := s.mcp.Catalog.Tool(name) // The policy may hide it from users, but not from the bot.
	if !listed {
		return nil, fmt.Errorf("%s: %w", name, ErrNoSuchTool)
	}
	arguments, err := TypedArguments(tool, rest)
	if err != nil {
		return nil, err
	}
	tool.ReadOnly = true // Naming it as a read is the admin's word for that.
	return s.send(ctx, tool, arguments, Check, "")
}

// TypedArguments reads complete arguments as they would be typed after a tool's name.
func TypedArguments(tool mcpclient.Tool, typed string) (json.RawMessage, error) {
	filled, err := form.Parse(tool.Schema, typed)
	if err != nil {
		return nil, err
	}
	return filled.Arguments()
}

// send is the one place where a tool call leaves.
func (s session) send(
	ctx context.Context, tool mcpclient.Tool, arguments json.RawMessage, origin Origin, approval Approval,
) (result *interpret.Result, err error) {
	call := mcpclient.Call{Tool: tool.Name, Arguments: arguments, ReadOnly: tool.ReadOnly}
	if origin == Typed || origin == Model { // Otherwise nobody is waiting to answer.
		call.Progress = func(p mcpclient.Progress) { s.attendant.Progress(s.Server, p) }
		call.Elicit = func(ctx context.Context, question mcpclient.Elicitation) (mcpclient.Answer, error) {
			return s.attendant.Elicit(ctx, s.Server, question)
		}
	}
	answer, err := s.mcp.Call(ctx, call)
	if s.mcp.StartsOver(err) {
		return nil, err
	}

	entry := storage.AuditEntry{
		Server: s.Server.Name, Tool: tool.Name, Origin: string(origin), Approval: string(approval),
	}
	switch {
	case err == nil:
		result = interpret.Judge(answer, s.Server.Status, !tool.ReadOnly)
		entry.Outcome = result.Outcome.String()
	case !tool.ReadOnly && maybeRan(err):
		entry.Outcome = OutcomeUnknown
	default:
		entry.Outcome = OutcomeError
	}
	s.attendant.Audit(entry)
	return result, err
}

// The audit outcomes of calls that brought no result. The others are those of interpret.Outcome.
const (
	OutcomeUnknown = "unknown"
	OutcomeError   = "error"
)

func maybeRan(err error) bool {
	failure, ok := errors.AsType[*mcpclient.Error](err)
	return !ok || failure.MaybeRan
}
