package oauthflow

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"valet/internal/config"
	"valet/storage"
)

// Ways to authenticate at the token endpoint.
const (
	authNone  = "none"
	authBasic = "client_secret_basic"
	authPost  = "client_secret_post"
)

// ClientSource says how the bot comes by its client id at an issuer.
type ClientSource string

// The sources, in order of preference.
const (
	Configured ClientSource = "configured client"
	Document   ClientSource = "client id metadata document"
	Registered ClientSource = "dynamic registration"
)

// client is the bot's identity at an issuer.
type client struct {
	Source       ClientSource
	ID           string
	Secret       stored `json:",omitzero"`
	Method       string
	Registration string `json:",omitzero"` // The id of the record that it came from.
}

// ClientMetadata describes the bot to an issuer, as in RFC 7591.
type ClientMetadata struct {
	ClientID        string   `json:"client_id,omitempty"`
	Name            string   `json:"client_name"`
	RedirectURIs    []string `json:"redirect_uris"`
	GrantTypes      []string `json:"grant_types"`
	ResponseTypes   []string `json:"response_types"`
	AuthMethod      string   `json:"token_endpoint_auth_method"`
	ApplicationType string   `json:"application_type,omitempty"`
	Scope           string   `json:"scope,omitempty"`
}

// ClientDocument is what the bot publishes at ClientDocumentPath. It lists no server's return page:
// every issuer reads the same document, and would let that server receive its codes.
func ClientDocument(c *config.Config) ClientMetadata {
	return ClientMetadata{
		ClientID: c.PublicURL + ClientDocumentPath, Name: c.Name,
		RedirectURIs: []string{c.PublicURL + CallbackPath, loopbackRedirect},
		GrantTypes:   []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		AuthMethod: authNone,
	}
}

// sourceFor says where a client for a route would come from, or "" if from nowhere.
func sourceFor(c *config.Config, server *config.Server, issuer *issuerMetadata, route Route) ClientSource {
	switch {
	case server.SignIn.ClientID != "":
		return Configured
	case issuer.takesDocuments() && strings.HasPrefix(c.PublicURL, "https://") && route != ReturnPage:
		return Document
	case issuer.Registration != "":
		return Registered
	}
	return ""
}

// errRouteRefused means that the issuer will not register a redirect URI.
var errRouteRefused = errors.New("the redirect URI was refused")

// chooseClient finds the first route for which the issuer has or gives a client.
func (f *Flow) chooseClient(
	ctx context.Context, e *explorer, d *discovery, scopes []string,
) (returnRoute, client, error) {
	c := f.o.Config()
	routes := routesFor(c, e.server)
	for _, w := range routes {
		switch sourceFor(c, e.server, &d.issuer, w.route) {
		case Configured:
			chosen, err := f.configuredClient(ctx, e, &d.issuer)
			return w, chosen, err
		case Document:
			return w, client{Source: Document, ID: ClientDocument(c).ClientID, Method: authNone}, nil
		case Registered:
			if chosen, err := f.registeredClient(ctx, e, &d.issuer, w, scopes); !errors.Is(err, errRouteRefused) {
				return w, chosen, err
			}
		}
	}
	return returnRoute{}, client{}, e.noClient(d, routes)
}

// noClient tells the admin what to create.
func (e *explorer) noClient(d *discovery, routes []returnRoute) *DiscoveryError {
	if len(routes) == 0 {
		return e.fail(flaw{reason: NoRoute, advice: "Set what sign_in.route needs, or remove it."})
	}
	advice := "Create an OAuth client at " + quote(d.issuer.Issuer) + " with the redirect URI " + routes[0].redirect +
		". Put its id in sign_in.client_id, and any secret in sign_in.client_secret."
	switch {
	case d.guessed:
		advice = "It publishes no OAuth metadata. If it takes an API key, put that in headers. " + advice
	case d.issuer.takesDocuments() && Route(e.server.SignIn.Route) != ReturnPage:
		advice += " An HTTPS public_url would also do: the issuer accepts client id metadata documents."
	}
	return e.fail(flaw{reason: NoClient, advice: advice})
}

// configuredClient binds the admin's client to the first issuer that it meets,
// so that a server cannot have the secret sent elsewhere by naming a new one.
func (f *Flow) configuredClient(ctx context.Context, e *explorer, issuer *issuerMetadata) (client, error) {
	settings := e.server.SignIn
	id := digest("configured", e.server.URL, settings.ClientID)
	bound, err := f.db.Read(ctx).Registration(id)
	switch met := issuer.vouchedBy; {
	case err != nil:
	case bound == nil:
		err = f.db.Write(ctx, func(tx *storage.Tx) error {
			row := storage.Registration{ID: id, Issuer: met, ServerURL: e.server.URL, Body: []byte(met)}
			return tx.PutRegistration(row)
		})
	case !sameIssuer(met, string(bound)) && !sameIssuer(met, settings.Issuer):
		err = e.fail(flaw{
			reason: IssuerMoved,
			advice: "sign_in.client_id belongs to " + quote(string(bound)) + ". Configure a client of " + quote(met) +
				", or run `bot servers reset " + e.server.Name + "` to use it there.",
		})
	}
	chosen := client{Source: Configured, ID: settings.ClientID, Method: authNone}
	if !settings.ClientSecret.IsZero() && settings.AuthMethod != authNone {
		chosen.Secret = stored{settings.ClientSecret}
		chosen.Method = cmp.Or(settings.AuthMethod, issuer.secretMethod(), authBasic)
	}
	return chosen, err
}

// ResetClient forgets the bot's registrations for a server, so that the next sign-in registers afresh.
// Existing grants keep their own client.
func (f *Flow) ResetClient(ctx context.Context, server *config.Server) error {
	e, err := f.explore(server)
	if err != nil {
		return err
	}
	var issuer string // Finds a registration that was made for another server of the same issuer.
	if d, err := e.discover(ctx, nil); err == nil {
		issuer = d.issuer.vouchedBy
	}
	return f.db.Write(ctx, func(tx *storage.Tx) error { return tx.DeleteRegistrations(server.URL, issuer) })
}
