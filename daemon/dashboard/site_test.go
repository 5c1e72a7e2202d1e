package dashboard_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"valet/conversation"
	"valet/conversation/dispatch"
	"valet/daemon/admin"
	"valet/daemon/dashboard"
	"valet/internal/config"
	"valet/internal/health"
	"valet/storage"
	"valet/storage/storagetest"
)

const (
	token  = "a-long-enough-token"
	markup = `<img src=x onerror="document.title='owned'"></a><script>document.title='owned'</script>`
)

// site is a dashboard on a real store. Only the WhatsApp link is played.
type site struct {
	handler http.Handler
	*admin.Service
	activity dashboard.Activity
	now      time.Time

	mu      sync.Mutex
	link    admin.Link
	relinks []string
}

func newSite(t testing.TB) *site {
	t.Helper()
	settings, err := config.Parse([]byte(`
access: {allow: "whatsapp:*"}
roles: {intern: {servers: [crm], read_only: true, members: ["+15550199001"]}}
dashboard: {token: ` + token + `, listen: "admin.internal:8481"}
servers:
  crm: {title: Sample CRM, url: "https://crm.example/mcp"}
  studio: {title: Sample Studio, url: "https://studio.example/mcp"}`))
	if err != nil {
		t.Fatal(err)
	}
	s := &site{now: time.Date(2030, 5, 6, 14, 29, 30, 0, time.UTC)}
	s.setPairing(admin.Pairing{Linked: true, Number: "+15550100"})
	current, now := func() *config.Config { return settings }, func() time.Time { return s.now }
	tracker, log := &health.Tracker{}, slog.New(slog.DiscardHandler)
	options := storagetest.Options(t)
	options.Health, options.Log = tracker, log
	db, err := storage.Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	bot := conversation.New(conversation.Options{Options: dispatch.Options{DB: db, Config: current, Now: now, Log: log}, Health: tracker})
	t.Cleanup(func() {
		bot.Close()
		s.activity.Store()
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	})
	s.Service = &admin.Service{DB: db, Bot: bot, Config: current, Health: tracker, Version: "1.0.0", Started: s.now.Add(-75 * time.Hour)}
	s.activity.DB, s.activity.Log = db, log
	s.handler = dashboard.New(dashboard.Options{Service: s, Activity: &s.activity, Config: current, Now: now, Log: log})
	return s
}

func (s *site) Link(context.Context) (admin.Link, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.link, nil
}

func (s *site) setPairing(pairing admin.Pairing, problems ...health.Report) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.link = admin.Link{Pairing: pairing, Problems: problems}
}

func (s *site) Relink(_ context.Context, phone string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.relinks, s.link.Pairing = append(s.relinks, phone), admin.Pairing{QR: strings.Repeat("2@sample,", 28)}
	return nil
}

func (s *site) relinked() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.relinks
}

// visit is a user who has connected and made one call.
type visit struct {
	name string
	call storage.AuditEntry
	ends time.Duration
}

func (s *site) add(t *testing.T, visits ...visit) {
	t.Helper()
	err := s.DB.Write(t.Context(), func(tx *storage.Tx) error {
		for i, v := range visits {
			user, err := tx.AddUser(fmt.Sprintf("whatsapp:+1555010%04d", i+1), s.now)
			user.Name, v.call.User, v.call.At = v.name, user.ID, s.now.Add(time.Duration(i-len(visits))*3*time.Minute)
			connection := storage.Connection{
				ID: user.ID.String(), User: user.ID, Server: v.call.Server, Verified: true, UsedAt: v.call.At, DueAt: s.now, ExpiresAt: s.now.Add(4 * time.Minute),
			}
			if v.ends != 0 {
				connection.EndsAt = s.now.Add(v.ends)
			}
			err = errors.Join(err, tx.DescribeUser(user), tx.AddConnection(connection), tx.SwapConnection(connection),
				tx.SetAccount(connection.ID, storage.Account{Name: v.call.Account}), tx.AddAudit(v.call))
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func (s *site) write(t testing.TB, change func(*storage.Tx) error) {
	t.Helper()
	storagetest.Write(t, s.DB, change)
}

func call(server, tool, approval, outcome string) storage.AuditEntry {
	return storage.AuditEntry{
		Server: server, Tool: tool, Origin: "command", Approval: approval, Outcome: outcome,
		Account: "Example Labs",
	}
}

// do sends a GET, or a POST if there is a form. Headers come as pairs.
func (s *site) do(path string, form url.Values, headers ...string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodGet, "http://127.0.0.1:8481"+path, strings.NewReader(form.Encode()))
	if form != nil {
		request.Method = http.MethodPost
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	if host := request.Header.Get("Host"); host != "" {
		request.Host = host
	}
	answer := httptest.NewRecorder()
	s.handler.ServeHTTP(answer, request)
	return answer
}

func (s *site) logIn(t testing.TB, headers ...string) *http.Cookie {
	t.Helper()
	cookie, err := http.ParseSetCookie(s.do("/login", url.Values{"token": {" " + token + "\n"}}, headers...).Header().Get("Set-Cookie"))
	if err != nil {
		t.Fatal(err)
	}
	return cookie
}

func (s *site) as(cookie *http.Cookie, path string, form url.Values, headers ...string) *httptest.ResponseRecorder {
	return s.do(path, form, append(headers, "Cookie", cookie.Name+"="+cookie.Value)...)
}

func expect(t *testing.T, answer *httptest.ResponseRecorder, status int, words ...string) {
	t.Helper()
	_, body, _ := strings.Cut(answer.Body.String(), "</style>")
	if answer.Code != status {
		t.Errorf("status %d, want %d: %s", answer.Code, status, body)
	}
	for _, word := range words {
		if unwanted, negated := strings.CutPrefix(word, "!"); strings.Contains(body, unwanted) == negated {
			t.Errorf("want %q in: %s", word, body)
		}
	}
}
