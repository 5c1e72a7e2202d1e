package tools

import (
	"context"

	"valet/conversation/action"
	"valet/conversation/interpret"
	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/conversation/turn"
	"valet/mcpclient"
)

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
