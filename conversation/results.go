package conversation

import (
	"context"

	"valet/channel"
	"valet/conversation/render"
	"valet/internal/budget"
	"valet/internal/config"
	"valet/mcpclient"
)

// resultDocument is the result that /more pages through.
const resultDocument = "result"

// maxFiles is how many of a result's files are sent.
const maxFiles = 10

func (t *turn) showRead(server *config.Server, name string, result *mcpclient.Result) {
	var heading channel.Text
	if result.Outcome == mcpclient.Failed {
		heading = plain("%s couldn't do that:", server.Title)
	} else if len(result.Structured) == 0 && len(result.Content) == 0 {
		heading = plain("%s answered with nothing.", server.Title)
	}
	t.show(heading, name, result)
}

// show sends a result's first page and its files, and holds the rest.
func (t *turn) show(heading channel.Text, name string, result *mcpclient.Result) {
	body, files := render.Result(result)
	if heading == nil && body.Empty() && len(files) == 0 {
		heading = plain("The answer is empty.")
	}
	t.showBody(heading, name, body)
	if len(files) > maxFiles {
		t.say("Here are the first %d of %d files.", maxFiles, len(files))
	}
	for _, file := range files[:min(len(files), maxFiles)] {
		t.sendFile(file)
	}
}

func (t *turn) showBody(heading channel.Text, name string, body render.Body) {
	if t.showPage(heading, body, 0) {
		held, _ := body.MarshalBinary() // It cannot fail.
		t.keep(resultDocument, held, t.now().Add(stateLife))
		t.offerMore(body, more{Name: safeName(name), Page: 1})
	}
}

// showPage reports whether another page follows.
func (t *turn) showPage(heading channel.Text, body render.Body, n int) bool {
	t.state.bury()
	page, another := body.Page(n)
	t.paragraph(heading, page)
	return another
}

func (t *turn) offerMore(body render.Body, next more) {
	t.state.More = &next
	if body.VeryLong() {
		t.say("There is much more. Send /more for the next page, or /more all for a document.")
	} else {
		t.say("Send /more for the rest.")
	}
}

func (t *turn) sendFile(file channel.File) {
	t.flush()
	t.Send(channel.Reply{File: &file})
}

// largeDocument reads a document that may have to wait for room in the budget.
func (t *turn) largeDocument(ctx context.Context, name string, hold func(context.Context, int64) error) ([]byte, error) {
	size, err := t.read(ctx).DocumentSize(t.User.ID, name, t.now())
	if err == nil {
		err = hold(ctx, size)
	}
	if err != nil {
		return nil, err
	}
	return t.document(ctx, name)
}

func (t *turn) showMore(ctx context.Context, arguments string) error {
	next := t.state.More
	if next != nil && next.Command != "" {
		name, arguments, _ := splitCommand(next.Command)
		return commandNamed(name).run(t, ctx, arguments)
	}
	held, err := t.largeDocument(ctx, resultDocument, budget.Hold)
	if err != nil {
		return err
	}
	if next == nil || held == nil {
		return refuse("There is nothing more to show.")
	}
	var body render.Body
	if err := body.UnmarshalBinary(held); err != nil {
		return err
	}

	another := false
	if bare(arguments) == "all" {
		t.sendFile(body.Document(next.Name))
	} else {
		another = t.showPage(nil, body, next.Page)
	}
	if another {
		t.offerMore(body, more{Name: next.Name, Page: next.Page + 1})
	} else {
		t.state.More = nil
		t.keep(resultDocument, nil, forGood)
	}
	return nil
}
