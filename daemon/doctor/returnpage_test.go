package doctor

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"valet/daemon/web"
	"valet/internal/config"
	"valet/internal/safehttp"
)

func TestTheReturnPageMustGetTheResponse(t *testing.T) {
	files := http.NewServeMux()
	files.HandleFunc("/return/{$}", func(w http.ResponseWriter, _ *http.Request) { _ = web.WriteReturnPage(w) })
	files.Handle("/return.html", http.RedirectHandler("/return/", http.StatusFound))
	files.Handle("/moved", http.RedirectHandler("/return/?state=doctor", http.StatusFound))
	host := httptest.NewServer(files)
	defer host.Close()

	for path, want := range map[string]Verdict{
		"/return/":     OK,
		"/return":      OK, // Redirected, with its query.
		"/return.html": Problem,
		"/moved":       Problem,
		"/missing":     Problem,
	} {
		installation := Installation{Config: &config.Config{ReturnPage: host.URL + path}, HTTP: safehttp.New(safehttp.Options{}).For}
		if got := installation.returnPage(t.Context())[0]; got.Verdict != want {
			t.Errorf("%s gives %+v", path, got)
		}
	}
}
