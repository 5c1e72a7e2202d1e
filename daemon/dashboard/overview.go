package dashboard

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"valet/daemon/admin"
	"valet/internal/health"
	"valet/storage"
)

const recentCalls = 5

func (d *dashboard) overview(w http.ResponseWriter, r *http.Request) {
	period := lastHour
	if r.FormValue("span") == lastDay.Name {
		period = lastDay
	}
	var recent admin.AuditPage
	status, err := d.Service.Status(r.Context())
	if err == nil {
		recent, err = d.Service.Audit(r.Context(), admin.AuditFilter{}, "", recentCalls)
	}
	var charts g.Group
	if err == nil {
		charts, err = d.Activity.charts(r.Context(), period, d.Now())
	}
	if err != nil { // As the overview, which recovers by itself. A known problem may be the cause.
		d.show(w, http.StatusInternalServerError, overviewView,
			litHeading(bad, "The database does not answer"), alert(err.Error()), g.Map(status.Problems, d.problem))
		return
	}
	server := func(s admin.Server) g.Node { return serverRow(s, status.Problems) }
	d.show(w, http.StatusOK, overviewView,
		d.summary(status),
		g.Map(status.Problems, d.problem),
		h.Dl(h.Class("card totals"),
			total("Users", status.Users), total("To answer", status.Inbox), total("To deliver", status.Outbox)),
		h.Section(
			heading("Activity", periodSwitch(period)),
			h.Div(h.Class("charts"), charts)),
		h.Div(h.Class("columns"),
			h.Section(heading("Servers"),
				rows(status.Servers, server, "None yet. Add one with `bot servers add URL`.")),
			h.Section(heading("Recent calls", h.A(h.Href("/calls"), g.Text("See all"))), d.callRows(recent.Calls))))
}

func (d *dashboard) summary(status admin.Status) g.Node {
	verdict := litHeading(good, "No problems")
	if len(status.Problems) > 0 {
		verdict = litHeading(bad, "Needs attention")
	}
	facts := append([]string{"Version " + status.Version, status.Database}, status.Channels...)
	return h.Section(verdict, soft(g.Text(strings.Join(facts, " · ")+" · started "), d.when(status.Started)))
}

func (d *dashboard) problem(p health.Report) g.Node {
	return d.notice(p, g.If(admin.ConcernsWhatsApp(p), h.A(h.Href("/whatsapp"), g.Text("Open\u00a0WhatsApp"))))
}

func (d *dashboard) notice(p health.Report, link g.Node) g.Node {
	urgency := warn
	if p.Alert {
		urgency = bad
	}
	return h.Section(urgency.class("notice"),
		h.H2(g.Text(p.Summary)),
		h.P(advice(p.Advice), g.Text(" "), link),
		soft(g.Text("Began "), d.when(p.Since), g.If(p.Detail != "", g.Text(" · "+p.Detail))))
}

func total(name string, count storage.Count) g.Node {
	return h.Div(h.Dt(g.Text(name)), h.Dd(g.Text(count.String())))
}

func heading(title string, beside ...g.Node) g.Node {
	return h.Div(h.Class("heading"), h.H2(g.Text(title)), g.Group(beside))
}

func periodSwitch(current span) g.Node {
	return h.Nav(h.Aria("label", "Period"),
		option("/", "Hour", current == lastHour), option("/?span=day", "Day", current == lastDay))
}

func serverRow(s admin.Server, problems []health.Report) g.Node {
	address, use := strings.TrimPrefix(s.URL, "https://"), neutral
	if s.Removed {
		address = "No longer in the configuration"
	}
	if s.Connections.N > 0 {
		use = good
	}
	state, calls := badge(use, g.Textf("%s connected", s.Connections)), "/calls?server="+url.QueryEscape(s.Name)
	if slices.ContainsFunc(problems, func(p health.Report) bool { return p.Concerns(s.Name) }) {
		state, calls = badge(bad, g.Text("failing")), calls+"&only="+anyFailure
	}
	return h.Li(
		h.Div(
			h.A(h.Class("name"), h.Href(calls), g.Text(cmp.Or(s.Title, s.Name))),
			soft(g.Text(address))),
		state)
}
