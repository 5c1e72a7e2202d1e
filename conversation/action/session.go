package action

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"valet/conversation/form"
	"valet/mcpclient"
	"valet/storage"
)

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
func (s session) readConfigured(ctx context.Context, typed string) (*mcpclient.Result, error) {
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
) (*mcpclient.Result, error) {
	call := mcpclient.Call{Tool: tool.Name, Arguments: arguments, ReadOnly: tool.ReadOnly}
	if origin == Typed || origin == Model { // Otherwise nobody is waiting to answer.
		call.Progress = func(p mcpclient.Progress) { s.attendant.Progress(s.Server, p) }
		call.Elicit = func(ctx context.Context, question mcpclient.Elicitation) (mcpclient.Answer, error) {
			return s.attendant.Elicit(ctx, s.Server, question)
		}
	}
	result, err := s.mcp.Call(ctx, call)
	if s.mcp.StartsOver(err) {
		return nil, err
	}

	entry := storage.AuditEntry{Server: s.Server.Name, Tool: tool.Name, Origin: string(origin), Approval: string(approval)}
	switch {
	case err == nil:
		entry.Outcome = result.Outcome.String()
	case !tool.ReadOnly && maybeRan(err):
		entry.Outcome = OutcomeUnknown
	default:
		entry.Outcome = OutcomeError
	}
	s.attendant.Audit(entry)
	return result, err
}

// The audit outcomes of calls that brought no result. The others are those of mcpclient.Outcome.
const (
	OutcomeUnknown = "unknown"
	OutcomeError   = "error"
)

func maybeRan(err error) bool {
	failure, ok := errors.AsType[*mcpclient.Error](err)
	return !ok || failure.MaybeRan
}
