package tools

import (
	"context"
	"slices"

	"valet/conversation/action"
	"valet/conversation/interpret"
	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/conversation/turn"
	"valet/mcpclient"
	"valet/storage"
)

// mayAlwaysAllow reports whether a standing yes may cover a write. In any doubt it may not.
func (s Writes) mayAlwaysAllow(ctx context.Context, w turn.Write) bool {
	c, tool, err := s.Turn.Servers.Tool(ctx, w.Call)
	return err == nil && c.MayAlwaysAllow(tool) && !w.Account.Undecided()
}

func standingFor(w turn.Write) turn.Standing {
	return turn.Standing{
		Server: w.Server, Tool: w.Tool, Definition: w.Definition,
		Connection: w.Connection, Fingerprint: w.Account.Fingerprint,
	}
}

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

// offersVouching reports whether the user is invited to say that a tool only reads. The name decides no more than that.
func offersVouching(c *action.Connection, tool mcpclient.Tool) bool {
	return c.MayVouchFor(tool) && interpret.ReadsByName(tool.Name).Likely
}

func (s Writes) offersVouching(ctx context.Context, writes []turn.Write) bool {
	c, tool, err := s.Turn.Servers.Tool(ctx, writes[0].Call)
	return err == nil && len(writes) == 1 && offersVouching(c, tool)
}

// vouch takes the user's word that a proposal's tool only reads, and goes on with the call as a read.
// That word is about the tool and not an account, so it outlasts a sign-in, as the schedules that rest on it do.
func (s Writes) vouch(ctx context.Context, w turn.Write) (turn.Step, error) {
	word := turn.Standing{
		Server: w.Server, Tool: w.Tool, Definition: w.Definition, ReadsAt: s.Turn.Servers.EvenIfGone(w.Server).URL,
	}
	if err := addStanding(ctx, s.Turn, word); err != nil {
		return nil, err
	}
	s.Turn.Say(phrase.ReadAdded(render.Name(w.Tool)))
	return turn.Do{Intent: w.Intent()}, nil
}

// WhyNoRead returns the refusal to run a tool with nobody there to ask.
// It ends the user's word for one that has changed.
func WhyNoRead(ctx context.Context, t *turn.Turn, c *action.Connection, name string) error {
	tool, err := c.Tool(ctx, name)
	if err != nil {
		return err
	}
	lapsed, err := ReviewStanding(ctx, t, c, name, action.Definition(tool))
	if err != nil {
		return err
	}
	refusal := phrase.ScheduleOnlyReads(render.Name(name))
	if offersVouching(c, tool) {
		refusal = phrase.ScheduleNeedsWord(c.Server.Title, render.Name(name))
	}
	if lapsed {
		refusal = phrase.WordLapsed(c.Server.Title, render.Name(name)).Then(refusal)
	}
	return refusal.Err()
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
