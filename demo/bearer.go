package demo

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

const resourceMetadataPath = "/.well-known/oauth-protected-resource"

func (s *Server) resourceMetadataURL() string {
	return s.options.Origin + resourceMetadataPath + strings.TrimPrefix(s.layout.Resource, s.options.Origin)
}

func (s *Server) serveResourceMetadata(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, http.StatusOK, object{
		"resource":              s.layout.Resource,
		"resource_name":         s.layout.Title,
		"authorization_servers": []string{s.layout.Issuer},
		"scopes_supported":      s.layout.Scopes,
	})
}

// admit finds the grant behind a request, or challenges it. Where no token is needed and none is
// sent, the grant is nobody's.
func (s *Server) admit(w http.ResponseWriter, r *http.Request, needsToken bool) (*grant, bool) {
	token, sent := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	switch g := s.issuer.grantOf(token); {
	case sent && g != nil:
		return g, true
	case sent:
		s.challenge(w, http.StatusUnauthorized, "invalid_token", s.layout.ChallengeScope)
	case needsToken:
		s.challenge(w, http.StatusUnauthorized, "", s.layout.ChallengeScope)
	default:
		return &grant{}, true
	}
	return nil, false
}

// permit reports whether a grant has the scope that a tool needs, and asks for it if not.
func (s *Server) permit(w http.ResponseWriter, g *grant, scope string) bool {
	if scope == "" || slices.Contains(g.scopes, scope) {
		return true
	}
	s.challenge(w, http.StatusForbidden, "insufficient_scope", scope)
	return false
}

func (s *Server) challenge(w http.ResponseWriter, status int, code, scope string) {
	header := fmt.Sprintf("Bearer resource_metadata=%q", s.resourceMetadataURL())
	if code != "" {
		header += fmt.Sprintf(", error=%q", code)
	}
	if scope != "" {
		header += fmt.Sprintf(", scope=%q", scope)
	}
	w.Header().Set("WWW-Authenticate", header)
	writeJSON(w, status, object{"error": "A valid bearer token is required."})
}
