package conversation

import (
	"context"
	"strings"

	"valet/internal/config"
	"valet/internal/health"
	"valet/oauthflow"
	"valet/storage"
)

var newHolderWaits = health.Problem{
	Code:    "new_holder_locked",
	Summary: "Someone whose number may have changed hands asked for a server that has no sign-in of their own.",
	Advice:  "Find them with `bot users list`, check who they are, and run `bot users allow` or `bot users remove`.",
	Alert:   true,
}

// refuseNewHolder guards a server with a shared key or no sign-in, which cannot tell who is asking.
func (t *turn) refuseNewHolder(ctx context.Context, server *config.Server) error {
	former, err := t.read(ctx).FormerHolder(t.User)
	if err != nil || former == 0 {
		return err
	}
	command := allowCommand(t.User)
	t.Log().Warn("kept a shared server from a number's new holder; check who they are, then let them in",
		"server", server.Name, "command", command)
	t.health.Notify("users", newHolderWaits, command)

	grants, err := t.flow.Grants(ctx, former)
	if err != nil {
		return err
	}
	way := "Ask"
	if len(grants) > 0 {
		way = "Sign in to one of your earlier accounts with /connect, or ask"
	}
	return refuse("%s is locked: this number may have a new owner, and that server has no sign-in to show who you are. "+
		"%s the admin to let you in again with: %s", server.Title, way, command)
}

// allowCommand names the user's servers, since without them it would grant all.
func allowCommand(user storage.User) string {
	command := "bot users allow id:" + user.ID.String()
	if user.Member != nil && len(user.Member.Servers) > 0 {
		command += " --servers " + strings.Join(user.Member.Servers, ",")
	}
	return command
}

// confirmHolder ends the lock on shared servers if grant is for the same account as one of the former holder's.
func (t *turn) confirmHolder(ctx context.Context, grant *oauthflow.Grant) error {
	former, err := t.read(ctx).FormerHolder(t.User)
	if err != nil || former == 0 {
		return err
	}
	grants, err := t.flow.Grants(ctx, former)
	if err == nil && hasAccount(grants, grant) {
		t.Stage(func(tx *storage.Tx) error { return tx.ConfirmHolder(t.User) })
	}
	return err
}
