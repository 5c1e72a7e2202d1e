package demo_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"valet/demo"
	"valet/demo/demotest"
)

func TestGrantLifeUnderEachAuthMethod(t *testing.T) {
	for _, method := range []string{"none", "client_secret_basic", "client_secret_post"} {
		t.Run(method, func(t *testing.T) {
			a := newAgent(t, method)
			paste := answer{body: must(a.Approve(a.link(nil), "Alice"))}
			want(t, "iss", paste.field("iss"), a.Origin+"/mcp")
			want(t, "redirect_uri", paste.field("redirect_uri"), a.redirect)
			first := a.exchange(paste.field("code"), nil)
			want(t, "refresh_expires_in", first.field("refresh_expires_in"), "86400")

			a.skip(4 * time.Minute)
			second := a.refresh(first)
			a.skip(time.Minute)
			want(t, "the first token works", a.works(first), false)
			want(t, "the second token works", a.works(second), true)
			a.submit("revocation_endpoint", url.Values{"token": {second.field("refresh_token")}})
			want(t, "a revoked token works", a.works(second), false)

			ledger := a.Ledger()
			want(t, "refresh", ledger.Refreshes[0], demo.Refresh{Person: "alice", TimeLeft: time.Minute})
			want(t, "exchanges, revocations, complaints", fmt.Sprint(ledger.Exchanges, ledger.Revocations, ledger.Complaints), "[alice] [alice] []")
			for _, secret := range []string{paste.field("code"), verifier, first.field("access_token"), second.field("refresh_token")} {
				want(t, "the ledger has "+secret, slices.Contains(ledger.Secrets, secret), true)
			}
		})
	}
}

func TestReuseRevokesTheGrant(t *testing.T) {
	a := newAgent(t, "none")
	code := a.code("alice")
	alice := a.exchange(code, nil)
	want(t, "second exchange", a.exchange(code, nil).field("error"), "invalid_grant")
	want(t, "alice's token works", a.works(alice), false)

	old := a.signIn("bob")
	bob := a.refresh(old)
	want(t, "second refresh", a.refresh(old).field("error"), "invalid_grant")
	want(t, "refresh of the newest token", a.refresh(bob).field("error"), "invalid_grant")
	want(t, "ledger", fmt.Sprint(a.Ledger().CodesExchangedTwice, a.Ledger().RotatedTokensReused), "[alice] [bob]")
}

func TestFaultyLinksAreRefused(t *testing.T) {
	a := newAgent(t, "none")
	for name, value := range map[string]string{
		"redirect_uri": strings.TrimSuffix(a.redirect, "/"), "resource": strings.TrimSuffix(a.URL(), "/"),
		"response_type": "token", "state": "", "scope": "crm openid", "code_challenge": verifier + "=",
	} {
		_, err := a.Approve(a.link(url.Values{name: {value}}), "alice")
		wantText(t, fmt.Sprint(err), "400: The reason: "+name)
	}
	want(t, "complaints", len(a.Ledger().Complaints), 6)
}

func TestFaultyExchangesAreRefused(t *testing.T) {
	a := newAgent(t, "client_secret_post")
	code := a.code("alice")
	for _, c := range []struct{ name, value, refusal string }{
		{"resource", a.Origin, "invalid_target"},
		{"redirect_uri", a.Origin, "invalid_grant"},
		{"code_verifier", verifier + "+", "invalid_request"},
		{"code_verifier", verifier + "v", "invalid_grant"},
		{"grant_type", "password", "unsupported_grant_type"},
	} {
		want(t, c.name, a.exchange(code, url.Values{c.name: {c.value}}).field("error"), c.refusal)
	}
	a.method = "client_secret_basic"
	want(t, "another auth method", a.exchange(code, nil).field("error"), "invalid_client")
	a.method = "client_secret_post"
	want(t, "the code still works", a.works(a.exchange(code, nil)), true)

	code = a.code("alice")
	a.secret += "x"
	want(t, "a wrong secret", a.exchange(code, nil).field("error"), "invalid_client")
	a.register("/.well-known/oauth-authorization-server/mcp", a.redirect)
	want(t, "another client", a.exchange(code, nil).field("error"), "invalid_grant")
}

func TestTimeLimits(t *testing.T) {
	a := newAgent(t, "none")
	code, idle, busy := a.code("late"), a.signIn("idle"), a.signIn("busy")
	for halfDay := 1; halfDay < 60; halfDay++ {
		a.skip(12 * time.Hour)
		busy = a.refresh(busy)
		if halfDay == 2 {
			want(t, "an old code", a.exchange(code, nil).field("error"), "invalid_grant")
			want(t, "after an idle day", a.refresh(idle).field("error"), "invalid_grant")
		}
	}
	want(t, "the last refresh_expires_in", busy.field("refresh_expires_in"), "43200")
	a.skip(12 * time.Hour)
	want(t, "after 30 days", a.refresh(busy).field("error"), "invalid_grant")
}

func TestControlsTouchOnePerson(t *testing.T) {
	a := newAgent(t, "none")
	alice, bob := a.signIn("alice"), a.signIn("bob")
	a.ExpireTokens("Alice")
	want(t, "an expired token works", a.works(alice), false)
	alice = a.refresh(alice)
	want(t, "its successor works", a.works(alice), true)
	a.RevokeGrants("alice")
	want(t, "a revoked grant", a.refresh(alice).field("error"), "invalid_grant")
	want(t, "bob's token works", a.works(bob), true)
	a.ForgetClients()
	want(t, "a pruned client", a.refresh(bob).field("error"), "invalid_client")
}

func TestPages(t *testing.T) {
	a := newAgent(t, "none")
	wantText(t, send(http.MethodGet, a.link(nil), "").body, "Connect &lt;b&gt;Valet&lt;/b&gt; to")
	want(t, "a refusal", answer{body: must(demotest.Deny(a.link(nil)))}.field("error"), "access_denied")
	want(t, "views", a.Ledger().ConsentViews, 2)
	want(t, "an empty return page", send(http.MethodGet, a.redirect, "").status, http.StatusBadRequest)
}

func TestStudioLayout(t *testing.T) {
	a := &agent{Server: demotest.Start(t, demotest.Studio()), method: "none"}
	a.register("/.well-known/oauth-authorization-server", "http://localhost:1/callback")
	issuerOrigin := strings.TrimSuffix(a.metadata.field("issuer"), "/oauth/2.1")
	want(t, "metadata on the issuer's host", send(http.MethodGet, issuerOrigin+"/.well-known/oauth-authorization-server", "").status, http.StatusNotFound)
	want(t, "revocation", a.metadata.field("revocation_endpoint"), "")
	want(t, "initialize without a token", post(a.Server, "", initialize).status, http.StatusOK)
	want(t, "a call without a token", post(a.Server, "", `{"jsonrpc":"2.0","id":1,"method":"tools/call"}`).status, http.StatusUnauthorized)

	address := must(url.Parse(must(a.Approve(a.link(nil), "alice"))))
	want(t, "the pasted host", address.Host, "localhost:1")
	want(t, "the token works", a.works(a.exchange(address.Query().Get("code"), nil)), true)

	alice := connect(t, a.Server, "alice", nil)
	call(t, alice, "switch_workspace", `{"workspaceId":"w2"}`)
	wantText(t, call(t, alice, "create_project", `{"title":"Tour"}`), `"workspace":"Support"`)
	wantText(t, call(t, connect(t, a.Server, "bob", nil), "find", `{"type":"workspaces"}`), `"Marketing","active":true`)
}
