package oauthflow

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"valet/internal/config"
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

// requestTokens sends one grant, once. Only x/oauth2's client credentials source can send
// `resource` on a refresh, so both grants go through it, under their own grant_type.
func (f *Flow) requestTokens(ctx context.Context, a authority, timeout time.Duration, form url.Values) (issued, error) {
	source := clientcredentials.Config{
		ClientID: a.Client.ID, ClientSecret: a.Client.Secret.Reveal(),
		TokenURL: a.Token, EndpointParams: form,
		AuthStyle: oauth2.AuthStyleInParams, // Left unset, it would probe, and so send the grant twice.
	}
	if a.Client.Method == authBasic {
		source.AuthStyle = oauth2.AuthStyleInHeader
	}
	if form.Get("resource") == "" {
		form.Del("resource")
	}
	client := withoutRedirects(f.o.HTTP(a.ServerURL))
	client.Transport = tidyTokens{client.Transport}
	ctx, cancel := context.WithTimeout(context.WithValue(ctx, oauth2.HTTPClient, client), timeout)
	defer cancel()

	sentAt := f.o.Now()
	token, err := source.Token(ctx)
	if failure, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return issued{}, &refusal{failure.Response.StatusCode, errorCode(failure.ErrorCode), failure.ErrorDescription}
	} else if err != nil {
		return issued{}, cause(err)
	}
	return f.readTokens(token, sentAt), nil
}

// stored is a secret inside a record that is about to be sealed. Unlike its parent it survives
// JSON encoding; it still cannot be printed.
type stored struct{ secret.String }

func (s stored) MarshalText() ([]byte, error) { return []byte(s.Reveal()), nil }

func keep(value string) stored { return stored{secret.New(value)} }
