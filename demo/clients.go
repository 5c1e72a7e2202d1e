package demo

import (
	"cmp"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"net"
	"net/http"
	"net/url"
	"slices"
)

const (
	authNone  = "none"
	authBasic = "client_secret_basic"
	authPost  = "client_secret_post"
)

// client is a registration (RFC 7591).
type client struct {
	ID           string   `json:"client_id"`
	Secret       string   `json:"client_secret,omitempty"`
	Name         string   `json:"client_name,omitempty"`
	RedirectURIs []string `json:"redirect_uris"`
	AuthMethod   string   `json:"token_endpoint_auth_method"`
	GrantTypes   []string `json:"grant_types,omitempty"`
}

func (i *issuer) serveRegistration(w http.ResponseWriter, r *http.Request) {
	var c client
	if err := json.NewDecoder(r.Body).Decode(&c); err != nil {
		i.mistake("invalid_client_metadata", "the registration is not valid JSON").write(w)
		return
	}
	c.ID, c.Secret = "client-"+rand.Text(), ""
	c.AuthMethod = cmp.Or(i.options.AuthMethod, c.AuthMethod, authBasic)
	switch {
	case !slices.Contains([]string{authNone, authBasic, authPost}, c.AuthMethod):
		i.mistake("invalid_client_metadata", "token_endpoint_auth_method is not supported").write(w)
		return
	case len(c.RedirectURIs) == 0 || slices.ContainsFunc(c.RedirectURIs, unsafeRedirect):
		i.mistake("invalid_redirect_uri", "a redirect URI is HTTPS or on loopback, with no fragment").write(w)
		return
	case c.AuthMethod != authNone:
		c.Secret = i.ledger.newSecret("secret")
	}
	i.mu.Lock()
	i.clients[c.ID] = &c
	i.mu.Unlock()
	i.ledger.record(func(l *Ledger) { l.Clients = append(l.Clients, c.Name) })
	writeJSON(w, http.StatusCreated, c)
}

func unsafeRedirect(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.Fragment != "" {
		return true
	}
	loopback := u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()
	return u.Scheme != "https" && (u.Scheme != "http" || !loopback)
}

func (i *issuer) client(id string) *client {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.clients[id]
}

// authenticate parses a request's form and finds its client, which must use exactly its registered method.
func (i *issuer) authenticate(r *http.Request) (*client, *oauthError) {
	if err := r.ParseForm(); err != nil || len(r.PostForm) == 0 {
		return nil, i.mistake("invalid_request", "the body must be form-encoded")
	}
	id, secret, method := r.PostForm.Get("client_id"), r.PostForm.Get("client_secret"), authNone
	if secret != "" {
		method = authPost
	}
	if user, password, ok := r.BasicAuth(); ok {
		if secret != "" {
			return nil, i.mistake("invalid_request", "the client authenticated in two ways at once")
		}
		id, secret, method = user, password, authBasic // What we issue needs no unescaping.
	}
	switch c := i.client(id); {
	case c == nil:
		return nil, &oauthError{"invalid_client", "no such client"}
	case c.AuthMethod != method:
		return nil, i.mistake("invalid_client", "the client registered "+c.AuthMethod+" and used "+method)
	case subtle.ConstantTimeCompare([]byte(c.Secret), []byte(secret)) != 1:
		return nil, i.mistake("invalid_client", "the client secret is wrong")
	default:
		return c, nil
	}
}

// ForgetClients drops every registration, as a server that prunes them does.
func (s *Server) ForgetClients() {
	s.issuer.mu.Lock()
	defer s.issuer.mu.Unlock()
	clear(s.issuer.clients)
}
