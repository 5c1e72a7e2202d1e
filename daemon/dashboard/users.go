package dashboard

import (
	"cmp"
	"net/http"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"valet/access"
	"valet/daemon/admin"
)

func (d *dashboard) users(w http.ResponseWriter, r *http.Request) {
	search, newest := strings.TrimSpace(r.FormValue("q")), r.FormValue("order") == "newest"
	var page admin.UserPage
	var more bool
	var err error
	ifNone := "Nobody on this page. `bot users invite` lets someone in."
	switch {
	case search != "":
		page.Users, more, err = d.Service.SearchUsers(r.Context(), search, pageRows)
		ifNone = "Nobody matches. Type the start of a name, or the start or the end of a number."
	case newest:
		page, err = d.Service.NewestUsers(r.Context(), cursorOf(r), pageRows)
	default:
		page, err = d.Service.UsersByName(r.Context(), cursorOf(r), pageRows)
	}
	order := h.Nav(h.Aria("label", "Order"),
		option("/users", "A–Z", !newest), option("/users?order=newest", "Newest", newest))
	d.show(w, listStatus(r, err), usersView,
		h.Div(h.Class("heading"), h.H1(g.Text("Users")), g.If(search == "", order)),
		h.Form(h.Class("search"), h.Role("search"), h.Action("/users"),
			h.Input(h.ID("q"), h.Name("q"), h.Type("search"), h.Value(search),
				h.Placeholder("Name or number"), h.Aria("label", "Name or number")),
			h.Button(h.Class("button"), g.Text("Search"))),
		g.If(search != "" && err == nil, found(len(page.Users), more)),
		listing(r, rows(page.Users, d.userRow, ifNone), page.Next, err))
}

func found(count int, more bool) g.Node {
	return h.P(h.Class("soft"), h.Role("status"), g.Textf("%d found. ", count),
		g.If(more, g.Text("More match: type more to narrow them down. ")),
		h.A(h.Href("/users"), g.Text("Show everyone")))
}

func (d *dashboard) userRow(u admin.User) g.Node {
	name := isolated(h.Class("name"), g.Text(cmp.Or(legible(u.Name), u.Address)))
	switch {
	case u.Access == access.Removed: // What they did is under an id that they no longer have.
		name = h.A(toCalls("user", u.Address), name)
	case u.ID != 0:
		name = h.A(toCallsBy(u.ID), name)
	}
	return h.Li(h.Class("user"),
		h.Div(name, g.Text(" "), accessBadge(u.Access), soft(dotted(facts(u)...))),
		g.If(u.ID != 0 && u.Access != access.Removed, h.Div(h.Class("connections"),
			g.Map(u.Connections, d.connection),
			g.If(len(u.Connections) == 0, soft(g.Text("Not connected"))))))
}

func accessBadge(state access.State) g.Node {
	switch state {
	case access.Allowed:
		return nil
	case access.Removed:
		return badge(bad, g.Text("removed"))
	default:
		return badge(warn, g.Text(spaced(string(state))))
	}
}

func facts(u admin.User) []g.Node {
	everyone, removed := strings.HasSuffix(u.Address, ":*"), u.Access == access.Removed
	return []g.Node{
		g.If(legible(u.Name) != "", isolated(g.Text(u.Address))),
		g.If(everyone, g.Text("Everyone on this channel is let in")),
		g.If(removed, g.Text("Shut out, whatever the allow list says")),
		g.If(u.ID == 0 && !everyone && !removed, g.Text("Has not written yet")),
		g.If(u.ID != 0 && legible(u.Name) == "" && !removed, g.Text("No name given")),
		g.If(u.Role != "", g.Group{g.Text("role "), h.Strong(g.Text(u.Role))}),
		g.If(u.ReadOnly, g.Text("only reads")),
		g.If(len(u.Servers) > 0, g.Text("may use "+strings.Join(u.Servers, ", "))),
		g.If(u.NoServers && u.Access == access.Allowed, g.Text("may use no server")),
		g.If(u.NewHolder, g.Text("new phone or owner: shared servers are locked")),
	}
}

func (d *dashboard) connection(c admin.Connection) g.Node {
	end := badge(neutral, g.Text("no known end"))
	if !c.EndsAt.IsZero() {
		urgency := good
		if c.EndsAt.Sub(d.Now()) < day {
			urgency = warn
		}
		end = badge(urgency, g.Text("ends "+relative(c.EndsAt, d.Now())))
	}
	return h.Div(
		h.P(dotted(h.Strong(g.Text(c.Server)), g.If(c.Account != "", isolated(g.Text(c.Account)))), g.Text(" "),
			g.If(!c.Verified, g.Group{badge(warn, g.Text("not yet verified")), g.Text(" ")}), end),
		soft(g.Text("Used "), d.when(c.UsedAt)),
		g.If(!c.EndsAt.IsZero(), soft(g.Text("Sign-in until "), d.exactly(c.EndsAt))),
		g.If(!c.ExpiresAt.IsZero(), soft(g.Text("Token until "), d.exactly(c.ExpiresAt))))
}
