package demo

import "time"

// grant is one person's consent to one client, from its code to its revocation.
// The authorization and the person never change; issuer.mu guards the rest.
type grant struct {
	authorization
	person   string
	approved time.Time

	exchanged     bool
	revoked       bool
	renewed       time.Time
	refreshToken  string
	replaced      string        // The refresh token before that one.
	answer        tokenResponse // The last that was given.
	issued, spent int           // Access tokens are numbered from 1; those up to spent have been cut short.
}

type accessToken struct {
	grant   *grant
	number  int
	expires time.Time
}

// tokenResponse is a successful answer of the token endpoint.
type tokenResponse struct {
	AccessToken      string `json:"access_token"`
	TokenType        string `json:"token_type"`
	ExpiresIn        int64  `json:"expires_in"`
	RefreshToken     string `json:"refresh_token"`
	RefreshExpiresIn int64  `json:"refresh_expires_in,omitempty"`
	Scope            string `json:"scope,omitempty"`
}

// newGrant needs i.mu held.
func (i *issuer) newGrant(a authorization, person string) *grant {
	g := &grant{authorization: a, person: person, approved: i.options.Now()}
	i.grants[person] = append(i.grants[person], g)
	return g
}

func (i *issuer) issueCode(a authorization, person string) string {
	i.mu.Lock()
	defer i.mu.Unlock()
	code := i.ledger.newSecret("code")
	i.codes[code] = i.newGrant(a, person)
	return code
}

// issueAccessToken needs i.mu held.
func (i *issuer) issueAccessToken(g *grant) string {
	g.issued++
	token := i.ledger.newSecret("access")
	i.accessTokens[token] = accessToken{g, g.issued, i.options.Now().Add(i.options.TokenLifetime)}
	return token
}

// grantEnds is when a grant can no longer be refreshed, if the layout limits that.
func (i *issuer) grantEnds(g *grant) (end time.Time, limited bool) {
	idle, total := g.renewed.Add(i.layout.IdleLimit), g.approved.Add(i.layout.TotalLimit)
	if total.Before(idle) {
		idle = total
	}
	return idle, i.layout.TotalLimit > 0
}

// grantOf returns the grant behind an access token that still works, or nil.
func (i *issuer) grantOf(token string) *grant {
	i.mu.Lock()
	defer i.mu.Unlock()
	t, known := i.accessTokens[token]
	if !known || t.grant.revoked || t.number <= t.grant.spent || !i.options.Now().Before(t.expires) {
		return nil
	}
	return t.grant
}

func (i *issuer) eachGrant(person string, change func(*grant)) {
	i.mu.Lock()
	defer i.mu.Unlock()
	for _, g := range i.grants[personID(person)] {
		change(g)
	}
}

// Token returns an access token for a person, with every scope and no sign-in.
func (s *Server) Token(person string) string {
	s.issuer.mu.Lock()
	defer s.issuer.mu.Unlock()
	return s.issuer.issueAccessToken(s.issuer.newGrant(authorization{scopes: s.layout.Scopes}, personID(person)))
}

// ExpireTokens ends a person's current access tokens early. Their grants can still be refreshed.
func (s *Server) ExpireTokens(person string) {
	s.issuer.eachGrant(person, func(g *grant) { g.spent = g.issued })
}

// RevokeGrants withdraws all of a person's consents, as they could in the service's settings.
func (s *Server) RevokeGrants(person string) {
	s.issuer.eachGrant(person, func(g *grant) { g.revoked = true })
}
