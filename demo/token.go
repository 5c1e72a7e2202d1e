package demo

import (
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const codeLifetime = 10 * time.Minute

func (i *issuer) serveToken(w http.ResponseWriter, r *http.Request) {
	c, refused := i.authenticate(r)
	if refused != nil {
		refused.write(w)
		return
	}
	tokens, refused := i.redeem(c, r.PostForm)
	if refused != nil {
		refused.write(w)
		return
	}
	writeJSON(w, http.StatusOK, tokens)
}

func (i *issuer) redeem(c *client, form url.Values) (tokenResponse, *oauthError) {
	i.mu.Lock()
	defer i.mu.Unlock()

	var g *grant
	var refused *oauthError
	switch grantType := form.Get("grant_type"); {
	case form.Get("resource") != i.layout.Resource:
		refused = i.mistake("invalid_target", "resource must be exactly "+i.layout.Resource)
	case grantType == "authorization_code":
		g, refused = i.exchange(c, form)
	case grantType == "refresh_token" && i.inGrace(c, form.Get("refresh_token")):
		return i.refreshTokens[form.Get("refresh_token")].answer, nil
	case grantType == "refresh_token":
		g, refused = i.refresh(c, form.Get("refresh_token"))
	default:
		refused = i.mistake("unsupported_grant_type", "grant_type is not supported")
	}
	if refused != nil {
		return tokenResponse{}, refused
	}

	g.renewed, g.replaced, g.refreshToken = i.options.Now(), g.refreshToken, i.ledger.newSecret("refresh")
	i.refreshTokens[g.refreshToken] = g
	tokens := tokenResponse{
		AccessToken:  i.issueAccessToken(g),
		TokenType:    "Bearer",
		ExpiresIn:    int64(i.options.TokenLifetime / time.Second),
		RefreshToken: g.refreshToken,
		Scope:        strings.Join(g.scopes, " "),
	}
	if end, limited := i.grantEnds(g); limited {
		tokens.RefreshExpiresIn = int64(end.Sub(g.renewed) / time.Second)
	}
	g.answer = tokens
	return tokens, nil
}

// inGrace reports whether token was rotated so recently that its answer is repeated.
func (i *issuer) inGrace(c *client, token string) bool {
	g := i.refreshTokens[token]
	return g != nil && !g.revoked && g.client == c && token == g.replaced &&
		i.options.Now().Sub(g.renewed) < i.options.Grace
}

func (i *issuer) exchange(c *client, form url.Values) (*grant, *oauthError) {
	verifier := form.Get("code_verifier")
	switch g := i.codes[form.Get("code")]; {
	case g == nil:
		return nil, &oauthError{"invalid_grant", "no such code"}
	case g.exchanged:
		g.revoked = true
		i.ledger.record(func(l *Ledger) { l.CodesExchangedTwice = append(l.CodesExchangedTwice, g.person) })
		return nil, &oauthError{"invalid_grant", "the code was used before, so its grant is revoked"}
	case g.client != c:
		return nil, i.mistake("invalid_grant", "the code belongs to another client")
	case g.redirectURI != form.Get("redirect_uri"):
		return nil, i.mistake("invalid_grant", "redirect_uri differs from the link's")
	case !wellFormed(verifier):
		return nil, i.mistake("invalid_request", "code_verifier must be 43 to 128 unreserved characters")
	case challengeFor(verifier) != g.challenge:
		return nil, i.mistake("invalid_grant", "code_verifier does not match the challenge")
	case g.revoked || i.options.Now().Sub(g.approved) > codeLifetime:
		return nil, &oauthError{"invalid_grant", "the code has expired"}
	default:
		g.exchanged = true
		i.ledger.noteSecret(verifier)
		i.ledger.record(func(l *Ledger) { l.Exchanges = append(l.Exchanges, g.person) })
		return g, nil
	}
}

// wellFormed checks a verifier against RFC 7636, whose characters are those that a query never escapes.
func wellFormed(verifier string) bool {
	return len(verifier) >= 43 && len(verifier) <= 128 && url.QueryEscape(verifier) == verifier
}

func challengeFor(verifier string) string {
	digest := sha256.Sum256([]byte(verifier))
	return base64.RawURLEncoding.EncodeToString(digest[:])
}

func (i *issuer) refresh(c *client, token string) (*grant, *oauthError) {
	g := i.refreshTokens[token]
	if g == nil || g.revoked {
		return nil, &oauthError{"invalid_grant", "the refresh token is unknown or revoked"}
	}
	now := i.options.Now()
	switch end, limited := i.grantEnds(g); {
	case g.client != c:
		return nil, i.mistake("invalid_grant", "the refresh token belongs to another client")
	case token != g.refreshToken:
		g.revoked = true
		i.ledger.record(func(l *Ledger) { l.RotatedTokensReused = append(l.RotatedTokensReused, g.person) })
		return nil, &oauthError{"invalid_grant", "the refresh token was used before, so its grant is revoked"}
	case limited && !now.Before(end):
		return nil, &oauthError{"invalid_grant", "the sign-in has expired"}
	}
	timeLeft := g.renewed.Add(i.options.TokenLifetime).Sub(now)
	i.ledger.record(func(l *Ledger) { l.Refreshes = append(l.Refreshes, Refresh{g.person, timeLeft}) })
	return g, nil
}

// serveRevocation ends the whole grant behind either kind of token. As RFC 7009 asks, an unknown
// token is no error.
func (i *issuer) serveRevocation(w http.ResponseWriter, r *http.Request) {
	c, refused := i.authenticate(r)
	if refused != nil {
		refused.write(w)
		return
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	token := r.PostForm.Get("token")
	g := i.refreshTokens[token]
	if g == nil {
		g = i.accessTokens[token].grant
	}
	if g != nil && g.client == c && !g.revoked {
		g.revoked = true
		i.ledger.record(func(l *Ledger) { l.Revocations = append(l.Revocations, g.person) })
	}
}
