package web

import (
	_ "embed" // The script.
	"io"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"valet/conversation/phrase"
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
	return webpage.Document(phrase.PageFinish.String(), style, head, h.Main(
		h.NoScript(h.P(text(phrase.PageCopyAddress.Then(phrase.PageHurry)))),
		section("empty", h.H1(text(phrase.PageNothingToCopy)), h.P(text(phrase.PageNoSignIn))),
		section("failed", h.H1(text(phrase.PageNotConnected)), h.P(text(phrase.PageCopyFailure)), issuerWords("")),
		section("approved", h.H1(text(phrase.PageOneMoreStep)),
			h.P(text(phrase.PageCopyAndPaste)), h.P(h.Strong(text(phrase.PageHurry)))),
		section("response",
			copyButton("button", phrase.Verbatim(phrase.CopyResponseLabel), phrase.PageSendsNothing),
			h.Code(h.ID("code"), h.Class("long"), g.Attr("translate", "no")),
			forwardingWarning(phrase.PageKeepResponse)),
		h.Script(g.Raw(script)),
	)).Render(w)
}

// section is a part of the page that return.js may show.
func section(id string, content ...g.Node) g.Node {
	return h.Section(h.ID(id), h.Hidden(""), g.Group(content))
}
