package oauthflow

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"valet/internal/config"
	"valet/internal/safehttp"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

// discovery is all that a server and its issuer publish about signing in.
type discovery struct {
	challenge challenge
	resource  resourceMetadata
	issuer    issuerMetadata
	guessed   bool // The endpoints are the defaults of protocol 2025-03-26.
}

// resourceMetadata is the part of RFC 9728 that matters here.
type resourceMetadata struct {
	Resource string   `json:"resource"`
	Issuers  []string `json:"authorization_servers"`
	Scopes   []string `json:"scopes_supported"`
}

// challenge is a server's Bearer challenge.
type challenge struct {
	metadata string
	scopes   []string
	stepUp   bool
}

func parseChallenge(headers []string) challenge {
	for _, header := range headers {
		all, _ := oauthex.ParseWWWAuthenticate([]string{header}) // A malformed one leaves the well-known addresses.
		for _, c := range all {
			if strings.EqualFold(c.Scheme, "bearer") {
				stepUp := c.Params["error"] == "insufficient_scope"
				return challenge{c.Params["resource_metadata"], strings.Fields(c.Params["scope"]), stepUp}
			}
		}
	}
	return challenge{}
}

// discover follows the server's challenge to its issuer. headers are the challenge that
// prompted the sign-in, if one did. Nothing is cached, so a server may change its issuer.
func (e *explorer) discover(ctx context.Context, headers []string) (*discovery, error) {
	if UsesKey(e.server) {
		return nil, ErrNoSignIn
	}
	d := &discovery{challenge: parseChallenge(headers)}
	demanded := len(headers) > 0
	if d.challenge.metadata == "" {
		if err := e.ping(ctx); err != nil {
			return nil, err
		}
		given := parseChallenge(e.pinged.header.Values("WWW-Authenticate"))
		if !demanded {
			d.challenge, demanded = given, e.pinged.status == http.StatusUnauthorized
		}
		d.challenge.metadata = given.metadata
	}
	settings := e.server.SignIn
	expected := demanded || settings.ClientID != "" || settings.IssuerMetadata != ""

	switch resource, foreign := e.findResource(ctx, d.challenge.metadata); {
	case resource != nil:
		d.resource, e.outage, e.flaw = *resource, nil, nil
	case e.outage != nil:
		return nil, e.fail(*e.outage)
	case e.pinged.redirect != "" && !expected:
		return nil, e.redirected()
	case !expected:
		return nil, ErrNoSignIn
	case foreign != "":
		return nil, e.fail(otherResource(foreign))
	default:
		d.resource.Resource = e.server.URL
	}
	if err := e.findIssuer(ctx, d); err != nil {
		return nil, err
	}
	e.outage, e.flaw = nil, nil
	return d, nil
}

func otherResource(named string) flaw {
	advice := "Ask its operator to put the server's address in its resource metadata, not " + quote(named) + "."
	if strings.HasPrefix(named, "https://") {
		advice = "Its metadata describes " + quote(named) + ". If that is the server and you trust it, set url to it."
	}
	return flaw{reason: OtherResource, advice: advice}
}

// findResource returns the server's metadata or, failing that, the first other resource that it found described.
func (e *explorer) findResource(ctx context.Context, named string) (found *resourceMetadata, foreign string) {
	const what = "resource metadata"
	root, path := safehttp.Origin(e.address)+"/.well-known/oauth-protected-resource", e.address.EscapedPath()
	if path == "/" {
		path = ""
	}
	for _, address := range union([]string{named, root + path, root + strings.TrimSuffix(path, "/"), root}) {
		switch doc, _ := document[resourceMetadata](ctx, e, what, address); {
		case doc == nil:
		case doc.Resource == "" && len(doc.Issuers) == 0:
			e.note(what, address, notTheDocument, false)
		case doc.Resource == "" || len(doc.Issuers) == 0:
			e.unusable(what, address, operatorsFlaw(address, ResourceIncomplete,
				"it lacks resource, or a list of authorization_servers"))
		case !covers(doc.Resource, e.address):
			foreign = cmp.Or(foreign, doc.Resource)
			e.note(what, address, "it describes "+quote(doc.Resource), false)
		default:
			e.note(what, address, "resource "+quote(doc.Resource), true)
			return doc, ""
		}
	}
	return nil, foreign
}

// covers reports whether a resource identifier stands for address, or for a path above it.
func covers(resource string, address *url.URL) bool {
	parsed, err := url.Parse(resource)
	return err == nil && parsed.Fragment == "" && safehttp.Origin(parsed) == safehttp.Origin(address) &&
		strings.HasPrefix(address.Path+"/", strings.TrimSuffix(parsed.Path, "/")+"/")
}

// onServer resolves a setting that is a whole address, or a path on the server's origin.
func onServer(server *config.Server, setting string) string {
	address, err := url.Parse(server.URL)
	if err != nil || !strings.HasPrefix(setting, "/") {
		return setting
	}
	return safehttp.Origin(address) + setting
}

// union joins lists in order, without repeats or empty strings.
func union(lists ...[]string) (all []string) {
	seen := map[string]bool{"": true}
	for _, item := range slices.Concat(lists...) {
		if !seen[item] {
			seen[item] = true
			all = append(all, item)
		}
	}
	return all
}

// within reports whether all has every item of some.
func within(some, all []string) bool { return len(union(all, some)) == len(union(all)) }
