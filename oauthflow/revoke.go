package oauthflow

import (
	"context"
	"encoding/base64"
	"net/http"
	"net/url"

	"valet/internal/safehttp"
)

// Revocation says what a disconnect achieved at the issuer. The local tokens are deleted in every case.
type Revocation int

// The outcomes, each worse than the one before. Their values are stored.
const (
	NotConnected Revocation = iota
	Revoked
	NotOffered
	RevocationFailed
)

// revocable is what it takes to revoke a grant. That of a damaged connection has no token.
type revocable struct {
	Authority authority
	Token     stored
	Hint      string
}

func (c *connection) revocable() revocable {
	if c.Refresh.IsZero() {
		return revocable{c.Authority, c.Access, "access_token"}
	}
	return revocable{c.Authority, c.Refresh, "refresh_token"}
}

// unasked is the outcome if the issuer is never asked.
func (r revocable) unasked() Revocation {
	if r.Authority.Revocation == "" && !r.Token.IsZero() {
		return NotOffered
	}
	return RevocationFailed
}

// revoke withdraws a grant and those that it replaced, and returns the worst outcome.
func (f *Flow) revoke(ctx context.Context, c *connection) Revocation {
	worst := max(c.Leftover, f.revokeOne(ctx, c, c.revocable()))
	for _, old := range c.Replaced {
		worst = max(worst, f.revokeOne(ctx, c, old))
	}
	return worst
}

// revokeOne makes the request of RFC 7009 for c's own grant, or for one that it carries.
func (f *Flow) revokeOne(ctx context.Context, c *connection, r revocable) Revocation {
	a := r.Authority.withSettings(f.serverOf(c))
	if a.Revocation == "" {
		return r.unasked()
	}
	form := url.Values{"token": {r.Token.Reveal()}, "token_type_hint": {r.Hint}}
	header := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
	if a.Client.Method == authBasic {
		pair := url.QueryEscape(a.Client.ID) + ":" + url.QueryEscape(a.Client.Secret.Reveal())
		header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(pair)))
	} else {
		form.Set("client_id", a.Client.ID)
		form.Set("client_secret", a.Client.Secret.Reveal()) // FastMCP requires the field even if it is empty.
	}
	reply, err := withRetries(ctx, func() (httpReply, error) {
		return send(ctx, withoutRedirects(f.o.HTTP(a.ServerURL)), http.MethodPost, a.Revocation, header, form.Encode())
	})
	if code := errorCode(bodyFields(reply.body)["error"]); err == nil && (code != "" || !reply.succeeded()) {
		err = &issuerError{status: reply.status, code: code}
	}
	// Some call a token invalid once it is revoked, as by the request before this one.
	if err != nil && !refused(err, "invalid_token", "token_revoked") {
		f.o.Log.Warn("revocation failed", "server", c.row.Server, "error", safehttp.WithoutAddress(err))
		return RevocationFailed
	}
	return Revoked
}
