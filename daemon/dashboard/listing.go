package dashboard

import (
	"maps"
	"net/http"
	"net/url"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

const (
	pageRows = 50
	// maxTrail is how many pages back an address leads.
	maxTrail = 20
)

// cursorOf returns where the requested page of a list begins. The address has a "page" for each page turned.
func cursorOf(r *http.Request) string {
	if trail := r.URL.Query()["page"]; len(trail) > 0 {
		return trail[len(trail)-1]
	}
	return ""
}

// pager links to the first page of a list, to the one before, and to the one at the cursor next.
func pager(r *http.Request, next string) g.Node {
	query := r.URL.Query()
	trail := query["page"]
	link := func(rel, label string, trail ...string) g.Node {
		return quietButton(withQuery(r.URL.Path, query, "page", trail...), h.Rel(rel), g.Text(label))
	}
	var links g.Group
	if len(trail) > 0 && trail[len(trail)-1] != "" {
		links = append(links, link("first", "First"))
	}
	if len(trail) > 1 {
		links = append(links, link("prev", "Previous", trail[:len(trail)-1]...))
	}
	if next != "" {
		if len(trail) == 0 {
			trail = []string{""} // The first page's cursor.
		}
		links = append(links, link("next", "Next", append(trail[max(0, len(trail)-maxTrail):], next)...))
	}
	return g.If(len(links) > 0, h.P(h.Class("pager"), links))
}

// withQuery is the address of a list's first page, with one parameter changed. No values leave it out.
func withQuery(path string, query url.Values, name string, values ...string) string {
	query = maps.Clone(query)
	delete(query, "page")
	query[name] = values
	if encoded := query.Encode(); encoded != "" {
		return path + "?" + encoded
	}
	return path
}

// listStatus is that of a list's page. Without a query, an error cannot be the admin's mistake.
func listStatus(r *http.Request, err error) int {
	switch {
	case err == nil:
		return http.StatusOK
	case r.URL.RawQuery != "":
		return http.StatusBadRequest
	}
	return http.StatusInternalServerError
}

// listing is a page's rows and its pager, or why there are none.
func listing(r *http.Request, rows g.Node, next string, err error) g.Node {
	if err != nil {
		return g.Group{alert(err.Error()), h.P(h.A(h.Href(r.URL.Path), g.Text("Show the whole list")))}
	}
	return g.Group{rows, pager(r, next)}
}
