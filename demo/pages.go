package demo

import (
	_ "embed" // The style and the script.
	"net/http"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"valet/internal/locale"
	"valet/internal/webpage"
)

var (
	//go:embed pages/style.css
	style string
	//go:embed pages/copy.js
	copyScript string
)

func (i *issuer) show(w http.ResponseWriter, status int, page g.Node) {
	header := w.Header()
	header.Set("Cache-Control", "no-store")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Content-Security-Policy", webpage.Policy(style)+"; script-src "+webpage.Hash(copyScript))
	logo := h.SVG(g.Attr("viewBox", "0 0 20 20"), h.Aria("hidden", "true"),
		g.El("path", g.Attr("d", "M2 11h4v7H2zM8 7h4v11H8zM14 2h4v16h-4z")))
	webpage.Write(w, status, locale.English, i.layout.Title, style,
		h.Header(logo, g.Text(i.layout.Title)),
		h.Main(page),
		h.Footer(g.Text("A sample service. Its people and companies are fictional, and it forgets everything when it stops.")))
}

func consentPage(client, service string) g.Node {
	return g.Group{
		h.H1(g.Textf("Connect %s to your account?", client)),
		h.P(g.Textf("It will act as you in %s, and can:", service)),
		h.Ul(
			h.Li(g.Text("Read what you can read")),
			h.Li(g.Text("Add and change records")),
			h.Li(g.Text("Stay connected until you end it"))),
		h.Form(h.Method("post"),
			h.Label(h.For("person"), g.Text("Sign in with any name")),
			h.Input(h.ID("person"), h.Name("person"), h.Value("Alice"), h.Required(), h.MaxLength("60"), h.AutoComplete("off")),
			h.Button(h.ID("allow"), h.Class("primary"), h.Name("decision"), h.Value("allow"), g.Text("Allow")),
			h.Button(h.ID("deny"), h.Name("decision"), h.Value("deny"), g.Attr("formnovalidate"), g.Text("Deny"))),
	}
}

func returnPage(response string, declined bool) g.Node {
	heading, text := "One step left", "Copy this response and paste it into the private chat where you got the link. It works once. Give it to nobody else."
	if declined {
		heading, text = "Nothing was connected", "To let your assistant know, paste this into the private chat where you got the link."
	}
	return g.Group{
		h.H1(g.Text(heading)),
		h.P(g.Text(text)),
		h.Textarea(h.ID("response"), h.Rows("8"), h.ReadOnly(), h.Aria("label", "Sign-in response"), g.Text(response)),
		h.Button(h.ID("copy"), h.Class("primary"), h.Type("button"), g.Text("Copy sign-in response")),
		h.P(h.ID("status"), h.Role("status")),
		h.Script(g.Raw(copyScript)),
	}
}

func problemPage(reason string) g.Node {
	return g.Group{
		h.H1(g.Text("This link does not work")),
		h.P(h.ID("problem"), g.Textf("The reason: %s.", reason)),
		h.P(g.Text("Go back to the chat and ask for a new one.")),
	}
}
