package interpret

import (
	"cmp"
	"encoding/json"
	"slices"

	"valet/conversation/record"
	"valet/internal/loose"
)

// Workspace is one of several accounts that a token reaches.
type Workspace struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Active bool   `json:"active,omitempty"`
}

// activeIn returns the id or name that an answer gives as that of the active workspace, or "".
func activeIn(root loose.Object) string {
	active := root.Find("active_workspace_id", "current_workspace_id",
		"active_workspace", "current_workspace", "active", "current")
	return cmp.Or(recordID(loose.AsObject(active), "workspace"), loose.Text(active))
}

// readWorkspaces marks one workspace of a list as active, if the context says which.
func readWorkspaces(list []json.RawMessage, root loose.Object) (workspaces []Workspace) {
	named, flagged := activeIn(root), 0
	for _, item := range list {
		fields := loose.AsObject(item)
		w := Workspace{ID: cmp.Or(recordID(fields, "workspace"), loose.Text(fields.Get("slug"))), Name: nameOf(item)}
		w.Active = string(fields.Get("active", "is_active", "current", "is_current", "selected")) == "true"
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

// ConfirmsSwitch guesses whether an answer is a flag of success, or names the active workspace, with no words beside.
func ConfirmsSwitch(answer *Result, to Workspace) Guess[bool] {
	returned := loose.AsObject(answer.Structured)
	flags := []string{"success", "ok", "switched"}
	flagged := string(returned.Get(flags...)) == "true" || to.ID != "" && activeIn(returned) == to.ID
	for _, level := range returned.Levels() {
		for key, value := range level { // Another flag, such as "upgrade_required", may be a refusal.
			flagged = flagged && (string(value) != "true" || slices.Contains(flags, loose.Fold(key)))
		}
	}
	isWording := func(leaf string) bool { return leaf != "true" && leaf != to.ID && leaf != to.Name }
	worded := slices.ContainsFunc(loose.Leaves(answer.Structured, loose.SearchDepth), isWording)
	return guess(flagged && !worded && len(answer.Content) == 0)
}

// Digest identifies an answer, whatever its timestamps and request ids.
func Digest(r *Result) string {
	return record.Digest(append(record.WithoutVolatile(r.Structured), record.WithoutTimes(r.Text())...))
}
