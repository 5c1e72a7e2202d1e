package demotest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"time"
)

// Fault is something that goes wrong with a request.
type Fault struct {
	Name string
	// Serve stands in for the server, which it may call as next.
	Serve func(w http.ResponseWriter, r *http.Request, next http.Handler)
}

// Status answers with an HTTP status, as a proxy would. The request does not run.
func Status(code int) Fault {
	return Fault{"status " + strconv.Itoa(code), func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		http.Error(w, http.StatusText(code), code)
	}}
}

// HangUpBefore closes the connection. The request does not run.
func HangUpBefore() Fault {
	return Fault{"hang-up before", func(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }}
}

// HangUpAfter runs the request, then closes the connection without answering.
func HangUpAfter() Fault {
	return Fault{"hang-up after", func(_ http.ResponseWriter, r *http.Request, next http.Handler) {
		next.ServeHTTP(httptest.NewRecorder(), r)
		panic(http.ErrAbortHandler)
	}}
}

// TimeoutInside runs an MCP request, then answers as a server does whose own backend took too long.
func TimeoutInside() Fault {
	return Fault{"timeout inside", func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		body, _ := io.ReadAll(r.Body) // The server refuses a short one.
		r.Body = io.NopCloser(bytes.NewReader(body))
		var request struct{ ID json.RawMessage }
		_ = json.Unmarshal(body, &request)
		next.ServeHTTP(httptest.NewRecorder(), r)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"error":{"code":-32001,"message":"Request timed out"}}`, request.ID)
	}}
}

// LostSession answers as a server does that no longer knows the session, after a change that meanwhile makes.
func LostSession(meanwhile func()) Fault {
	return Fault{"lost session", func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		meanwhile()
		http.Error(w, "Session not found", http.StatusNotFound)
	}}
}

// Delay holds a request back for a while. It does not run if the client leaves meanwhile.
func Delay(d time.Duration) Fault {
	return Fault{"delay", func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		select {
		case <-time.After(d):
			next.ServeHTTP(w, r)
		case <-r.Context().Done():
		}
	}}
}

// Gate holds requests until it is released, so that a test can act while one is in flight.
type Gate struct {
	reached, released chan struct{}
	reach, release    sync.Once
}

// NewGate returns a closed gate.
func NewGate() *Gate { return &Gate{reached: make(chan struct{}), released: make(chan struct{})} }

// Reached is closed once a request waits at the gate.
func (g *Gate) Reached() <-chan struct{} { return g.reached }

// Release opens the gate for good.
func (g *Gate) Release() { g.release.Do(func() { close(g.released) }) }

// Before holds a request before it runs. It never runs if the client leaves first.
func (g *Gate) Before() Fault {
	return Fault{"gate before", func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if g.wait(r.Context()) {
			next.ServeHTTP(w, r)
		}
	}}
}

// After runs a request and holds its answer.
func (g *Gate) After() Fault {
	return Fault{"gate after", func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		answer := httptest.NewRecorder()
		next.ServeHTTP(answer, r)
		if g.wait(r.Context()) {
			maps.Copy(w.Header(), answer.Header())
			w.WriteHeader(answer.Code)
			_, _ = answer.Body.WriteTo(w) // Fails only if the client has left.
		}
	}}
}

func (g *Gate) wait(ctx context.Context) (released bool) {
	g.reach.Do(func() { close(g.reached) })
	select {
	case <-g.released:
		return true
	case <-ctx.Done():
		return false
	}
}
