// Package webpage is what the bot's sites share: the document around a page, and its content policy.
//
// Pages are Go values, not html/template files. Templates call methods by name, so the
// linker would have to keep every exported method of every library in the binary.
package webpage

import (
	"crypto/sha256"
	"encoding/base64"
	"net/http"

	"valet/internal/locale"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// Document is a page that fits a phone. The style is trusted: it is not escaped.
func Document(language locale.Language, title, style string, head g.Group, body ...g.Node) g.Node {
	return h.Doctype(h.HTML(h.Lang(language.String()),
		h.Head(
			h.Meta(h.Charset("utf-8")),
			head,
			h.Meta(h.Name("viewport"), h.Content("width=device-width, initial-scale=1")),
			h.Meta(h.Name("color-scheme"), h.Content("light dark")),
			h.Meta(h.Name("format-detection"), h.Content("telephone=no")),
			h.TitleEl(g.Text(title)),
			h.StyleEl(g.Raw(style))),
		h.Body(body...)))
}

// Write answers with a Document.
func Write(w http.ResponseWriter, status int, language locale.Language, title, style string, body ...g.Node) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = Document(language, title, style, nil, body...).Render(w) // Fails only if the reader has gone.
}

// Policy is a Content-Security-Policy that allows a page's own style, and no script, image or frame.
// A site appends what it allows of forms and scripts.
func Policy(style string) string {
	return "default-src 'none'; style-src " + Hash(style) + "; base-uri 'none'; frame-ancestors 'none'"
}

// Hash names an inline style or script in a policy.
func Hash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
