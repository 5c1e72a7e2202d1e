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
	filter := filterOf(r.URL.Query())
	page, err := d.Service.Audit(r.Context(), filter, cursorOf(r), pageRows)
	d.show(w, listStatus(r, err), callsView,
		h.Section(
			h.H1(g.Text("Calls")),
			soft(g.Text("With sign-ins and admin actions, newest first. Arguments and results are not recorded."))),
		d.filterForm(r.URL.Query()),
		g.If(err == nil, d.filteredBy(r, page.Calls)),
		listing(r, d.callRows(page.Calls), page.Next, err))
}

func (d *dashboard) callRows(calls []admin.Call) g.Node {
	return rows(calls, d.callRow, "No calls to show.")
}

// kindNames has each kind's name in the filter, and on its rows.
var kindNames = map[storage.AuditKind]struct{ all, one string }{
	storage.AuditCall:        {"Tool calls", "Call"},
	storage.AuditResource:    {"Resource reads", "Read"},
	storage.AuditPrompt:      {"Prompts", "Prompt"},
	storage.AuditSignIn:      {"Sign-ins", "Sign-in"},
	storage.AuditSignOut:     {"Ends of sign-ins", "Sign-in ended"},
	storage.AuditToolChanged: {"Changed tools", "Tool changed"},
	storage.AuditAdmin:       {"Admin actions", "Admin"},
}

func (d *dashboard) callRow(c admin.Call) g.Node {
	approval := c.Approval + " approval"
	if c.Approval == "user" {
		approval = "approved"
	}
	kind := kindNames[c.Kind].one
	if c.Kind == storage.AuditCall && c.Tool != "" { // The commonest row needs no label.
		kind = ""
	}
	return h.Li(h.Class("call"),
		h.P(h.Class("name"), dotted(
			g.If(kind != "", g.Text(kind)),
			g.If(c.Tool != "", isolated(h.Class("tool"), g.Text(c.Tool))))),
		badge(toneOf(c.Outcome), g.Text(spaced(c.Outcome))),
		g.If(c.Detail != "", h.P(toneOf(c.Outcome).class("detail"), isolated(g.Text(c.Detail)))),
		soft(dotted(
			callerLink(c),
			g.If(c.Server != "", h.A(toCalls("server", c.Server), g.Text(c.Server))),
			g.If(c.Account != "", isolated(g.Text(c.Account))),
			g.If(c.Origin != "", g.Text(c.Origin)),
			g.If(c.Approval != "", g.Text(approval)))),
		soft(d.when(c.At)))
}

func callerLink(c admin.Call) g.Node {
	switch {
	case c.User != 0:
		return h.A(toCallsBy(c.User), caller(c))
	case c.Address != "":
		return h.A(toCalls("user", c.Address), caller(c))
	}
	return nil
}

// caller has the address beside the name, since people choose their names and may share one.
func caller(c admin.Call) g.Node {
	address := cmp.Or(c.Address, fmt.Sprint("user ", c.User))
	if c.Former {
		address += " (former user)"
	}
	return g.Group{
		g.If(legible(c.Name) != "", g.Group{isolated(g.Text(c.Name)), g.Text(" ")}),
		isolated(g.Text(strings.Replace(address, "whatsapp:+", "+", 1))),
	}
}

func toCallsBy(user storage.UserID) g.Node { return h.Href(fmt.Sprint("/calls?user=id:", user)) }

func toCalls(by, value string) g.Node { return h.Href("/calls?" + by + "=" + url.QueryEscape(value)) }
