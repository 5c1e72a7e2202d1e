package oauthflow

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"valet/demo/demotest"
	"valet/internal/secret"
)

// settingsIn lists the settings that advice names.
func settingsIn(advice ...string) (names []string) {
	for _, text := range advice {
		for _, match := range regexp.MustCompile(`sign_in\.(\w+)`).FindAllStringSubmatch(text, -1) {
			names = append(names, match[1])
		}
	}
	return names
}

func (r *rig) advised() []string { return settingsIn(r.Probe(r.t.Context(), r.server).Advice...) }

// bare leaves the server without resource metadata, and its origin with this issuer metadata.
func (r *rig) bare(metadata string) {
	for _, path := range []string{resourceDocument, "oauth-protected-resource", "oauth-protected-resource/mcp"} {
		r.hide(path)
	}
	r.bends["oauth-authorization-server"] = func(x *exchange) { x.status, x.raw = http.StatusOK, metadata }
}

func redirectTo(status int, address string) func(*exchange) {
	return func(x *exchange) {
		x.status = status
		x.header.Set("Location", address)
	}
}

func TestAdviceNamesOnlyTheSettingsThatHelp(t *testing.T) {
	const methods = "code_challenge_methods_supported"
	r := newRig(t)
	for name, c := range map[string]struct {
		changes map[string]any
		want    []string
	}{
		"PKCE unlisted":            {map[string]any{methods: nil}, []string{"assume_pkce"}},
		"PKCE listed without S256": {map[string]any{methods: []string{"plain"}}, nil},
		"another issuer":           {map[string]any{"issuer": r.issuer.Origin}, []string{"issuer"}},
		"both":                     {map[string]any{"issuer": r.issuer.Origin, methods: nil}, []string{"issuer", "assume_pkce"}},
		"another, and no S256":     {map[string]any{"issuer": r.issuer.Origin, methods: []string{"plain"}}, nil},
		"no issuer":                {map[string]any{"issuer": nil}, nil},
		"a relative endpoint":      {map[string]any{"token_endpoint": "/token", methods: nil}, nil},
		"no document":              {map[string]any{"issuer": nil, "token_endpoint": nil, "authorization_endpoint": nil}, nil},
	} {
		t.Log(name)
		clear(r.bends)
		for field, value := range c.changes {
			r.set(issuerDocument, field, value)
		}
		r.server.SignIn.AssumePKCE, r.server.SignIn.Issuer = false, ""
		equal(t, settingsIn(r.refusal().Advice), c.want)

		r.server.SignIn.AssumePKCE, r.server.SignIn.Issuer = true, r.issuer.Origin
		equal(t, r.problem() == "", c.want != nil)
	}
}

func TestMetadataBehindARedirect(t *testing.T) {
	r := newRig(t)
	var asked atomic.Int32
	login := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		asked.Add(1)
		issuer := "http://" + request.Host + "/pool"
		ok(json.NewEncoder(w).Encode(issuerMetadata{
			Issuer: issuer, Authorization: issuer + "/authorize", Token: issuer + "/token", ChallengeMethods: []string{"S256"},
		}))
	}))
	defer login.Close()
	r.server.SignIn.ClientID = "ours"

	r.bends[issuerDocument] = redirectTo(http.StatusFound, login.URL+"/login?next=x")
	equal(t, settingsIn(r.refusal().Advice), nil)

	r.bends[issuerDocument] = redirectTo(http.StatusMovedPermanently, login.URL+"/pool"+openIDMetadataPath)
	contains(t, r.refusal().Advice, `sign_in.issuer to "`+login.URL+`/pool"`)
	equal(t, asked.Load(), 0)

	r.server.SignIn.Issuer = login.URL + "/pool"
	contains(t, r.invite(r.alice, Request{}).Link, login.URL+"/pool/authorize?")
}

func TestAnIssuerThatChangesItsNameKeepsItsClient(t *testing.T) {
	r := newRig(t)
	r.server.SignIn.Issuer = "https://login.test"
	r.invite(r.alice, Request{})
	r.set(issuerDocument, "issuer", "https://login.test")
	r.invite(r.alice, Request{})
	equal(t, len(r.issuer.Ledger().Clients), 1)

	// The name alone does not carry the admin's secret to whoever claims it.
	r.server.SignIn.ClientID = "ours"
	r.invite(r.alice, Request{})
	moved := r.issuer.Origin + "/moved"
	r.set(resourceDocument, "authorization_servers", []string{moved})
	r.bends["oauth-authorization-server/moved"] = func(x *exchange) {
		x.status, x.raw = http.StatusOK, string(must(json.Marshal(issuerMetadata{
			Issuer: "https://login.test", Authorization: moved, Token: moved, ChallengeMethods: []string{"S256"},
		})))
	}
	equal(t, r.refusal().Reason, IssuerMoved)
}

func TestIssuerFits(t *testing.T) {
	const template = "https://login.test/{tenantid}/v2.0"
	for given, want := range map[string]bool{
		template:                       true,
		"https://login.test/9f2/v2.0":  true,
		"https://login.test/9f2/v2.0/": false,
		"https://login.test//v2.0":     false,
		"https://login.test/a/b/v2.0":  false,
		"https://other.test/9f2/v2.0":  false,
		"":                             false,
	} {
		if got := issuerFits(template, given); got != want {
			t.Errorf("%q: got %v", given, got)
		}
	}
}

func TestUnusableMetadataGivesNoGuessedLink(t *testing.T) {
	r := newRig(t)
	r.server.SignIn.ClientID = "ours"
	r.bare(`{"authorization_endpoint": "/auth/authorize", "token_endpoint": "/auth/token"}`)
	contains(t, r.refusal().Advice, "names no issuer")

	r.bare(`{"error": "not found"}`)
	contains(t, r.invite(r.alice, Request{}).Link, r.issuer.Origin+"/authorize?")

	delete(r.bends, resourceDocument)
	r.set(resourceDocument, "authorization_servers", nil)
	contains(t, r.refusal().Advice, "authorization_servers")
}

func TestARedirectIsNotAnOpenServer(t *testing.T) {
	r := newRig(t)
	const elsewhere = "https://elsewhere.test/mcp"
	problem := func(status int) Reason {
		r.bends["/mcp/"] = redirectTo(status, elsewhere+"?key=hush")
		return r.problem()
	}
	equal(t, problem(http.StatusTemporaryRedirect), ServerRedirects)
	contains(t, r.refusal().Advice, `"`+elsewhere+`"`)
	equal(t, problem(http.StatusFound), "") // To a login page, since the server has a sign-in.

	r.bare("{}")
	r.bends["/mcp/"] = func(x *exchange) {
		x.header.Del("WWW-Authenticate")
		redirectTo(http.StatusFound, elsewhere)(x)
	}
	equal(t, r.refusal().Reason, ServerRedirects)

	r.server.Headers = map[string]secret.String{"Authorization": secret.New("Bearer key")}
	equal(t, problem(http.StatusPermanentRedirect), ServerRedirects)
	delete(r.bends, "/mcp/")
	equal(t, r.problem(), KeyRefused)
}

func TestWithBasicTheCredentialsAreInTheHeaderAlone(t *testing.T) {
	r := newRig(t, demotest.AuthMethod(authBasic))
	g := r.signIn(r.alice)
	must(g.Renew(t.Context(), g.Peek()))
	equal(t, must(r.Disconnect(t.Context(), r.alice, "crm", ByUser)), Revoked)
	sent := append(r.requests("/token"), r.requests("/revoke")...)
	equal(t, len(sent), 3)
	for _, body := range sent {
		form := query("?" + body)
		equal(t, form.Has("client_id") || form.Has("client_secret"), false)
	}
}

func (r *rig) method() string { return r.signIn(r.alice).current.Load().Authority.Client.Method }

func TestAPublicClientThatIsRefusedAsksForASecret(t *testing.T) {
	r := newRig(t)
	r.answer(demotest.Registration, http.StatusBadRequest, `{"error":"invalid_client_metadata"}`)
	equal(t, r.method(), authPost)

	ok(r.ResetClient(t.Context(), r.server))
	r.set(issuerDocument, "token_endpoint_auth_methods_supported", []string{authNone, authBasic})
	r.answer(demotest.Registration, http.StatusBadRequest, `{"error":"invalid_client_metadata"}`)
	equal(t, r.method(), authBasic)
}

func TestAnIssuerThatSaysNoneAndNeedsItsSecret(t *testing.T) {
	r := newRig(t, demotest.AuthMethod(authPost))
	r.set("/register", "token_endpoint_auth_method", authNone)
	r.answer(demotest.TokenEndpoint, http.StatusUnauthorized, `{"error":"invalid_client"}`)
	equal(t, r.paste(r.alice, r.approve(r.alice)).NeedsNewLink, true)
	equal(t, r.method(), authPost)

	r = newRig(t, demotest.AuthMethod(authBasic))
	r.set("/register", "token_endpoint_auth_method", authPost)
	r.invite(r.alice, Request{})
	r.server.SignIn.AuthMethod = authBasic // It wins over the response, and over the client that there is.
	equal(t, r.method(), authBasic)
}

func TestARevocationThatFailsUnder200IsNotClaimed(t *testing.T) {
	r := newRig(t)
	r.signIn(r.alice)
	r.answer(demotest.Revocation, http.StatusOK, `{"ok":false,"error":"invalid_auth"}`)
	equal(t, must(r.Disconnect(t.Context(), r.alice, "crm", ByUser)), RevocationFailed)
}

func TestTokenFields(t *testing.T) {
	for body, want := range map[string][3]string{
		`{"ok":true,"user":{"access_token":"a","expires_in":5},"team":{"id":"T"}}`: {"a", "5", ""},
		`{"expires_in":5,"data":{"tokens":{"access_token":"a"}}}`:                  {"a", "5", ""},
		`{"access_token":"a","user":{"access_token":"b","expires_in":5}}`:          {"a", "", ""},
		`{"user":{"access_token":"a"},"bot":{"access_token":"b"}}`:                 {"", "", ""},
		`{"code":400,"error_code":"token_not_found"}`:                              {"", "", "token_not_found"},
		`{"error":{"type":"invalid_grant","code":190}}`:                            {"", "", "invalid_grant"},
		`{"access_token":"a","error_code":0}`:                                      {"a", "", ""},
	} {
		fields := tokenFields([]byte(body))
		if got := [3]string{fields["access_token"], fields["expires_in"], fields["error"]}; got != want {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
}

func TestOmitResource(t *testing.T) {
	r := newRig(t)
	r.answer(demotest.TokenEndpoint, http.StatusBadRequest, `{"error":"invalid_target"}`)
	c := r.paste(r.alice, r.approve(r.alice))
	equal(t, []bool{c.NeedsAdmin, c.NeedsNewLink}, []bool{true, false})
	equal(t, r.advised(), []string{"omit_resource"})
	equal(t, settingsIn(r.log.String()), []string{"omit_resource"})

	r.server.SignIn.OmitResource = true
	equal(t, r.advised(), nil)
	invitation := r.invite(r.alice, Request{})
	equal(t, string(invitation.Waiting), "call")
	equal(t, query(invitation.Link).Has("resource"), false)

	for range 2 {
		r.answer(demotest.TokenEndpoint, http.StatusOK, `{"access_token":"a","refresh_token":"r"}`)
	}
	response := must(demotest.Approve(invitation.Link+"&resource="+url.QueryEscape(r.server.URL), "alice"))
	equal(t, r.paste(r.alice, response).Verdict, SignedIn)
	must(r.grant().Renew(t.Context(), r.grant().Peek()))
	for i, want := range []bool{true, false, false} {
		equal(t, query("?"+r.requests("/token")[i]).Has("resource"), want)
	}
}

func TestProbeRepeatsWhatOnlyARequestShows(t *testing.T) {
	r := newRig(t)
	r.server.SignIn.Route = "address_bar"
	r.answer(demotest.Registration, http.StatusBadRequest, `{"error":"invalid_redirect_uri"}`)
	equal(t, r.refusal().Reason, NoClient)
	equal(t, r.advised(), []string{"client_id", "client_secret"})

	g := r.signIn(r.alice)
	equal(t, r.advised(), nil)
	r.answer(demotest.Refresh, http.StatusBadRequest, `{"error":"invalid_target"}`)
	equal(t, errors.Is(second(g.Renew(t.Context(), g.Peek())), ErrSignInNeeded), true)
	equal(t, r.advised(), []string{"omit_resource_on_refresh"})

	r.server.SignIn.Route = ""
	equal(t, r.paste(r.alice, alter(r.approve(r.alice), "iss", "")).Verdict, WrongIssuer)
	equal(t, r.advised(), []string{"allow_missing_iss"})
}

func TestAResponseMayNameItsTenant(t *testing.T) {
	r := newRig(t)
	r.server.SignIn.Issuer = r.issuer.Origin + "/{tenantid}"
	r.set(issuerDocument, "issuer", r.server.SignIn.Issuer)
	r.signIn(r.alice)

	r.server.SignIn.Issuer = r.issuer.Origin + "/ours"
	equal(t, r.paste(r.alice, r.approve(r.alice)).Verdict, WrongIssuer)
}

func TestPromptGoesWithOfflineAccess(t *testing.T) {
	r := newRig(t)
	r.server.SignIn.Parameters = map[string]string{"access_type": "offline"}
	equal(t, query(r.invite(r.alice, Request{}).Link).Get("prompt"), "consent")
	r.server.SignIn.Parameters["prompt"] = ""
	equal(t, query(r.invite(r.alice, Request{}).Link).Has("prompt"), false)
}

func TestATokenEndpointThatRedirectsGetsNoFreshLink(t *testing.T) {
	r := newRig(t)
	r.bends["/token"] = redirectTo(http.StatusTemporaryRedirect, r.issuer.Origin+"/elsewhere")
	c := r.paste(r.alice, r.approve(r.alice))
	equal(t, c, Completion{Verdict: Refused, Server: "crm", Resume: []byte("call"), Cause: TokenAddress})
	contains(t, r.Probe(t.Context(), r.server).Advice[0], adviseTokenEndpoint)
	equal(t, len(r.requests("/elsewhere")), 0)
}

func TestDoctorExplainsARefusalInTheIssuersOwnWords(t *testing.T) {
	const invalid = `{"error":"invalid_request","error_description":"%s"}`
	for body, want := range map[string]string{
		fmt.Sprintf(invalid, "The 'resource' request parameter is not supported."): adviseOmitResource,
		fmt.Sprintf(invalid, "client_secret is missing."):                          adviseClient,
		fmt.Sprintf(invalid, "Try another tenant."):                                `"invalid_request Try another tenant."`,
		`{"error":"incorrect_client_credentials"}`:                                 adviseClient,
		`{"ok":true}`: `"no_access_token"`,
	} {
		r := newRig(t)
		r.server.SignIn.ClientID = query(r.invite(r.alice, Request{}).Link).Get("client_id")
		r.bends["/token"] = func(x *exchange) { x.raw = body }
		equal(t, r.paste(r.alice, r.approve(r.alice)).Verdict, Refused)
		contains(t, strings.Join(r.Probe(t.Context(), r.server).Advice, " "), want)
	}
}

func TestARefreshAnsweredWithoutATokenIsARefusal(t *testing.T) {
	r := newRig(t)
	g := r.signIn(r.alice)
	r.bends["/token"] = func(x *exchange) { x.raw = `{"ok":false,"message":"The session is over."}` }
	_, err := g.Renew(t.Context(), g.Peek())
	equal(t, errors.Is(err, ErrSignInNeeded), true)
	equal(t, len(r.requests("/token")), 2) // The exchange, and one refresh.
}

func TestTokenFieldsInCamelCase(t *testing.T) {
	fields := tokenFields([]byte(`{"data":{"accessToken":"a","RefreshToken":"r","expiresIn":60}}`))
	equal(t, []string{fields["access_token"], fields["refresh_token"], fields["expires_in"]}, []string{"a", "r", "60"})
}
