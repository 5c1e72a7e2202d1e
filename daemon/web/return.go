package web

import (
	_ "embed" // The script.
	"io"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"valet/internal/webpage"
	"valet/oauthflow"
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
	return webpage.Document("Finish signing in", style, head, h.Main(
		h.NoScript(h.P(g.Text("Copy this page’s whole address, and paste it into the chat. "+hurry))),
		section("empty",
			h.H1(g.Text("Nothing to copy")),
			h.P(g.Text("A sign-in ends on this page, but none led here. Open the newest sign-in link in your chat."))),
		section("failed",
			h.H1(g.Text("Nothing was connected")),
			h.P(g.Text("The sign-in was declined or failed. Copy the response into the chat to hear what to do.")),
			issuerWords("")),
		section("approved",
			h.H1(g.Text("One more step")),
			h.P(g.Text("Copy the response, and paste it into the private chat that gave you the link.")),
			h.P(h.Strong(g.Text(hurry)))),
		section("response",
			copyButton("button", oauthflow.CopyLabel, "This page sends nothing anywhere."),
			h.Code(h.ID("code"), h.Class("long"), g.Attr("translate", "no")),
			forwardingWarning("this response")),
		h.Script(g.Raw(script)),
	)).Render(w)
}

// section is a part of the page that return.js may show.
func section(id string, content ...g.Node) g.Node {
	return h.Section(h.ID(id), h.Hidden(""), g.Group(content))
}
