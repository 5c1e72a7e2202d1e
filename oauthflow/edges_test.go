package oauthflow

import (
	"errors"
	"net/http"
	"net/url"
	"testing"
	"time"

	"valet/internal/contain"
	"valet/internal/secret"
)

func TestLooksLikeCode(t *testing.T) {
	for text, want := range map[string]bool{
		someCode:            true,
		"Code: " + someCode: true,
		"here is the code “" + someCode + "”":  true,
		"4f9c2b7e-81aa-4d03-9b6e-0c5d7f3a21e8": true,
		"ABCDEFGHIJKLMNOPQRSTUVWXYZ":           true,
		"zQxVmKpLwRtYbNcHdJaaFeg":              true,

		"look up " + someCode:             false,
		"/read " + someCode:               false,
		"https://crm.test/investors/1234": false,
		"someone1984@example.test":        false,
		"search_investors_by_stage":       false,
		"what does error code 401 mean?":  false,
	} {
		if got := looksLikeCode(untype(text)); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestAnAddressThatStopsInsideTheIssuerKeepsTheAttempt(t *testing.T) {
	r := newRig(t)
	r.server.SignIn.ReturnPage = ""
	given := query(r.approve(r.alice))
	start := loopbackRedirect + "?code=" + url.QueryEscape(given.Get("code")) + "&state=" + given.Get("state")
	end := "&iss=" + url.QueryEscape(given.Get("iss"))
	for n := 1; n < len(end); n++ {
		equal(t, r.paste(r.alice, start+end[:n]), Completion{Verdict: Incomplete, Server: "crm", Cause: CutOff})
	}
	equal(t, len(r.requests("token")), 0)
	equal(t, r.paste(r.alice, start+end).Verdict, SignedIn)

	given = query(r.approve(r.alice))
	given.Set("iss", r.issuer.Origin[:12]) // Short, but the state follows it.
	equal(t, r.paste(r.alice, loopbackRedirect+"?"+given.Encode()).Verdict, WrongIssuer)
}

func TestAPanicFailsOneRefresh(t *testing.T) {
	r := newRig(t)
	g, working := r.signIn(r.alice), r.o.HTTP
	r.o.HTTP = func(string) *http.Client { panic("a bug") }
	_, err := g.Renew(t.Context(), g.Peek())
	equal(t, errors.Is(err, contain.ErrPanic), true)
	r.run(5*time.Minute, 5*time.Minute)
	contains(t, r.log.String(), "could not renew a token")
	contains(t, r.log.String(), "could not tend a connection")

	r.o.HTTP = working
	equal(t, r.works(), true)
}

func TestProbeNamesARefusedKey(t *testing.T) {
	r := newRig(t)
	r.server.Headers = map[string]secret.String{"X-Key": secret.New("withdrawn")}
	equal(t, r.problem(), "") // It has a sign-in too.

	missing := func(x *exchange) { x.status = http.StatusNotFound }
	r.bends["/mcp/"] = func(x *exchange) { x.header.Del("WWW-Authenticate") }
	for _, path := range []string{resourceDocument, "resource/mcp", "protected-resource", issuerDocument, "authorization-server", "configuration"} {
		r.bends[path] = missing
	}
	equal(t, r.problem(), KeyRefused)
}
