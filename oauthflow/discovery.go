package oauthflow

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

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
				return challenge{c.Params["resource_metadata"], strings.Fields(c.Params["scope"]), c.Params["error"] == "insufficient_scope"}
			}
		}
	}
	return challenge{}
}

// discover follows the server's challenge to its issuer. headers are the challenge that
// prompted the sign-in, if one did. Nothing is cached, so a server may change its issuer.
func (e *explorer) discover(ctx context.Context, headers []string) (*discovery, error) {
	for name := range e.server.Headers {
		if strings.EqualFold(name, "Authorization") {
			return nil, ErrNoSignIn
		}
	}
	d := &discovery{challenge: parseChallenge(headers)}
	demanded := len(headers) > 0
	if d.challenge.metadata == "" {
		reply, err := e.knock(ctx)
		if err != nil {
			return nil, e.fail("its address is not allowed", "Use an HTTPS address.")
		}
		given := parseChallenge(reply.header.Values("WWW-Authenticate"))
		if !demanded {
			d.challenge, demanded = given, reply.status == http.StatusUnauthorized
		}
		d.challenge.metadata = given.metadata
	}
	settings := e.server.SignIn
	expected := demanded || settings.ClientID != "" || settings.IssuerMetadata != ""

	switch resource := e.findResource(ctx, d.challenge.metadata); {
	case resource != nil:
		d.resource, e.outage, e.foreign = *resource, "", false
	case !expected && e.outage == "":
		return nil, ErrNoSignIn
	case e.foreign:
		return nil, e.fail("its sign-in details describe another server", "Set url to the resource that its metadata names, if you trust that address.")
	case e.outage != "":
		return nil, e.fail("", "")
	default:
		d.resource.Resource = e.server.URL
	}
	if err := e.findIssuer(ctx, d); err != nil {
		return nil, err
	}
	e.outage = ""
	return d, nil
}

// refusesKey reports whether the server answers 401 to the admin's headers, and shows no sign of having a sign-in.
func (e *explorer) refusesKey(d *discovery) bool {
	return len(e.server.Headers) > 0 && e.status == http.StatusUnauthorized && d.guessed && e.server.SignIn.ClientID == ""
}

func (e *explorer) keyRefusal() *DiscoveryError {
	return e.fail("it no longer accepts the admin's key", "It answers HTTP 401 with the configured headers. Put a valid key in headers.")
}

// knock asks the server for its challenge with a request that opens no session.
func (e *explorer) knock(ctx context.Context) (answer, error) {
	const what = "challenge"
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	for name, value := range e.server.Headers {
		header.Set(name, value.Reveal())
	}
	reply, err := patiently(ctx, func() (answer, error) {
		return send(ctx, e.client, http.MethodPost, e.server.URL, header, `{"jsonrpc":"2.0","id":1,"method":"ping"}`)
	})
	e.status = reply.status
	e.date, _ = http.ParseTime(reply.header.Get("Date"))
	switch {
	case err != nil || reply.unavailable():
		e.missed(what, e.server.URL, reply, err)
	case reply.status == http.StatusUnauthorized:
		e.note(what, e.server.URL, "HTTP 401: it asks for a sign-in", true)
	default:
		e.note(what, e.server.URL, reply.String()+": no challenge", true)
	}
	return reply, err
}

func (e *explorer) findResource(ctx context.Context, named string) *resourceMetadata {
	const what = "resource metadata"
	root, path := origin(e.address)+"/.well-known/oauth-protected-resource", e.address.EscapedPath()
	if path == "/" {
		path = ""
	}
	for _, address := range union([]string{named, root + path, root + strings.TrimSuffix(path, "/"), root}) {
		switch doc := document[resourceMetadata](ctx, e, what, address); {
		case doc == nil:
		case doc.Resource == "" || len(doc.Issuers) == 0:
			e.note(what, address, "HTTP 200, but it names no resource or no issuer", false)
		case !covers(doc.Resource, e.address):
			e.foreign = true
			e.note(what, address, "it describes "+quote(doc.Resource), false)
		default:
			e.note(what, address, "resource "+quote(doc.Resource), true)
			return doc
		}
	}
	return nil
}

// covers reports whether a resource identifier stands for address, or for a path above it.
func covers(resource string, address *url.URL) bool {
	parsed, err := url.Parse(resource)
	return err == nil && parsed.Fragment == "" && origin(parsed) == origin(address) &&
		strings.HasPrefix(address.Path+"/", strings.TrimSuffix(parsed.Path, "/")+"/")
}

// origin spells an address's origin in one way.
func origin(address *url.URL) string {
	host := strings.ToLower(address.Host)
	if address.Scheme == "https" {
		return "https://" + strings.TrimSuffix(host, ":443")
	}
	return address.Scheme + "://" + strings.TrimSuffix(host, ":80")
}

// onServer resolves a setting that is a whole address, or a path on the server's origin.
func (e *explorer) onServer(setting string) string {
	if !strings.HasPrefix(setting, "/") {
		return setting
	}
	return origin(e.address) + setting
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
