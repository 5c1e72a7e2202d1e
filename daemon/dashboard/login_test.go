package dashboard_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"
)

func TestNothingShowsWithoutTheToken(t *testing.T) {
	s := newSite(t)
	for _, path := range []string{"/", "/users", "/calls", "/whatsapp", "/whatsapp/relink", "/elsewhere", "/login?token=" + token} {
		answer := s.do(path, nil)
		expect(t, answer, 401, `name="token"`, "!<nav>")
		if header := answer.Header(); header.Get("Cache-Control") != "no-store" || !strings.HasPrefix(header.Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s: %v", path, header)
		}
	}
	expect(t, s.do("/", nil, "Cookie", "valet_dashboard="+token), 401)
	expect(t, s.do("/login?token="+token, url.Values{}), 401)
	expect(t, s.do("/whatsapp/relink", url.Values{}), 401)
	if len(s.relinked()) > 0 {
		t.Error("a stranger unlinked WhatsApp")
	}
}

func TestALinkKeepsItsPageThroughTheSignIn(t *testing.T) {
	s := newSite(t)
	const kept = `name="next" type="hidden" value="/calls?only=error&amp;server=crm"`
	expect(t, s.do("/calls?only=error&server=crm", nil), 401, kept)
	expect(t, s.do("/login", url.Values{"next": {"/calls?only=error&server=crm"}}), 401, kept)
	for next, want := range map[string]string{
		"/users?q=Zoë+M": "/users?q=Zo%C3%AB+M", "/whatsapp": "/whatsapp", "": "/",
		"//other.example": "/", `/\other.example`: "/", "https://other.example/users": "/", "/login?token=x": "/",
	} {
		if got := s.do("/login", url.Values{"token": {token}, "next": {next}}).Header().Get("Location"); got != want {
			t.Errorf("%q leads to %q, want %q", next, got, want)
		}
	}
}

func TestASessionEnds(t *testing.T) {
	s := newSite(t)
	first, second := s.logIn(t), s.logIn(t, "Origin", "https://admin.example", "Sec-Fetch-Site", "same-origin")
	if !first.HttpOnly || first.SameSite != http.SameSiteStrictMode || first.Secure || !second.Secure || first.Value == second.Value {
		t.Errorf("the cookies are %v and %v", first, second)
	}
	expect(t, s.as(first, "/logout", url.Values{}), 303)
	expect(t, s.as(first, "/", nil), 401)
	expect(t, s.as(second, "/", nil), 200)
	s.now = s.now.Add(12 * time.Hour)
	expect(t, s.as(second, "/", nil), 401)

	oldest, newest := s.logIn(t), first
	for range 32 {
		newest = s.logIn(t)
	}
	expect(t, s.as(oldest, "/", nil), 401)
	expect(t, s.as(newest, "/", nil), 200)
}

func TestGuessesAreLimited(t *testing.T) {
	s := newSite(t)
	admin := s.logIn(t)
	for range 10 {
		expect(t, s.do("/login", url.Values{"token": {token + "x"}}), 401, "not the token", "!"+token)
	}
	expect(t, s.do("/login", url.Values{"token": {token}}), 429, "Too many")
	expect(t, s.as(admin, "/", nil), 200)
	s.now = s.now.Add(10 * time.Second)
	expect(t, s.do("/login", url.Values{"token": {token}}), 303)
}

func TestOnlyItsOwnNamesAreServed(t *testing.T) {
	s := newSite(t)
	cookie := s.logIn(t)
	for host, status := range map[string]int{
		"LocalHost:9000": 200, "[::1]:8481": 200, "[::1]": 200, "192.0.2.7": 200, "admin.internal:8481": 200,
		"rebound.example:8481": 421, "localhost.rebound.example": 421, "127.0.0.1.rebound.example": 421, ":8481": 421,
	} {
		if got := s.as(cookie, "/", nil, "Host", host).Code; got != status {
			t.Errorf("%s: status %d, want %d", host, got, status)
		}
	}
}

func TestOtherOriginsCannotPost(t *testing.T) {
	s := newSite(t)
	cookie := s.logIn(t)
	for _, header := range [][]string{{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "http://127.0.0.1:3000"}} {
		expect(t, s.as(cookie, "/whatsapp/relink", url.Values{}, header...), 403)
		expect(t, s.do("/login", url.Values{"token": {token}}, header...), 403)
	}
	if len(s.relinked()) > 0 {
		t.Error("another origin unlinked WhatsApp")
	}
}
