package oauthflow

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"valet/storage"
)

// refusalMemory is how long an issuer's refusal of a redirect URI is believed.
const refusalMemory = 24 * time.Hour

// registration is the outcome of dynamic registration for one issuer and redirect URI.
type registration struct {
	Client  client
	Name    string
	Scopes  []string  // If the issuer limits the client: those it allowed, and those it was asked for.
	Refused bool      // There is no client.
	Until   time.Time // When the secret expires or the refusal is forgotten.

	SpareSecret bool `json:",omitzero"` // The client is public, and yet came with a secret.
	NeedsSecret bool `json:",omitzero"` // There is no client: the last was refused without its spare secret.
}

// serves reports whether the registration will do for a sign-in that starts now.
func (r *registration) serves(name string, scopes []string, now time.Time) bool {
	lasts := r.Until.IsZero() || now.Add(attemptLife).Before(r.Until)
	return lasts && r.Name == name && (len(r.Scopes) == 0 || within(scopes, r.Scopes))
}

// registrationID changes with sign_in.auth_method, so that a new value makes a new client.
func (e *explorer) registrationID(issuer *issuerMetadata, w returnRoute) string {
	return digest(union([]string{issuer.vouchedBy, w.redirect, e.server.SignIn.AuthMethod})...)
}

// loadRegistration gives the zero value, which serves nothing, for one that is missing or damaged.
func loadRegistration(r storage.Reader, id string) (known registration, err error) {
	body, err := r.Registration(id)
	if json.Unmarshal(body, &known) != nil {
		return registration{}, err
	}
	return known, err
}

// registeredClient returns the one client for an issuer and redirect URI, registering it if need be.
func (f *Flow) registeredClient(
	ctx context.Context, e *explorer, issuer *issuerMetadata, w returnRoute, scopes []string,
) (client, error) {
	id := e.registrationID(issuer, w)
	unlock, err := f.db.Lock(ctx, "registration/"+id)
	if err != nil {
		return client{}, err
	}
	defer unlock()
	known, err := loadRegistration(f.db.Read(ctx), id)
	if err != nil {
		return client{}, err
	}
	if name, now := f.o.Config().Name, f.o.Now(); !known.serves(name, scopes, now) {
		asked := describeClient(issuer, w, name, union(known.Scopes, scopes))
		known, err = e.register(ctx, issuer, asked, known.NeedsSecret)
		if err != nil {
			return client{}, err
		}
		known.Client.Registration = id
		if known.Refused {
			known.Until = now.Add(refusalMemory)
		}
		// The last route is always asked again: its refusal leaves users with no link at all.
		if routes := routesFor(f.o.Config(), e.server); !known.Refused || slices.Index(routes, w) < len(routes)-1 {
			err = f.db.Write(context.WithoutCancel(ctx), func(tx *storage.Tx) error {
				return known.save(tx, storage.Registration{ID: id, Issuer: issuer.vouchedBy, ServerURL: e.server.URL})
			})
		}
	}
	if err == nil && known.Refused {
		err = errRouteRefused
	}
	return known.Client, err
}

func (r registration) save(tx *storage.Tx, row storage.Registration) (err error) {
	if row.Body, err = json.Marshal(r); err != nil {
		return err
	}
	return tx.PutRegistration(row)
}

// forgetClient drops the registration of a client that its issuer has refused,
// unless a newer client has taken its place.
func forgetClient(tx *storage.Tx, c client) error {
	if c.Source != Registered {
		return nil
	}
	known, err := loadRegistration(tx.Reader, c.Registration)
	switch {
	case err != nil || known.Client.ID != c.ID:
		return err
	case known.SpareSecret:
		return registration{NeedsSecret: true}.save(tx, storage.Registration{ID: c.Registration})
	}
	return tx.DeleteRegistration(c.Registration)
}

func describeClient(issuer *issuerMetadata, w returnRoute, name string, scopes []string) ClientMetadata {
	asked := ClientMetadata{
		Name: name, RedirectURIs: []string{w.redirect}, Scope: strings.Join(scopes, " "),
		GrantTypes: []string{"authorization_code"}, ResponseTypes: []string{"code"}, ApplicationType: "web",
	}
	if len(issuer.GrantTypes) == 0 || slices.Contains(issuer.GrantTypes, "refresh_token") {
		asked.GrantTypes = append(asked.GrantTypes, "refresh_token")
	}
	if strings.HasPrefix(w.redirect, "http://") {
		asked.ApplicationType = "native"
	}
	return asked
}

// methodsToAsk lists the authentication methods to register with, until one is granted.
func (e *explorer) methodsToAsk(issuer *issuerMetadata, needsSecret bool) []string {
	if chosen := e.server.SignIn.AuthMethod; chosen != "" {
		return []string{chosen}
	}
	if needsSecret {
		return []string{cmp.Or(issuer.secretMethod(), authPost)}
	}
	if methods := union([]string{issuer.firstMethod(authNone), issuer.secretMethod()}); methods != nil {
		return methods
	}
	return []string{authNone}
}

// register asks for a client (RFC 7591): a public one if the issuer offers that, and failing it one with a secret.
func (e *explorer) register(
	ctx context.Context, issuer *issuerMetadata, asked ClientMetadata, needsSecret bool,
) (registration, error) {
	redirect := asked.RedirectURIs[0]
	what := "registration of " + redirect
	for _, asked.AuthMethod = range e.methodsToAsk(issuer, needsSecret) {
		body, err := json.Marshal(asked)
		if err != nil {
			return registration{}, err
		}
		header := http.Header{"Content-Type": {"application/json"}}
		reply, err := send(ctx, e.client, http.MethodPost, issuer.Registration, header, string(body))
		if err != nil || reply.unavailable() {
			if e.missed(what, issuer.Registration, reply, err); e.flaw != nil {
				return registration{}, e.fail(*e.flaw)
			}
			return registration{}, e.fail(*e.outage)
		}

		given := bodyFields(reply.body)
		if reply.succeeded() && given["client_id"] != "" {
			granted := strings.Fields(given["redirect_uris"])
			if len(granted) == 0 || slices.Contains(granted, redirect) {
				return e.readRegistration(issuer, asked, given)
			}
			e.note(what, issuer.Registration, "the client that it made lacks this redirect URI", false)
			break
		}
		said := strings.TrimSpace(given["error"] + " " + given["error_description"])
		e.note(what, issuer.Registration, reply.String()+" "+quote(said), false)
		if given["error"] == "invalid_redirect_uri" {
			break
		}
	}
	return registration{Name: asked.Name, Refused: true}, nil
}

func (e *explorer) readRegistration(
	issuer *issuerMetadata, asked ClientMetadata, given map[string]string,
) (registration, error) {
	made := registration{Name: asked.Name, Client: client{Source: Registered, ID: given["client_id"]}}
	switch made.Client.Method = e.assignedMethod(issuer, asked.AuthMethod, given); made.Client.Method {
	case authNone:
		made.SpareSecret = given["client_secret"] != ""
	case authBasic, authPost:
		made.Client.Secret = newStored(given["client_secret"])
	default:
		return registration{}, e.fail(flaw{
			reason: ClientUnsupported,
			advice: "It assigned " + quote(made.Client.Method) +
				". Create a client with a secret, and put it in sign_in.client_id and sign_in.client_secret.",
		})
	}
	if expiry, _ := strconv.ParseFloat(given["client_secret_expires_at"], 64); expiry > 0 && expiry < 1e11 {
		made.Until = time.Unix(int64(expiry), 0)
	}
	if allowed := strings.Fields(given["scope"]); len(allowed) > 0 {
		made.Scopes = union(allowed, strings.Fields(asked.Scope))
	}
	return made, nil
}

// assignedMethod lets the admin govern, and then the response. A secret is meant to be used
// if it comes without a method, or was asked for.
func (e *explorer) assignedMethod(issuer *issuerMetadata, asked string, given map[string]string) string {
	method := strings.ToLower(given["token_endpoint_auth_method"])
	switch {
	case given["client_secret"] == "" && (method == "" || method == authBasic || method == authPost):
		return authNone
	case given["client_secret"] == "":
		return method
	case e.server.SignIn.AuthMethod != "", asked != authNone && (method == "" || method == authNone):
		return asked
	}
	return cmp.Or(method, issuer.firstMethod(authBasic, authPost), authNone) // Basic is RFC 7591's default.
}
