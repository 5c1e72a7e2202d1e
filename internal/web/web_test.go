package web_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"valet/internal/config"
	"valet/internal/safehttp"
	"valet/internal/sample/sampletest"
	"valet/internal/web"
	"valet/oauthflow"
	"valet/storage"
	"valet/storage/storagetest"
)

// site is the handler, with one user whose sign-in link is pending.
type site struct {
	http.Handler
	flow *oauthflow.Flow
	user storage.UserID
	link string
}

func newSite(t *testing.T, publicURL string) site {
	server := &config.Server{Name: "crm", Title: "Sample <CRM>", URL: sampletest.Start(t).URL()}
	settings := &config.Config{
		Name: "Valet", PublicURL: publicURL, Servers: map[string]*config.Server{"crm": server}, Limits: config.Limits{SignInsPerHour: 1},
	}
	current, db := func() *config.Config { return settings }, storagetest.Open(t)
	s := site{user: storagetest.AddUser(t, db, "console:alice")}
	s.flow = oauthflow.New(db, oauthflow.Options{Config: current, HTTP: safehttp.New(safehttp.Options{}).For})
	t.Cleanup(s.flow.Close)
	s.Handler = web.Handler(s.flow, current, func(_ context.Context, _ storage.UserID, text string) string {
		return "https://chat.test/?text=" + url.QueryEscape(text)
	})
	invitation, err := s.flow.Begin(t.Context(), s.user, server, oauthflow.Request{})
	if err != nil {
		t.Fatal(err)
	}
	s.link = invitation.Link
	return s
}

func (s site) expect(t *testing.T, address string, status int, parts ...string) *httptest.ResponseRecorder {
	t.Helper()
	w := httptest.NewRecorder()
	s.ServeHTTP(w, httptest.NewRequest(http.MethodGet, address, nil))
	for _, part := range parts {
		if w.Code != status || !strings.Contains(w.Body.String(), part) {
			t.Fatalf("got %d, want %d with %q:\n%s", w.Code, status, part, w.Body)
		}
	}
	return w
}

func (s site) expectSignedIn(t *testing.T, text string) {
	t.Helper()
	var got oauthflow.Completion
	err := s.flow.Complete(t.Context(), s.user, text, func(_ *storage.Tx, c oauthflow.Completion) error { got = c; return nil })
	if err != nil || got.Verdict != oauthflow.SignedIn {
		t.Fatalf("got %+v, %v", got, err)
	}
}

func TestCallbackPage(t *testing.T) {
	s := newSite(t, "https://bot.test/valet")
	address, err := sampletest.ApproveToAddress(s.link, "alice")
	if err != nil {
		t.Fatal(err)
	}
	stateOnly := "/callback?" + regexp.MustCompile(`state=\w+`).FindString(s.link)
	s.expect(t, stateOnly, http.StatusBadRequest, "sent no code")
	s.expect(t, stateOnly+"&error=access_denied", http.StatusOK, "Nothing was connected")
	s.expect(t, "/callback?code=x&state=y", http.StatusGone, "/connect")

	page := s.expect(t, address, http.StatusOK, "Sample &lt;CRM&gt;")
	code := regexp.MustCompile(`SIGNIN[-\d]+`).FindString(page.Body.String())
	s.expect(t, address, http.StatusOK, `href="https://chat.test/?text=`+code+`"`)
	if strings.Contains(s.expect(t, stateOnly+"&code=guess", http.StatusOK, "SIGNIN").Body.String(), code) {
		t.Error("the state alone revealed the short code")
	}
	for name, want := range map[string]string{"Cache-Control": "no-store", "Referrer-Policy": "no-referrer", "Content-Security-Policy": "default-src 'none'"} {
		if got := page.Header().Get(name); !strings.HasPrefix(got, want) {
			t.Errorf("%s is %q", name, got)
		}
	}

	s.expectSignedIn(t, code)
	s.expect(t, address, http.StatusOK, "This code has been used")
}

func TestClientDocument(t *testing.T) {
	s := newSite(t, "https://bot.test")
	s.expect(t, "/client-metadata.json", http.StatusOK,
		`"client_id":"https://bot.test/client-metadata.json"`, `"client_name":"Valet"`, `"https://bot.test/callback"`)
	s.expect(t, "/other", http.StatusNotFound, "not found")
	newSite(t, "").expect(t, "/client-metadata.json", http.StatusNotFound, "not found")
}
