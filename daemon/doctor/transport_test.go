package doctor

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"valet/internal/config"
	"valet/internal/safehttp"
)

func TestTheTransportOf2024IsNamed(t *testing.T) {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /events", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, "event: endpoint\ndata: /messages\n\n")
	})
	routes.HandleFunc("/private/", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	web := httptest.NewServer(routes)
	defer web.Close()

	for path, want := range map[string]struct{ found, suspected bool }{
		"/events": {found: true}, "/private/sse": {suspected: true}, "/private/mcp": {},
	} {
		settings, err := config.Parse([]byte("servers: {old: {url: " + web.URL + path + "}}"))
		if err != nil {
			t.Fatal(err)
		}
		got := Installation{Config: settings, HTTP: safehttp.New(safehttp.Options{}).For}.Server(t.Context(), settings.Servers["old"])
		found := got.Verdict == Problem && strings.Contains(got.Detail, "HTTP+SSE")
		if found != want.found || strings.Contains(strings.Join(got.Advice, " "), "HTTP+SSE") != want.suspected {
			t.Errorf("%s gives %+v", path, got)
		}
	}
}
