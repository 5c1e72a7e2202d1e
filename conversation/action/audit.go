package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"valet/mcpclient"
	"valet/oauthflow"
	"valet/storage"
)

// The audit outcomes of calls that brought no result. The others are those of interpret.Outcome.
const (
	OutcomeUnknown = "unknown"
	OutcomeError   = storage.OutcomeError
)

// Audit records an event of this connection, with its server and account.
func (c *Connection) Audit(entry storage.AuditEntry) {
	entry.Server, entry.Account = c.Server.Name, cmp.Or(entry.Account, c.lastAccount().Name)
	c.attendant.Audit(entry)
}

// AuditFailure records an event that err stopped.
func (c *Connection) AuditFailure(entry storage.AuditEntry, err error) {
	entry.Outcome, entry.Detail = OutcomeError, Cause(err)
	if refused(err) {
		entry.Outcome = storage.OutcomeRefused
	}
	c.Audit(entry)
}

func refused(err error) bool {
	return errors.Is(err, ErrNotInRole) || errors.As(err, new(*AccountError)) || errors.As(err, new(*WorkspaceError))
}

// Cause says for the audit why a request failed. It quotes no server, which might quote the arguments.
func Cause(err error) string {
	failure, remote := errors.AsType[*mcpclient.Error](err)
	account, foreign := errors.AsType[*AccountError](err)
	switch {
	case errors.Is(err, ErrNotInRole):
		return "not in their role"
	case foreign:
		return account.Error()
	case errors.As(err, new(*WorkspaceError)):
		return "the workspace is not allowed"
	case errors.Is(err, oauthflow.ErrSignInNeeded):
		return "the sign-in has ended"
	case errors.Is(err, oauthflow.ErrClientRefused):
		return "the client is refused"
	case remote && failure.Kind == mcpclient.NoToken:
		return "the token could not be renewed"
	case remote && failure.Status != 0:
		return fmt.Sprintf("%v (HTTP %d)", failure.Kind, failure.Status)
	case remote:
		return failure.Kind.String()
	case errors.As(err, new(*ContextError)):
		return "the account could not be read"
	case errors.Is(err, context.Canceled):
		return "cancelled"
	}
	return "a fault in the bot"
}

func requestFor(tool string, origin Origin, approval Approval) *storage.AuditEntry {
	return &storage.AuditEntry{Kind: storage.AuditCall, Tool: tool, Origin: string(origin), Approval: string(approval)}
}

var scheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]{0,31}:`)

// ResourceName is an address if the catalog or the admin names it, and else only its scheme: it may hold arguments.
func (c *Connection) ResourceName(catalog *mcpclient.Catalog, uri string) string {
	listed := func(r mcpclient.Resource) bool { return r.URI == uri }
	if uri == c.Server.Skill || catalog != nil && slices.ContainsFunc(catalog.Resources, listed) {
		return uri
	}
	return scheme.FindString(uri) + "…"
}
