package turn

import (
	"context"

	"valet/channel"
	"valet/conversation/interpret"
	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/internal/budget"
	"valet/internal/config"
)

// Reply is the message that is being written.
type Reply struct {
	// Foreign says that a server's or the model's words have been shown, which might have asked for a yes of their own.
	Foreign bool
	// More is the next page of the held result, if there is one.
	More *Page

	t     *Turn
	draft channel.Text
}

// Page is a place in the held result.
type Page struct {
	Name string `json:"name,omitempty"` // Of the tool whose result it is.
	Page int    `json:"page,omitempty"`
}

const (
	resultDocument = "result"
	maxFiles       = 10 // That are sent of a result, or with a call.
)

// Flush ends the message, so that what follows is another.
func (r *Reply) Flush() {
	if len(r.draft) > 0 {
		r.t.dispatched.Send(channel.Reply{Text: r.Take()})
	}
}

// Take returns the message without sending it.
func (r *Reply) Take() (draft channel.Text) {
	draft, r.draft = r.draft, nil
	return draft
}

// ShowRead shows what a read returned.
func (r *Reply) ShowRead(server *config.Server, name string, result *interpret.Result) {
	var heading phrase.Text
	if result.Outcome == interpret.Failed {
		heading = phrase.ReadFailed(server.Title)
	} else if len(result.Structured) == 0 && len(result.Content) == 0 {
		heading = phrase.AnsweredNothing(server.Title)
	}
	r.Show(heading, name, result)
}

// Show sends a result's first page and its files, and holds the rest.
func (r *Reply) Show(heading phrase.Text, name string, result *interpret.Result) {
	body, files := render.Result(&result.Result)
	if heading.IsZero() && body.Empty() && len(files) == 0 {
		heading = phrase.AnswerEmpty
	}
	r.ShowBody(heading, name, body)
	if len(files) > maxFiles {
		r.t.Say(phrase.FirstFiles(maxFiles, len(files)))
	}
	for _, file := range files[:min(len(files), maxFiles)] {
		r.sendFile(file)
	}
}

// ShowBody sends the first page of foreign text, and holds the rest.
func (r *Reply) ShowBody(heading phrase.Text, name string, body render.Body) {
	if r.showPage(heading, body, Page{Name: render.Name(name)}) {
		held, _ := body.MarshalBinary() // It cannot fail.
		r.t.Store.Keep(resultDocument, held, StateLife)
	}
}

// showPage reports whether another page follows.
func (r *Reply) showPage(heading phrase.Text, body render.Body, at Page) bool {
	r.Foreign = true
	text, another := body.Page(at.Page)
	r.t.Say(heading, text)
	if !another {
		return false
	}
	r.More = &Page{Name: at.Name, Page: at.Page + 1}
	if body.VeryLong() {
		r.t.Say(phrase.MuchMoreFollows)
	} else {
		r.t.Say(phrase.MoreFollows)
	}
	return true
}

// ShowMore sends the next page of the held result, or all of it as a document.
func (r *Reply) ShowMore(ctx context.Context, all bool) error {
	held, err := r.t.Store.LargeDocument(ctx, resultDocument, budget.Hold)
	if err != nil {
		return err
	}
	if r.More == nil || held == nil {
		return phrase.NothingMore.Err()
	}
	var body render.Body
	if err := body.UnmarshalBinary(held); err != nil {
		return err
	}
	if all {
		r.sendFile(body.Document(r.More.Name))
	}
	if all || !r.showPage(phrase.Text{}, body, *r.More) {
		r.DropResult()
	}
	return nil
}

// DropResult deletes the held result.
func (r *Reply) DropResult() {
	r.More = nil
	r.t.Store.Delete(resultDocument)
}

func (r *Reply) sendFile(file channel.File) {
	r.Flush()
	r.t.dispatched.Send(channel.Reply{File: &file})
}

// Opening returns the first page of what a server answered, to quote it.
func Opening(result *interpret.Result) channel.Text {
	if result == nil {
		return nil
	}
	body, _ := render.Result(&result.Result)
	text, _ := body.Page(0)
	return text
}
