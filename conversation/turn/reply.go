package turn

import (
	"cmp"
	"context"
	"slices"
	"time"

	"valet/channel"
	"valet/conversation/action"
	"valet/conversation/interpret"
	"valet/conversation/phrase"
	"valet/conversation/record"
	"valet/conversation/render"
	"valet/internal/budget"
	"valet/internal/locale"
	"valet/mcpclient"
)

// Reply is the message that is being written.
type Reply struct {
	// Foreign says that a server's or the model's words have been shown, which might have asked for a yes of their own.
	Foreign bool
	// More is the next page of a held result, if there is one.
	More    *Page
	Results Results
	News    News
	// InForm reports whether a form comes back after this reply, so a number will answer that and open nothing.
	InForm func() bool

	t      *Turn
	draft  channel.Text
	kept   map[string][]byte // The small results that this turn has stored, by document.
	shown  []string          // Those that it has shown.
	latest Held              // The typed call's result, if this turn has shown it, and it is small and has records.
}

// Page is a place in a held result.
type Page struct {
	Document string `json:"document,omitempty"` // By default resultDocument.
	Name     string `json:"name,omitempty"`     // For a file that is made of it.
	Page     int    `json:"page,omitempty"`     // Zero for the server's next one.
	Picks    int    `json:"picks,omitempty"`    // How many records have been offered before it.
}

func (p Page) document() string { return cmp.Or(p.Document, resultDocument) }

const maxFiles = 10 // That are sent of a result, or with a call.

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

// Viewer describes the user to render, which loads their time zone only if there is a time to show.
func (r *Reply) Viewer(ctx context.Context) render.Viewer {
	var location *time.Location
	return render.Viewer{Language: r.t.Language, Zone: func() *time.Location {
		if location == nil { // Without it a time shows its own offset, and so is still right.
			if p, err := r.t.Store.Profile(ctx); err == nil && p.Zone != "" {
				location = p.Location()
			}
		}
		return location
	}}
}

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
	document := r.hold(ctx, s, len(list.Records) > 0 && (s.Typed || s.First > 0))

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
	step := r.showPage(heading, body, page, Page{Document: document, Name: s.Name}, s, list, menu)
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
		r.keep(answerDocument, body.Encode())
	}
	r.showPage(heading, body, page, Page{Document: answerDocument, Name: name}, &stored{}, record.List{}, nil)
}

func (r *Reply) showPage(
	heading phrase.Text, body render.Body, page render.Page, at Page, s *stored, list record.List, menu *Menu,
) Step {
	r.Foreign = true
	r.t.Say(heading, page.Text)

	var step Step = Done{}
	var hints []phrase.Text
	if menu != nil && s.First > 0 && !list.Single {
		picks := slices.Clip(menu.Picks)
		for place := max(len(picks)+1-s.First, 0); place < page.Records; place++ {
			title := render.Name(list.Records[place].Title())
			picks = append(picks, Pick{Title: title, Then: StoredIntent{Open{Result: s.Number, Place: place}}})
		}
		if at.Picks = len(picks); picks != nil {
			step, hints = Offer{Menu{Picks: picks}}, append(hints, phrase.NumberOpens)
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
	if !more.IsZero() {
		r.More = &at
	}
	r.t.Say(more.Then(hints...))
	return step
}

// ShowMore sends the next page of the held result, or all of it as a document. Its records are added to the open menu,
// if that offers those before them. menu is nil while a question is open.
func (r *Reply) ShowMore(ctx context.Context, all bool, menu *Menu) (Step, error) {
	if r.More == nil {
		return nil, phrase.NothingMore.Err()
	}
	at := *r.More
	if menu != nil && len(menu.Picks) != at.Picks {
		menu = nil
	}
	s, body, err := r.loadPaged(ctx, at.document())
	switch {
	case err != nil:
		return nil, err
	case at.Page == 0:
		s.Result, s.Shape = mcpclient.Result{}, shape{} // It may be large, and the server slow.
		return r.showNext(ctx, s, menu)
	}
	var list record.List
	if all && s.Call.Server != "" {
		body = render.Whole(&s.Result, r.Viewer(ctx))
	} else if s.Call.Server != "" {
		body, list = render.Result(&s.Result, s.First, r.Viewer(ctx))
	}
	if r.More = nil; all {
		r.sendFile(body.Document(at.Name))
		return Done{}, nil
	}
	return r.showPage(phrase.Text{}, body, body.Page(at.Page), at, s, list, menu), nil
}

// loadPaged returns a stored result or, beside an empty one, a stored body.
func (r *Reply) loadPaged(ctx context.Context, name string) (s *stored, body render.Body, err error) {
	document, err := r.document(ctx, name)
	if err == nil && document != nil && !isStored(document) {
		body, err = render.DecodeBody(document)
		return &stored{}, body, err
	}
	if err == nil {
		s, err = r.decode(ctx, document)
	}
	if err == nil && s == nil {
		err = phrase.NothingMore.Err()
	}
	return s, body, err
}

// showNext asks the server for the page after a held result. If that fails, /more can be sent again.
func (r *Reply) showNext(ctx context.Context, last *stored, menu *Menu) (Step, error) {
	c, err := r.t.Servers.Open(ctx, last.Call.Server)
	if err != nil {
		return nil, err
	}
	call := action.Call{Server: last.Call.Server, Tool: last.Call.Tool, Arguments: last.Next}
	result, err := c.Read(ctx, action.Typed, call)
	if err != nil {
		return nil, err
	}
	if result.Outcome == interpret.Failed {
		r.Foreign = true
		return r.t.Finish(r.readHeading(call.Server, result), Opening(result))
	}
	s := &stored{Call: last.Call, Name: last.Name, Typed: last.Typed}
	if menu != nil && last.First > 0 {
		s.First = len(menu.Picks) + 1
	}
	r.More = nil
	return r.show(ctx, r.readHeading(call.Server, result), s, result, call.Arguments, menu), nil
}

// ShowRaw sends what was shown last as it came: in the chat if it is short, and otherwise as a file.
func (r *Reply) ShowRaw(ctx context.Context) error {
	names := r.Results.Last
	if names == nil {
		names = []string{r.Results.typed()}
	}
	found := false
	for _, name := range names {
		s, err := r.load(ctx, name)
		if err != nil {
			return err
		}
		if s != nil && !isEmpty(s.Result) {
			found, r.Foreign = true, true
			if text, file := render.Raw(&s.Result, s.Name); text != nil {
				r.t.Say(text)
			} else {
				r.t.Say(phrase.RawInFile)
				r.sendFile(file)
			}
		}
	}
	if !found {
		return phrase.NoResultHeld.Err()
	}
	return nil
}

func isEmpty(result mcpclient.Result) bool { return len(result.Structured) == 0 && result.Text() == "" }

func (r *Reply) sendFile(file channel.File) {
	r.Flush()
	r.t.dispatched.Send(channel.Reply{File: &file})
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
