package signin

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"valet/conversation/action"
	"valet/conversation/interpret"
	"valet/conversation/phrase"
	"valet/conversation/schedule"
	"valet/conversation/turn"
	"valet/oauthflow"
	"valet/storage"
)

// Respond reports what came of a response, and goes on with what waited for it. Any exchange has happened already.
func (s Service) Respond(
	ctx context.Context, t *turn.Turn, c oauthflow.Completion, waiting turn.Intent,
) (turn.Step, error) {
	if c.Verdict != oauthflow.SignedIn {
		auditRejection(t, c)
		return s.reject(ctx, t, c, waiting)
	}
	server, err := t.Servers.Get(c.Server)
	if err != nil {
		return nil, err
	}
	grant, err := s.Flow.Newest(context.WithoutCancel(ctx), t.User.ID, server)
	if err != nil {
		return nil, &action.Error{Server: server, Err: err}
	}
	connection := t.Servers.With(server, grant)
	if err = s.Verify(ctx, t, connection); err == nil {
		return resume(waiting), nil
	} else if errors.As(err, new(*action.AccountError)) {
		return nil, err
	}
	connection.Audit(signedIn("not verified: " + action.Cause(err)))
	t.Say(phrase.NotVerified(server.Title))
	if turn.OnlyWritesBlocked(err) {
		t.Say(turn.Describe(err), phrase.CanStillRead)
		return resume(waiting), nil
	}
	if waiting != nil && !turn.NeedsSignIn(err) { // A new link would carry it on.
		t.Say(phrase.RequestNotRun)
	}
	return nil, err
}

// Verify says "Connected", but only after initialization, discovery and the context read.
func (s Service) Verify(ctx context.Context, t *turn.Turn, c *action.Connection) error {
	catalog, err := c.Catalog(ctx)
	if err != nil {
		return err
	}
	account, err := c.Account(ctx)
	refusal, foreign := errors.AsType[*action.AccountError](err)
	switch {
	case foreign && (refusal.Instead == nil || c.Grant == nil):
		return s.refuse(ctx, t, c, err)
	case err != nil && !foreign:
		return err
	case c.Grant != nil:
		if err := s.adopt(ctx, t, c, account); err != nil {
			return err
		}
	}
	if foreign { // It is kept, since the switch to an allowed workspace needs it.
		c.Audit(signedIn("the active workspace is not allowed"))
	} else {
		c.Audit(signedIn(""))
		bullet := func(_ int, name phrase.Text) phrase.Text { return phrase.Bullet(name) }
		connected := phrase.Connected(c.Server.Title, turn.ActingAs(account), len(catalog.Tools))
		t.Say(connected, turn.Workspaces(account, bullet))
	}
	if err := queueUnlock(ctx, t, c.Server.Name); err != nil {
		return err
	}
	return cmp.Or(schedule.Resume(ctx, t, c.Server.Name), err)
}

func signedIn(detail string) storage.AuditEntry {
	return storage.AuditEntry{Kind: storage.AuditSignIn, Outcome: storage.OutcomeDone, Detail: detail}
}

// auditRejection records a response that ended its attempt without a sign-in.
func auditRejection(t *turn.Turn, c oauthflow.Completion) {
	if c.Server != "" && (c.NeedsNewLink || c.NeedsAdmin || c.Verdict == oauthflow.Denied) {
		t.Servers.With(t.Servers.EvenIfGone(c.Server), nil).Audit(storage.AuditEntry{
			Kind: storage.AuditSignIn, Outcome: storage.OutcomeError,
			Detail: strings.ReplaceAll(string(c.Verdict), "_", " "),
		})
	}
}

// refuse deletes a new sign-in whose account is not allowed, and returns the refusal.
func (s Service) refuse(ctx context.Context, t *turn.Turn, c *action.Connection, refusal error) error {
	c.AuditFailure(signedIn(""), refusal)
	if c.Grant == nil || c.Grant.Verified {
		return refusal
	}
	ctx = context.WithoutCancel(ctx)
	action.EndSession(ctx, s.Pool, t.User.ID, c.Server.Name, c.Grant)
	t.Servers.Reload()
	if err := s.Flow.Discard(ctx, c.Grant); err != nil {
		return err
	}
	t.Say(phrase.SignInDeleted)
	return refusal
}

// adopt makes a verified grant the one in use.
func (s Service) adopt(ctx context.Context, t *turn.Turn, c *action.Connection, account interpret.Account) error {
	old, connected, err := t.Servers.Connection(ctx, c.Server)
	if err != nil {
		return err
	}
	if connected && old.Key() != c.Key() {
		action.EndSession(ctx, s.Pool, t.User.ID, c.Server.Name, old.Grant)
	}
	t.Servers.Reload()
	if err := s.Flow.Adopt(ctx, c.Grant, turn.ActingAs(account).String(), account.PersonKey); err != nil {
		return &action.Error{Server: c.Server, Err: err}
	}
	return nil
}

// Notice passes on what the sweep found.
func Notice(ctx context.Context, t *turn.Turn, n oauthflow.Notice) error {
	server := t.Servers.Named(n.Server)
	if server == nil {
		return nil
	}
	switch n.Kind {
	case oauthflow.EndsSoon:
		p, err := t.Store.Profile(ctx)
		if err == nil {
			t.Say(phrase.EndsSoon(server.Title, n.At.In(p.Location()), server.Name))
		}
		return err
	case oauthflow.Unused:
		t.Say(phrase.EndedUnused(server.Title, server.Name))
	default:
		if _, signedInAgain, err := t.Servers.Connection(ctx, server); err != nil || signedInAgain {
			return err
		}
		t.Say(phrase.Ended(server.Title, server.Name))
	}
	return schedule.Pause(ctx, t, server.Name)
}
