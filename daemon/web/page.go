package web

import (
	_ "embed" // The style and the script.
	"net/http"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"valet/internal/webpage"
)

var (
	//go:embed page.css
	style string
	//go:embed copy.js
	copyScript string
)

// hurry is on every page that shows a code: RFC 6749 sets codes no minimum life, and many issuers give them 60 s.
const hurry = "Do it straight away: it may expire within a minute."

// page is what the browser shows on its return.
type page struct {
	Bot, Heading, Text string
	Said               string // The issuer's own words.
	Code, ChatLink     string

	status int
}

func (p page) write(w http.ResponseWriter) {
	w.Header().Set("Content-Security-Policy", policy(copyScript))
	webpage.Write(w, p.status, p.Heading+" · "+p.Bot, style, h.Main(
		h.P(h.Class("bot"), g.Text(p.Bot)),
		h.H1(g.Text(p.Heading)),
		h.P(g.Text(p.Text)),
		g.If(p.Said != "", issuerWords(p.Said)),
		g.If(p.Code != "", g.Group{
			h.P(h.Strong(g.Text(hurry))),
			h.Code(h.ID("code"), g.Attr("translate", "no"), g.Text(p.Code)),
			wayToChat(p.ChatLink),
			forwardingWarning("this code or this page’s address"),
			h.Script(g.Raw(copyScript)),
		})))
}

// policy lets a page run one inline script, and load or send nothing.
func policy(script string) string {
	return webpage.Policy(style) + "; form-action 'none'; script-src " + webpage.Hash(script)
}

// wayToChat offers only an https link: escaping does not make a javascript: one harmless.
func wayToChat(link string) g.Node {
	if !strings.HasPrefix(link, "https://") {
		return copyButton("button", "Copy the code", "Then paste it into the chat that gave you the link.")
	}
	return g.Group{
		h.A(h.ID("chat"), h.Class("button"), h.Href(link), h.Rel("noreferrer"), g.Text("Open the chat")),
		copyButton("button quiet", "Copy the code", "“Open the chat” types the code in for you: just tap send."),
	}
}

// copyButton copies the element #code, through copy.js, which reports in place of the hint.
func copyButton(class, label, hint string) g.Node {
	return g.Group{
		h.Button(h.ID("copy"), h.Class(class), h.Type("button"), g.Text(label)),
		h.P(h.ID("status"), h.Class("hint"), h.Role("status"), g.Text(hint)),
	}
}

func issuerWords(said string) g.Node {
	return h.Figure(h.ID("issuer"),
		h.FigCaption(g.Text("The sign-in service says:")),
		h.BlockQuote(h.ID("said"), g.Text(said)))
}

func forwardingWarning(what string) g.Node {
	return h.P(h.ID("warning"), h.Class("warning"),
		h.Strong(g.Text("Did someone else send you the sign-in link?")),
		g.Text(" Close this page. If you give them "+what+", they get into your account."))
}
