// Package tools takes a tool call from typing to receipt: its form, its approval, the write, and the questions that
// a server asks on the way. It is the only package that is given an action.Writer.
package tools

import (
	"context"
	"errors"
	"strings"

	"valet/conversation/action"
	"valet/conversation/form"
	"valet/conversation/interpret"
	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/conversation/turn"
	"valet/mcpclient"
)

// Start reads the arguments that were typed after a tool's name, and the file that came with them.
func Start(
	ctx context.Context, t *turn.Turn, server string, tool mcpclient.Tool, typed string, guided bool,
) (turn.Step, error) {
	names, keepName := namesForNumbers(ctx, t, callForm(server, tool, &form.Form{Schema: tool.Schema}))
	f, err := form.Draft(tool.Schema, typed, t.Language, keepName)
	mistyped := f != nil && err != nil
	if mistyped { // The form asks again for what was wrong.
		t.Say(turn.Describe(err))
		err = nil
	}
	if err == nil && t.Message.Attachment != nil {
		err = attach(t, t.Message.Attachment, f.Attach)
	}
	if err != nil {
		return nil, err
	}
	call := callForm(server, tool, f)
	call.Typed, call.MustAsk = names, mistyped // Where the other values begin and end is then a guess.
	if err := localize(ctx, t, f); err != nil {
		return nil, err
	}
	OfferExtras(f, guided)
	askEvident(call)
	introduce(t, call, tool)
	if !f.Literal {
		noteNames(ctx, t, &call, nil)
	}
	return Fill(ctx, t, call)
}

func callForm(server string, tool mcpclient.Tool, f *form.Form) turn.Form {
	f.Reads = tool.ReadOnly || interpret.ReadsByName(tool.Name).Likely
	return turn.Form{Form: f, Purpose: turn.ForCall, Server: server, Name: tool.Name}
}

func askEvident(call turn.Form) {
	if !call.Form.Reads {
		call.Form.AskEvident(call.Name)
	}
}

// introduce says which tool a form is for, if it has anything to ask.
func introduce(t *turn.Turn, call turn.Form, tool mcpclient.Tool) {
	prompt := call.Form.Next()
	if prompt != nil && !prompt.AboutTime && call.Typed[strings.Join(prompt.Path, ".")] == "" {
		heading := phrase.Heading(t.Servers.Label(call.Server, call.Name))
		t.Say(heading, render.Quote(render.Line(tool.Description, 300)))
	}
}

// Call runs a read, and proposes anything else.
func Call(ctx context.Context, t *turn.Turn, call turn.Call) (turn.Step, error) {
	c, err := t.Servers.OpenFor(ctx, action.Typed, call.Call)
	if err != nil {
		return nil, err
	}
	result, err := c.Read(ctx, action.Typed, call.Call)
	writes := errors.Is(err, action.ErrNotARead)
	noteCall(t, call, writes)
	switch {
	case writes:
		proposal := action.Proposal{Call: call.Call, Origin: action.Typed}
		write := turn.Write{Proposal: proposal, Idempotent: call.Idempotent, From: call.From}
		mustAsk := call.From.HoldsGuess() || call.From != nil && call.From.MustAsk
		return turn.Propose{Writes: []turn.Write{write}, MustAsk: mustAsk}, nil
	case err != nil:
		t.Results.Remember(ctx, call.Call)
		return nil, err
	case result.Outcome == interpret.NeedsResolution:
		return askAmbiguity(ctx, t, c, call.Call, result, phrase.NeedsToKnowMore(c.Server.Title))
	}
	step := t.Reply.ShowRead(ctx, call.Call, result)
	if held := t.Reply.Latest(); held.Single && !t.Reply.InForm() {
		return offerActions(ctx, t, held)
	}
	return step, nil
}

// noteCall keeps what the held result of a call will not show: a write, which may never be sent, or a word such as
// "today", which a repeat reads afresh.
func noteCall(t *turn.Turn, call turn.Call, writes bool) {
	relative := call.From != nil && call.From.Form.HasTypedTimes()
	if relative {
		call.Arguments = call.From.Form.AsTyped()
	}
	if t.Results.Index.Call = nil; writes || relative {
		t.Results.Index.Call = &call.Call
	}
}
