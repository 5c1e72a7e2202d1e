package demo

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
)

// The endpoint is written out by hand: it shares no code with the client that it tests, and a
// session costs it no goroutine.

const latestVersion = "2025-11-25"

func (s *Server) serveMessage(w http.ResponseWriter, r *http.Request) {
	var m message
	err := json.NewDecoder(r.Body).Decode(&m)
	open := s.layout.OpenCatalog &&
		slices.Contains([]string{"initialize", "notifications/initialized", "tools/list"}, m.Method)
	g, ok := s.admit(w, r, !open)
	if !ok {
		return
	}
	switch accept := r.Header.Get("Accept"); {
	case !strings.Contains(accept, "application/json") || !strings.Contains(accept, "text/event-stream"):
		s.reject(w, http.StatusNotAcceptable, "Accept must list application/json and text/event-stream")
	case !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json"):
		s.reject(w, http.StatusUnsupportedMediaType, "Content-Type must be application/json")
	case err != nil || m.JSONRPC != "2.0":
		refuse(w, http.StatusBadRequest, "The body must be one JSON-RPC message")
	case m.Method == "initialize":
		s.initialize(w, m, g.person)
	default:
		s.serveInSession(w, r, m, g)
	}
}

// reject refuses a message that no correct client sends.
func (s *Server) reject(w http.ResponseWriter, status int, reason string) {
	s.ledger.complain(reason)
	refuse(w, status, reason)
}

func (s *Server) initialize(w http.ResponseWriter, m message, person string) {
	version := m.Params.ProtocolVersion
	if version != "2025-03-26" && version != "2025-06-18" {
		version = latestVersion
	}
	capabilities := object{"tools": object{"listChanged": true}}
	if s.hasLibrary() {
		capabilities["resources"], capabilities["prompts"] = object{}, object{}
	}
	w.Header().Set(sessionHeader, s.sessions.add(&session{
		version: version, person: person, canElicit: m.Params.Capabilities.Elicitation != nil,
	}))
	replyTo(w, m).finish(encode(object{
		"protocolVersion": version,
		"capabilities":    capabilities,
		"serverInfo":      object{"name": "sample", "title": s.layout.Title, "version": "1.0.0"},
		"instructions":    s.layout.Instructions,
	}), nil)
}

func (s *Server) serveInSession(w http.ResponseWriter, r *http.Request, m message, g *grant) {
	session, ok := s.session(w, r, g.person)
	if !ok {
		return
	}
	switch {
	case session.version != "2025-03-26" && r.Header.Get("Mcp-Protocol-Version") != session.version:
		s.reject(w, http.StatusBadRequest, "MCP-Protocol-Version must be the negotiated version")
	case m.ID == nil || m.Method == "":
		session.receive(m)
		w.WriteHeader(http.StatusAccepted)
	case !session.ready.Load() && m.Method != "ping":
		s.reject(w, http.StatusBadRequest, "notifications/initialized must come before any request")
	case m.Method == "tools/call":
		s.callTool(r.Context(), w, m, session, g)
	default:
		replyTo(w, m).finish(s.answer(m, session))
	}
}

// receive takes a notification, or the response to an elicitation.
func (s *session) receive(m message) {
	switch m.Method {
	case "notifications/initialized":
		s.ready.Store(true)
	case "notifications/cancelled":
		if cancel, found := s.running.Load(string(m.Params.RequestID)); found {
			cancel.(context.CancelFunc)()
		}
	case "":
		if answers, found := s.questions.LoadAndDelete(string(m.ID)); found {
			answers.(chan message) <- m
		}
	}
}

func (s *Server) answer(m message, session *session) (json.RawMessage, *Error) {
	switch {
	case m.Method == "ping":
		return encode(object{}), nil
	case m.Method == "tools/list":
		session.listed.Store(s.catalog.revision.Load())
		return s.catalog.page(m.Params.Cursor)
	case s.hasLibrary():
		return s.answerFromLibrary(m)
	default:
		return nil, unknownMethod(m.Method)
	}
}

func unknownMethod(method string) *Error {
	return &Error{Code: methodNotFound, Message: "Unknown method: " + method}
}
