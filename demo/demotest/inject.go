package demotest

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"
	"time"
)

// A fault's target is a tool's name, an MCP method such as "tools/list", or one of these.
const (
	TokenEndpoint = "oauth token" // Both of the next two.
	Exchange      = "oauth authorization_code"
	Refresh       = "oauth refresh_token"
	Registration  = "oauth register"
	Revocation    = "oauth revoke"
	Discovery     = "oauth discovery"
)

// Always is a count that never runs out.
const Always = -1

// Injection is a kind of fault that struck a kind of request.
type Injection struct{ Target, Fault string }

type plan struct {
	fault Fault
	left  int
}

type faults struct {
	mu       sync.Mutex
	planned  map[string][]plan
	random   *rand.Rand
	rate     float64
	injected map[Injection]int
}

// Inject makes the next count requests for a target suffer a fault, after those already planned for it.
func (s *Server) Inject(target string, count int, fault Fault) {
	s.faults.mu.Lock()
	defer s.faults.mu.Unlock()
	if count != 0 {
		s.faults.planned[target] = append(s.faults.planned[target], plan{fault, count})
	}
}

// Shake makes a share of all requests, between 0 and 1, suffer a 5xx, a hang-up or a short delay.
// The seed fixes the sequence of faults. Browsers are spared.
func (s *Server) Shake(seed uint64, rate float64) {
	s.faults.mu.Lock()
	defer s.faults.mu.Unlock()
	s.faults.random, s.faults.rate = rand.New(rand.NewPCG(seed, seed)), rate
}

// Heal ends Shake and drops the planned faults.
func (s *Server) Heal() {
	s.faults.mu.Lock()
	defer s.faults.mu.Unlock()
	clear(s.faults.planned)
	s.faults.rate = 0
}

// Injected counts the faults that have struck, by each request's most specific target.
func (s *Server) Injected() map[Injection]int {
	s.faults.mu.Lock()
	defer s.faults.mu.Unlock()
	return maps.Clone(s.faults.injected)
}

func (f *faults) around(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if f.armed() {
			if fault, struck := f.draw(targetsOf(r)); struck {
				fault.Serve(w, r, next)
				return
			}
		}
		next.ServeHTTP(w, r)
	})
}

// armed spares benchmarks the cost of looking into each request.
func (f *faults) armed() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.planned) > 0 || f.rate > 0
}

func (f *faults) draw(targets []string) (fault Fault, struck bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	fault, struck = f.nextPlanned(targets)
	if !struck && len(targets) > 0 && f.rate > 0 && f.random.Float64() < f.rate {
		choices := []Fault{
			Status(http.StatusInternalServerError), Status(http.StatusBadGateway), Status(http.StatusServiceUnavailable),
			HangUpBefore(), HangUpAfter(), Delay(time.Duration(f.random.IntN(500)) * time.Millisecond),
		}
		fault, struck = choices[f.random.IntN(len(choices))], true
	}
	if struck {
		f.injected[Injection{targets[0], fault.Name}]++
	}
	return fault, struck
}

func (f *faults) nextPlanned(targets []string) (Fault, bool) {
	for _, target := range targets {
		plans := f.planned[target]
		if len(plans) == 0 {
			continue
		}
		if plans[0].left--; plans[0].left == 0 {
			f.planned[target] = plans[1:]
		}
		return plans[0].fault, true
	}
	return Fault{}, false
}

// targetsOf names a request, most specifically first. A browser's request has no name.
func targetsOf(r *http.Request) []string {
	body, _ := io.ReadAll(r.Body) // The server refuses what a broken read leaves.
	r.Body = io.NopCloser(bytes.NewReader(body))

	switch endpoint := path.Base(r.URL.Path); {
	case strings.HasPrefix(r.URL.Path, "/.well-known/"):
		return []string{Discovery}
	case endpoint == "token":
		form, _ := url.ParseQuery(string(body))
		return []string{"oauth " + form.Get("grant_type"), TokenEndpoint}
	case endpoint == "register", endpoint == "revoke":
		return []string{"oauth " + endpoint}
	}
	var message struct {
		Method string
		Params struct{ Name string }
	}
	switch err := json.Unmarshal(body, &message); {
	case err != nil || message.Method == "":
		return nil
	case message.Method == "tools/call":
		return []string{message.Params.Name, message.Method}
	default:
		return []string{message.Method}
	}
}
