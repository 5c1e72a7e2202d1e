package mcpclient

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"valet/internal/config"
	"valet/internal/sleep"
)

type memoryStore struct {
	mu       sync.Mutex
	sessions map[string]memorySession
	legacy   time.Time
	shared   bool
	puts     int
}

type memorySession struct {
	state   []byte
	expires time.Time
}

func (m *memoryStore) Session(_ context.Context, owner Owner, server *config.Server) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.sessions[fmt.Sprint(owner, server.URL, len(server.Headers))]
	if !s.expires.IsZero() && !time.Now().Before(s.expires) {
		return nil, nil
	}
	return s.state, nil
}

func (m *memoryStore) PutSession(
	_ context.Context, owner Owner, server *config.Server, state []byte, expires time.Time,
) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.puts++
	m.sessions[fmt.Sprint(owner, server.URL, len(server.Headers))] = memorySession{state, expires}
	return nil
}

func (m *memoryStore) LegacyUntil(context.Context, *config.Server) (time.Time, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.legacy, nil
}

func (m *memoryStore) SetLegacyUntil(_ context.Context, _ *config.Server, until time.Time) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.legacy = until
	return nil
}

func (m *memoryStore) Shared() bool { return m.shared }

// roundTrips runs work on the fake clock, with each request taking a second, and counts the seconds.
func roundTrips(s *scripted, work func()) int {
	s.delay.Store(int64(time.Second))
	defer s.delay.Store(0)
	start := time.Now()
	work()
	return int(time.Since(start) / time.Second)
}

func sessionOfLast(s *scripted, step string) string {
	all := s.arrivals(step)
	return all[len(all)-1].header.Get("Mcp-Session-Id")
}

func TestSessionOutlivesARestart(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		s.always(http.MethodGet, stall) // It never opens, and holds nothing up.
		s.next("tools/list", status(200, answerWith(`{"tools":[{"name":"find"}]}`), "Set-Cookie", "node=b"))
		asking := Call{Tool: "find", ReadOnly: true, Elicit: answering(Answer{Action: Accept}, nil)}
		call := func() { r.mustCall(t, asking) }
		equal(t, "round trips at first", roundTrips(s, call), 5)
		time.Sleep(2 * time.Minute)
		equal(t, "round trips once the stream has closed", roundTrips(s, call), 1)

		r.restart()
		equal(t, "round trips after a restart", roundTrips(s, call), 2)
		first, last := s.arrivals("find")[0], s.arrivals("find")[2]
		equal(t, "session", sessionOfLast(s, "find"), "session-1")
		equal(t, "cookie", last.header.Get("Cookie"), "node=b")
		equal(t, "version", last.header.Get("Mcp-Protocol-Version"), "2025-06-18")
		equal(t, "an id beyond those of the earlier process", len(last.ID) > len(first.ID)+5, true)
		equal(t, "instructions", r.mustCatalog(t).Instructions, "Be brief.")
		equal(t, "listings", s.count("tools/list"), 2)
		equal(t, "closed", s.count(http.MethodDelete), 0)
		equal(t, "writes to the store", r.store.puts, 1)

		r.restart()
		s.next("tools/list", status(404, ""))
		equal(t, "round trips if it was lost", roundTrips(s, call), 5)
		r.restart()
		call()
		equal(t, "the session that took its place", sessionOfLast(s, "find"), "session-2")
		equal(t, "probes", s.count("server/discover"), 1)
	})
}

func TestStreamOnlyGetsAHeadStart(t *testing.T) {
	for _, c := range []struct {
		readOnly       bool
		answered, want time.Duration
	}{
		{true, time.Millisecond, time.Millisecond}, {true, time.Hour, readHeadStart}, {false, time.Hour, writeHeadStart},
	} {
		withScripted(t, func(t *testing.T, s *scripted, r *rig) {
			s.always(http.MethodGet, func(w http.ResponseWriter, request *http.Request, a arrival) {
				if sleep.For(request.Context(), c.answered) {
					emit(w, a, "")
					stall(w, request, a)
				}
			})
			start := time.Now()
			r.mustCall(t, Call{Tool: "save", ReadOnly: c.readOnly, Elicit: answering(Answer{Action: Accept}, nil)})
			equal(t, "wait", time.Since(start), c.want)
		})
	}
}

func (s *scripted) refuseFirstSession(refusal reply) {
	usual := s.usual["tools/list"]
	s.always("tools/list", func(w http.ResponseWriter, request *http.Request, a arrival) {
		if a.header.Get("Mcp-Session-Id") == "session-1" {
			refusal(w, request, a)
		} else {
			usual(w, request, a)
		}
	})
}

func TestStoredSessionIsReplacedHoweverItIsRefused(t *testing.T) {
	for name, refusal := range map[string]reply{
		"400": status(400, `{"error":"what?"}`), "401": status(401, ""), "410": status(410, ""),
		"500": status(500, ""), "error": rpcError(200, -32000, "Who are you?"), "page": status(200, "<html>"),
	} {
		t.Run(name, func(t *testing.T) {
			withScripted(t, func(t *testing.T, s *scripted, r *rig) {
				r.mustCall(t, read)
				r.restart()
				s.refuseFirstSession(refusal)
				r.mustCall(t, write)
				equal(t, "session", sessionOfLast(s, "save"), "session-2")
			})
		})
	}
}

func TestStoredSessionIsStillInDoubtAfterARequestThatWasCancelled(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		r.mustCall(t, read)
		r.restart()
		s.refuseFirstSession(rpcError(200, -32000, "Who are you?"))
		s.next("tools/list", stall)
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		_, err := r.Call(ctx, read)
		wantError(t, err, Cancelled, false)
		r.mustCall(t, read)
		equal(t, "session", sessionOfLast(s, "find"), "session-2")
	})
}

func TestStoredSessionOfAServerThatDeclaresNoTools(t *testing.T) {
	for code, sessions := range map[int]int{-32000: 2, jsonrpc.CodeMethodNotFound: 1} {
		withScripted(t, func(t *testing.T, s *scripted, r *rig) {
			s.always("initialize", s.greeting(`{}`))
			r.mustCatalog(t)
			r.restart()
			s.refuseFirstSession(rpcError(200, code, "No."))
			r.mustCatalog(t)
			equal(t, "sessions", s.count("initialize"), sessions)
		})
	}
}

func TestStoredSessionThatIsForbiddenIsReportedAndGivenUp(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		r.mustCall(t, read)
		r.restart()
		s.next("tools/list", status(403, ""))
		_, err := r.Call(t.Context(), read)
		wantError(t, err, Forbidden, false)
		r.mustCall(t, read)
		equal(t, "session", sessionOfLast(s, "find"), "session-2")
	})
}

func TestSessionIsStoredOnlyWhileItWorks(t *testing.T) {
	for recovers, want := range map[bool]string{false: "session-2", true: "session-1"} {
		withScripted(t, func(t *testing.T, s *scripted, r *rig) {
			s.next("save", status(500, ""))
			_, err := r.Call(t.Context(), write)
			wantError(t, err, Unavailable, true)
			if recovers {
				r.mustCall(t, read)
			}
			r.restart()
			r.mustCall(t, read)
			equal(t, "session", sessionOfLast(s, "find"), want)
		})
	}
}

func TestHandshakeWithoutASessionIsKeptForADay(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		s.always("server/discover", result(`{"supportedVersions":["2026-07-28"]}`))
		for _, want := range []int{3, 2, 3} {
			equal(t, "round trips", roundTrips(s, func() { r.mustCall(t, read) }), want)
			time.Sleep(maxSessionlessAge / 2)
			r.restart()
		}
	})
}

func TestGenerationIsAskedForAgainAfterAWeek(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		for i, want := range []int{1, 1, 2} {
			r.restart()
			r.Client = r.pool.Client(Owner{User: int64(i)}, r.server, nil)
			r.mustCatalog(t)
			equal(t, "probes", s.count("server/discover"), want)
			time.Sleep(legacyLife / 2)
		}
	})
}

func TestEndReachesASessionThatIsOnlyStored(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		r.mustCall(t, read)
		r.restart()
		r.pool.End(t.Context(), r.owner, "crm", r.grant)
		equal(t, "closed", sessionOfLast(s, http.MethodDelete), "session-1")
		equal(t, "token", s.arrivals(http.MethodDelete)[0].header.Get("Authorization"), "Bearer access-token-0")
		r.mustCall(t, read)
		equal(t, "session", sessionOfLast(s, "find"), "session-2")
	})
}

func TestSessionTooLargeToStoreIsClosed(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		hello := `{"protocolVersion":"2025-06-18","instructions":"` + strings.Repeat("a", maxStoredBytes) + `"}`
		s.always("initialize", status(200, answerWith(hello), "Mcp-Session-Id", "large"))
		r.mustCall(t, read)
		r.restart()
		equal(t, "writes to the store", r.store.puts, 0)
		equal(t, "closed", sessionOfLast(s, http.MethodDelete), "large")
	})
}

func TestReplicasTakeTurnsWithTheStream(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		r.store.shared = true
		s.next(http.MethodGet, status(409, "Only one stream is allowed"))
		s.always(http.MethodGet, func(w http.ResponseWriter, request *http.Request, a arrival) {
			emit(w, a, "")
			stall(w, request, a)
		})
		r.mustCatalog(t)
		synctest.Wait()
		r.mustCall(t, read)
		synctest.Wait()
		equal(t, "tries", s.count(http.MethodGet), 2)
		time.Sleep(2 * sharedListenerIdle)
		synctest.Wait()
		h, _ := r.pool.sessions["alice"].current()
		equal(t, "listener", h.listener, nil)
	})
}

func TestListsAreFetchedSideBySideAndOnlyWhenNeeded(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		s.always("initialize", s.greeting(`{"tools":{},"resources":{},"prompts":{}}`))
		lists := []string{"resources/list", "resources/templates/list", "prompts/list"}
		for _, list := range lists {
			s.always(list, result(`{}`))
		}
		r.mustCall(t, read)
		for _, list := range lists {
			equal(t, list+" for a call", s.count(list), 0)
		}
		r.restart()
		all := func() { r.mustCatalog(t, Resources, Templates, Prompts) }
		equal(t, "round trips", roundTrips(s, all), 1)
		all()
		for _, list := range lists {
			equal(t, list, s.count(list), 1)
		}
	})
}
