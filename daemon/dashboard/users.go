package dashboard

import (
	"cmp"
	"net/http"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"valet/daemon/admin"
)

func (d *dashboard) users(w http.ResponseWriter, r *http.Request) {
	page, err := d.Service.Users(r.Context(), r.FormValue("page"), pageRows)
	d.showListing(w, r, usersView, page.Next, err,
		h.H1(g.Text("Users")),
		rows(page.Users, d.userRow, "Nobody on this page. `bot users invite` lets someone in."))
}

func (d *dashboard) userRow(u admin.User) g.Node {
	name := isolated(h.Class("name"), g.Text(u.Address))
	if u.ID != 0 {
		name = h.A(h.Class("name"), toCallsBy(u.ID), isolated(g.Text(cmp.Or(u.Name, u.Address))))
	}
	return h.Li(h.Class("user"),
		h.Div(name, g.Text(" "), accessBadge(u.Access),
			soft(whoIs(u), g.If(len(u.Servers) > 0, g.Text(" · may use "+strings.Join(u.Servers, ", "))),
				g.If(u.NewHolder, g.Text(" · new phone or owner: shared servers are locked")))),
		g.If(u.ID != 0, h.Div(h.Class("connections"),
			g.Map(u.Connections, d.connection),
			g.If(len(u.Connections) == 0, soft(g.Text("Not connected"))))))
}

func accessBadge(access admin.Access) g.Node {
	switch access {
	case admin.Allowed:
		return nil
	case admin.Removed:
		return badge(bad, g.Text("removed"))
	default:
		return badge(warn, g.Text("not allowed"))
	}
}

func whoIs(u admin.User) g.Node {
	switch {
	case strings.HasSuffix(u.Address, ":*"):
		return g.Text("Everyone on this channel is let in")
	case u.ID == 0:
		return g.Text("Has not written yet")
	case u.Name == "":
		return g.Text("No name given")
	default:
		return isolated(g.Text(u.Address))
	}
}

func (d *dashboard) connection(c admin.Connection) g.Node {
	end := badge(neutral, g.Text("no known end"))
	if !c.EndsAt.IsZero() {
		urgency := good
		if c.EndsAt.Sub(d.Now()) < day {
			urgency = warn
		}
		end = badge(urgency, g.Text("ends "), d.when(c.EndsAt))
	}
	return h.Div(
		h.P(h.Strong(g.Text(c.Server)), g.Text(" "),
			g.If(!c.Verified, g.Group{badge(warn, g.Text("not yet verified")), g.Text(" ")}), end),
		soft(g.Text("Used "), d.when(c.UsedAt),
			g.If(!c.ExpiresAt.IsZero(), g.Group{g.Text(" · token expiry "), d.when(c.ExpiresAt)})))
}
