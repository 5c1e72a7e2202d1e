package oauthflow

import "strings"

// Reason says why no sign-in link can be made for a server.
type Reason string

// Only NotAnswering may pass by itself.
const (
	NotAnswering       Reason = "not_answering"
	ServerForbidden    Reason = "server_forbidden"
	ServerRedirects    Reason = "server_redirects"
	NoServer           Reason = "no_server"
	KeyRefused         Reason = "key_refused"
	ResourceIncomplete Reason = "resource_incomplete"
	OtherResource      Reason = "other_resource"
	NoIssuerMetadata   Reason = "no_issuer_metadata"
	IssuerIncomplete   Reason = "issuer_incomplete"
	IssuerForbidden    Reason = "issuer_forbidden"
	IssuerInsecure     Reason = "issuer_insecure"
	OtherIssuer        Reason = "other_issuer"
	ForeignEndpoints   Reason = "foreign_endpoints"
	IssuerMoved        Reason = "issuer_moved"
	NoPKCE             Reason = "no_pkce"
	PKCEUnstated       Reason = "pkce_unstated"
	NoRoute            Reason = "no_route"
	NoClient           Reason = "no_client"
	ClientUnsupported  Reason = "client_unsupported"
)

// DiscoveryError is a Reason, with what the admin needs to know about it. It holds no secret.
type DiscoveryError struct {
	Reason Reason
	Status int // With NotAnswering: the HTTP status, or zero for no connection.
	Advice string
	Steps  []Step
}

func (e *DiscoveryError) Error() string {
	parts := []string{string(e.Reason)}
	for _, step := range e.Steps {
		if !step.OK {
			parts = append(parts, withoutQuery(step.URL)+": "+step.Result)
		}
	}
	return strings.Join(parts, "; ")
}

// flaw is a Reason that discovery has met, and may yet find a way around.
type flaw struct {
	reason   Reason
	status   int
	finding  string // What a document says or lacks.
	advice   string
	waivable bool // The advice is a setting.
}

// operatorsFlaw is one that only whoever publishes the document at address can mend.
func operatorsFlaw(address string, reason Reason, finding string) flaw {
	advice := "Ask its operator to correct " + quote(address) + ": " + finding + "."
	return flaw{finding: finding, reason: reason, advice: advice}
}

func outage(status int) *flaw {
	return &flaw{reason: NotAnswering, status: status, advice: "Check the address and the network, then try again."}
}
