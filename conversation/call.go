package conversation

import (
	"context"
	"errors"

	"valet/conversation/action"
	"valet/conversation/form"
	"valet/conversation/render"
	"valet/mcpclient"
)

// parseCall reads what follows /call. It returns nil if it has had to ask which tool is meant.
func (t *turn) parseCall(ctx context.Context, command, arguments string) (*openForm, mcpclient.Tool, error) {
	found, err := t.locate(ctx, command, toolShelf, arguments, findTool)
	if found == nil {
		return nil, mcpclient.Tool{}, err
	}
	tool, _ := found.catalog.Tool(found.name)
	filled, err := form.Parse(tool.Schema, found.rest)
	if err != nil {
		return nil, tool, err
	}
	return &openForm{Form: filled, Purpose: forCall, Server: found.connection.Server.Name, Name: tool.Name}, tool, nil
}

func (t *turn) call(ctx context.Context, arguments string) error {
	f, tool, err := t.parseCall(ctx, "call", arguments)
	if f == nil {
		return err
	}
	if t.Message.Attachment != nil {
		if err := t.attach(t.Message.Attachment, f.Form.Attach); err != nil {
			return err
		}
	}
	t.offerExtras(f.Form)
	if f.Form.Next() != nil {
		t.paragraph(bold(render.Line(render.Label(tool.Name), 80)), render.Quote(render.Line(tool.Description, 300)))
	}
	return t.fill(ctx, f)
}

// perform runs a read, and asks before anything else.
func (t *turn) perform(ctx context.Context, call action.Call) error {
	t.resume = resume{Call: &call}
	c, err := t.openNamed(ctx, call.Server)
	if err != nil {
		return err
	}
	result, err := c.Read(ctx, action.Typed, call)
	if errors.Is(err, action.ErrNotARead) {
		proposal, err := c.Propose(ctx, action.Typed, call)
		if err != nil {
			return err
		}
		return t.propose(ctx, []write{{Proposal: proposal}})
	}
	if err != nil {
		return err
	}
	if result.Outcome == mcpclient.NeedsResolution {
		return t.askAmbiguity(ctx, c, call, result, plain("%s needs to know more first.", c.Server.Title))
	}
	t.showRead(c.Server, call.Tool, result)
	return nil
}
