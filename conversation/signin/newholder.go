package signin

import (
	"context"
	"slices"
	"strings"

	"valet/conversation/phrase"
	"valet/conversation/schedule"
	"valet/conversation/turn"
	"valet/internal/config"
	"valet/internal/health"
	"valet/oauthflow"
	"valet/storage"
)

// When the keys behind a number change, what its former holder had is locked until the same account signs in.

// UnlockItem is the kind of inbox item that follows such a user's sign-in. Its body is the server's name.
const UnlockItem = "unlock"

var newHolderWaits = health.Problem{
	Code:    "new_holder_locked",
	Summary: "Someone whose number may have changed hands asked for a server that has no sign-in of their own.",
	Advice:  "Find them with `bot users list`, check who they are, and run `bot users allow` or `bot users remove`.",
	Alert:   true,
}

// refuseNewHolder guards a server with a shared key or no sign-in, which cannot tell who is asking.
func (s Service) refuseNewHolder(ctx context.Context, t *turn.Turn, server *config.Server) error {
	former, err := t.Store.Read(ctx).FormerHolder(t.User)
	if err != nil || former == 0 {
		return err
	}
	command := "bot users allow id:" + t.User.ID.String()
	if member := t.User.Member; member != nil && len(member.Servers) > 0 { // Without them it would grant all.
		command += " --servers " + strings.Join(member.Servers, ",")
	}
	t.Log().Warn("kept a shared server from a number's new holder; check who they are, then let them in",
		"server", server.Name, "command", command)
	s.Health.Notify("users", newHolderWaits, command)

	grants, err := s.Flow.Grants(ctx, former)
	if err != nil {
		return err
	} else if len(grants) > 0 {
		return phrase.Locked(server.Title).Then(phrase.SignInOrAsk(command)).Err()
	}
	return phrase.Locked(server.Title).Then(phrase.AskToUnlock(command)).Err()
}

// queueUnlock leaves the unlocking to a turn of its own, which has loaded nothing that it replaces.
func queueUnlock(ctx context.Context, t *turn.Turn, server string) error {
	locked, err := t.Store.Read(ctx).Predecessors(t.User.ID)
	if err != nil {
		return err
	}
	former, err := t.Store.Read(ctx).FormerHolder(t.User)
	if len(locked) > 0 || former != 0 {
		t.Store.Post(UnlockItem, []byte(server))
	}
	return err
}

// Unlock gives a user what was locked, if their sign-in at a server is the same person's. commit makes that durable.
func (s Service) Unlock(ctx context.Context, t *turn.Turn, name string, commit func() error) error {
	ctx = context.WithoutCancel(ctx)
	server, err := t.Servers.Get(name)
	if err != nil {
		return err
	}
	c, connected, err := t.Servers.Connection(ctx, server)
	if !connected || c.Grant == nil {
		return err
	}
	former, err := t.Store.Read(ctx).FormerHolder(t.User)
	if err != nil {
		return err
	}
	if same, err := s.hasAccount(ctx, former, c.Grant); err != nil {
		return err
	} else if same {
		t.Store.Stage(func(tx *storage.Tx) error { return tx.ConfirmHolder(t.User) })
	}
	predecessors, err := t.Store.Read(ctx).Predecessors(t.User.ID)
	for i := 0; i < len(predecessors) && err == nil; i++ {
		err = s.inherit(ctx, t, predecessors[i], c.Grant, commit)
	}
	if err != nil {
		return err
	}
	return schedule.Resume(ctx, t, name)
}

func (s Service) inherit(
	ctx context.Context, t *turn.Turn, locked storage.UserID, grant *oauthflow.Grant, commit func() error,
) error {
	if same, err := s.hasAccount(ctx, locked, grant); !same {
		return err
	}
	// Revoking the same server's could end the new sign-in with it.
	elsewhere := func(server string) bool { return server != grant.Server }
	if _, err := s.SignOut(ctx, locked, oauthflow.Replaced, elsewhere); err != nil {
		return err
	}
	t.Say(phrase.Unlocked)
	t.Store.Stage(func(tx *storage.Tx) error { return tx.Inherit(locked, t.User.ID, t.Now()) })
	return commit()
}

// hasAccount reports whether a user has signed in as the same person as current has.
func (s Service) hasAccount(ctx context.Context, user storage.UserID, current *oauthflow.Grant) (bool, error) {
	grants, err := s.Flow.Grants(ctx, user)
	return slices.ContainsFunc(grants, func(old *oauthflow.Grant) bool {
		switch {
		case old.Server != current.Server || old.Orphaned:
			return false
		case old.Subject != "" && current.Subject != "":
			return old.Subject == current.Subject
		}
		return old.Person != "" && old.Person == current.Person
	}), err
}
