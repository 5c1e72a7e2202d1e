package action

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"valet/conversation/interpret"
)

// SwitchError means that nothing shows that the server changed workspace.
type SwitchError struct {
	To     interpret.Workspace
	Answer *interpret.Result
	// Words identifies an answer that may well be a success, if there is no other way to tell. The user can judge it.
	Words string
}

func (*SwitchError) Error() string { return "the server did not confirm the switch of workspace" }

// WorkspaceError means that a workspace is not among its server's accounts. Nothing was sent.
type WorkspaceError struct{ interpret.Workspace }

func (*WorkspaceError) Error() string { return "the workspace is not allowed" }

// Switch makes a workspace that the user picked the active one.
func (w Writer) Switch(ctx context.Context, c *Connection, to interpret.Workspace) error {
	switchTo := func(s session) (struct{}, error) {
		if allowed := s.Server.Accounts; len(allowed) > 0 && allowed.Company(to.Name, to.ID) == "" {
			account, err := s.account(ctx)
			if err != nil {
				return struct{}{}, err
			} else if allowed.Mail(account.Email) == "" {
				return struct{}{}, &WorkspaceError{to}
			}
		}
		return struct{}{}, s.switchTo(ctx, to, "")
	}
	_, err := inSession(ctx, w.connect(c), requestFor(c.Server.Context.Switch, Typed, ByUser), switchTo)
	return err
}

// switchTo takes only data as proof, or the very words that the user has accepted, since a write follows.
func (s session) switchTo(ctx context.Context, to interpret.Workspace, accepted string) error {
	tool, err := s.tool(s.Server.Context.Switch)
	if err != nil {
		return err
	}
	// A bare value goes to the one argument that the live schema has for it.
	arguments, err := TypedArguments(tool, strconv.Quote(to.ID))
	if err != nil {
		return errors.Join(&SwitchError{To: to}, err)
	}
	answer, err := s.send(ctx, tool, arguments, Typed, ByUser)
	if err != nil {
		return err
	}
	failure := &SwitchError{To: to, Answer: answer}
	if !answer.Outcome.Accepted() && answer.Outcome != interpret.UnknownStatus {
		return failure
	}
	now, err := s.account(ctx)
	if err != nil {
		return err
	}
	if now.Undecided() {
		now = interpret.ReadAccount(s.Server.Context, answer).Likely
	}
	i := slices.IndexFunc(now.Workspaces, func(w interpret.Workspace) bool { return w.Active })
	if i >= 0 && len(now.Workspaces) > 1 {
		if now.Workspaces[i].ID == to.ID {
			return nil
		}
		return failure
	}
	failure.Words = interpret.Digest(answer)
	if answer.Outcome == interpret.Applied || failure.Words == accepted || interpret.ConfirmsSwitch(answer, to).Likely {
		return nil
	}
	return failure
}
