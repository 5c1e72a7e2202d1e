package turn

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"

	"valet/conversation/action"
	"valet/conversation/interpret"
	"valet/conversation/phrase"
	"valet/conversation/record"
	"valet/conversation/render"
	"valet/mcpclient"
)

// Page is a place in a held result.
type Page struct {
	Document string `json:"document,omitempty"` // By default resultDocument.
	Name     string `json:"name,omitempty"`     // For a file that is made of it.
	Page     int    `json:"page,omitempty"`     // Zero for the server's next one.
	Picks    int    `json:"picks,omitempty"`    // How many records have been offered before it.
	Result   int    `json:"result,omitempty"`   // Its number, if it has records. Another may take over the document.
	// Limits are the user's when text was shown that is no result, and so cannot be checked by its source.
	Limits string `json:"limits,omitempty"`
}

// limits changes with what the user's rights and the servers' settings let them see.
func (t *Turn) limits() string {
	limits := []byte(t.Rights.Limits())
	for _, server := range t.Servers.All() {
		limits = fmt.Appendf(limits, " %q %q %q %q", server.Name, server.URL, server.Tools.Selection, server.Tools.ReadOnly)
	}
	return fmt.Sprintf("%.12x", sha256.Sum256(limits))
}

func (p Page) document() string { return cmp.Or(p.Document, resultDocument) }

// ShowMore sends the next page of the held result, or all of it as a document. Its records are added to the open menu,
// if that offers those before them. menu is nil while a question is open.
func (r *Reply) ShowMore(ctx context.Context, all bool, menu *Menu) (Step, error) {
	if more := r.t.Results.More; more == nil || more.Limits != "" && more.Limits != r.t.limits() {
		return nil, phrase.NothingMore.Err()
	}
	at := *r.t.Results.More
	if menu != nil && len(menu.Picks) != at.Picks {
		menu = nil
	}
	s, body, err := r.t.Results.loadPaged(ctx, at.document())
	switch {
	case err != nil:
		return nil, err
	case at.Result != 0 && at.Result != s.Number:
		return nil, phrase.ListGone.Err()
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
	if r.t.Results.More = nil; all {
		r.sendFile(body.Document(at.Name))
		return Done{}, nil
	}
	return r.showPage(phrase.Text{}, body, body.Page(at.Page), at, s, list, menu), nil
}

// loadPaged returns a stored result or, beside an empty one, a stored body.
func (r *Results) loadPaged(ctx context.Context, name string) (s *stored, body render.Body, err error) {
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
	r.t.Results.More = nil
	return r.show(ctx, r.readHeading(call.Server, result), s, result, call.Arguments, menu), nil
}

// ShowRaw sends what was shown last as it came: in the chat if it is short, and otherwise as a file.
func (r *Reply) ShowRaw(ctx context.Context) error {
	names := r.t.Results.Index.Last
	if names == nil {
		names = []string{r.t.Results.Index.typed()}
	}
	found := false
	for _, name := range names {
		s, err := r.t.Results.load(ctx, name)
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
