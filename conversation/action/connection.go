// Package action makes one tool call safe: the user's rights, the tool policy, the account check, the proposal, the
// write, the read-back and the audit entry. Every request to a server comes through here. It leaves every guess to
// interpret.
package action

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"valet/access"
	"valet/conversation/form"
	"valet/conversation/interpret"
	"valet/internal/config"
	"valet/internal/locale"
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
	// Audit records an event. The entry's user and time are the attendant's to fill in.
	Audit(storage.AuditEntry)
	// Progress shows how far a call has come.
	Progress(server *config.Server, progress mcpclient.Progress)
	// Elicit puts a server's question to the user.
	Elicit(ctx context.Context, server *config.Server, question mcpclient.Elicitation) (mcpclient.Answer, error)
	// Expand puts the user's files in place of their placeholders.
	Expand(ctx context.Context, schema, arguments json.RawMessage) (json.RawMessage, error)
}

// Error is any error of a Connection, with the server that it concerns.
type Error struct {
	Server *config.Server
	Err    error
}

func (e *Error) Error() string { return e.Server.Name + ": " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Connection is one user's access to one server. It is cheap to make, and safe for concurrent use.
type Connection struct {
	Server  *config.Server
	Grant   *oauthflow.Grant // Nil for a server with no sign-in.
	Vouched Vouched          // Set before its first use.

	client      *mcpclient.Client // Nil at a server that the user may not use.
	rights      access.Rights
	key         string
	attendant   Attendant
	openAccount atomic.Pointer[storage.Account] // As last read, where there is no grant to keep it.
}

// Connect returns the connection that acts with grant. It refuses whatever rights do not allow.
func Connect(
	pool *mcpclient.Pool, rights access.Rights, server *config.Server, grant *oauthflow.Grant, attendant Attendant,
) *Connection {
	c := &Connection{Server: server, Grant: grant, rights: rights, attendant: attendant}
	c.key = rights.User().String() + "@" + server.URL
	if grant != nil {
		c.key = grant.ID
	}
	if owner, tokens := sessionOf(rights.User(), grant); rights.MayUse(server.Name) {
		c.client = pool.Client(owner, server, tokens)
	}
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

// Resource reads a resource. The audit gets its name, which must hold no arguments: see ResourceName.
func (c *Connection) Resource(ctx context.Context, origin Origin, name, uri string) (*interpret.Result, error) {
	request := &storage.AuditEntry{Kind: storage.AuditResource, Tool: name, Origin: string(origin)}
	return c.fetch(ctx, request, func() (*mcpclient.Result, error) { return c.client.Read(ctx, uri) })
}

// Prompt fetches a prompt.
func (c *Connection) Prompt(ctx context.Context, name string, arguments map[string]string) (*interpret.Result, error) {
	request := &storage.AuditEntry{Kind: storage.AuditPrompt, Tool: name, Origin: string(Typed)}
	return c.fetch(ctx, request, func() (*mcpclient.Result, error) { return c.client.Prompt(ctx, name, arguments) })
}

// fetch guards and audits a read of something other than a tool.
func (c *Connection) fetch(
	ctx context.Context, request *storage.AuditEntry, get func() (*mcpclient.Result, error),
) (*interpret.Result, error) {
	guard := func(s session) (struct{}, error) {
		isSkill := request.Kind == storage.AuditResource && c.Server.Skill != "" && request.Tool == c.Server.Skill
		if !c.rights.MayRead() && !isSkill { // The admin named that one for the model.
			return struct{}{}, ErrNotInRole
		}
		return struct{}{}, s.requireAccount(ctx)
	}
	if _, err := inSession(ctx, c, request, guard); err != nil {
		return nil, err
	}
	answer, err := get()
	if err != nil {
		c.AuditFailure(*request, err)
		return nil, c.fail(err)
	}
	result := interpret.Judge(answer, c.Server.Status, false)
	request.Outcome = result.Outcome.String()
	c.Audit(*request)
	return result, nil
}

// Read runs a read-only tool, and refuses any other.
func (c *Connection) Read(ctx context.Context, origin Origin, call Call) (*interpret.Result, error) {
	return c.ReadAsDefined(ctx, origin, call, "")
}

// ReadAsDefined is Read for a call that is allowed only while its tool has a certain Definition.
func (c *Connection) ReadAsDefined(
	ctx context.Context, origin Origin, call Call, definition string,
) (*interpret.Result, error) {
	return inSession(ctx, c, requestFor(call.Tool, origin, ""), func(s session) (*interpret.Result, error) {
		tool, err := s.tool(call.Tool)
		switch {
		case err != nil:
			return nil, err
		case definition != "" && Definition(tool) != definition:
			return nil, ErrToolChanged
		case !tool.ReadOnly:
			return nil, ErrNotARead
		}
		if err := s.requireAccount(ctx); err != nil {
			return nil, err
		}
		arguments, err := c.attendant.Expand(ctx, tool.Schema, call.Arguments)
		if err != nil {
			return nil, err
		}
		if tool.Unmarked {
			return s.send(ctx, tool, arguments, origin, Standing)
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
// It audits the request, if there is one, when that is refused or no session opens for it.
func inSession[T any](
	ctx context.Context, c *Connection, request *storage.AuditEntry, work func(session) (T, error),
) (value T, err error) {
	var workErr error
	if err = ErrNotInRole; c.client != nil {
		err = c.client.InSession(ctx, func(mcp *mcpclient.Session) error {
			value, workErr = work(session{c, mcp})
			return workErr
		})
	}
	if request != nil && (refused(err) || !errors.Is(err, workErr)) {
		c.AuditFailure(*request, err)
	}
	return value, c.fail(err)
}

// callConfigured is call for a read that the admin wrote as it would be typed after /call.
func (s session) callConfigured(ctx context.Context, typed string) (*interpret.Result, *storage.AuditEntry, error) {
	name, rest, _ := strings.Cut(strings.TrimSpace(typed), " ")
	tool, listed := s.mcp.Catalog.Tool(name) // The policy may hide it from users, but not from the bot.
	if !listed {
		return nil, nil, fmt.Errorf("%s: %w", name, ErrNoSuchTool)
	}
	arguments, err := TypedArguments(tool, rest)
	if err != nil {
		return nil, nil, err
	}
	tool.ReadOnly = true // Naming it as a read is the admin's word for that.
	return s.call(ctx, tool, arguments, Check, "")
}

// TypedArguments reads complete arguments as they would be typed after a tool's name.
func TypedArguments(tool mcpclient.Tool, typed string) (json.RawMessage, error) {
	filled, err := form.Parse(tool.Schema, typed, locale.English)
	if err != nil {
		return nil, err
	}
	return filled.Arguments()
}

// send makes a call and audits it.
func (s session) send(
	ctx context.Context, tool mcpclient.Tool, arguments json.RawMessage, origin Origin, approval Approval,
) (*interpret.Result, error) {
	before := s.lastAccount()
	if tool.Name == s.Server.Context.Switch { // From here on the account is unknown, until it is read again.
		if err := s.recordAccount(ctx, storage.Account{}); err != nil {
			return nil, err
		}
	}
	result, entry, err := s.call(ctx, tool, arguments, origin, approval)
	if entry != nil {
		entry.Account = before.Name
	}
	s.audit(entry)
	return result, err
}

func (s session) audit(entry *storage.AuditEntry) {
	if entry != nil {
		s.Audit(*entry)
	}
}

// call is the one place where a tool call leaves. It returns no entry for one that is going to be made again.
func (s session) call(
	ctx context.Context, tool mcpclient.Tool, arguments json.RawMessage, origin Origin, approval Approval,
) (result *interpret.Result, entry *storage.AuditEntry, err error) {
	// A read on the user's word alone is not retried, in case they are wrong.
	call := mcpclient.Call{Tool: tool.Name, Arguments: arguments, ReadOnly: tool.ReadOnly && approval == ""}
	if origin == Typed || origin == Model { // Otherwise nobody is waiting to answer.
		call.Progress = func(p mcpclient.Progress) { s.attendant.Progress(s.Server, p) }
		call.Elicit = func(ctx context.Context, question mcpclient.Elicitation) (mcpclient.Answer, error) {
			return s.attendant.Elicit(ctx, s.Server, question)
		}
	}
	answer, err := s.mcp.Call(ctx, call)
	if s.mcp.StartsOver(err) {
		return nil, nil, err
	}

	entry = requestFor(tool.Name, origin, approval)
	switch {
	case err == nil:
		result = interpret.Judge(answer, s.Server.Status, !tool.ReadOnly)
		entry.Outcome = result.Outcome.String()
	case !tool.ReadOnly && maybeRan(err):
		entry.Outcome, entry.Detail = OutcomeUnknown, Cause(err)
	default:
		entry.Outcome, entry.Detail = OutcomeError, Cause(err)
	}
	return result, entry, err
}

func maybeRan(err error) bool {
	failure, ok := errors.AsType[*mcpclient.Error](err)
	return !ok || failure.MaybeRan
}
