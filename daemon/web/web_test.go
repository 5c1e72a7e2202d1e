package web_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"valet/daemon/web"
	"valet/demo/demotest"
	"valet/internal/config"
	"valet/internal/locale"
	"valet/internal/safehttp"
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

	server  *config.Server
	issuer  *demotest.Server
	db      *storage.DB
	elapsed *atomic.Int64
	chats   *chats
}

type chats struct{ language *locale.Language }

func (*chats) ChatLink(_ context.Context, _ storage.UserID, text string) string {
	return "https://chat.test/?text=" + url.QueryEscape(text)
}

func (c *chats) Language(context.Context, storage.UserID) *locale.Language { return c.language }

func newSite(t *testing.T, publicURL string) site {
	issuer := demotest.Start(t)
	server := &config.Server{Name: "crm", Title: "Sample <CRM>", URL: issuer.URL()}
	settings := &config.Config{
		Name: "Valet", PublicURL: publicURL, Servers: map[string]*config.Server{"crm": server}, Limits: config.Limits{SignInsPerHour: 10},
	}
	current, db := func() *config.Config { return settings }, storagetest.Open(t)
	s := site{user: storagetest.AddUser(t, db, "console:alice"), server: server, issuer: issuer, db: db, elapsed: new(atomic.Int64)}
	now := func() time.Time { return time.Now().Add(time.Duration(s.elapsed.Load())) }
	s.flow = oauthflow.New(db, oauthflow.Options{Config: current, Now: now, HTTP: safehttp.New(safehttp.Options{}).For})
	t.Cleanup(s.flow.Close)
	s.chats = &chats{}
	s.Handler = web.Handler(s.flow, current, s.chats)
	s.link = s.invite(t)
	return s
}

func (s site) invite(t *testing.T) (link string) {
	t.Helper()
	invitation, err := s.flow.Begin(t.Context(), s.user, s.server, oauthflow.Request{})
	if err != nil {
		t.Fatal(err)
	}
	return invitation.Link
}

// approve returns the address at which the browser arrives.
func approve(t *testing.T, link, person string) string {
	t.Helper()
	address, err := demotest.ApproveToAddress(link, person)
	if err != nil {
		t.Fatal(err)
	}
	return address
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
	address := approve(t, s.link, "alice")
	stateOnly := "/callback?" + regexp.MustCompile(`state=\w+`).FindString(s.link)
	s.expect(t, stateOnly, http.StatusBadRequest, "sent no code")
	s.expect(t, stateOnly+"&error=access_denied", http.StatusOK, "Nothing was connected", "declined")
	s.expect(t, stateOnly+"&error=invalid_scope&error_description=No+%3Cb%3Esuch+scope", http.StatusOK, "invalid_scope", "No &lt;b&gt;such scope")
	s.expect(t, "/callback?code=x&state=y", http.StatusGone, "/connect")

	page := s.expect(t, address, http.StatusOK, "Sample &lt;CRM&gt;", "straight away")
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

func TestThePageSaysWhatBecameOfItsLink(t *testing.T) {
	s := newSite(t, "https://bot.test")
	const newLink, newest = "Send /connect crm", "open the newest link"

	replaced := approve(t, s.link, "alice")
	cancelled := approve(t, s.invite(t), "alice")
	s.expect(t, replaced, http.StatusGone, "replaced", newest)

	storagetest.Write(t, s.db, func(tx *storage.Tx) error { return s.flow.Cancel(tx, s.user) })
	s.expect(t, cancelled, http.StatusGone, "was cancelled", newLink)
	s.expect(t, replaced, http.StatusGone, "replaced", newLink)

	expired := approve(t, s.invite(t), "alice")
	s.elapsed.Add(int64(time.Hour))
	s.expect(t, expired, http.StatusGone, "has expired", newLink)

	failed := approve(t, s.invite(t), "alice")
	s.issuer.Inject(demotest.Exchange, 1, demotest.Status(http.StatusBadGateway))
	if err := s.flow.Complete(t.Context(), s.user, failed, func(*storage.Tx, oauthflow.Completion) error { return nil }); err != nil {
		t.Fatal(err)
	}
	s.expect(t, failed, http.StatusGone, "did not finish", "The chat says more")

	link, gate := s.invite(t), demotest.NewGate()
	mine, theirs := approve(t, link, "alice"), approve(t, link, "bob")
	s.issuer.Inject(demotest.Exchange, 1, gate.Before())
	var exchange sync.WaitGroup
	exchange.Go(func() { s.expectSignedIn(t, mine) })
	<-gate.Reached()
	s.expect(t, mine, http.StatusOK, "is checking it")
	s.expect(t, theirs, http.StatusGone, "was used already")
	gate.Release()
	exchange.Wait()
	s.expect(t, mine, http.StatusOK, "The chat says whether")
	s.expect(t, theirs, http.StatusGone, "was used already", "changed nothing")
	s.expect(t, expired, http.StatusGone, "/status")
}

func TestClientDocument(t *testing.T) {
	s := newSite(t, "https://bot.test")
	s.expect(t, "/client-metadata.json", http.StatusOK,
		`"client_id":"https://bot.test/client-metadata.json"`, `"client_name":"Valet"`, `"https://bot.test/callback"`)
	s.expect(t, "/other", http.StatusNotFound, "not found")
	newSite(t, "").expect(t, "/client-metadata.json", http.StatusNotFound, "not found")
}

func TestThePageSpeaksTheUsersLanguageAndWarnsInTheBrowsers(t *testing.T) {
	s := newSite(t, "https://bot.test")
	address := approve(t, s.link, "alice")
	expect := func(address, accepted string, parts ...string) {
		t.Helper()
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, address, nil)
		r.Header.Set("Accept-Language", accepted)
		s.ServeHTTP(w, r)
		for _, part := range parts {
			if !strings.Contains(w.Body.String(), part) {
				t.Errorf("for %q, want %q in:\n%s", accepted, part, w.Body)
			}
		}
	}
	expect(address, "it", `<html lang="en"`, "One more step")
	expect(address, "it,fr;q=0.8", `<html lang="fr"`, "Copier le code")

	s.chats.language = new(locale.Spanish)
	expect(address, "", `<html lang="es"`, "<title>Un paso más", `data-copied="Copiado.`)
	expect(address, "de-AT", "Un paso más", "entrará en tu cuenta", "kommt sie in dein Konto")
	expect("/callback?code=x&state=y", "pt-PT", "Este link não é reconhecido")
}
