package oauthflow

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"valet/demo/demotest"
	"valet/internal/secret"
	"valet/storage/storagetest"
)

func (r *rig) refusal() *DiscoveryError {
	r.t.Helper()
	_, err := r.Begin(r.t.Context(), r.alice, r.server, Request{})
	failure, is := errors.AsType[*DiscoveryError](err)
	if !is {
		r.t.Fatalf("got %v, want a DiscoveryError", err)
	}
	return failure
}

func (r *rig) hide(path string) { r.bends[path] = func(x *exchange) { x.status = http.StatusNotFound } }

func TestMissesLeadToTheNextCandidate(t *testing.T) {
	r := newRig(t)
	var metadata map[string]any
	r.bends["/mcp/"] = func(x *exchange) { x.header.Del("WWW-Authenticate") }
	r.bends[issuerDocument] = func(x *exchange) { metadata, x.raw = x.body, "<html>" }
	contains(t, r.refusal().Error(), "/.well-known/openid-configuration/mcp: HTTP 404")

	r.bends["/mcp/.well-known/openid-configuration"] = func(x *exchange) { x.status, x.body = http.StatusOK, metadata }
	r.signIn(r.alice)
}

func TestDiscoveryRefuses(t *testing.T) {
	r := newRig(t)
	for _, c := range []struct {
		path, field string
		value       any
		reason      Reason
	}{
		{resourceDocument, "resource", r.issuer.Origin + "/other", OtherResource},
		{resourceDocument, "resource", r.issuer.Origin + "/mc", OtherResource},
		{issuerDocument, "issuer", r.issuer.Origin + "/other", OtherIssuer},
		{issuerDocument, "code_challenge_methods_supported", []string{"plain"}, NoPKCE},
		{issuerDocument, "authorization_endpoint", "javascript:alert(1)", IssuerInsecure},
		{issuerDocument, "authorization_endpoint", r.issuer.Origin + "/a\nReply yes", IssuerInsecure},
		{issuerDocument, "registration_endpoint", nil, NoClient},
		{"/register", "token_endpoint_auth_method", "private_key_jwt", ClientUnsupported},
	} {
		clear(r.bends)
		r.hide("oauth-protected-resource")
		r.hide("oauth-protected-resource/mcp")
		r.set(c.path, c.field, c.value)
		equal(t, r.refusal().Reason, c.reason)
	}
}

func TestAnOutageIsRetriedAndThenNamed(t *testing.T) {
	r := newRig(t)
	r.issuer.Inject(demotest.Discovery, 1, demotest.Status(http.StatusBadGateway))
	r.invite(r.alice, Request{})
	r.issuer.Inject(demotest.Discovery, demotest.Always, demotest.Status(http.StatusInternalServerError))
	failure := r.refusal()
	equal(t, failure.Status, 500)
	equal(t, failure.Reason, NotAnswering)
}

func TestPublishedSpellingsAreKept(t *testing.T) {
	r := newRig(t)
	r.set(resourceDocument, "authorization_servers", []string{r.issuer.Origin + "/mcp/"})
	r.set(issuerDocument, "scopes_supported", "not a list")
	r.signIn(r.alice)
	for _, resource := range []string{r.issuer.Origin, r.issuer.Origin + "/", r.issuer.Origin + "/mcp"} {
		r.set(resourceDocument, "resource", resource)
		equal(t, query(r.invite(r.alice, Request{}).Link).Get("resource"), resource)
	}
	equal(t, covers("https://MCP.test:443/", must(url.Parse("https://mcp.test/mcp"))), true)
}

func TestMetadataOnTheServersHostMustBePinned(t *testing.T) {
	r := newRig(t, demotest.Studio())
	r.server.SignIn.ReturnPage = ""
	contains(t, r.refusal().Advice, "sign_in.issuer_metadata to /.well-known/oauth-authorization-server.")

	r.server.SignIn.IssuerMetadata = "/.well-known/oauth-authorization-server"
	equal(t, r.invite(r.alice, Request{}).Route, AddressBar)
	r.signIn(r.alice)
	equal(t, must(r.Disconnect(t.Context(), r.alice, "crm", ByUser)), NotOffered)

	r.set("oauth-authorization-server", "token_endpoint", r.issuer.Origin+"/token")
	contains(t, r.refusal().Error(), "not on the issuer's origin")
}

func TestServersWithoutResourceMetadata(t *testing.T) {
	r := newRig(t)
	r.hide(resourceDocument)
	r.hide("oauth-protected-resource")
	r.hide("oauth-protected-resource/mcp")
	r.server.SignIn.ClientID = "ours"
	equal(t, strings.HasPrefix(r.invite(r.alice, Request{}).Link, r.issuer.Origin+"/authorize?"), true)

	r.server.SignIn.ClientID = ""
	r.bends["/mcp/"] = func(x *exchange) { x.status, x.header = http.StatusOK, nil }
	equal(t, second(r.Begin(t.Context(), r.alice, r.server, Request{})), ErrNoSignIn)
	equal(t, r.Probe(t.Context(), r.server).NoSignIn, true)

	delete(r.bends, resourceDocument)
	equal(t, r.invite(r.alice, Request{}).Route, ReturnPage) // Metadata alone calls for a sign-in.

	r.server.Headers = map[string]secret.String{"authorization": secret.New("Bearer key")}
	equal(t, second(r.Begin(t.Context(), r.alice, r.server, Request{})), ErrNoSignIn)
}

func TestScopesAndParameters(t *testing.T) {
	r := newRig(t)
	r.server.SignIn.ClientID = "ours"
	link := func(challenge string) url.Values {
		return query(r.invite(r.alice, Request{Challenge: []string{challenge}}).Link)
	}
	r.set(resourceDocument, "scopes_supported", nil)
	equal(t, link("Bearer").Has("scope"), false)
	r.set(resourceDocument, "scopes_supported", []string{"a", "b"})
	equal(t, link("Bearer").Get("scope"), "a b")
	r.server.SignIn.Scopes = []string{"b"}
	equal(t, link("Bearer").Get("scope"), "b")
	equal(t, link(`Bearer scope="c"`).Get("scope"), "c")
	equal(t, link("Bearer").Has("prompt"), false)

	r.set(issuerDocument, "scopes_supported", []string{offlineAccess})
	r.server.SignIn.Parameters = map[string]string{"access_type": "offline", "code_challenge_method": "plain"}
	address := r.invite(r.alice, Request{Challenge: []string{"Bearer"}}).Link
	for _, part := range []string{"scope=b%20offline_access", "prompt=consent", "access_type=offline", "code_challenge_method=S256"} {
		contains(t, address, part)
	}
}

func TestOneRegistrationServesEveryoneUntilItIsUnfit(t *testing.T) {
	r := newRig(t, demotest.AuthMethod(authPost))
	r.set("/register", "client_secret_expires_at", r.now().Add(2*time.Hour).Unix())
	var links sync.WaitGroup
	for _, name := range []string{"bob", "carol", "dave"} {
		user := storagetest.AddUser(t, r.db, "console:"+name)
		links.Go(func() { r.invite(user, Request{}) })
	}
	links.Wait()
	r.signIn(r.alice)
	equal(t, r.issuer.Ledger().Clients, []string{"Valet"})

	clear(r.bends)
	for n, change := range []func(){
		func() { r.wait(2 * time.Hour) },
		func() { ok(r.ResetClient(t.Context(), r.server)) },
		func() { r.config.Name = "Jeeves" },
	} {
		change()
		r.invite(r.alice, Request{})
		r.invite(r.alice, Request{})
		equal(t, len(r.issuer.Ledger().Clients), n+2)
	}
	equal(t, r.works(), true) // On its own, first client.
}

func TestASecretWithoutAMethodIsUsed(t *testing.T) {
	r := newRig(t, demotest.AuthMethod(authBasic))
	r.set("/register", "token_endpoint_auth_method", nil)
	r.signIn(r.alice)
}

func TestARefusedRedirectFallsToTheNextRoute(t *testing.T) {
	r := newRig(t)
	r.config.PublicURL = "https://bot.test"
	equal(t, r.Probe(t.Context(), r.server).Route, Callback)
	r.answer(demotest.Registration, http.StatusInternalServerError, "")
	equal(t, r.refusal().Reason, NotAnswering)

	r.answer(demotest.Registration, http.StatusBadRequest, `{"error":"invalid_redirect_uri"}`)
	equal(t, r.invite(r.alice, Request{}).Route, ReturnPage)
	equal(t, r.invite(r.alice, Request{}).Route, ReturnPage)
	equal(t, r.Probe(t.Context(), r.server).Route, ReturnPage)
	equal(t, len(r.requests("/register")), 3)

	r.server.SignIn.Route = "address_bar"
	r.answer(demotest.Registration, http.StatusForbidden, "") // As a public client,
	r.answer(demotest.Registration, http.StatusForbidden, "") // and with a secret.
	contains(t, r.refusal().Advice, loopbackRedirect)
	equal(t, r.invite(r.alice, Request{}).Route, AddressBar)
}

func TestClientsThatNeedNoRegistration(t *testing.T) {
	r := newRig(t)
	r.config.PublicURL = "https://bot.test"
	r.set(issuerDocument, "client_id_metadata_document_supported", true)
	equal(t, query(r.invite(r.alice, Request{}).Link).Get("client_id"), "https://bot.test/client-metadata.json")

	r.server.SignIn.ClientID, r.server.SignIn.ClientSecret = "ours", secret.New("hush")
	equal(t, query(r.invite(r.alice, Request{}).Link).Get("client_id"), "ours")

	// The admin's secret does not follow the server to another issuer unless they say so.
	moved := r.issuer.Origin + "/moved"
	r.set(resourceDocument, "authorization_servers", []string{moved})
	r.bends["oauth-authorization-server/moved"] = func(x *exchange) {
		x.status, x.body = http.StatusOK, map[string]any{
			"issuer": moved, "authorization_endpoint": moved, "token_endpoint": moved, "code_challenge_methods_supported": []string{"S256"},
		}
	}
	contains(t, r.refusal().Advice, "bot servers reset crm")
	ok(r.ResetClient(t.Context(), r.server))
	contains(t, r.invite(r.alice, Request{}).Link, moved)
	equal(t, len(r.requests("/register")), 0)
}

func TestProbeChangesNothing(t *testing.T) {
	r := newRig(t)
	report := New(nil, r.o).Probe(t.Context(), r.server)
	equal(t, []string{string(r.problem()), report.Issuer, report.RedirectURI, string(report.Registration)},
		[]string{"", r.issuer.Origin + "/mcp", r.issuer.Origin + "/agents/callback/", string(Registered)})
	equal(t, []int{len(report.Steps), len(r.issuer.Ledger().Clients), r.issuer.Ledger().ConsentViews}, []int{3, 0, 0})
	equal(t, report.Date.IsZero(), false)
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
