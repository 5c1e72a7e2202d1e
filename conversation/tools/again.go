package tools

import (
	"context"
	"strings"

	"valet/conversation/action"
	"valet/conversation/form"
	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/conversation/turn"
	"valet/mcpclient"
)

// Again repeats the last call. A write is asked about even if it has a standing yes, since /again does not name it.
func Again(ctx context.Context, t *turn.Turn, changes string) (turn.Step, error) {
	call, err := t.Results.LastCall(ctx)
	if err != nil {
		return nil, err
	}
	return turn.Do{Intent: turn.Rerun{Call: call, Changes: changes, MustAsk: true}}, nil
}

// Rerun puts an earlier call through a form, against its tool as that is now.
func Rerun(ctx context.Context, t *turn.Turn, rerun turn.Rerun) (turn.Step, error) {
	c, err := t.Servers.OpenFor(ctx, action.Typed, rerun.Call)
	if err != nil {
		return nil, err
	}
	tool, err := c.ToolFor(ctx, action.Typed, rerun.Tool)
	if err != nil {
		return nil, err
	}
	call, err := Refill(ctx, t, tool, rerun)
	if err == nil && t.Message.Attachment != nil {
		err = attach(t, t.Message.Attachment, call.Form.Attach)
	}
	if err != nil {
		return nil, err
	}
	call.MustAsk = rerun.MustAsk
	return Fill(ctx, t, call)
}

// Refill returns a form that holds an earlier call's arguments, with the changes that were typed.
func Refill(ctx context.Context, t *turn.Turn, tool mcpclient.Tool, rerun turn.Rerun) (call turn.Form, err error) {
	call = callForm(rerun.Server, tool, &form.Form{Schema: tool.Schema, Values: rerun.Arguments, Language: t.Language})
	switch {
	case rerun.Changes == "":
	case !strings.Contains(rerun.Changes, "=") && !call.Form.Amends(rerun.Changes):
		err = phrase.ChangesNeedNames(render.Name(tool.Name)).Err()
	default:
		err = change(ctx, t, &call, rerun.Changes)
	}
	return call, err
}
