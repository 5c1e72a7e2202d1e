package action

import (
	"cmp"
	"context"
	"errors"

	"valet/conversation/form"
	"valet/conversation/interpret"
	"valet/mcpclient"
)

// Proposal is a write, together with all that a yes to it is bound to.
type Proposal struct {
	Call
	Origin     Origin            `json:"origin"`
	Connection string            `json:"connection"` // The Key of the connection.
	Account    interpret.Account `json:"account"`

	// Definition is that of the tool. A proposal from before it was kept has none.
	Definition string `json:"definition,omitempty"`
	// Picked is the workspace that the user chose, where the server does not say which is active.
	Picked *interpret.Workspace `json:"picked,omitempty"`
	// Accepted identifies the answer to the switch that the user was shown, where no data can confirm it.
	Accepted string `json:"accepted,omitempty"`
	// Drifted are the figures in the context that moved under an earlier yes to this write.
	Drifted []string `json:"drifted,omitempty"`
}

// Approval says how a write was allowed.
type Approval string

// The ways to allow a write.
const (
	ByUser   Approval = "user"     // A yes to this very proposal.
	Standing Approval = "standing" // An earlier yes to every call of this tool.
)

// Report is what became of a write that left.
type Report struct {
	Result *interpret.Result   // Nil if no answer came.
	Cause  error               // Why not, if we know that much.
	Check  *interpret.ReadBack // Nil if there was no way to check.
}

// Outcome is that of the answer, and Unknown if none came.
func (r Report) Outcome() interpret.Outcome {
	if r.Result == nil {
		return interpret.Unknown
	}
	return r.Result.Outcome
}

// MayHaveChanged reports whether the write was applied, or could have been.
func (r Report) MayHaveChanged() bool {
	return r.Unclear() || r.Outcome() == interpret.Applied || r.Outcome() == interpret.Returned
}

// Unclear reports whether the write may have been applied, in whole or in part, without the server saying so.
func (r Report) Unclear() bool {
	outcome := r.Outcome()
	return outcome == interpret.Unknown || outcome == interpret.UnknownStatus || outcome == interpret.Mixed
}

// Writer sends writes. A Connection alone can only read and propose, so what is not given a Writer cannot write.
type Writer struct{ pool *mcpclient.Pool }

// NewWriter returns the Writer for a pool's connections.
func NewWriter(pool *mcpclient.Pool) Writer { return Writer{pool} }

func (w Writer) connect(c *Connection) *Connection {
	return Connect(w.pool, c.rights, c.Server, c.Grant, c.attendant)
}

// Propose checks a write against its live schema and reads the account that it would change.
func (c *Connection) Propose(ctx context.Context, origin Origin, call Call) (Proposal, error) {
	propose := func(s session) (Proposal, error) { return s.propose(ctx, origin, call) }
	return inSession(ctx, c, requestFor(call.Tool, origin, ""), propose)
}

func (s session) propose(ctx context.Context, origin Origin, call Call) (Proposal, error) {
	tool, err := s.tool(call.Tool)
	if err != nil {
		return Proposal{}, err
	}
	if !s.rights.MayCall(tool.Name, false) { // Whatever the catalog says of it now, it would run as a write.
		return Proposal{}, ErrNotInRole
	}
	if err := form.Validate(tool.Schema, call.Arguments); err != nil {
		return Proposal{}, err
	}
	if call.Arguments, err = form.Route(tool.Schema, call.Arguments); err != nil {
		return Proposal{}, err
	}
	account, err := s.account(ctx)
	refusal, foreign := errors.AsType[*AccountError](err)
	if foreign && refusal.Instead != nil && tool.Name == s.Server.Context.Switch {
		err = nil // It is the way back to an allowed workspace.
	}
	return Proposal{Call: call, Origin: origin, Connection: s.key, Account: account, Definition: Definition(tool)}, err
}

// Write sends an approved proposal, once, in the session in which its tool and account were found as approved.
// It calls leaving just before, to make the attempt durable. An error means that nothing was written.
func (w Writer) Write(
	ctx context.Context, c *Connection, p Proposal, approval Approval, leaving func() error,
) (Report, error) {
	write := func(s session) (Report, error) { return s.write(ctx, p, approval, leaving) }
	report, err := inSession(ctx, w.connect(c), requestFor(p.Tool, p.Origin, approval), write)
	if err == nil && report.MayHaveChanged() {
		report.Check = c.ReadBack(ctx, p.Call, report.Result)
	}
	return report, err
}

func (s session) write(ctx context.Context, p Proposal, approval Approval, leaving func() error) (Report, error) {
	tool, err := s.tool(p.Tool)
	if err != nil {
		return Report{}, err
	}
	redefined := p.Definition != "" && Definition(tool) != p.Definition
	if redefined || approval == Standing && !s.MayAlwaysAllow(tool) {
		return Report{}, &ChangedError{Topics: []string{"tool"}}
	}
	if err := s.confirm(ctx, p); err != nil {
		return Report{}, err
	}
	if p.Picked != nil { // We cannot see whether the choice still holds, so we make it again.
		if err := s.switchTo(ctx, *p.Picked, p.Accepted); err != nil {
			return Report{}, err
		}
	}
	arguments, err := s.attendant.Expand(ctx, tool.Schema, p.Arguments)
	if err != nil {
		return Report{}, err
	}
	if err := leaving(); err != nil {
		return Report{}, err
	}

	tool.ReadOnly = false // Whatever the catalog says by now, this was approved to run once.
	result, err := s.send(ctx, tool, arguments, p.Origin, approval)
	if err != nil && !maybeRan(err) {
		return Report{}, err
	}
	return Report{Result: result, Cause: err}, nil
}

// ChangedError means that a proposal's tool or account is no longer the current one. Nothing was sent.
type ChangedError interpret.Change

func (*ChangedError) Error() string { return "the account changed after the proposal" }

// confirm checks that all that a yes was bound to still holds.
func (s session) confirm(ctx context.Context, p Proposal) error {
	current, err := s.propose(ctx, p.Origin, p.Call)
	switch {
	case err != nil:
		return err
	case current.Connection != p.Connection:
		return &ChangedError{Topics: []string{"sign-in"}}
	case current.Account.Fingerprint == p.Account.Fingerprint:
		return nil
	}
	again, err := s.account(ctx) // It shows which values never hold still.
	if err != nil {
		return err
	}
	if change := interpret.Compare(p.Account, current.Account, again, p.Drifted).Likely; change.Topics != nil {
		return (*ChangedError)(&change)
	}
	return nil
}

const maxLookups = 2

// ReadBack looks for the record that a write concerned, given its result if there is one.
// It returns nil if there is no read that could show it.
func (c *Connection) ReadBack(ctx context.Context, write Call, result *interpret.Result) (found *interpret.ReadBack) {
	written := interpret.NewWritten(write.Tool, write.Arguments, result)
	lookups := written.Configured(c.Server.Verify)
	if lookups == nil || !c.rights.MayCall(lookups[0].Tool, true) { // The record is shown, so the role holds.
		catalog, _ := c.Catalog(ctx) // Without it, a link in the result may still show the record.
		lookups = written.Lookups(cmp.Or(catalog, &mcpclient.Catalog{}).Tools).Likely
	}
	for _, l := range lookups[:min(len(lookups), maxLookups)] {
		if answer, err := c.lookUp(ctx, l); err != nil {
			found = &interpret.ReadBack{Tool: l.Tool, Failed: true}
		} else if found = written.Locate(l, answer); found.Found() {
			break
		}
	}
	return found
}

func (c *Connection) lookUp(ctx context.Context, l interpret.Lookup) (*interpret.Result, error) {
	switch {
	case l.Typed != "":
		return inSession(ctx, c, nil, func(s session) (*interpret.Result, error) {
			if err := s.requireAccount(ctx); err != nil {
				return nil, err
			}
			result, entry, err := s.callConfigured(ctx, l.Typed)
			s.audit(entry)
			return result, err
		})
	case l.Tool == "":
		return c.Resource(ctx, Check, c.ResourceName(nil, l.URI), l.URI)
	}
	return c.Read(ctx, Check, Call{Server: c.Server.Name, Tool: l.Tool, Arguments: l.Arguments.Encode()})
}
