package dashboard

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"valet/daemon/admin"
	"valet/storage"
)

// anyFailure is the value of "only" that selects every outcome in failures.
const anyFailure = "failures"

// filterOf reads "user", "server" and "only", which is a kind or an outcome. An index covers each of the two alone.
func filterOf(query url.Values) admin.AuditFilter {
	filter := admin.AuditFilter{User: strings.TrimSpace(query.Get("user")), Server: query.Get("server")}
	switch only := query.Get("only"); {
	case only == anyFailure:
		filter.Outcomes = failures
	case slices.Contains(storage.AuditKinds, storage.AuditKind(only)):
		filter.Kinds = []string{only}
	case only != "":
		filter.Outcomes = []string{only}
	}
	return filter
}

func onlyName(only string) string {
	if kind, known := kindNames[storage.AuditKind(only)]; known {
		return kind.all
	} else if only == anyFailure {
		return "Any failure"
	}
	return spaced(only)
}

func (d *dashboard) filterForm(query url.Values) g.Node {
	server, user := query.Get("server"), query.Get("user")
	servers := slices.Sorted(maps.Keys(d.Config().Servers))
	if server != "" && !slices.Contains(servers, server) { // It may have been removed.
		servers = append(servers, server)
	}
	choice := func(value, label, chosen string) g.Node {
		return h.Option(h.Value(value), g.If(value == chosen, h.Selected()), g.Text(label))
	}
	only := func(value string) g.Node { return choice(value, onlyName(value), query.Get("only")) }
	return h.Form(h.Class("search"), h.Role("search"), h.Action("/calls"),
		g.If(user != "", h.Input(h.Type("hidden"), h.Name("user"), h.Value(user))),
		h.Select(h.ID("only"), h.Name("only"), h.Aria("label", "Outcome or kind"),
			choice("", "Everything", query.Get("only")),
			h.OptGroup(g.Attr("label", "Outcome"), only(anyFailure), g.Map(admin.Outcomes(), only)),
			h.OptGroup(g.Attr("label", "Kind"),
				g.Map(storage.AuditKinds, func(kind storage.AuditKind) g.Node { return only(string(kind)) }))),
		h.Select(h.ID("server"), h.Name("server"), h.Aria("label", "Server"), choice("", "All servers", server),
			g.Map(servers, func(name string) g.Node { return choice(name, name, server) })),
		h.Button(h.Class("button"), h.ID("filter"), g.Text("Filter")))
}

// filteredBy names each filter in force, as a link that lifts it.
func (d *dashboard) filteredBy(r *http.Request, shown []admin.Call) g.Node {
	query := r.URL.Query()
	chip := func(name string, label func(value string) g.Node) g.Node {
		return g.Iff(query.Get(name) != "", func() g.Node {
			return h.A(h.Class("chip"), h.Href(withQuery("/calls", query, name)), h.Title("Lift this filter"),
				label(query.Get(name)), g.Text("\u00a0×"))
		})
	}
	person := func(typed string) g.Node {
		if len(shown) > 0 {
			return caller(shown[0])
		}
		if users, _, err := d.Service.SearchUsers(r.Context(), typed, 1); err == nil && len(users) > 0 &&
			typed == "id:"+users[0].ID.String() {
			return caller(admin.Call{Name: users[0].Name, Address: users[0].Address})
		}
		return isolated(g.Text(typed))
	}
	return g.If(query.Get("user")+query.Get("server")+query.Get("only") != "",
		h.P(h.ID("filters"), h.Class("soft"), g.Text("Filtered by "), chip("user", person), chip("server", g.Text),
			chip("only", func(only string) g.Node { return g.Text(onlyName(only)) })))
}
