package mcpclient

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"valet/internal/secret"
)

func TestCallsShareOneSessionAndRunSideBySide(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		s.always("find", func(w http.ResponseWriter, request *http.Request, a arrival) {
			time.Sleep(time.Second)
			result(`{"structuredContent":`+string(a.Params.Arguments)+`}`)(w, request, a)
		})
		start := time.Now()
		var calls sync.WaitGroup
		for i := range 10 {
			calls.Go(func() {
				arguments := fmt.Sprintf(`{"z":1234567890123456789012%d,"a":0.10}`, i)
				got, err := r.Call(t.Context(), Call{Tool: "find", Arguments: []byte(arguments)})
				if err != nil || string(got.Structured) != arguments {
					t.Errorf("got %+v, %v, want %s", got, err, arguments)
				}
			})
		}
		calls.Wait()
		equal(t, "time", time.Since(start), time.Second)
		equal(t, "sessions", s.count("initialize"), 1)
		equal(t, "listings", s.count("tools/list"), 1)
	})
}

func TestGenerationIsRemembered(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		r.mustCatalog(t)
		r.Client = r.pool.Client(Owner{Grant: "bob"}, r.server, nil)
		r.mustCatalog(t)
		equal(t, "probes", s.count("server/discover"), 1)
		equal(t, "token without a sign-in", s.arrivals("initialize")[1].header.Get("Authorization"), "")

		s.always("initialize", rpcError(400, -32022, "Unsupported protocol version"))
		s.always("server/discover", result(`{"supportedVersions":["2026-07-28"],"instructions":"Upgraded."}`))
		s.next("server/discover", status(503, ""))
		s.next("find", status(404, ""))
		r.mustCall(t, read)
		equal(t, "instructions", r.mustCatalog(t).Instructions, "Upgraded.")
	})
}

func TestNewestHandleGivesTheTokens(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		r.mustCatalog(t)
		newer := &grant{}
		newer.renewals.Store(7)
		r.pool.Client(Owner{Grant: "alice"}, r.server, newer)
		r.mustCall(t, read)
		equal(t, "token", s.arrivals("find")[0].header.Get("Authorization"), "Bearer access-token-7")
	})
}

func TestReloadOpensANewSessionOnlyForAnotherEndpoint(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		r.mustCatalog(t)
		narrowed := *r.server
		narrowed.Tools.Exclude = []string{"sa*"}
		r.Client = r.pool.Client(Owner{Grant: "alice"}, &narrowed, r.grant)
		r.mustCatalog(t)
		equal(t, "sessions", s.count("initialize"), 1)

		moved := narrowed
		moved.Headers = map[string]secret.String{"X-Team": secret.New("sales")}
		r.Client = r.pool.Client(Owner{Grant: "alice"}, &moved, r.grant)
		r.mustCatalog(t)
		synctest.Wait()
		equal(t, "sessions", s.count("initialize"), 2)
		equal(t, "closed", s.arrivals(http.MethodDelete)[0].header.Get("Mcp-Session-Id"), "session-1")
	})
}

func TestEndCancelsCallsAndNeverRefreshes(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		s.next("save", stall)
		s.next(http.MethodDelete, status(401, ""))
		failed := make(chan error)
		go func() {
			_, err := r.Call(t.Context(), write)
			failed <- err
		}()
		synctest.Wait()
		r.pool.End(t.Context(), r.owner, "crm", r.grant)
		wantError(t, <-failed, Cancelled, true)
		equal(t, "token", s.arrivals(http.MethodDelete)[0].header.Get("Authorization"), "Bearer access-token-0")
		equal(t, "renewals", r.grant.renewals.Load(), 0)

		r.pool.Close()
		_, err := r.Call(t.Context(), write)
		wantError(t, err, Cancelled, false)
	})
}

func TestIdleSessionsAreFreedAndGoOnLater(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		r.mustCall(t, read)
		time.Sleep(maxIdleTime - time.Second)
		r.Client = r.pool.Client(Owner{Grant: "bob"}, r.server, nil)
		r.mustCall(t, read)
		time.Sleep(time.Second)
		r.pool.CloseIdle()
		synctest.Wait()
		equal(t, "closed", s.count(http.MethodDelete), 0)
		equal(t, "bob's is kept", len(r.pool.sessions) == 1 && r.pool.sessions["bob"] != nil, true)

		r.Client = r.pool.Client(Owner{Grant: "alice"}, r.server, r.grant)
		r.mustCall(t, read)
		equal(t, "session", s.arrivals("find")[2].header.Get("Mcp-Session-Id"), "session-1")
	})
}

func TestSessionsAreBounded(t *testing.T) {
	withScripted(t, func(t *testing.T, _ *scripted, r *rig) {
		inUse, _ := r.pool.acquire(r.Client)
		for i := range maxSessions {
			s, _ := r.pool.acquire(r.pool.Client(Owner{Grant: fmt.Sprint(i)}, r.server, nil))
			r.pool.release(s)
		}
		equal(t, "sessions", len(r.pool.sessions), maxSessions)
		equal(t, "oldest idle one", r.pool.sessions["0"], nil)
		equal(t, "the one in use", r.pool.sessions["alice"], inUse)
	})
}

func TestCallsInFlightAreLimitedForEachServer(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		r.config.Limits.CallsInFlight = 1
		s.next("find", stall)
		go func() { _, _ = r.Call(t.Context(), read) }()
		synctest.Wait()
		_, err := callTool(t.Context(), r.pool.Client(Owner{Grant: "bob"}, r.server, nil), write)
		wantError(t, err, Busy, false)

		other := *r.server
		other.Name = "other"
		if _, err := callTool(t.Context(), r.pool.Client(Owner{Grant: "bob/other"}, &other, nil), write); err != nil {
			t.Error(err)
		}
		time.Sleep(r.server.Timeout)
		r.mustCall(t, write)
	})
}
