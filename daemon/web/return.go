package web

import (
	_ "embed" // The script.
	"io"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"valet/conversation/phrase"
	"valet/internal/locale"
	"valet/internal/webpage"
)

//go:embed return.js
var returnScript string

// WriteReturnPage writes the static page that turns a sign-in response into something to copy.
// It depends on no setting, so it never has to be printed again. Since any host may serve it,
// it carries its own policy, which lets it make no request.
func WriteReturnPage(w io.Writer) error {
	script := returnScript + copyScript
	head := g.Group{
		h.Meta(g.Attr("http-equiv", "Content-Security-Policy"), h.Content(policy(script)+"; img-src data:")),
		h.Meta(h.Name("referrer"), h.Content("no-referrer")),
		h.Meta(h.Name("robots"), h.Content("noindex")),
		h.Link(h.Rel("icon"), h.Href("data:,")), // Or the browser asks for /favicon.ico.
	}
	var translations g.Group // return.js puts the browser's in the place of the English.
	for _, l := range locale.All()[1:] {
		translations = append(translations,
			h.Template(h.Lang(l.String()), h.Title(phrase.PageFinish.In(l)), speech{l}.returnSections()))
	}
	in := speech{locale.English}
	return webpage.Document(in.Language, phrase.PageFinish.In(in.Language), style, head,
		h.Main(g.Map(locale.All(), func(l locale.Language) g.Node {
			return h.NoScript(h.P(h.Lang(l.String()), speech{l}.text(phrase.PageCopyAddress.Then(phrase.PageHurry))))
		}), in.returnSections()),
		translations, h.Script(g.Raw(script)),
	).Render(w)
}

func (in speech) returnSections() g.Group {
	return g.Group{
		section("empty", h.H1(in.text(phrase.PageNothingToCopy)), h.P(in.text(phrase.PageNoSignIn))),
		section("failed",
			h.H1(in.text(phrase.PageNotConnected)), h.P(in.text(phrase.PageCopyFailure)), in.issuerWords("")),
		section("approved", h.H1(in.text(phrase.PageOneMoreStep)),
			h.P(in.text(phrase.PageCopyAndPaste)), h.P(h.Strong(in.text(phrase.PageHurry)))),
		section("response",
			in.copyButton("button", phrase.PageCopyResponse, phrase.PageSendsNothing),
			h.Code(h.ID("code"), h.Class("long"), g.Attr("translate", "no")),
			in.forwardingWarning("warning", phrase.PageKeepResponse)),
	}
}

// section is a part of the page that return.js may show.
func section(id string, content ...g.Node) g.Node {
	return h.Section(h.ID(id), h.Hidden(""), g.Group(content))
}
