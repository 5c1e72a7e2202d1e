package demo

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// authorization is a checked authorization link.
type authorization struct {
	client      *client
	redirectURI string
	state       string
	challenge   string
	scopes      []string
}

// readLink checks an authorization link, or shows the browser what is wrong with it.
func (i *issuer) readLink(w http.ResponseWriter, r *http.Request) (authorization, bool) {
	query := r.URL.Query()
	a := authorization{
		client:      i.client(query.Get("client_id")),
		redirectURI: query.Get("redirect_uri"),
		state:       query.Get("state"),
		challenge:   query.Get("code_challenge"),
		scopes:      strings.Fields(query.Get("scope")),
	}
	digest, err := base64.RawURLEncoding.DecodeString(a.challenge)
	unknownScope := func(scope string) bool { return !slices.Contains(i.layout.Scopes, scope) }

	var refused *oauthError
	switch {
	case a.client == nil:
		refused = &oauthError{"invalid_client", "no such client"}
	case !slices.Contains(a.client.RedirectURIs, a.redirectURI):
		refused = i.mistake("invalid_request", "redirect_uri is not exactly a registered one")
	case query.Get("response_type") != "code":
		refused = i.mistake("unsupported_response_type", "response_type must be code")
	case a.state == "":
		refused = i.mistake("invalid_request", "state is missing")
	case query.Get("code_challenge_method") != "S256" || err != nil || len(digest) != 32:
		refused = i.mistake("invalid_request", "code_challenge must be an unpadded S256 challenge")
	case query.Get("resource") != i.layout.Resource:
		refused = i.mistake("invalid_target", "resource must be exactly "+i.layout.Resource)
	case slices.ContainsFunc(a.scopes, unknownScope):
		refused = i.mistake("invalid_scope", "scope names one that is not offered")
	default:
		return a, true
	}
	i.show(w, http.StatusBadRequest, problemPage(refused.Description))
	return a, false
}

// serveConsent stores nothing, so a link preview cannot use up the link.
func (i *issuer) serveConsent(w http.ResponseWriter, r *http.Request) {
	i.ledger.record(func(l *Ledger) { l.ConsentViews++ })
	if a, ok := i.readLink(w, r); ok {
		i.show(w, http.StatusOK, consentPage(cmp.Or(a.client.Name, "An unnamed agent"), i.layout.Title))
	}
}

func (i *issuer) serveDecision(w http.ResponseWriter, r *http.Request) {
	a, ok := i.readLink(w, r)
	if !ok {
		return
	}
	target, _ := url.Parse(a.redirectURI) // Parsed once already, at registration.
	response := target.Query()
	response.Set("state", a.state)
	response.Set("iss", i.layout.Issuer)
	switch person := personID(r.PostFormValue("person")); {
	case r.PostFormValue("decision") != "allow":
		response.Set("error", "access_denied")
	case person == "":
		i.show(w, http.StatusBadRequest, problemPage("no name was given to sign in with"))
		return
	default:
		response.Set("code", i.issueCode(a, person))
	}
	target.RawQuery = response.Encode()
	http.Redirect(w, r, target.String(), http.StatusSeeOther)
}

func (i *issuer) serveReturnPage(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	response := struct {
		Code        string `json:"code,omitempty"`
		Error       string `json:"error,omitempty"`
		State       string `json:"state"`
		Issuer      string `json:"iss"`
		RedirectURI string `json:"redirect_uri"`
	}{query.Get("code"), query.Get("error"), query.Get("state"), query.Get("iss"), i.layout.ReturnPage}
	if response.Code == "" && response.Error == "" {
		i.show(w, http.StatusBadRequest, problemPage("this page was opened without a sign-in response"))
		return
	}
	text, _ := json.Marshal(response) // Strings always marshal.
	i.show(w, http.StatusOK, returnPage(string(text), response.Code == ""))
}
