package oauthflow

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"valet/internal/config"
	"valet/internal/safehttp"
	"valet/internal/secret"
)

// authority is where a sign-in is made and renewed, and as which client. An attempt hands
// it on to its grant, so neither depends on what is published or registered later.
type authority struct {
	ServerURL  string
	Resource   string // As published, byte for byte. Empty under omit_resource.
	Issuer     string
	Token      string
	Revocation string `json:",omitzero"`
	Client     client
}

// withSettings takes up a secret, or a way to send it, that the admin has changed since the sign-in.
func (a authority) withSettings(server *config.Server) authority {
	if server == nil || a.Client.Source != Configured || a.Client.ID != server.SignIn.ClientID {
		return a
	}
	a.Client.Method = cmp.Or(server.SignIn.AuthMethod, a.Client.Method)
	a.Client.Secret = stored{server.SignIn.ClientSecret}
	if server.SignIn.AuthMethod == authNone {
		a.Client.Secret = stored{}
	}
	return a
}

// refreshResource is the `resource` to send on a refresh, or "".
func (a authority) refreshResource(settings config.SignIn) string {
	if settings.OmitResource || settings.OmitResourceOnRefresh {
		return ""
	}
	return a.Resource
}

// authStyle is never left unset: x/oauth2 would probe, and so send a grant twice.
func (c client) authStyle() oauth2.AuthStyle {
	if c.Method == authBasic {
		return oauth2.AuthStyleInHeader
	}
	return oauth2.AuthStyleInParams
}

func (a *attempt) oauthConfig() *oauth2.Config {
	c := a.Authority.Client
	return &oauth2.Config{
		ClientID: c.ID, ClientSecret: c.Secret.Reveal(), RedirectURL: a.Redirect, Scopes: a.Scopes,
		Endpoint: oauth2.Endpoint{TokenURL: a.Authority.Token, AuthStyle: c.authStyle()},
	}
}

// exchangeCode sends the code, once.
func (f *Flow) exchangeCode(ctx context.Context, a *attempt, code string) (issued, error) {
	options := []oauth2.AuthCodeOption{oauth2.VerifierOption(a.Verifier.Reveal())}
	if a.Authority.Resource != "" {
		options = append(options, oauth2.SetAuthURLParam("resource", a.Authority.Resource))
	}
	return f.requestTokens(ctx, a.Authority, requestTimeout, func(ctx context.Context) (*oauth2.Token, error) {
		return a.oauthConfig().Exchange(ctx, code, options...)
	})
}

// sendRefresh sends c's refresh token, once. Of x/oauth2's token sources, only that for client credentials
// can add `resource`, so the refresh goes through it under its own grant_type.
func (f *Flow) sendRefresh(ctx context.Context, c *connection, server *config.Server) (issued, error) {
	a := c.Authority.withSettings(server)
	source := clientcredentials.Config{
		ClientID: a.Client.ID, ClientSecret: a.Client.Secret.Reveal(),
		TokenURL: a.Token, AuthStyle: a.Client.authStyle(),
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {c.Refresh.Reveal()}},
	}
	if resource := a.refreshResource(server.SignIn); resource != "" {
		source.EndpointParams.Set("resource", resource)
	}
	return f.requestTokens(ctx, a, refreshTimeout, source.Token)
}

// requestTokens has x/oauth2 make a request, and reads the issuer's answer as it came. Over a lifetime
// of 300.0, x/oauth2 would drop the whole of it, and with it a rotated refresh token.
func (f *Flow) requestTokens(
	ctx context.Context, a authority, timeout time.Duration, request func(context.Context) (*oauth2.Token, error),
) (issued, error) {
	client := withoutRedirects(f.o.HTTP(a.ServerURL))
	last := &recorder{next: cmp.Or(client.Transport, http.DefaultTransport)}
	client.Transport = last
	ctx, cancel := context.WithTimeout(context.WithValue(ctx, oauth2.HTTPClient, client), timeout)
	defer cancel()
	sentAt := f.o.Now()
	if _, err := request(ctx); last.reply == nil {
		return issued{}, safehttp.WithoutAddress(err)
	}
	return f.readTokens(*last.reply, sentAt)
}

// recorder asks for JSON, and keeps the answer if all of it arrives.
type recorder struct {
	next  http.RoundTripper
	reply *httpReply
}

func (r *recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Accept", "application/json")
	response, err := r.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxDocument))
	if err != nil {
		return nil, err
	}
	r.reply, response.Body = &httpReply{status: response.StatusCode, body: body}, io.NopCloser(bytes.NewReader(body))
	return response, nil
}

// stored is a secret inside a record that is about to be sealed. Unlike its parent it survives
// JSON encoding; it still cannot be printed.
type stored struct{ secret.String }

func (s stored) MarshalText() ([]byte, error) { return []byte(s.Reveal()), nil }

func newStored(value string) stored { return stored{secret.New(value)} }
