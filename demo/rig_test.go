package demo_test

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"

	"valet/demo/demotest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func want[T comparable](t *testing.T, what string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Errorf("%s: got %v, want %v", what, got, wanted)
	}
}

func wantText(t *testing.T, got, part string) {
	t.Helper()
	if !strings.Contains(got, part) {
		t.Errorf("got %s, want %s in it", got, part)
	}
}

type answer struct {
	status int
	header http.Header
	body   string
}

func (a answer) field(name string) string {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal([]byte(a.body), &fields) // Anything else has no fields.
	return strings.Trim(string(fields[name]), `"`)
}

// send makes a request. headers alternates names and values.
func send(method, address, body string, headers ...string) answer {
	request := must(http.NewRequest(method, address, strings.NewReader(body)))
	for n := 0; n < len(headers); n += 2 {
		request.Header.Set(headers[n], headers[n+1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		panic(err)
	}
	defer response.Body.Close()
	return answer{response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))}
}

func post(s *demotest.Server, token, body string, headers ...string) answer {
	headers = append([]string{"Content-Type", "application/json", "Accept", "application/json, text/event-stream"}, headers...)
	if token != "" {
		headers = append(headers, "Authorization", "Bearer "+token)
	}
	return send(http.MethodPost, s.URL(), body, headers...)
}

const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25"}}`

// agent is an OAuth client that can be made to misbehave, with a server and a clock of its own.
type agent struct {
	*demotest.Server
	skipped atomic.Int64

	metadata                     answer
	id, secret, method, redirect string
}

var verifier = strings.Repeat("v", 43)

func newAgent(t *testing.T, method string) *agent {
	a := &agent{method: method}
	start := time.Now()
	a.Server = demotest.New(demotest.Clock(func() time.Time { return start.Add(time.Duration(a.skipped.Load())) }))
	t.Cleanup(a.Close)
	a.register("/.well-known/oauth-authorization-server/mcp", a.Origin+"/agents/callback/")
	return a
}

func (a *agent) register(metadataPath, redirect string) {
	a.metadata, a.redirect = send(http.MethodGet, a.Origin+metadataPath, ""), redirect
	registration := send(http.MethodPost, a.metadata.field("registration_endpoint"), fmt.Sprintf(
		`{"client_name":"<b>Valet</b>","redirect_uris":[%q],"token_endpoint_auth_method":%q}`, redirect, a.method))
	a.id, a.secret = registration.field("client_id"), registration.field("client_secret")
}

func (a *agent) skip(d time.Duration) { a.skipped.Add(int64(d)) }

func (a *agent) link(changes url.Values) string {
	query := url.Values{
		"response_type": {"code"}, "client_id": {a.id}, "redirect_uri": {a.redirect}, "state": {"s"}, "resource": {a.URL()},
		"code_challenge": {oauth2.S256ChallengeFromVerifier(verifier)}, "code_challenge_method": {"S256"},
	}
	maps.Copy(query, changes)
	return a.metadata.field("authorization_endpoint") + "?" + query.Encode()
}

func (a *agent) code(person string) string {
	return answer{body: must(a.Approve(a.link(nil), person))}.field("code")
}

func (a *agent) submit(endpoint string, form url.Values) answer {
	request := http.Request{Header: http.Header{}}
	if a.method == "client_secret_basic" {
		request.SetBasicAuth(a.id, a.secret)
	} else {
		form.Set("client_id", a.id)
		form.Set("client_secret", a.secret)
	}
	return send(http.MethodPost, a.metadata.field(endpoint), form.Encode(),
		"Content-Type", "application/x-www-form-urlencoded", "Authorization", request.Header.Get("Authorization"))
}

func (a *agent) exchange(code string, changes url.Values) answer {
	form := url.Values{
		"grant_type": {"authorization_code"}, "code": {code}, "code_verifier": {verifier}, "redirect_uri": {a.redirect}, "resource": {a.URL()},
	}
	maps.Copy(form, changes)
	return a.submit("token_endpoint", form)
}

func (a *agent) signIn(person string) answer { return a.exchange(a.code(person), nil) }

func (a *agent) refresh(tokens answer) answer {
	return a.submit("token_endpoint", url.Values{
		"grant_type": {"refresh_token"}, "refresh_token": {tokens.field("refresh_token")}, "resource": {a.URL()},
	})
}

func (a *agent) works(tokens answer) bool {
	return post(a.Server, tokens.field("access_token"), initialize).status == http.StatusOK
}

// connect opens a session with the official SDK's client.
func connect(t *testing.T, s *demotest.Server, person string, options *mcp.ClientOptions) *mcp.ClientSession {
	client := oauth2.NewClient(t.Context(), oauth2.StaticTokenSource(&oauth2.Token{AccessToken: s.Token(person)}))
	session := must(mcp.NewClient(&mcp.Implementation{Name: "test"}, options).
		Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: s.URL(), HTTPClient: client}, nil))
	t.Cleanup(func() { _ = session.Close() })
	return session
}

// call returns a result's text, or the error's.
func call(t *testing.T, session *mcp.ClientSession, tool, arguments string) string {
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{
		Name: tool, Arguments: json.RawMessage(arguments), Meta: mcp.Meta{"progressToken": "p"},
	})
	if err != nil {
		return "error: " + err.Error()
	}
	return result.Content[0].(*mcp.TextContent).Text
}
