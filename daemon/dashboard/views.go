package dashboard

import (
	_ "embed" // The style and the script.
	"net/http"
	"strings"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"valet/internal/locale"
	"valet/internal/webpage"
)

var (
	//go:embed style.css
	style string
	//go:embed live.js
	liveScript string
)

// view is a page's title.
type view string

const (
	loginView    view = "Sign in"
	overviewView view = "Overview"
	usersView    view = "Users"
	callsView    view = "Calls"
	pairingView  view = "WhatsApp"
	relinkView   view = "Link WhatsApp"
	errorView    view = "That did not work"
)

func (d *dashboard) show(w http.ResponseWriter, status int, v view, page ...g.Node) {
	settings, seconds := d.Config(), refreshSeconds[v]
	webpage.Write(w, status, locale.English, string(v)+" · "+settings.Name, style,
		h.Header(
			h.P(h.Class("bot"), g.Text(settings.Name)),
			g.If(v != loginView, menu(v, settings.WhatsApp.Enabled))),
		g.If(seconds != "", h.P(h.ID("stale"), bad.class("notice"), h.Role("alert"), g.Attr("hidden"),
			h.Data("seconds", seconds), g.Text("The bot does not answer, so this page is out of date."))),
		h.Main(page...),
		g.If(v != loginView, h.Footer(h.Class("soft"), g.Text("Times are in "+d.Now().Format("MST")+"."))),
		g.If(seconds != "", g.Group{
			h.Script(g.Raw(liveScript)),
			h.NoScript(h.Meta(g.Attr("http-equiv", "refresh"), h.Content(scriptlessSeconds))),
		}))
}

// refreshSeconds has the pages that keep themselves current. A QR code lasts 20 s.
var refreshSeconds = map[view]string{overviewView: "10", pairingView: "3"}

// scriptlessSeconds leaves time to reach a button by keyboard, and still shows each QR code.
const scriptlessSeconds = "15"

func (d *dashboard) showError(w http.ResponseWriter, status int, problem string) {
	d.show(w, status, errorView, h.Section(h.Class("card narrow"),
		h.H1(g.Text(string(errorView))),
		alert(problem),
		quietButton("/", g.Text("Back to the overview"))))
}

func menu(current view, whatsApp bool) g.Node {
	if current == relinkView {
		current = pairingView
	}
	item := func(path string, v view) g.Node {
		return h.A(h.Href(path), g.If(v == current, h.Aria("current", "page")), g.Text(string(v)))
	}
	return g.Group{
		h.Nav(item("/", overviewView), item("/users", usersView), item("/calls", callsView),
			g.If(whatsApp, item("/whatsapp", pairingView))),
		h.Form(h.Method("post"), h.Action("/logout"), h.Button(h.Class("plain"), h.ID("logout"), g.Text("Sign out"))),
	}
}

// tone is the style class of a colour.
type tone string

const (
	neutral tone = ""
	good    tone = "good"
	warn    tone = "warn"
	bad     tone = "bad"
)

func (t tone) class(base string) g.Node { return h.Class(strings.TrimSpace(base + " " + string(t))) }

func badge(t tone, content ...g.Node) g.Node { return h.Span(t.class("badge"), g.Group(content)) }

func litHeading(t tone, text string) g.Node { return h.H1(h.Span(t.class("light")), g.Text(text)) }

func soft(content ...g.Node) g.Node { return h.P(h.Class("soft"), g.Group(content)) }

// isolated keeps a name that runs from right to left from reordering the words around it.
func isolated(content ...g.Node) g.Node { return g.El("bdi", content...) }

func quietButton(path string, content ...g.Node) g.Node {
	return h.A(h.Class("button quiet"), g.Group(content), h.Href(path))
}

func alert(problem string) g.Node {
	return g.If(problem != "", h.P(bad.class("notice"), h.Role("alert"), g.Text(problem)))
}

// advice shows text that has commands between backticks.
func advice(text string) g.Node {
	var parts g.Group
	for i, part := range strings.Split(text, "`") {
		if i%2 == 1 {
			parts = append(parts, h.Code(g.Text(part)))
		} else {
			parts = append(parts, g.Text(part))
		}
	}
	return parts
}

func rows[Item any](items []Item, row func(Item) g.Node, ifNone string) g.Node {
	return h.Ul(h.Class("rows"), g.Map(items, row), g.If(len(items) == 0, h.Li(h.Class("soft"), h.P(advice(ifNone)))))
}

// option is one side of a switch.
func option(path, label string, current bool) g.Node {
	return h.A(h.Href(path), g.If(current, h.Aria("current", "true")), g.Text(label))
}

// dotted puts a dot between the parts that are not nil.
func dotted(parts ...g.Node) g.Node {
	var line g.Group
	for _, part := range parts {
		if part != nil {
			line = append(line, g.If(len(line) > 0, g.Text("\u00a0· ")), part)
		}
	}
	return line
}

func (d *dashboard) when(t time.Time) g.Node {
	return g.Group{g.Text(relative(t, d.Now()) + ", "), d.exactly(t)}
}

func (d *dashboard) exactly(t time.Time) g.Node {
	now, layout := d.Now(), "2 Jan 15:04:05"
	if t = t.In(now.Location()); t.Year() != now.Year() {
		layout = "2 Jan 2006 15:04:05"
	}
	return h.Time(h.DateTime(t.Format(time.RFC3339)), g.Text(t.Format(layout)))
}
