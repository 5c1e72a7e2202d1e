package demo

import (
	"crypto/rand"
	"net/http"
	"sync"
	"sync/atomic"
)

const sessionHeader = "Mcp-Session-Id"

// session is one initialized MCP client.
type session struct {
	version   string
	canElicit bool
	person    string // Empty until a token is seen. Guarded by sessions.mu.

	ready     atomic.Bool  // notifications/initialized has come.
	listed    atomic.Int64 // The catalog revision that the client knows of, if it has listed.
	running   sync.Map     // Request id to context.CancelFunc.
	questions sync.Map     // Elicitation id to chan message.
}

type sessions struct {
	mu   sync.Mutex
	byID map[string]*session
}

func (s *sessions) add(opened *session) (id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byID == nil {
		s.byID = map[string]*session{}
	}
	id = rand.Text()
	s.byID[id] = opened
	return id
}

// session finds a request's session, or answers the request.
func (s *Server) session(w http.ResponseWriter, r *http.Request, person string) (*session, bool) {
	s.sessions.mu.Lock()
	defer s.sessions.mu.Unlock()
	id := r.Header.Get(sessionHeader)
	switch found := s.sessions.byID[id]; {
	case id == "": // How a client of a later protocol learns that it must initialize.
		refuse(w, http.StatusBadRequest, "Missing session ID")
	case found == nil:
		refuse(w, http.StatusNotFound, "Session not found")
	case found.person != "" && found.person != person:
		s.ledger.complain("a session was used by someone other than its owner")
		refuse(w, http.StatusNotFound, "Session not found")
	default:
		found.person = person
		return found, true
	}
	return nil, false
}

func (s *Server) endSession(w http.ResponseWriter, r *http.Request) {
	g, ok := s.admit(w, r, !s.layout.OpenCatalog)
	if !ok {
		return
	}
	if _, ok := s.session(w, r, g.person); !ok {
		return
	}
	s.sessions.mu.Lock()
	defer s.sessions.mu.Unlock()
	delete(s.sessions.byID, r.Header.Get(sessionHeader))
	w.WriteHeader(http.StatusNoContent)
}

// Sessions is how many MCP sessions are open.
func (s *Server) Sessions() int {
	s.sessions.mu.Lock()
	defer s.sessions.mu.Unlock()
	return len(s.sessions.byID)
}

// DropSessions forgets every MCP session, as a restart does. Tokens stay valid.
func (s *Server) DropSessions() {
	s.sessions.mu.Lock()
	defer s.sessions.mu.Unlock()
	s.sessions.byID = nil
}
