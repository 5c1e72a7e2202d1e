package mcpclient

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// scripted is a server of 2025 that misbehaves on demand.
type scripted struct {
	mu       sync.Mutex
	sessions int
	seen     []arrival
	script   map[string][]reply // By step. Each is used once, in place of the usual reply.
	usual    map[string]reply
	delay    atomic.Int64 // Of every reply.
}

// arrival is one HTTP request. Its step is the tool, else the method, else "response", GET or DELETE.
type arrival struct {
	step   string
	header http.Header
	ID     json.RawMessage
	Method string
	Params struct {
		Name, Cursor string
		Arguments    json.RawMessage
		RequestID    json.RawMessage
		Meta         struct{ ProgressToken string } `json:"_meta"`
	}
	Result, Error json.RawMessage
}

type reply func(http.ResponseWriter, *http.Request, arrival)

func newScripted() *scripted {
	s := &scripted{script: map[string][]reply{}}
	s.usual = map[string]reply{
		"server/discover": status(400, `{"jsonrpc":"2.0","id":"server-error","error":{"code":-32600,"message":"Missing session ID"}}`),
		"initialize":      s.greeting(`{"tools":{}}`),
		"tools/list":      result(`{"tools":[{"name":"find"},{"name":"save"}]}`),
		"find":            result(`{"content":[{"type":"text","text":"found"}]}`),
		"save":            result(`{"structuredContent":{"status":"applied"}}`),
		http.MethodGet:    status(405, ""),
	}
	return s
}

// withScripted runs a test against a scripted server, on a fake clock.
func withScripted(t *testing.T, test func(*testing.T, *scripted, *rig)) {
	synctest.Test(t, func(t *testing.T) {
		s := newScripted()
		test(t, s, newRig(t, s))
	})
}

func (s *scripted) greeting(capabilities string) reply {
	return func(w http.ResponseWriter, r *http.Request, a arrival) {
		s.mu.Lock()
		s.sessions++
		w.Header().Set("Mcp-Session-Id", fmt.Sprint("session-", s.sessions))
		s.mu.Unlock()
		result(`{"protocolVersion":"2025-06-18","instructions":"Be brief.","capabilities":`+capabilities+`}`)(w, r, a)
	}
}

func (s *scripted) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a := arrival{step: r.Method, header: r.Header}
	if body, _ := io.ReadAll(r.Body); json.Unmarshal(body, &a) == nil {
		a.step = cmp.Or(a.Params.Name, a.Method, "response")
	}
	s.mu.Lock()
	s.seen = append(s.seen, a)
	next := s.usual[a.step]
	if queued := s.script[a.step]; len(queued) > 0 {
		next, s.script[a.step] = queued[0], queued[1:]
	}
	s.mu.Unlock()
	if next == nil {
		next = status(http.StatusAccepted, "")
	}
	time.Sleep(time.Duration(s.delay.Load()))
	next(w, r, a)
}

func (s *scripted) next(step string, replies ...reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script[step] = replies
}

func (s *scripted) always(step string, r reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.usual[step] = r
}

func (s *scripted) arrivals(step string) []arrival {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.seen), func(a arrival) bool { return a.step != step })
}

func (s *scripted) count(step string) int { return len(s.arrivals(step)) }

// status replies with a body in which $ID stands for the request's id, and headers in pairs.
func status(code int, body string, headers ...string) reply {
	return func(w http.ResponseWriter, _ *http.Request, a arrival) {
		w.Header().Set("Content-Type", "application/json")
		for pair := range slices.Chunk(headers, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(code)
		_, _ = io.WriteString(w, strings.Replace(body, "$ID", string(a.ID), 1))
	}
}

func answerWith(value string) string { return `{"jsonrpc":"2.0","id":$ID,"result":` + value + `}` }

func result(value string) reply { return status(200, answerWith(value)) }

func rpcError(httpStatus, code int, message string) reply {
	return status(httpStatus, fmt.Sprintf(`{"jsonrpc":"2.0","id":$ID,"error":{"code":%d,"message":%q}}`, code, message))
}

func stream(body string) reply { return status(200, body, "Content-Type", "text/event-stream") }

// emit sends one event at once.
func emit(w http.ResponseWriter, a arrival, message string) {
	w.Header().Set("Content-Type", "text/event-stream")
	fill := strings.NewReplacer("$ID", string(a.ID), "$TOKEN", a.Params.Meta.ProgressToken)
	_, _ = io.WriteString(w, "data: "+fill.Replace(message)+"\n\n")
	_ = http.NewResponseController(w).Flush()
}

func hangUp(http.ResponseWriter, *http.Request, arrival) { panic(http.ErrAbortHandler) }

func stall(_ http.ResponseWriter, r *http.Request, _ arrival) { <-r.Context().Done() }

var (
	read  = Call{Tool: "find", ReadOnly: true}
	write = Call{Tool: "save"}
)
