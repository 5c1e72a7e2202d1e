package chat

import (
	"context"

	"valet/conversation/assistant"
	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/conversation/turn"
)

// askDisclosure shows the calls in which the model could pass on a server's data.
func askDisclosure(t *turn.Turn, held []assistant.Call) (turn.Step, error) {
	var paragraphs []phrase.Text
	for _, call := range held {
		arguments, err := render.Arguments(call.Arguments, t.Language)
		if err != nil {
			return nil, phrase.DisclosureTooLarge(turn.Describe(err)).Err()
		}
		heading := phrase.DisclosureHeading(t.Servers.EvenIfGone(call.Server).Title)
		shown := phrase.Lines(heading, phrase.Verbatim(render.Label(call.Tool)), arguments)
		paragraphs = append(paragraphs, shown, risk(t, call))
	}
	t.Reply.Flush()
	for _, paragraph := range append(paragraphs, phrase.TrustOffered) {
		t.Say(paragraph)
	}
	return turn.Ask{Question: turn.Disclosure{Calls: held}, Choices: phrase.YesOrNo}, nil
}

// risk says why a call is held.
func risk(t *turn.Turn, call assistant.Call) phrase.Text {
	var sources []string
	for _, flow := range call.Flows {
		sources = append(sources, t.Servers.EvenIfGone(flow.From).Title)
	}
	words := phrase.MayHoldData(phrase.Or(sources))
	if call.Flows[0].OpenWorld {
		return words.Then(phrase.ReachesBeyond(t.Servers.EvenIfGone(call.Server).Title))
	}
	return words
}

// AnswerDisclosure lets the model go on after a yes. If doubt says why that may not be meant, it asks again.
func (c *Chat) AnswerDisclosure(ctx context.Context, q turn.Disclosure, doubt phrase.Text) (turn.Step, error) {
	t := c.Turn
	switch answer := phrase.ReadAnswer(t.Message.Text, t.Language); {
	case answer == phrase.No:
		return t.Finish(phrase.NotDisclosed)
	case !doubt.IsZero():
		t.Say(doubt)
		return askDisclosure(t, q.Calls)
	case answer == phrase.Always:
		if err := addTrust(ctx, t, q.Calls); err != nil {
			return nil, err
		}
	}
	if err := c.load(ctx); err != nil {
		return nil, err
	}
	c.history.Approve(q.Calls)
	return turn.Do{Intent: turn.Consult{}}, nil
}
