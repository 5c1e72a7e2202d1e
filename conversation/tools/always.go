package tools

import (
	"context"
	"slices"

	"valet/conversation/action"
	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/conversation/turn"
	"valet/storage"
)

// addStanding records a standing yes, in place of one for the same tool in another account.
func addStanding(ctx context.Context, t *turn.Turn, w turn.Write) error {
	p, err := t.Store.Profile(ctx)
	if err != nil {
		return err
	}
	sameTool := func(s turn.Standing) bool { return s.Server == w.Server && s.Tool == w.Tool }
	p.Always = append(slices.DeleteFunc(p.Always, sameTool), standingFor(w))
	t.Say(phrase.AlwaysAdded(render.Name(w.Tool)))
	return nil
}

// reviewStanding ends the standing yes to a proposal's tool, if that is no longer as it was.
func reviewStanding(ctx context.Context, t *turn.Turn, c *action.Connection, now action.Proposal) error {
	p, err := t.Store.Profile(ctx)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(p.Always, func(s turn.Standing) bool { return s.Server == now.Server && s.Tool == now.Tool })
	switch {
	case i < 0:
	case p.Always[i].Definition == "": // It was given before definitions were kept.
		p.Always[i].Definition = now.Definition
	case p.Always[i].Definition != now.Definition:
		p.Always = slices.Delete(p.Always, i, i+1)
		t.Say(phrase.AlwaysLapsed(c.Server.Title, render.Name(now.Tool)))
		c.Audit(storage.AuditEntry{
			Kind: storage.AuditToolChanged, Tool: now.Tool, Outcome: storage.OutcomeDone, Detail: "standing yes ended",
		})
	}
	return nil
}

// Always lists or ends what the user has said yes to for good.
func Always(ctx context.Context, t *turn.Turn, arguments string) (turn.Step, error) {
	p, err := t.Store.Profile(ctx)
	if err != nil {
		return nil, err
	}
	if phrase.Bare(arguments) == "off" || len(p.Always) == 0 && len(p.Trusted) == 0 {
		if len(p.Trusted) > 0 {
			t.Say(phrase.TrustEnded)
		}
		p.Always, p.Trusted = nil, nil
		return t.Finish(phrase.AlwaysNone)
	}
	var rows []phrase.Text
	for _, s := range p.Always {
		rows = append(rows, phrase.AlwaysEntry(render.Name(s.Tool), s.Server))
	}
	if rows != nil {
		t.Say(phrase.AlwaysList, phrase.Rows(rows))
	}
	for _, given := range p.Trusted {
		t.Say(phrase.Trusted(t.DataFlow(given.Flow)))
	}
	return t.Finish(phrase.AlwaysUndo)
}
