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
func addStanding(ctx context.Context, t *turn.Turn, yes turn.Standing) error {
	p, err := t.Store.Profile(ctx)
	if err != nil {
		return err
	}
	sameTool := func(s turn.Standing) bool { return s.Server == yes.Server && s.Tool == yes.Tool }
	p.Always = append(slices.DeleteFunc(p.Always, sameTool), yes)
	return nil
}

// ReviewStanding ends the standing yes to a tool that no longer has the same definition, and reports whether it did.
func ReviewStanding(ctx context.Context, t *turn.Turn, c *action.Connection, tool, definition string) (bool, error) {
	p, err := t.Store.Profile(ctx)
	if err != nil {
		return false, err
	}
	i := slices.IndexFunc(p.Always, func(s turn.Standing) bool { return s.Server == c.Server.Name && s.Tool == tool })
	switch {
	case i < 0:
	case p.Always[i].Definition == "": // It was given before definitions were kept.
		p.Always[i].Definition = definition
	case p.Always[i].Definition != definition:
		p.Always = slices.Delete(p.Always, i, i+1)
		c.Audit(storage.AuditEntry{
			Kind: storage.AuditToolChanged, Tool: tool, Outcome: storage.OutcomeDone, Detail: "standing yes ended",
		})
		return true, nil
	}
	return false, nil
}

// Always lists or ends what the user has said yes to for good.
func Always(ctx context.Context, t *turn.Turn, arguments string) (turn.Step, error) {
	p, err := t.Store.Profile(ctx)
	if err != nil {
		return nil, err
	}
	if t.Words().Off.Has(arguments) || len(p.Always) == 0 && len(p.Trusted) == 0 {
		if len(p.Trusted) > 0 {
			t.Say(phrase.TrustEnded)
		}
		p.Always, p.Trusted = nil, nil
		return t.Finish(phrase.AlwaysNone)
	}
	var writes, reads []phrase.Text
	for _, s := range p.Always {
		if row := phrase.AlwaysEntry(render.Name(s.Tool), s.Server); s.ReadsAt == "" {
			writes = append(writes, row)
		} else {
			reads = append(reads, row)
		}
	}
	if writes != nil {
		t.Say(phrase.AlwaysList, phrase.Rows(writes))
	}
	if reads != nil {
		t.Say(phrase.ReadList, phrase.Rows(reads))
	}
	for _, given := range p.Trusted {
		t.Say(phrase.Trusted(t.DataFlow(given.Flow)))
	}
	return t.Finish(phrase.AlwaysUndo)
}
