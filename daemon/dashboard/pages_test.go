package dashboard_test

import (
	"fmt"
	"html"
	"net/url"
	"regexp"
	"slices"
	"testing"
	"time"

	"valet/daemon/admin"
	"valet/daemon/dashboard"
	"valet/internal/health"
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

func TestUsersShowWhenTheirSignInsEnd(t *testing.T) {
	s := newSite(t)
	s.add(t, visit{markup, call("crm", "a", "", "returned"), 5 * time.Hour}, visit{"", call("studio", "b", "", "returned"), 0})
	expect(t, s.as(s.logIn(t), "/users", nil), 200, `badge warn">ends <time title="6 May 2030, 19:29:30 UTC">in 5 hours`,
		"no known end", "Everyone on this channel", "!not yet verified", "in 4 min", "&lt;img", "!<img")
}

func TestListsArePaged(t *testing.T) {
	s := newSite(t)
	var visits []visit
	for i := range 120 {
		visits = append(visits, visit{name: fmt.Sprint("row-", i), call: call([]string{"crm", "studio"}[i%2], "read", "", "returned")})
	}
	s.add(t, visits...)
	cookie := s.logIn(t)
	row, next := regexp.MustCompile(`row-\d+`), regexp.MustCompile(`rel="next" href="([^"]*)"`)
	for first, want := range map[string][]int{"/users": {50, 50, 20}, "/calls": {50, 50, 20}, "/calls?server=crm": {50, 10}, "/calls?user=id:7": {1}} {
		var sizes []int
		var all []string
		for link := []string{"", first}; link != nil && len(sizes) < 5; {
			body := s.as(cookie, html.UnescapeString(link[1]), nil).Body.String()
			rows := row.FindAllString(body, -1)
			sizes, all, link = append(sizes, len(rows)), append(all, rows...), next.FindStringSubmatch(body)
		}
		if distinct := slices.Compact(slices.Sorted(slices.Values(all))); !slices.Equal(sizes, want) || len(distinct) != len(all) {
			t.Errorf("%s: pages of %v with %d distinct rows, want %v", first, sizes, len(distinct), want)
		}
	}
	expect(t, s.as(cookie, "/users?page=nonsense", nil), 400, "not the place of a page")
	expect(t, s.as(cookie, "/calls?user="+url.QueryEscape(markup), nil), 400, "!<img")
}

func TestPairingReloadsUntilLinked(t *testing.T) {
	s := newSite(t)
	cookie := s.logIn(t)
	for shown, pairing := range map[string]admin.Pairing{
		"15550100":              {Linked: true, Number: "+15550100"},
		`viewBox="0 0 29 29"`:   {QR: "2@short"},
		"ABCD-1234":             {Code: "ABCD-1234"},
		"<code>bot pair</code>": {Problem: "Run `bot pair`."},
		"Waiting":               {},
	} {
		s.setPairing(pairing)
		answer := s.as(cookie, "/whatsapp", nil)
		expect(t, answer, 200, shown)
		if reloads := answer.Header().Get("Refresh") != ""; reloads == pairing.Linked {
			t.Errorf("%+v: reloads: %t", pairing, reloads)
		}
	}
	expect(t, s.as(cookie, "/whatsapp/relink", nil), 200, "logs out")
	expect(t, s.as(cookie, "/whatsapp/relink", url.Values{"phone": {" +1 555 010 0000 "}}), 303)
	if got := s.relinked(); !slices.Equal(got, []string{"+1 555 010 0000"}) {
		t.Errorf("relinked %q", got)
	}
}
