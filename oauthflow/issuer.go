package oauthflow

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"valet/internal/safehttp"
)

// maxIssuers bounds the requests that one resource's metadata can cause.
const maxIssuers = 3

const (
	oauthMetadataPath  = "/.well-known/oauth-authorization-server"
	openIDMetadataPath = "/.well-known/openid-configuration"
)

// findIssuer fills in d.issuer: by standard discovery, else from the pinned document, else,
// for a server that publishes nothing at all, from the default endpoints.
func (e *explorer) findIssuer(ctx context.Context, d *discovery) error {
	issuers := d.resource.Issuers[:min(len(d.resource.Issuers), maxIssuers)]
	legacy := len(issuers) == 0
	if legacy {
		issuers = []string{safehttp.Origin(e.address)}
	}
	found := e.publishedIssuer(ctx, issuers)
	if pinned := e.server.SignIn.IssuerMetadata; found == nil && pinned != "" {
		found = e.pinnedIssuer(ctx, onServer(e.server, pinned), d.resource.Issuers)
	}
	switch {
	case found != nil:
		d.issuer = *found
		return nil
	case e.flaw != nil:
		return e.fail(*e.flaw)
	case e.outage != nil:
		return e.fail(*e.outage)
	case !legacy:
		return e.fail(flaw{reason: NoIssuerMetadata, advice: e.whereToPin(ctx, issuers)})
	}
	root := issuers[0]
	d.issuer = issuerMetadata{
		Issuer: root, Authorization: root + "/authorize", Token: root + "/token", Registration: root + "/register",
		AuthMethods: []string{authNone, authBasic}, vouchedBy: root,
	}
	d.guessed = true
	e.note("default endpoints", root, "no metadata: assuming /authorize, /token and /register", true)
	return nil
}

func (e *explorer) publishedIssuer(ctx context.Context, issuers []string) *issuerMetadata {
	for _, issuer := range issuers {
		for _, address := range issuerAddresses(issuer) {
			doc := e.issuerDocument(ctx, address, []string{issuer})
			if doc == nil || !e.accept(doc, address, []string{issuer}) {
				continue
			}
			if !sameIssuer(doc.Issuer, issuer) {
				doc.vouchedBy = issuer
			}
			return doc
		}
	}
	return nil
}

// pinnedIssuer reads a document that the issuer itself does not serve. Whoever does serve it
// must not be able to send users or codes anywhere but to that issuer.
func (e *explorer) pinnedIssuer(ctx context.Context, address string, issuers []string) *issuerMetadata {
	doc := e.issuerDocument(ctx, address, issuers)
	if doc == nil {
		return nil
	}
	if !safehttp.SameOrigin(doc.Issuer, doc.Authorization) || !safehttp.SameOrigin(doc.Issuer, doc.Token) {
		e.unusable(issuerStep, address, operatorsFlaw(address, ForeignEndpoints,
			"its authorization or token endpoint is not on the issuer's origin"))
		return nil
	}
	if !safehttp.SameOrigin(doc.Issuer, doc.Revocation) {
		doc.Revocation = "" // It would be sent refresh tokens.
	}
	if !e.accept(doc, address, issuers) {
		return nil
	}
	return doc
}

// whereToPin advises sign_in.issuer_metadata only if the server hosts a document that would then serve.
func (e *explorer) whereToPin(ctx context.Context, issuers []string) string {
	for _, address := range union(issuerAddresses(safehttp.Origin(e.address)), issuerAddresses(e.server.URL)) {
		trial := explorer{server: e.server, address: e.address, client: e.client}
		if trial.pinnedIssuer(ctx, address, issuers) != nil {
			path := strings.TrimPrefix(address, safehttp.Origin(e.address))
			return "The server hosts its issuer's metadata itself. Set sign_in.issuer_metadata to " + path + "."
		}
	}
	return "Ask its operator to publish the metadata of " + quote(issuers[0]) + " as RFC 8414 describes."
}

// issuerDocument fetches complete metadata. It follows a redirect to another origin
// only if that is the origin of one of issuers, or of sign_in.issuer.
func (e *explorer) issuerDocument(ctx context.Context, address string, issuers []string) *issuerMetadata {
	doc, redirect := document[issuerMetadata](ctx, e, issuerStep, address)
	if redirect != "" {
		leadsTo := func(issuer string) bool { return safehttp.SameOrigin(issuer, redirect) }
		if !leadsTo(e.server.SignIn.Issuer) && !slices.ContainsFunc(issuers, leadsTo) {
			if named, ok := issuerPublishingAt(redirect); ok {
				e.noteFlaw(otherIssuer(named))
			}
			return nil
		}
		address = redirect
		doc, _ = document[issuerMetadata](ctx, e, issuerStep, address)
	}
	if doc == nil {
		return nil
	}
	if doc.Issuer == "" && doc.Authorization == "" && doc.Token == "" {
		e.note(issuerStep, address, notTheDocument, false)
		return nil
	}
	if defect := doc.defect(address, e.address.Scheme); defect != nil {
		e.unusable(issuerStep, address, *defect)
		return nil
	}
	return doc
}

// issuerAddresses lists where an issuer's metadata may be, in the specification's order.
func issuerAddresses(issuer string) []string {
	parsed, err := url.Parse(issuer)
	if err != nil || parsed.Host == "" {
		return nil
	}
	root, path := safehttp.Origin(parsed), strings.TrimSuffix(parsed.EscapedPath(), "/")
	return union([]string{
		root + oauthMetadataPath + path,
		root + openIDMetadataPath + path,
		root + path + openIDMetadataPath,
	})
}

// issuerPublishingAt is the inverse of issuerAddresses. It fails for any other address, such as a login page.
func issuerPublishingAt(address string) (issuer string, ok bool) {
	issuer = strings.NewReplacer(oauthMetadataPath, "", openIDMetadataPath, "").Replace(address)
	return withoutQuery(issuer), issuer != address
}

func sameIssuer(a, b string) bool { return strings.TrimSuffix(a, "/") == strings.TrimSuffix(b, "/") }

// issuerFits compares an issuer exactly with the one in metadata, where a path segment in braces
// is a placeholder: an issuer that serves many tenants publishes one document for all.
func issuerFits(published, given string) bool {
	segmentFits := func(want, got string) bool {
		return want == got || got != "" && strings.HasPrefix(want, "{") && strings.HasSuffix(want, "}")
	}
	fits := slices.EqualFunc(strings.Split(published, "/"), strings.Split(given, "/"), segmentFits)
	return published == given || fits && safehttp.SameOrigin(published, given)
}
