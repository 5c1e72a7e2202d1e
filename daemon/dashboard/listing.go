package dashboard

import (
	"net/http"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

const pageRows = 50

// showListing shows one page of a long list, and links to the first and to the one at the cursor next.
func (d *dashboard) showListing(w http.ResponseWriter, r *http.Request, v view, next string, err error, page ...g.Node) {
	query := r.URL.Query()
	if err != nil {
		status := http.StatusInternalServerError
		if len(query) > 0 {
			status = http.StatusBadRequest
		}
		d.showError(w, status, err)
		return
	}
	var links g.Group
	if query.Has("page") {
		query.Del("page")
		links = append(links, quietButton(r.URL.Path+"?"+query.Encode(), g.Text("First page")))
	}
	if next != "" {
		query.Set("page", next)
		links = append(links, quietButton(r.URL.Path+"?"+query.Encode(), h.Rel("next"), g.Text("Next page")))
	}
	d.show(w, http.StatusOK, v, g.Group(page), g.If(len(links) > 0, h.P(h.Class("pager"), links)))
}
