package conversation

import (
	"context"

	"valet/channel"
	"valet/conversation/action"
	"valet/storage"
)

// verify says "Connected", but only after initialization, discovery and the context read.
func (t *turn) verify(ctx context.Context, c *action.Connection) error {
	catalog, err := c.Catalog(ctx)
	if err != nil {
		return err
	}
	account, err := c.Account(ctx)
	if err != nil {
		return err
	}
	if c.Grant != nil {
		if err := t.adopt(ctx, c, account); err != nil {
			return err
		}
	}
	t.paragraph(
		plain("Connected to %s%s. %s: try /tools.", c.Server.Title, actingAs(account), count(len(catalog.Tools), "tool")),
		workspaceList(account, false),
	)
	locked, err := t.read(ctx).Predecessors(t.User.ID)
	if err != nil {
		return err
	}
	former, err := t.read(ctx).FormerHolder(t.User)
	if err != nil {
		return err
	}
	if len(locked) > 0 || former != 0 { // In a turn of its own, which has loaded nothing that the unlock replaces.
		t.Stage(func(tx *storage.Tx) error { return t.dispatcher.Post(tx, t.User.ID, unlockItem, []byte(c.Server.Name)) })
	}
	return t.resumeSchedules(ctx, c.Server)
}

// adopt makes a verified grant the one in use.
func (t *turn) adopt(ctx context.Context, c *action.Connection, account action.Account) error {
	old, err := t.grantFor(ctx, c.Server)
	if err != nil {
		return err
	}
	if old != nil && old.ID != c.Grant.ID {
		t.pool.End(old.ID)
	}
	t.grants = nil
	if err := t.flow.Adopt(ctx, c.Grant, actingAs(account), account.PersonKey); err != nil {
		return &action.Error{Server: c.Server, Err: err}
	}
	return nil
}

// actingAs words an account as " as Alice, for Heron Labs", or as much of that as is known.
func actingAs(a action.Account) (words string) {
	if a.Person != "" {
		words = " as " + a.Person
	}
	switch {
	case a.Name != "" && a.Workspaces != nil:
		words += ", workspace " + a.Name
	case a.Name != "":
		words += ", for " + a.Name
	}
	return words
}

// workspaceList shows the workspaces, where a token reaches more than one.
func workspaceList(a action.Account, numbered bool) channel.Text {
	if len(a.Workspaces) < 2 {
		return nil
	}
	list := []channel.Text{plain("Your workspaces:")}
	for i, w := range a.Workspaces {
		line := plain("• %s", w.Name)
		if numbered {
			line = plain("%d. %s", i+1, w.Name)
		}
		if w.Active {
			line = line.Add(channel.Plain, " (active)")
		}
		list = append(list, line)
	}
	return lines(list...)
}
