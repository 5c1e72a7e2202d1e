package demo

import (
	"net/http"
	"sync"
)

// issuer is the authorization server.
type issuer struct {
	options Options
	layout  Layout
	ledger  *recorder

	mu            sync.Mutex
	clients       map[string]*client
	codes         map[string]*grant
	refreshTokens map[string]*grant // Rotated ones stay, so that their reuse is recognised.
	accessTokens  map[string]accessToken
	grants        map[string][]*grant // By person.
}

func newIssuer(options Options, layout Layout, ledger *recorder) *issuer {
	return &issuer{
		options: options, layout: layout, ledger: ledger,
		clients:       map[string]*client{},
		codes:         map[string]*grant{},
		refreshTokens: map[string]*grant{},
		accessTokens:  map[string]accessToken{},
		grants:        map[string][]*grant{},
	}
}

func (i *issuer) serveMetadata(w http.ResponseWriter, _ *http.Request) {
	metadata := object{
		"issuer":                                         i.layout.Issuer,
		"authorization_endpoint":                         i.layout.Issuer + "/authorize",
		"token_endpoint":                                 i.layout.Issuer + "/token",
		"registration_endpoint":                          i.layout.Registration,
		"scopes_supported":                               i.layout.Scopes,
		"response_types_supported":                       []string{"code"},
		"grant_types_supported":                          []string{"authorization_code", "refresh_token"},
		"code_challenge_methods_supported":               []string{"S256"},
		"token_endpoint_auth_methods_supported":          []string{authNone, authBasic, authPost},
		"authorization_response_iss_parameter_supported": true,
	}
	if i.layout.Revocation != "" {
		metadata["revocation_endpoint"] = i.layout.Revocation
	}
	writeJSON(w, http.StatusOK, metadata)
}

// oauthError is an OAuth error response.
type oauthError struct {
	Code        string `json:"error"`
	Description string `json:"error_description"`
}

// mistake is an error that no correct client earns, so it enters the ledger.
func (i *issuer) mistake(code, description string) *oauthError {
	i.ledger.complain(description)
	return &oauthError{code, description}
}

func (r *oauthError) write(w http.ResponseWriter) {
	status := http.StatusBadRequest
	if r.Code == "invalid_client" {
		status = http.StatusUnauthorized
	}
	writeJSON(w, status, r)
}
