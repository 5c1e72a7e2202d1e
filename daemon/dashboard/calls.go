package dashboard

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"valet/daemon/admin"
	"valet/storage"
)

func (d *dashboard) calls(w http.ResponseWriter, r *http.Request) {
	filter := admin.AuditFilter{User: r.FormValue("user"), Server: r.FormValue("server")}
	page, err := d.Service.Audit(r.Context(), filter, r.FormValue("page"), pageRows)
	d.showListing(w, r, callsView, page.Next, err,
		h.Section(
			h.H1(g.Text("Calls")),
			soft(g.Text("Newest first. Arguments and results are not recorded."),
				g.If(filter.User != "" || filter.Server != "",
					g.Group{g.Text(" This list is filtered: "), h.A(h.Href("/calls"), g.Text("show all")), g.Text(".")}))),
		d.callRows(page.Calls))
}

func (d *dashboard) callRows(calls []admin.Call) g.Node {
	return rows(calls, d.callRow, "No calls to show.")
}

func (d *dashboard) callRow(c admin.Call) g.Node {
	how := c.Origin
	if c.Approval == "user" {
		how += " · approved"
	} else if c.Approval != "" {
		how += " · " + c.Approval + " approval"
	}
	return h.Li(
		h.Div(
			isolated(h.Class("name tool"), g.Text(c.Tool)),
			soft(h.A(toCallsBy(c.User), isolated(g.Text(cmp.Or(c.Name, c.Address, fmt.Sprint("User ", c.User))))),
				g.Text(" · "), h.A(toCallsAt(c.Server), g.Text(c.Server)), g.Text(" · "+how))),
		h.Div(h.Class("end"),
			badge(toneOf(c.Outcome), g.Text(strings.ReplaceAll(c.Outcome, "_", " "))),
			soft(d.when(c.At))))
}

func toCallsBy(user storage.UserID) g.Node { return h.Href(fmt.Sprint("/calls?user=id:", user)) }

func toCallsAt(server string) g.Node { return h.Href("/calls?server=" + url.QueryEscape(server)) }
