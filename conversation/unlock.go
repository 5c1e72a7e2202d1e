package conversation

import (
	"context"
	"slices"

	"valet/oauthflow"
	"valet/storage"
)

// unlock gives a user what was locked when their keys changed, if they have signed in to a server as the same person.
func (t *turn) unlock(ctx context.Context, name string) error {
	ctx = context.WithoutCancel(ctx)
	server, err := t.stillOffered(name)
	if err != nil {
		return err
	}
	grant, err := t.grantFor(ctx, server)
	if grant == nil {
		return err
	}
	if err := t.confirmHolder(ctx, grant); err != nil {
		return err
	}
	predecessors, err := t.read(ctx).Predecessors(t.User.ID)
	if err != nil {
		return err
	}
	for _, locked := range predecessors {
		if err := t.inheritIfSame(ctx, locked, grant); err != nil {
			return err
		}
	}
	return t.resumeSchedules(ctx, server)
}

func (t *turn) inheritIfSame(ctx context.Context, locked storage.UserID, grant *oauthflow.Grant) error {
	grants, err := t.flow.Grants(ctx, locked)
	if err != nil || !hasAccount(grants, grant) {
		return err
	}
	for _, old := range grants {
		if old.Server != grant.Server { // Revoking the same server's could end the new sign-in with it.
			if _, err := t.Disconnect(ctx, locked, old.Server); err != nil {
				return err
			}
		}
	}
	t.say("That is the same account as before, so your history and schedules are unlocked.")
	t.Stage(func(tx *storage.Tx) error { return tx.Inherit(locked, t.User.ID, t.now()) })
	return t.speak()
}

func hasAccount(grants []*oauthflow.Grant, current *oauthflow.Grant) bool {
	return slices.ContainsFunc(grants, func(old *oauthflow.Grant) bool { return samePerson(old, current) })
}

func samePerson(old, current *oauthflow.Grant) bool {
	switch {
	case old.Server != current.Server || old.Orphaned:
		return false
	case old.Subject != "" && current.Subject != "":
		return old.Subject == current.Subject
	}
	return old.Person != "" && old.Person == current.Person
}
