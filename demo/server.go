// Package demo is the server behind `bot demo`: a fictional fundraising CRM that speaks MCP behind
// its own OAuth authorization server, with everything in memory.
//
// It is strict on purpose. It refuses what a careless client sends and keeps a ledger of what
// happened, so the tests, the chaos run and the benchmarks use it too.
package demo

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// Options tune a Server. Only Origin is required.
type Options struct {
	Origin        string           // Where the handler is served, such as "http://127.0.0.1:8000".
	TokenLifetime time.Duration    // Of an access token: five minutes unless set.
	Grace         time.Duration    // For so long after a rotation, the spent refresh token gets the same answer again.
	Now           func() time.Time // The clock: time.Now unless set.
	AuthMethod    string           // If set, every client is assigned this method, whatever it asks for.
	SkillURI      string           // Where the skill is published: an address that ends in SKILL.md.
}

// Layout is how a service presents itself: what it is called, where its parts are, what it lacks.
// Addresses are absolute, and an empty one is not served.
type Layout struct {
	Title        string
	Instructions string

	Resource       string
	Issuer         string // Has the endpoints /authorize and /token below it.
	IssuerMetadata string
	Registration   string
	Revocation     string
	ReturnPage     string

	Scopes         []string
	ChallengeScope string
	OpenCatalog    bool // initialize and tools/list answer without a token.

	IdleLimit, TotalLimit time.Duration // Of a sign-in. Set both, or neither for one that never ends.
}

// Server is an authorization server and the MCP server that it protects, as one http.Handler.
// Its methods are safe for concurrent use, and no request costs more as grants accumulate.
type Server struct {
	options Options
	layout  Layout
	routes  map[string]route // By host and path.

	ledger   *recorder
	issuer   *issuer
	sessions sessions
	catalog  catalog
	crm      crm
}

// route holds an address's handlers by HTTP method.
type route map[string]http.HandlerFunc

// New returns the fundraising CRM.
func New(options Options) *Server {
	origin := options.Origin
	options.SkillURI = cmp.Or(options.SkillURI, "sample://skills/fundraising/SKILL.md")
	s := NewEmpty(options, Layout{
		Title:          "Sample CRM",
		Instructions:   "Everything here is fictional. Check get_fundraising_context before any write.",
		Resource:       origin + "/mcp/",
		Issuer:         origin + "/mcp",
		IssuerMetadata: origin + "/.well-known/oauth-authorization-server/mcp",
		Registration:   origin + "/mcp/register",
		Revocation:     origin + "/mcp/revoke",
		ReturnPage:     origin + "/agents/callback/",
		Scopes:         []string{"crm", "admin"},
		ChallengeScope: "crm",
		IdleLimit:      24 * time.Hour,
		TotalLimit:     30 * 24 * time.Hour,
	})
	for _, tool := range s.crm.tools(s.options.Now) {
		s.SetTool(tool)
	}
	return s
}

// NewEmpty returns a server of any layout, with no tools yet.
func NewEmpty(options Options, layout Layout) *Server {
	options.TokenLifetime = cmp.Or(options.TokenLifetime, 5*time.Minute)
	if options.Now == nil {
		options.Now = time.Now
	}
	s := &Server{options: options, layout: layout, routes: map[string]route{}, ledger: &recorder{}}
	s.issuer = newIssuer(options, layout, s.ledger)

	const get, post = http.MethodGet, http.MethodPost
	for address, handlers := range map[string]route{
		layout.Resource:                       {post: s.serveMessage, http.MethodDelete: s.endSession},
		s.resourceMetadataURL():               {get: s.serveResourceMetadata},
		options.Origin + resourceMetadataPath: {get: s.serveResourceMetadata},
		layout.IssuerMetadata:                 {get: s.issuer.serveMetadata},
		layout.Registration:                   {post: s.issuer.serveRegistration},
		layout.Issuer + "/authorize":          {get: s.issuer.serveConsent, post: s.issuer.serveDecision},
		layout.Issuer + "/token":              {post: s.issuer.serveToken},
		layout.Revocation:                     {post: s.issuer.serveRevocation},
		layout.ReturnPage:                     {get: s.issuer.serveReturnPage},
	} {
		if _, hostAndPath, served := strings.Cut(address, "://"); served {
			s.routes[hostAndPath] = handlers
		}
	}
	return s
}

const maxRequestBytes = 64 << 20

// ServeHTTP answers only under the layout's own host names, which also rules out DNS rebinding.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	handlers, known := s.routes[r.Host+r.URL.Path]
	switch handler := handlers[r.Method]; {
	case !known:
		http.NotFound(w, r)
	case handler == nil:
		w.WriteHeader(http.StatusMethodNotAllowed)
	default:
		r.Body = http.MaxBytesReader(w, r.Body, maxRequestBytes)
		handler(w, r)
	}
}

// URL is the address of the MCP endpoint.
func (s *Server) URL() string { return s.layout.Resource }

// Settings is the configuration that drives the CRM, to be placed under a key of "servers".
// It is one line of JSON, so it fits into YAML at any depth.
func (s *Server) Settings() string {
	return fmt.Sprintf(`{"title": %q, "url": %q, "skill": %q, `+
		`"sign_in": {"return_page": "/agents/callback/", "idle_limit": %q, "total_limit": %q}, `+
		`"consent": {"button": "Copy sign-in response", "check": "company"}, `+
		`"context": {"call": "get_fundraising_context", "person": ["person"], "account": ["company"], `+
		`"watch": {"permissions": ["permissions"], "capture rules": ["capture_rules"]}}, `+
		`"status": {"field": ["status"]}, `+
		`"feedback": {"submit": "submit_feedback", "get": "get_feedback"}, `+
		`"verify": {"add_note": "get_note note_id={note_id}"}}`,
		s.layout.Title, s.URL(), s.options.SkillURI, s.layout.IdleLimit, s.layout.TotalLimit)
}

// object is a JSON object on its way out.
type object = map[string]any

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // Fails only if the client has left.
}

// encode marshals a value that is known to have a JSON form.
func encode(value any) json.RawMessage {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

// personID makes "Alice " and "alice" one person.
func personID(name string) string { return strings.ToLower(strings.TrimSpace(name)) }
