package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"valet/conversation/interpret"
	"valet/internal/config"
	"valet/mcpclient"
	"valet/storage"
)

// ContextError means that the context could not be read, or names no account, so nothing may be written.
type ContextError struct {
	Tool    string
	Setting string            // The key under "context" that could be at fault, if one could.
	Refusal *interpret.Result // The server's answer, if it gave one.
	Err     error             // Why not, otherwise.
}

func (e *ContextError) Error() string {
	return fmt.Sprintf("read the context with %s: %v", e.Tool, e.Err)
}
func (e *ContextError) Unwrap() error { return e.Err }

// AccountError means that a connection's account is not among its server's accounts, so nothing may be read either.
type AccountError struct {
	Account interpret.Account // Its label is empty if it could not be read.
	// Instead is an allowed workspace that the user can switch to, if there is one.
	Instead *interpret.Workspace
}

func (e *AccountError) Error() string {
	if e.Account.Label() == "" {
		return "the account could not be read"
	}
	return "the account is not allowed"
}

// Account reads the context afresh. It leaves out the whole answer if the user's role withholds that tool.
func (c *Connection) Account(ctx context.Context) (interpret.Account, error) {
	if c.Server.Context.Call == "" {
		return interpret.Account{}, nil
	}
	read := func(s session) (interpret.Account, error) { return s.account(ctx) }
	account, err := inSession(ctx, c, nil, read)
	if tool, _, _ := strings.Cut(c.Server.Context.Call, " "); !c.rights.MayCall(tool, true) {
		account.Context = ""
	}
	return account, err
}

// account reads the context, records whose account it names, and holds that to the server's accounts.
func (s session) account(ctx context.Context) (interpret.Account, error) {
	rules, allowed := s.Server.Context, s.Server.Accounts
	if rules.Call == "" {
		return interpret.Account{}, nil
	}
	failure := &ContextError{}
	failure.Tool, _, _ = strings.Cut(rules.Call, " ")
	var entry *storage.AuditEntry
	failure.Refusal, entry, failure.Err = s.callConfigured(ctx, rules.Call)
	defer s.audit(entry) // With the account that it brings.

	var account interpret.Account
	switch result := failure.Refusal; {
	case errors.As(failure.Err, new(*mcpclient.Error)) && len(allowed) > 0: // A ContextError would promise reads.
		return account, failure.Err
	case errors.As(failure.Err, new(*mcpclient.Error)):
		return account, failure
	case result == nil, result.Outcome == interpret.Failed, result.Outcome == interpret.NeedsResolution:
		failure.Setting = "call"
	case interpret.LacksMembership(rules, result).Likely:
		failure.Setting = "account"
	default:
		account = interpret.ReadAccount(rules, result).Likely
	}
	found := storage.Account{Name: cmp.Or(account.Label(), s.lastAccount().Name), AllowedBy: match(allowed, account)}
	switch err := s.recordAccount(ctx, found); {
	case err != nil:
		return account, err
	case len(allowed) > 0 && found.AllowedBy == "":
		return account, &AccountError{account, s.allowedWorkspace(account)}
	case failure.Setting != "" && !rules.Optional:
		return account, failure
	}
	return account, nil
}

// match returns an entry that allows an account, or "". If no workspace is known to be active, a call may reach any.
func match(allowed config.Accounts, a interpret.Account) (entry string) {
	if entry = cmp.Or(allowed.Mail(a.Email), allowed.Company(a.Name, a.ID)); entry != "" || !a.Undecided() {
		return entry
	}
	for _, w := range a.Workspaces {
		if entry = allowed.Company(w.Name, w.ID); entry == "" {
			break
		}
	}
	return entry
}

// allowedWorkspace returns one that a switch would lead to, or nil. It must be visible afterwards that it has.
func (s session) allowedWorkspace(a interpret.Account) *interpret.Workspace {
	if _, err := s.tool(s.Server.Context.Switch); err != nil || a.Undecided() {
		return nil
	}
	for _, w := range a.Workspaces {
		if w.ID != "" && s.Server.Accounts.Company(w.Name, w.ID) != "" {
			return &w
		}
	}
	return nil
}

// requireAccount guards a read. It costs no request while what allowed the account last is still on the list.
func (s session) requireAccount(ctx context.Context) error {
	if allowed := s.Server.Accounts; len(allowed) == 0 || slices.Contains(allowed, s.lastAccount().AllowedBy) {
		return nil
	}
	_, err := s.account(ctx)
	return err
}

func (c *Connection) lastAccount() storage.Account {
	if c.Grant != nil {
		return c.Grant.LastAccount()
	}
	return *cmp.Or(c.openAccount.Load(), &storage.Account{})
}

func (c *Connection) recordAccount(ctx context.Context, account storage.Account) error {
	if c.Grant != nil {
		return c.Grant.RecordAccount(ctx, account)
	}
	c.openAccount.Store(&account)
	return nil
}
