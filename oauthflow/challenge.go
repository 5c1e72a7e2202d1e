package oauthflow

import (
	"context"
	"net/http"
	"strings"

	"valet/internal/config"
)

// ping asks the server for its challenge with a request that opens no session.
// It fails if the server's address is one that no call could use.
func (e *explorer) ping(ctx context.Context) error {
	const what = "challenge"
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	for name, value := range e.server.Headers {
		header.Set(name, value.Reveal())
	}
	reply, err := withRetries(ctx, func() (httpReply, error) {
		return send(ctx, e.client, http.MethodPost, e.server.URL, header, `{"jsonrpc":"2.0","id":1,"method":"ping"}`)
	})
	e.pinged = reply
	switch {
	case err != nil || reply.unavailable() || reply.redirect != "":
		e.missed(what, e.server.URL, reply, err)
	case reply.status == http.StatusUnauthorized:
		e.note(what, e.server.URL, "HTTP 401: it asks for a sign-in", true)
	default:
		e.note(what, e.server.URL, reply.String()+": no challenge", true)
	}
	// These two may lead only strangers to a login page, and let a token through.
	mayBeLogin := reply.status == http.StatusFound || reply.status == http.StatusSeeOther
	switch {
	case err != nil && e.outage != nil:
		return e.fail(*e.outage)
	case err != nil:
		return e.fail(flaw{reason: ServerForbidden, advice: "Use an HTTPS address."})
	case reply.redirect != "" && !mayBeLogin:
		return e.redirected()
	}
	return nil
}

func (e *explorer) redirected() *DiscoveryError {
	return e.fail(flaw{
		reason: ServerRedirects,
		advice: "If " + quote(withoutQuery(e.pinged.redirect)) + " is the MCP server and you trust it, set url to it.",
	})
}

// UsesKey reports whether the admin's header takes the place of users' tokens.
func UsesKey(server *config.Server) bool {
	for name := range server.Headers {
		if strings.EqualFold(name, "Authorization") {
			return true
		}
	}
	return false
}

// refusesKey reports whether the server answers 401 to the admin's headers, and shows no sign of having a sign-in.
func (e *explorer) refusesKey(d *discovery) bool {
	noSignIn := d.guessed && e.server.SignIn.ClientID == ""
	return noSignIn && len(e.server.Headers) > 0 && e.pinged.status == http.StatusUnauthorized
}

func (e *explorer) keyRefusal() *DiscoveryError {
	return e.fail(flaw{
		reason: KeyRefused,
		advice: "It answers HTTP 401 with the configured headers. Put a valid key in headers.",
	})
}
