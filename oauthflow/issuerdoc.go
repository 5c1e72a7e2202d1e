package oauthflow

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
)

const issuerStep = "issuer metadata"

// issuerMetadata is the part of RFC 8414 that matters here.
type issuerMetadata struct {
	Issuer           string   `json:"issuer"`
	Authorization    string   `json:"authorization_endpoint"`
	Token            string   `json:"token_endpoint"`
	Registration     string   `json:"registration_endpoint"`
	Revocation       string   `json:"revocation_endpoint"`
	Scopes           []string `json:"scopes_supported"`
	GrantTypes       []string `json:"grant_types_supported"`
	AuthMethods      []string `json:"token_endpoint_auth_methods_supported"`
	ChallengeMethods []string `json:"code_challenge_methods_supported"`
	SendsIssuer      bool     `json:"authorization_response_iss_parameter_supported"`
	ClientDocuments  bool     `json:"client_id_metadata_document_supported"`

	// vouchedBy is the issuer whose word the endpoints are: Issuer, unless sign_in.issuer let another
	// speak in its name. Clients are kept under it, so that a name alone never obtains a client's secret.
	vouchedBy string
}

// defect finds what no setting can mend, and would otherwise show only after the user has approved.
// An endpoint may have serverScheme instead of HTTPS.
func (m *issuerMetadata) defect(address, serverScheme string) *flaw {
	if m.Issuer == "" {
		return new(operatorsFlaw(address, IssuerIncomplete,
			"it names no issuer, as when a server has not been told its public address"))
	}
	for _, endpoint := range []struct{ field, value string }{
		{"authorization_endpoint", m.Authorization}, {"token_endpoint", m.Token},
	} {
		parsed, err := url.Parse(endpoint.value)
		if err == nil && !parsed.IsAbs() {
			return new(operatorsFlaw(address, IssuerIncomplete,
				"its "+endpoint.field+" is missing, or not a whole address"))
		}
		plain := !strings.ContainsFunc(endpoint.value, func(r rune) bool { return r <= ' ' || r > '~' })
		if err != nil || !plain || parsed.Host == "" || parsed.User != nil || parsed.Fragment != "" ||
			parsed.Scheme != "https" && parsed.Scheme != serverScheme {
			return new(operatorsFlaw(address, IssuerInsecure,
				"its "+endpoint.field+" "+quote(endpoint.value)+" is not an HTTPS address"))
		}
	}
	if len(m.ChallengeMethods) > 0 && !slices.Contains(m.ChallengeMethods, "S256") {
		return new(operatorsFlaw(address, NoPKCE,
			"its code_challenge_methods_supported lacks S256"))
	}
	return nil
}

// accept applies the two rules that the admin may waive. The document must name one of issuers,
// if there are any (RFC 8414, 3.3), and must list PKCE (MCP, "Authorization Code Protection").
func (e *explorer) accept(doc *issuerMetadata, address string, issuers []string) bool {
	settings := e.server.SignIn
	if issuerFits(doc.Issuer, settings.Issuer) {
		doc.Issuer = settings.Issuer // One tenant, of those that the document stands for.
	}
	isNamed := func(issuer string) bool { return sameIssuer(issuer, doc.Issuer) }
	foreign := len(issuers) > 0 && !slices.ContainsFunc(union(issuers, []string{settings.Issuer}), isNamed)

	var found []flaw
	if foreign {
		other := otherIssuer(doc.Issuer)
		other.finding = fmt.Sprintf("it names the issuer %s, not %s", quote(doc.Issuer), quote(issuers[0]))
		found = append(found, other)
	}
	if len(doc.ChallengeMethods) == 0 && !settings.AssumePKCE {
		found = append(found, flaw{
			finding:  "it has no code_challenge_methods_supported",
			reason:   PKCEUnstated,
			advice:   "If its documentation says that it does PKCE with S256, set sign_in.assume_pkce to true.",
			waivable: true,
		})
	}
	if len(found) == 0 {
		doc.vouchedBy = doc.Issuer
		e.note(issuerStep, address, "issuer "+quote(doc.Issuer), true)
		return true
	}
	all := found[0]
	for _, more := range found[1:] { // So that the admin needs one round, not two.
		all.finding += ", and " + more.finding
		all.advice += " " + more.advice
	}
	e.unusable(issuerStep, address, all)
	return false
}

func otherIssuer(named string) flaw {
	return flaw{
		reason:   OtherIssuer,
		advice:   "If you trust that issuer for this server, set sign_in.issuer to " + quote(named) + ".",
		waivable: true,
	}
}

// firstMethod returns the first of methods that the issuer supports, or "".
func (m *issuerMetadata) firstMethod(methods ...string) string {
	supported := m.AuthMethods
	if len(supported) == 0 {
		supported = []string{authBasic} // RFC 8414's default.
	}
	for _, method := range methods {
		if slices.Contains(supported, method) {
			return method
		}
	}
	return ""
}

// secretMethod is how to send a secret, or "" if the issuer takes none. The body is the better place:
// with Basic, some issuers demand a client_id there as well, and others refuse one.
func (m *issuerMetadata) secretMethod() string { return m.firstMethod(authPost, authBasic) }

// takesDocuments reports whether the bot's client id metadata document, which has no secret, would do.
func (m *issuerMetadata) takesDocuments() bool {
	return m.ClientDocuments && (len(m.AuthMethods) == 0 || slices.Contains(m.AuthMethods, authNone))
}
