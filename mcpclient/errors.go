package mcpclient

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// Kind is why a request failed, sorted by what the caller can do about it.
type Kind int

const (
	// Protocol means that the server's answer is not MCP, or refuses a well-formed request.
	Protocol Kind = iota
	// Unauthorized is a 401 that a renewed token did not cure, or that met no token at all.
	Unauthorized
	// NeedsScope is a 403 whose challenge asks for a wider sign-in.
	NeedsScope
	// Forbidden is any other 403.
	Forbidden
	// NoToken means that Tokens failed. The Error wraps its error.
	NoToken
	// Unavailable is a 5xx or a connection that failed or broke.
	Unavailable
	// Blocked means that the address guard refused the server's address.
	Blocked
	// Timeout means that the server stayed silent for too long.
	Timeout
	// RateLimited is a 429 that outlasted the retries.
	RateLimited
	// Busy means that the server already has its limit of our calls in flight.
	Busy
	// TooLarge means that an answer passed a limit on size, depth or pages. Reason says which.
	TooLarge
	// Cancelled means that the caller's context ended, or the session was ended under the call.
	Cancelled
	// OldTransport means that the address serves only the HTTP+SSE transport of MCP 2024-11-05.
	OldTransport
)

func (k Kind) String() string {
	return [...]string{
		"protocol error", "unauthorized", "needs more scope", "forbidden", "no token", "unavailable",
		"blocked address", "timed out", "rate limited", "busy", "too large", "cancelled",
		"only the HTTP+SSE transport of 2024 is served",
	}[k]
}

// Error is every error of a Client.
type Error struct {
	Kind       Kind
	Step       string        // "initialize", a method such as "tools/list", or a tool's name.
	Status     int           // The HTTP status, if one came.
	Challenge  []string      // The WWW-Authenticate headers.
	Detail     string        // The server's own short explanation, and so untrusted.
	Reason     Reason        // The client's explanation, in place of the server's.
	Value      string        // The limit, method or version that Reason names.
	MaybeRan   bool          // False only if the call is known not to have run.
	RetryAfter time.Duration // How long the server asked us to wait, if it said.
	Err        error

	rpc      *jsonrpc.Error // The server's JSON-RPC error, if that is what this is.
	outdated bool           // Refused unrun, because our session or catalog is no longer the server's.
}

// Error leaves Detail out, since a server may quote a user's data there.
func (e *Error) Error() string {
	var text strings.Builder
	fmt.Fprintf(&text, "mcp %s: %s", e.Step, e.Kind)
	if e.Status != 0 {
		fmt.Fprintf(&text, " (HTTP %d)", e.Status)
	}
	if e.Err != nil {
		fmt.Fprintf(&text, ": %v", e.Err)
	}
	return text.String()
}

func (e *Error) Unwrap() error { return e.Err }

// interrupted says why ctx ended.
func interrupted(ctx context.Context) *Error {
	cause := context.Cause(ctx)
	if fault, ok := errors.AsType[*Error](cause); ok {
		return new(*fault)
	}
	if errors.Is(cause, context.DeadlineExceeded) {
		return &Error{Kind: Timeout, Err: cause}
	}
	if !errors.Is(cause, ctx.Err()) {
		cause = fmt.Errorf("%w: %w", ctx.Err(), cause)
	}
	return &Error{Kind: Cancelled, Err: cause}
}

// at names the step that failed, unless a more exact one is known. It passes nil through.
func (e *Error) at(step string) *Error {
	if e != nil && e.Step == "" {
		e.Step = step
	}
	return e
}

// hasCode reports whether e is a JSON-RPC error with that code.
func (e *Error) hasCode(code int64) bool { return e != nil && e.rpc != nil && e.rpc.Code == code }

func (e *Error) hasStatus(status int) bool { return e != nil && e.Status == status }
