//go:build integration

package servers_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"valet/demo/demotest"
	"valet/e2e/servers"
)

// These tests use none of Valet's client code, so they tell a broken server from a broken client.

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// client is a registration at an MCP server's issuer, with one attempt to sign in.
type client struct {
	oauth2.Config
	resource, revocation, verifier string
}

func register(t *testing.T, resource, redirectURI string, scopes ...string) client {
	t.Helper()
	metadataURL := strings.Replace(resource, "/mcp", "/.well-known/oauth-protected-resource/mcp", 1)
	issuer := must(oauthex.GetProtectedResourceMetadata(t.Context(), metadataURL, resource, nil)).AuthorizationServers[0]
	address := must(url.Parse(issuer))
	address.Path = "/.well-known/oauth-authorization-server" + address.Path
	metadata := must(oauthex.GetAuthServerMeta(t.Context(), address.String(), issuer, nil))
	registration := must(oauthex.RegisterClient(t.Context(), metadata.RegistrationEndpoint, &oauthex.ClientRegistrationMetadata{
		ClientName: "Valet", RedirectURIs: []string{redirectURI}, TokenEndpointAuthMethod: "none",
		GrantTypes: []string{"authorization_code", "refresh_token"},
	}, nil))
	return client{oauth2.Config{
		ClientID: registration.ClientID, RedirectURL: redirectURI, Scopes: scopes,
		Endpoint: oauth2.Endpoint{AuthURL: metadata.AuthorizationEndpoint, TokenURL: metadata.TokenEndpoint, AuthStyle: oauth2.AuthStyleInParams},
	}, resource, metadata.RevocationEndpoint, oauth2.GenerateVerifier()}
}

func (c client) link() string {
	return c.AuthCodeURL("state", oauth2.S256ChallengeOption(c.verifier),
		oauth2.SetAuthURLParam("resource", c.resource), oauth2.SetAuthURLParam("prompt", "consent"))
}

func (c client) exchange(t *testing.T, paste string) *oauth2.Token {
	t.Helper()
	var response struct{ Code string }
	if json.Unmarshal([]byte(paste), &response) != nil {
		response.Code = must(url.Parse(paste)).Query().Get("code")
	}
	if response.Code == "" {
		t.Fatalf("no code in %s", paste)
	}
	return must(c.Exchange(t.Context(), response.Code, oauth2.VerifierOption(c.verifier), oauth2.SetAuthURLParam("resource", c.resource)))
}

func (c client) post(endpoint string, form url.Values) (token oauth2.Token, status int) {
	form.Set("client_id", c.ClientID)
	response := must(http.PostForm(endpoint, form)) //nolint:bodyclose // Closed on the next line.
	defer response.Body.Close()
	_ = json.NewDecoder(response.Body).Decode(&token) // A revocation has no body.
	return token, response.StatusCode
}

func (c client) refresh(token string) (oauth2.Token, int) {
	return c.post(c.Endpoint.TokenURL, url.Values{"grant_type": {"refresh_token"}, "refresh_token": {token}, "resource": {c.resource}})
}

func call(t *testing.T, endpoint string, token *oauth2.Token, tool, arguments string) string {
	t.Helper()
	transport := &mcp.StreamableClientTransport{Endpoint: endpoint, DisableStandaloneSSE: true}
	if token != nil {
		transport.HTTPClient = oauth2.NewClient(t.Context(), oauth2.StaticTokenSource(token))
	}
	session := must(mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil))
	defer session.Close()
	result := must(session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)}))
	return result.Content[0].(*mcp.TextContent).Text
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("got %s, want %s in it", got, want)
	}
}

// signInRefreshRevoke takes a grant through its life, and calls use with the refreshed token.
func signInRefreshRevoke(t *testing.T, server *servers.Protected, c client, use func(*oauth2.Token)) {
	t.Helper()
	first := c.exchange(t, must(server.Approve(c.link(), "alice")))
	second, status := c.refresh(first.RefreshToken)
	if status != http.StatusOK || second.RefreshToken == first.RefreshToken || second.ExpiresIn != 120 {
		t.Fatalf("the refresh answered %d, for %d s; want a rotation, for 120 s", status, second.ExpiresIn)
	}
	use(&second)
	c.post(c.revocation, url.Values{"token": {second.RefreshToken}, "token_type_hint": {"refresh_token"}, "client_secret": {""}})
	if got, want := server.Counts(t), (servers.Counts{Exchanges: 1, Refreshes: 1, Revocations: 1}); got != want {
		t.Errorf("counts are %+v, want %+v", got, want)
	}
	if _, status := c.refresh(second.RefreshToken); status == http.StatusOK {
		t.Error("a revoked token was refreshed")
	}
}

func returnPage(resource string) string {
	return strings.TrimSuffix(resource, "/mcp/") + "/agents/callback/"
}

func TestOIDC(t *testing.T) {
	server := servers.OIDC(t, 2*time.Minute)
	c := register(t, server.URL, "http://localhost:1/callback", "notes", "offline_access")
	signInRefreshRevoke(t, server, c, func(token *oauth2.Token) {
		wantText(t, call(t, server.URL, token, "whoami", `{}`), "alice")
		call(t, server.URL, token, "add_note", `{"text":"milk"}`)
		wantText(t, call(t, server.URL, token, "list_notes", `{}`), `["milk"]`)
	})
}

func TestFastMCP(t *testing.T) {
	server := servers.FastMCP(t, 2*time.Minute)
	signInRefreshRevoke(t, server, register(t, server.URL, returnPage(server.URL), "crm"), func(token *oauth2.Token) {
		wantText(t, call(t, server.URL, token, "get_fundraising_context", `{}`), "Alice")
		wantText(t, call(t, server.URL, token, "add_note", `{"investor":"Kestrel","note":"Met"}`), "applied")
		wantText(t, call(t, server.URL, token, "list_notes", `{}`), "Kestrel")
	})
}

func TestEverything(t *testing.T) {
	wantText(t, call(t, servers.Everything(t), nil, "echo", `{"message":"hello"}`), "hello")
}

func TestChromiumCopiesTheSampleResponse(t *testing.T) {
	server := demotest.Start(t)
	c := register(t, server.URL(), returnPage(server.URL()), "crm")
	ctx := servers.Chromium(t)
	step := func(screenshot string, actions ...chromedp.Action[chromedp.Void]) {
		t.Helper()
		if err := chromedp.Do(ctx, actions...); err != nil {
			t.Fatal(err)
		}
		servers.Screenshot(ctx, t, screenshot)
	}
	step("consent", chromedp.Navigate(c.link()), chromedp.WaitVisible(chromedp.CSS("#allow")))
	step("return", chromedp.Click(chromedp.CSS("#allow")), chromedp.Click(chromedp.CSS("#copy")), chromedp.WaitReady(chromedp.CSS("#status:not(:empty)")))
	wantText(t, must(chromedp.Run(ctx, chromedp.Text(chromedp.CSS("#status")))), "Copied")
	token := c.exchange(t, servers.Clipboard(ctx, t))
	wantText(t, call(t, server.URL(), token, "get_fundraising_context", `{}`), "Alice")
}
