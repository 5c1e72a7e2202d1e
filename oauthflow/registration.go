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
}

// serves reports whether the registration will do for a sign-in that starts now.
func (r *registration) serves(name string, scopes []string, now time.Time) bool {
	lasts := r.Until.IsZero() || now.Add(attemptLife).Before(r.Until)
	return lasts && r.Name == name && (len(r.Scopes) == 0 || within(scopes, r.Scopes))
}

func loadRegistration(r storage.Reader, id string) (known registration, err error) {
	body, err := r.Registration(id)
	if body == nil {
		return known, err
	}
	err = json.Unmarshal(body, &known)
	return known, err
}

// registeredClient returns the one client for an issuer and redirect URI, registering it if need be.
func (f *Flow) registeredClient(ctx context.Context, e *explorer, issuer *issuerMetadata, w way, scopes []string) (client, error) {
	id := digest(issuer.Issuer, w.redirect)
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
		known, err = e.register(ctx, issuer, w, name, union(known.Scopes, scopes))
		if err != nil {
			return client{}, err
		}
		known.Client.Registration = id
		if known.Refused {
			known.Until = now.Add(refusalMemory)
		}
		// The last route is always asked again: its refusal leaves users with no link at all.
		if ways := e.ways(f.o.Config()); !known.Refused || slices.Index(ways, w) < len(ways)-1 {
			err = f.saveRegistration(ctx, storage.Registration{ID: id, Issuer: issuer.Issuer, ServerURL: e.server.URL}, known)
		}
	}
	if err == nil && known.Refused {
		err = errRouteRefused
	}
	return known.Client, err
}

func (f *Flow) saveRegistration(ctx context.Context, row storage.Registration, r registration) (err error) {
	if row.Body, err = json.Marshal(r); err != nil {
		return err
	}
	return f.db.Write(context.WithoutCancel(ctx), func(tx *storage.Tx) error { return tx.PutRegistration(row) })
}

// forgetClient drops the registration of a client that its issuer no longer knows,
// unless a newer client has taken its place.
func forgetClient(tx *storage.Tx, c client) error {
	if c.Source != Registered {
		return nil
	}
	known, err := loadRegistration(tx.Reader, c.Registration)
	if err != nil || known.Client.ID != c.ID {
		return err
	}
	return tx.DeleteRegistration(c.Registration)
}

// register makes one RFC 7591 request.
func (e *explorer) register(ctx context.Context, issuer *issuerMetadata, w way, name string, scopes []string) (registration, error) {
	what := "registration of " + w.redirect
	asked := ClientMetadata{
		Name: name, RedirectURIs: []string{w.redirect}, Scope: strings.Join(scopes, " "),
		GrantTypes: []string{"authorization_code"}, ResponseTypes: []string{"code"},
		AuthMethod:      cmp.Or(e.server.SignIn.AuthMethod, issuer.firstMethod(authNone, authBasic, authPost), authNone),
		ApplicationType: "web",
	}
	if len(issuer.GrantTypes) == 0 || slices.Contains(issuer.GrantTypes, "refresh_token") {
		asked.GrantTypes = append(asked.GrantTypes, "refresh_token")
	}
	if strings.HasPrefix(w.redirect, "http://") {
		asked.ApplicationType = "native"
	}
	body, err := json.Marshal(asked)
	if err != nil {
		return registration{}, err
	}
	reply, err := send(ctx, e.client, http.MethodPost, issuer.Registration, http.Header{"Content-Type": {"application/json"}}, string(body))
	if err != nil || reply.unavailable() {
		e.missed(what, issuer.Registration, reply, err)
		return registration{}, e.fail("its login service is at an address that is not allowed", "Ask its operator for a public HTTPS address.")
	}

	given := looseFields(reply.body)
	redirects := strings.Fields(given["redirect_uris"])
	problem := ""
	switch {
	case !reply.succeeded() || given["client_id"] == "":
		problem = reply.String() + " " + quote(strings.TrimSpace(given["error"]+" "+given["error_description"]))
	case len(redirects) > 0 && !slices.Contains(redirects, w.redirect):
		problem = "the client that it made lacks this redirect URI"
	}
	if problem != "" {
		e.note(what, issuer.Registration, problem, false)
		return registration{Name: name, Refused: true}, nil
	}

	made := registration{Name: name, Client: client{Source: Registered, ID: given["client_id"], Method: assignedMethod(issuer, asked.AuthMethod, given)}}
	switch made.Client.Method {
	case authNone:
	case authBasic, authPost:
		made.Client.Secret = keep(given["client_secret"])
	default:
		return registration{}, e.fail("its login service asks for a kind of client that this assistant is not",
			"It assigned "+quote(made.Client.Method)+". Create a client with a secret, and put it in sign_in.client_id and sign_in.client_secret.")
	}
	if expiry, _ := strconv.ParseFloat(given["client_secret_expires_at"], 64); expiry > 0 && expiry < 1e11 {
		made.Until = time.Unix(int64(expiry), 0)
	}
	if allowed := strings.Fields(given["scope"]); len(allowed) > 0 {
		made.Scopes = union(allowed, scopes)
	}
	return made, nil
}

// assignedMethod lets the response govern. A secret that comes without a method is meant to be used.
func assignedMethod(issuer *issuerMetadata, asked string, given map[string]string) string {
	method := strings.ToLower(given["token_endpoint_auth_method"])
	switch {
	case given["client_secret"] == "" && (method == "" || method == authBasic || method == authPost):
		return authNone
	case method != "":
		return method
	case asked != authNone:
		return asked
	}
	return cmp.Or(issuer.firstMethod(authBasic, authPost), authNone)
}
