package turn

import (
	"context"
	"slices"

	"valet/channel"
	"valet/conversation/action"
	"valet/conversation/interpret"
	"valet/conversation/phrase"
	"valet/conversation/record"
	"valet/conversation/render"
	"valet/internal/budget"
	"valet/internal/locale"
)

const maxFiles = 10 // That are sent of a result, or with a call.

// ShowRead shows what a typed read returned, and offers its records.
func (r *Reply) ShowRead(ctx context.Context, call action.Call, result *interpret.Result) Step {
	return r.ShowListing(ctx, r.readHeading(call.Server, result), call, result)
}

// ShowListing is ShowRead under a heading, for a tool that needed a yes and yet seems only to read.
func (r *Reply) ShowListing(ctx context.Context, heading phrase.Text, call action.Call, result *interpret.Result) Step {
	s := &stored{Call: call, Name: call.Tool, Typed: true, First: 1}
	return r.show(ctx, heading, s, result, call.Arguments, &Menu{})
}

// Latest returns the records that this turn has shown of a typed call.
func (r *Reply) Latest() Held { return r.latest }

// ShowResource is ShowRead for a resource or a prompt.
func (r *Reply) ShowResource(ctx context.Context, server, name string, result *interpret.Result) Step {
	s := &stored{Call: action.Call{Server: server}, Name: name, First: 1}
	return r.show(ctx, r.readHeading(server, result), s, result, nil, &Menu{})
}

// ShowScheduled shows what a read returned that nobody is waiting for. It leaves their question or list as it is.
func (r *Reply) ShowScheduled(ctx context.Context, call action.Call, result *interpret.Result) {
	r.ShowAside(ctx, r.readHeading(call.Server, result), call, result)
}

// News is the list of a watch's records, which may be offered only where that takes no other list's numbers away.
type News struct {
	MayOffer bool
	Menu     *Menu // Set once it has been.
}

// ShowNews shows the part of a result that a watch has found to be new or changed.
func (r *Reply) ShowNews(ctx context.Context, heading phrase.Text, call action.Call, part *interpret.Result) {
	s, menu := &stored{Call: call, Name: call.Tool}, (*Menu)(nil)
	if r.News.MayOffer {
		s.First, menu = 1, &Menu{}
	}
	if offer, ok := r.show(ctx, heading, s, part, nil, menu).(Offer); ok {
		offer.Menu.IsNews = true
		r.News.Menu = &offer.Menu
	}
}

// Show shows what a typed call returned, as a part of a receipt or a question.
func (r *Reply) Show(ctx context.Context, heading phrase.Text, call action.Call, result *interpret.Result) {
	r.show(ctx, heading, &stored{Call: call, Name: call.Tool, Typed: true}, result, call.Arguments, nil)
}

// ShowAside is Show for a call that the user did not type.
func (r *Reply) ShowAside(ctx context.Context, heading phrase.Text, call action.Call, result *interpret.Result) {
	r.show(ctx, heading, &stored{Call: call, Name: call.Tool}, result, call.Arguments, nil)
}

func (r *Reply) readHeading(server string, result *interpret.Result) phrase.Text {
	switch title := r.t.Servers.EvenIfGone(server).Title; {
	case result.Outcome == interpret.Failed:
		return phrase.ReadFailed(title)
	case len(result.Structured) == 0 && len(result.Content) == 0:
		return phrase.AnsweredNothing(title)
	}
	return phrase.Text{}
}

// show sends a result's first page and its files, and holds it. Its records are added to the menu, if there is one.
// With no arguments, it offers no next page of the server's.
func (r *Reply) show(
	ctx context.Context, heading phrase.Text, s *stored, result *interpret.Result, arguments []byte, menu *Menu,
) Step {
	s.Result = result.Result
	s.Result.IsError = result.IsError || result.Outcome == interpret.Failed
	body, list := render.Result(&s.Result, s.First, r.Viewer(ctx))
	if list.Records != nil && !list.Single && s.Call.Tool != "" && arguments != nil {
		s.Next = r.nextPage(ctx, s.Call, list, arguments)
	}
	document := r.t.Results.hold(ctx, s, len(list.Records) > 0 && (s.Typed || s.First > 0))

	if r.InForm() {
		menu = nil
	}
	page := body.Page(0)
	if s.Typed && s.Number > 0 && len(result.Structured) <= budget.Small {
		if r.latest = (Held{s.Call, list, s.Number, document}); !list.Single {
			r.latest.Records = list.Records[:page.Records]
		}
	}

	files := render.Files(&result.Result)
	if heading.IsZero() && body.Empty() && len(files) == 0 {
		heading = phrase.AnswerEmpty
	}
	step := r.showPage(heading, body, page, Page{Document: document, Name: s.Name, Result: s.Number}, s, list, menu)
	if len(files) > maxFiles {
		r.t.Say(phrase.FirstFiles(maxFiles, len(files)))
	}
	for _, file := range files[:min(len(files), maxFiles)] {
		r.sendFile(file)
	}
	return step
}

// nextPage returns the arguments for the server's next page, or nil. Only a read may be repeated unasked.
func (r *Reply) nextPage(ctx context.Context, call action.Call, list record.List, arguments []byte) []byte {
	if _, tool, err := r.t.Servers.Tool(ctx, call); err == nil && tool.ReadOnly {
		return list.NextPage(tool.Schema, arguments)
	}
	return nil
}

// ShowBody sends the first page of text that is no result, and holds the rest.
func (r *Reply) ShowBody(heading phrase.Text, name string, body render.Body) {
	page := body.Page(0)
	if page.More {
		r.t.Results.keep(answerDocument, body.Encode())
	}
	at := Page{Document: answerDocument, Name: name, Limits: r.t.limits()}
	r.showPage(heading, body, page, at, &stored{}, record.List{}, nil)
}

func (r *Reply) showPage(
	heading phrase.Text, body render.Body, page render.Page, at Page, s *stored, list record.List, menu *Menu,
) Step {
	r.Foreign = true
	r.t.Say(heading, page.Text)

	var picks []Pick
	var hints []phrase.Text
	if menu != nil && s.First > 0 && !list.Single {
		picks = slices.Clip(menu.Picks)
		for place := max(len(picks)+1-s.First, 0); place < page.Records; place++ {
			title := render.Name(list.Records[place].Title())
			picks = append(picks, Pick{Title: title, Then: StoredIntent{Open{Result: s.Number, Place: place}}})
		}
		if at.Picks = len(picks); picks != nil {
			hints = append(hints, phrase.NumberOpens)
		}
	}
	var more phrase.Text
	switch {
	case page.More && body.VeryLong():
		more, at.Page = phrase.MuchMoreFollows, at.Page+1
	case page.More:
		more, at.Page = phrase.MoreFollows, at.Page+1
	case s.Next != nil:
		more, at.Page = phrase.ServerHasMore, 0
	case hints == nil && body.Hides():
		hints = append(hints, phrase.RawHasAll)
	}
	offered := Menu{Picks: picks}
	if !more.IsZero() {
		r.t.Results.More, offered.More = &at, &at
	}
	if r.t.Say(more.Then(hints...)); picks == nil {
		return Done{}
	}
	return Offer{offered}
}

// Opening returns the first page of what a server answered, to quote it.
func Opening(result *interpret.Result) phrase.Text {
	page := func(language locale.Language) channel.Text {
		return render.Whole(&result.Result, render.Viewer{Language: language}).Page(0).Text
	}
	if result == nil || len(page(locale.English)) == 0 {
		return phrase.Text{}
	}
	return phrase.Rendered(page)
}
