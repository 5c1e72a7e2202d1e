package web

import (
	_ "embed" // The style and the script.
	"net/http"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"valet/conversation/phrase"
	"valet/internal/locale"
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

// speech makes the parts of a page in one language.
type speech struct{ locale.Language }

// write speaks the language of the link's user. Its warning is for whoever else was sent the link,
// so that is repeated in their browser's.
func (p page) write(w http.ResponseWriter, user, browser locale.Language) {
	in := speech{user}
	w.Header().Set("Content-Security-Policy", policy(copyScript))
	webpage.Write(w, p.status, user, p.Heading.In(user)+" · "+p.Bot, style, h.Main(
		h.P(h.Class("bot"), g.Text(p.Bot)),
		h.H1(in.text(p.Heading)),
		h.P(in.text(p.Text)),
		g.If(p.Said != "", in.issuerWords(p.Said)),
		g.If(p.Code != "", g.Group{
			h.P(h.Strong(in.text(phrase.PageHurry))),
			h.Code(h.ID("code"), g.Attr("translate", "no"), g.Text(p.Code)),
			in.wayToChat(p.ChatLink),
			in.forwardingWarning("warning", phrase.PageKeepCode),
			g.If(browser != user, speech{browser}.forwardingWarning("second-warning", phrase.PageKeepCode)),
			h.Script(g.Raw(copyScript)),
		})))
}

// policy lets a page run one inline script, and load or send nothing.
func policy(script string) string {
	return webpage.Policy(style) + "; form-action 'none'; script-src " + webpage.Hash(script)
}

// wayToChat offers only an https link: escaping does not make a javascript: one harmless.
func (in speech) wayToChat(link string) g.Node {
	if !strings.HasPrefix(link, "https://") {
		return in.copyButton("button", phrase.PageCopyCode, phrase.PageThenPaste)
	}
	return g.Group{
		h.A(h.ID("chat"), h.Class("button"), h.Href(link), h.Rel("noreferrer"), in.text(phrase.PageOpenChat)),
		in.copyButton("button quiet", phrase.PageCopyCode, phrase.PageJustSend),
	}
}

// copyButton copies the element #code, through copy.js, which reports in place of the hint.
func (in speech) copyButton(class string, label, hint phrase.Text) g.Node {
	return g.Group{
		h.Button(h.ID("copy"), h.Class(class), h.Type("button"), in.text(label)),
		h.P(h.ID("status"), h.Class("hint"), h.Role("status"), in.text(hint),
			h.Data("copied", phrase.PageCopied.In(in.Language)),
			h.Data("blocked", phrase.PageCopyBlocked.In(in.Language))),
	}
}

func (in speech) issuerWords(said string) g.Node {
	return h.Figure(h.ID("issuer"),
		h.FigCaption(in.text(phrase.IssuerSays)),
		h.BlockQuote(h.ID("said"), g.Text(said)))
}

func (in speech) forwardingWarning(id string, advice phrase.Text) g.Node {
	return h.P(h.ID(id), h.Class("warning"), h.Lang(in.String()),
		h.Strong(in.text(phrase.PageForwarded)), g.Text(" "), in.text(advice))
}

func (in speech) text(sentence phrase.Text) g.Node { return g.Text(sentence.In(in.Language)) }
