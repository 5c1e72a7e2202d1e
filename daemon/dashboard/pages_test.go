package dashboard_test

import (
	"errors"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"valet/daemon/admin"
	"valet/daemon/dashboard"
	"valet/internal/health"
	"valet/storage"
)

func TestOverview(t *testing.T) {
	s := newSite(t)
	cookie := s.logIn(t)
	expect(t, s.as(cookie, "/", nil), 200, "No problems", "3 days ago", "Sample CRM", "0 connected", "No calls", "!<rect")

	s.add(t, visit{"Sample", call("crm", "add_note", "user", "needs_resolution"), 0})
	s.Health.Set("whatsapp", health.Problem{Code: "unlinked", Summary: "It is unlinked.", Advice: "Run `bot pair` now."}, markup)
	expect(t, s.as(cookie, "/", nil), 200, "Needs attention", "Run <code>bot pair</code> now.", "1 connected",
		"add_note", "approved", "needs resolution", "3 min ago", "!<img")
}

func TestChartsCountByTheMinuteAndForgetAfterADay(t *testing.T) {
	s := newSite(t)
	cookie := s.logIn(t)
	for _, ago := range []time.Duration{24 * time.Hour, 24*time.Hour + time.Minute, 3 * time.Hour, time.Hour, 59 * time.Minute, 0, 0} {
		s.activity.Add(dashboard.Call, s.now.Add(-ago))
	}
	s.activity.Add(dashboard.Refresh, s.now)
	expect(t, s.as(cookie, "/", nil), 200, "Calls</span> <strong>3<", "Errors</span> <strong>0<", "Refreshes</span> <strong>1<",
		`x="0.15" y="50" width=".7" height="50"><title>13:30: 1<`, `x="59.15" y="0" width=".7" height="100"><title>14:29: 2<`)
	expect(t, s.as(cookie, "/?span=day", nil), 200, "Calls</span> <strong>5<", "<title>14:00: 2<", "<title>11:00: 1<")
}

func TestChartsOutlastARestart(t *testing.T) {
	s := newSite(t)
	earlier := dashboard.Activity{DB: s.DB}
	earlier.Add(dashboard.Error, s.now)
	earlier.Store()
	s.activity.Add(dashboard.Error, s.now)
	expect(t, s.as(s.logIn(t), "/", nil), 200, "Errors</span> <strong>2<")
}

func TestOnlyTheFailingServerIsRed(t *testing.T) {
	s := newSite(t)
	s.add(t, visit{"A", call("crm", "a", "", "error"), 0}, visit{"B", call("studio", "b", "", "returned"), 0})
	s.Health.Set(health.ServerComponent("crm", health.Tokens), health.Problem{Code: "failing"}, "")
	expect(t, s.as(s.logIn(t), "/", nil), 200,
		`crm.example/mcp</p></div><span class="badge bad">failing`, `studio.example/mcp</p></div><span class="badge good">1 connected`)
}

func TestUsersShowWhenTheirSignInsEnd(t *testing.T) {
	s := newSite(t)
	s.add(t, visit{markup, call("crm", "a", "", "returned"), 5 * time.Hour}, visit{"", call("studio", "b", "", "returned"), 0})
	expect(t, s.as(s.logIn(t), "/users", nil), 200, `badge warn">ends in 5 hours`, ">6 May 19:29:30<", "Times are in UTC",
		"no known end", "Everyone on this channel", "!not yet verified", ">6 May 14:33:30<", "Example Labs", "&lt;img", "!<img")
}

func TestUsersAreToldApart(t *testing.T) {
	s := newSite(t)
	read := call("crm", "a", "", "returned")
	s.add(t, visit{"Gone", read, 0}, visit{" \u200b\u3164\u2800", read, 0}, visit{"Busy", read, 0})
	s.write(t, func(tx *storage.Tx) error {
		gone, err := tx.User(1)
		read.User, read.At = 3, s.now
		return errors.Join(err, tx.RemoveUser(gone, s.now), tx.AddAudit(read),
			tx.SetMember("whatsapp:+15550188001", storage.Member{Name: "Nova Newcomer", Role: "intern"}))
	})
	cookie := s.logIn(t)
	for search, words := range map[string][]string{
		"+1 555 010 0001": {"1 found", "removed", "!not written", "!Not connected"},
		"id:2":            {`id:2"><bdi class="name">whatsapp:+15550100002<`, "No name given"},
		"busy":            {"Used just now"},
		"newc":            {"Nova Newcomer", "Has not written yet", "role <strong>intern<", "only reads", "may use crm"},
		"99001":           {"+15550199001", "Has not written yet", "role <strong>intern<"},
		markup:            {"0 found", "Nobody matches", "!<img"},
	} {
		expect(t, s.as(cookie, "/users?q="+url.QueryEscape(search), nil), 200, words...)
	}
}

func TestCallsSayWhoWhyAndWhatIsLeftOut(t *testing.T) {
	s := newSite(t)
	failed := call("crm", "add_note", "user", "error")
	failed.Detail = "unavailable, HTTP 503"
	s.add(t, visit{"Sam", failed, 0}, visit{"Sam", call("studio", "list_clips", "", "returned"), 0},
		visit{"Kim", storage.AuditEntry{Kind: storage.AuditSignIn, Server: "crm", Outcome: "done"}, 0})
	s.write(t, func(tx *storage.Tx) error {
		return tx.AddAudit(storage.AuditEntry{Kind: storage.AuditAdmin, Tool: "reload", At: s.now, Outcome: "done"})
	})
	cookie := s.logIn(t)
	for query, words := range map[string][]string{
		"": {"+15550100001", "+15550100002", "HTTP 503", "Example Labs", ">6 May 14:20:30<", ">Sign-in<", ">Admin\u00a0", "reload",
			"!user 0", "!Filtered by"},
		"only=failures&server=crm": {"add_note", "!list_clips", "!Kim", `href="/calls?only=failures" title="Lift this filter">crm`},
		"only=returned":            {"list_clips", "!add_note", `"returned" selected`},
		"only=sign_in":             {"Kim", "!Sam", "Sign-ins\u00a0×"},
		"only=error&user=id:2":     {"No calls", "Filtered by", "<bdi>Sam</bdi> <bdi>+15550100002</bdi>\u00a0×"},
	} {
		expect(t, s.as(cookie, "/calls?"+query, nil), 200, words...)
	}
	for _, kind := range storage.AuditKinds {
		expect(t, s.as(cookie, "/calls", nil), 200, fmt.Sprintf(`!"%s">%s<`, kind, strings.ReplaceAll(string(kind), "_", " ")))
	}
}

// turn follows a list's links of one kind, and returns the rows of each page and the last page's address.
func (s *site) turn(cookie *http.Cookie, address, rel string) (pages [][]string, last string) {
	row, link := regexp.MustCompile(`row-\d+`), regexp.MustCompile(`rel="`+rel+`" href="([^"]*)"`)
	for next := []string{"", address}; next != nil && len(pages) < 30; {
		last = html.UnescapeString(next[1])
		body := s.as(cookie, last, nil).Body.String()
		_, body, _ = strings.Cut(body, `class="rows"`)
		pages, next = append(pages, row.FindAllString(body, -1)), link.FindStringSubmatch(body)
	}
	return pages, last
}

func TestListsArePagedBothWays(t *testing.T) {
	s := newSite(t)
	var visits []visit
	var names []string
	for i := range 120 {
		names = append(names, fmt.Sprint("row-", i))
		visits = append(visits, visit{name: names[i], call: call([]string{"crm", "studio"}[i%2], "read", "", "returned")})
	}
	s.add(t, visits...)
	slices.Reverse(names)
	var atCRM []string
	for pair := range slices.Chunk(names, 2) {
		atCRM = append(atCRM, pair[1])
	}
	cookie := s.logIn(t)
	for first, want := range map[string][]string{
		"/users": slices.Sorted(slices.Values(names)), "/users?order=newest": names, "/calls": names,
		"/calls?server=crm": atCRM, "/calls?user=id:7": {"row-6"},
	} {
		forward, last := s.turn(cookie, first, "next")
		back, _ := s.turn(cookie, last, "prev")
		slices.Reverse(back)
		if pages := slices.Collect(slices.Chunk(want, 50)); !reflect.DeepEqual(forward, pages) || !reflect.DeepEqual(back, pages) {
			t.Errorf("%s: forward %v, and back %v", first, forward, back)
		}
	}
}

func TestErrorPagesHaveTheMenu(t *testing.T) {
	s := newSite(t)
	cookie := s.logIn(t)
	expect(t, s.as(cookie, "/users?page=%21", nil), 400, "not the place of a page", "<nav>")
	expect(t, s.as(cookie, "/calls?user="+url.QueryEscape(markup), nil), 400, "!<img", "<nav>")
	expect(t, s.as(cookie, "/calls?only=nonsense", nil), 400, "no outcome", "<nav>")
	expect(t, s.as(cookie, "/elsewhere", nil), 404, "no such page", "<nav>")
	expect(t, s.as(cookie, "/logout", nil), 404, "<nav>")
}

func TestThePairingPageTellsEachState(t *testing.T) {
	s := newSite(t)
	cookie := s.logIn(t)
	for shown, pairing := range map[string]admin.Pairing{
		`viewBox="0 0 29 29"`:   {QR: "2@short"},
		"ABCD-1234":             {Code: "ABCD-1234"},
		"<code>bot pair</code>": {Problem: "Run `bot pair`."},
		"Waiting":               {},
		"not connected":         {Number: "+15550100"},
	} {
		s.setPairing(pairing)
		expect(t, s.as(cookie, "/whatsapp", nil), 200, shown, "!light good")
	}
	linked := admin.Pairing{Linked: true, Number: "+15550100"}
	s.setPairing(linked, health.Report{Problem: health.Problem{Summary: "It is banned.", Advice: "Wait."}})
	expect(t, s.as(cookie, "/whatsapp", nil), 200, "It is banned.", "Wait.", "!light good", `!class="button`)
	s.setPairing(linked)
	expect(t, s.as(cookie, "/whatsapp", nil), 200, "15550100", "light good")
	expect(t, s.as(cookie, "/whatsapp/relink", nil), 200, "logs out +15550100")
	expect(t, s.as(cookie, "/whatsapp/relink", url.Values{"phone": {" +1 555 010 0000 "}}), 303)
	if got := s.relinked(); !slices.Equal(got, []string{"+1 555 010 0000"}) {
		t.Errorf("relinked %q", got)
	}
}
