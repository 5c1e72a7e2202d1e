package web

import (
	_ "embed" // The style and the script.
	"net/http"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"valet/conversation/phrase"
	"valet/internal/webpage"
)

var (
	//go:embed page.css
	style string
	//go:embed copy.js
	copyScript string
)

// page is what the browser shows on its return.
type page struct {
	Bot            string
	Heading, Text  phrase.Text
	Said           string // The issuer's own words.
	Code, ChatLink string

	status int
}

func (p page) write(w http.ResponseWriter) {
	w.Header().Set("Content-Security-Policy", policy(copyScript))
	webpage.Write(w, p.status, p.Heading.String()+" · "+p.Bot, style, h.Main(
		h.P(h.Class("bot"), g.Text(p.Bot)),
		h.H1(text(p.Heading)),
		h.P(text(p.Text)),
		g.If(p.Said != "", issuerWords(p.Said)),
		g.If(p.Code != "", g.Group{
			h.P(h.Strong(text(phrase.PageHurry))),
			h.Code(h.ID("code"), g.Attr("translate", "no"), g.Text(p.Code)),
			wayToChat(p.ChatLink),
			forwardingWarning(phrase.PageKeepCode),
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
		return copyButton("button", phrase.PageCopyCode, phrase.PageThenPaste)
	}
	return g.Group{
		h.A(h.ID("chat"), h.Class("button"), h.Href(link), h.Rel("noreferrer"), text(phrase.PageOpenChat)),
		copyButton("button quiet", phrase.PageCopyCode, phrase.PageJustSend),
	}
}

// copyButton copies the element #code, through copy.js, which reports in place of the hint.
func copyButton(class string, label, hint phrase.Text) g.Node {
	return g.Group{
		h.Button(h.ID("copy"), h.Class(class), h.Type("button"), text(label)),
		h.P(h.ID("status"), h.Class("hint"), h.Role("status"), text(hint),
			h.Data("copied", phrase.PageCopied.String()), h.Data("blocked", phrase.PageCopyBlocked.String())),
	}
}

func issuerWords(said string) g.Node {
	return h.Figure(h.ID("issuer"),
		h.FigCaption(text(phrase.IssuerSays)),
		h.BlockQuote(h.ID("said"), g.Text(said)))
}

func forwardingWarning(advice phrase.Text) g.Node {
	return h.P(h.ID("warning"), h.Class("warning"), h.Strong(text(phrase.PageForwarded)), g.Text(" "), text(advice))
}

func text(sentence phrase.Text) g.Node { return g.Text(sentence.String()) }
