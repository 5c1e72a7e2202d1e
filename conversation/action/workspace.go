package action

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"

	"valet/mcpclient"
)

// Workspace is one of several accounts that a token reaches.
type Workspace struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Active bool   `json:"active,omitempty"`
}

// activeIn returns the id or name that an answer gives as that of the active workspace, or "".
func activeIn(root object) string {
	active := root.find("active_workspace_id", "current_workspace_id", "active_workspace", "current_workspace", "active", "current")
	return cmp.Or(asObject(active).id("workspace"), scalar(active))
}

// readWorkspaces marks one workspace of a list as active, if the context says which.
func readWorkspaces(list []json.RawMessage, root object) (workspaces []Workspace) {
	named, flagged := activeIn(root), 0
	for _, item := range list {
		record := asObject(item)
		w := Workspace{ID: cmp.Or(record.id("workspace"), scalar(record.get("slug"))), Name: nameOf(item)}
		w.Active = string(record.get("active", "is_active", "current", "is_current", "selected")) == "true"
		if named != "" {
			w.Active = named == w.ID || named == w.Name
		}
		w.Active = w.Active || len(list) == 1
		if w.Active {
			flagged++
		}
		workspaces = append(workspaces, w)
	}
	if flagged > 1 { // A flag on several says that they are enabled, not which one is in use.
		for i := range workspaces {
			workspaces[i].Active = false
		}
	}
	return workspaces
}

// SwitchError means that nothing shows that the server changed workspace.
type SwitchError struct {
	To     Workspace
	Answer *mcpclient.Result
	// Words identifies an answer that may well be a success, if there is no other way to tell. The user can judge it.
	Words string
}

func (*SwitchError) Error() string { return "the server did not confirm the switch of workspace" }

// Switch makes a workspace that the user picked the active one.
func (w Writer) Switch(ctx context.Context, c *Connection, to Workspace) error {
	_, err := inSession(ctx, w.connect(c), func(s session) (struct{}, error) { return struct{}{}, s.switchTo(ctx, to, "") })
	return err
}

// switchTo takes only data as proof, or the very words that the user has accepted, since a write follows.
func (s session) switchTo(ctx context.Context, to Workspace, accepted string) error {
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
	if !answer.Outcome.Accepted() && answer.Outcome != mcpclient.UnknownStatus {
		return failure
	}
	now, err := s.account(ctx)
	if err != nil {
		return err
	}
	if now.Undecided() {
		now = readAccount(s.Server.Context, answer)
	}
	if i := slices.IndexFunc(now.Workspaces, func(w Workspace) bool { return w.Active }); i >= 0 && len(now.Workspaces) > 1 {
		if now.Workspaces[i].ID == to.ID {
			return nil
		}
		return failure
	}
	failure.Words = digest(append(steady(answer.Structured), timeValue.ReplaceAllString(Text(answer), "")...))
	if failure.Words == accepted || confirmsSwitch(answer, to) {
		return nil
	}
	return failure
}

// confirmsSwitch reports whether an answer is a flag of success, or names the active workspace, with no words beside.
func confirmsSwitch(answer *mcpclient.Result, to Workspace) bool {
	returned := asObject(answer.Structured)
	flags := []string{"success", "ok", "switched"}
	flagged := string(returned.get(flags...)) == "true" || to.ID != "" && activeIn(returned) == to.ID
	for _, level := range returned.levels() {
		for key, value := range level { // Another flag, such as "upgrade_required", may be a refusal.
			flagged = flagged && (string(value) != "true" || slices.Contains(flags, fold(key)))
		}
	}
	return answer.Outcome == mcpclient.Applied || flagged && len(answer.Content) == 0 &&
		!slices.ContainsFunc(leaves(answer.Structured, searchDepth), func(leaf string) bool {
			return leaf != "true" && leaf != to.ID && leaf != to.Name
		})
}
