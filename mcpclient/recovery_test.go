package mcpclient

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"valet/internal/loose"
)

func TestFailures(t *testing.T) {
	const scope = `Basic realm="x", bearer scope="deals", error=insufficient_scope`
	for name, c := range map[string]struct {
		reply         reply
		kind          Kind
		maybeRan      bool
		reads, writes int // How often each is sent.
		detail        string
	}{
		"hang-up":           {hangUp, Unavailable, true, 4, 1, ""},
		"502 page":          {status(502, "<html>Bad gateway</html>"), Unavailable, true, 4, 1, ""},
		"503":               {status(503, `{"message":"Deploying"}`), Unavailable, true, 4, 1, "Deploying"},
		"empty stream":      {stream(": bye\n\n"), Unavailable, true, 4, 1, ""},
		"silence":           {stall, Timeout, true, 1, 1, ""},
		"401":               {status(401, `{"error":"Please sign in."}`), Unauthorized, false, 2, 2, "Please sign in."},
		"403":               {status(403, "Not your\nworkspace"), Forbidden, false, 1, 1, "Not your workspace"},
		"403 for scope":     {status(403, "", "WWW-Authenticate", scope), NeedsScope, false, 1, 1, ""},
		"429":               {status(429, ""), RateLimited, false, 4, 1, ""},
		"413":               {status(413, ""), TooLarge, false, 1, 1, "the request is larger than the server accepts"},
		"400":               {status(400, `{"detail":"Bad date"}`), Protocol, false, 1, 1, "Bad date"},
		"always lost":       {status(404, ""), Protocol, false, 2, 2, ""},
		"web page":          {status(200, "<html>", "Content-Type", "text/html"), Protocol, true, 1, 1, "the answer is not MCP"},
		"broken JSON":       {status(200, `{"jsonrpc":`), Protocol, true, 1, 1, "the answer is not MCP"},
		"another id":        {status(200, `{"jsonrpc":"2.0","id":"x","result":{}}`), Protocol, true, 1, 1, "the server answered another request than ours"},
		"null result":       {result("null"), Protocol, true, 1, 1, "the result is not MCP"},
		"echoed token":      {status(403, "access-token-0 may not"), Forbidden, false, 1, 1, "[secret] may not"},
		"redirect abroad":   {status(307, "", "Location", "http://localhost:81/mcp"), Protocol, false, 1, 1, string(BadRedirect)},
		"redirect to a GET": {status(303, "", "Location", "/done"), Protocol, true, 1, 1, string(BadRedirect)},
		"deep":              {result(nested(loose.MaxDepth + 1)), TooLarge, true, 1, 1, "the answer is nested more than 200 levels deep"},
		"deeper":            {result(nested(5000)), TooLarge, true, 1, 1, "the answer is nested more than 200 levels deep"},
		"too many blocks":   {result(`{"content":[{}` + strings.Repeat(",{}", loose.MaxEntries) + "]}"), TooLarge, true, 1, 1, "the answer has more than 100000 entries"},
		"announced as huge": {status(200, "", "Content-Length", "40000000"), TooLarge, true, 1, 1, "the answer is larger than 32 MiB"},
	} {
		for call, sends := range map[*Call]int{&read: c.reads, &write: c.writes} {
			t.Run(name+"/"+call.Tool, func(t *testing.T) {
				withScripted(t, func(t *testing.T, s *scripted, r *rig) {
					s.always(call.Tool, c.reply)
					_, err := r.Call(t.Context(), *call)
					fault := wantError(t, err, c.kind, c.maybeRan)
					equal(t, "step", fault.Step, call.Tool)
					equal(t, "detail", explanationOf(fault), c.detail)
					equal(t, "sends", s.count(call.Tool), sends)
					equal(t, "renewed", r.grant.renewals.Load() == 1, c.kind == Unauthorized)
				})
			})
		}
	}
}

func nested(depth int) string {
	return `{"structuredContent":` + strings.Repeat("[", depth) + strings.Repeat("]", depth) + "}"
}

func TestWriteIsSentAgainOnlyAfterARefusal(t *testing.T) {
	for name, c := range map[string]struct {
		refusal  reply
		sessions int
	}{
		"401":              {status(401, ""), 1},
		"307":              {status(307, "", "Location", "/mcp/"), 1},
		"404":              {status(404, ""), 2},
		"400":              {status(400, `{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"No valid session ID provided"}}`), 2},
		"404 under our id": {rpcError(404, -32001, "Session not found"), 2},
	} {
		t.Run(name, func(t *testing.T) {
			withScripted(t, func(t *testing.T, s *scripted, r *rig) {
				s.next("save", c.refusal)
				equal(t, "result", string(r.mustCall(t, write).Structured), `{"status":"applied"}`)
				equal(t, "sessions", s.count("initialize"), c.sessions)
				equal(t, "listings", s.count("tools/list"), c.sessions)
				again := s.arrivals("save")[1].header
				equal(t, "token", again.Get("Authorization"), "Bearer "+r.grant.Peek().Reveal())
				equal(t, "session", again.Get("Mcp-Session-Id"), "session-"+string(rune('0'+c.sessions)))
				equal(t, "version", again.Get("Mcp-Protocol-Version"), "2025-06-18")
			})
		})
	}
}

func TestSessionThatIsLostWith401(t *testing.T) {
	for noRefreshToken, renewals := range map[bool]int32{false: 1, true: 0} {
		withScripted(t, func(t *testing.T, s *scripted, r *rig) {
			r.grant.noRefreshToken = noRefreshToken
			r.mustCatalog(t)
			s.always("find", func(w http.ResponseWriter, request *http.Request, a arrival) {
				if a.header.Get("Mcp-Session-Id") == "session-1" {
					status(401, "")(w, request, a)
					return
				}
				result(`{}`)(w, request, a)
			})
			r.mustCall(t, read)
			equal(t, "renewals", r.grant.renewals.Load(), renewals)

			s.always("find", status(401, ""))
			_, err := r.Call(t.Context(), read)
			wantError(t, err, Unauthorized, false)
			equal(t, "renewals after a lasting 401", r.grant.renewals.Load(), renewals+1)
			equal(t, "sessions", s.count("initialize"), 3)
		})
	}
}

func TestACallIsSentOnlyInTheSessionThatItWasCheckedIn(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		s.next("find", status(404, ""))
		rounds := 0
		err := r.InSession(t.Context(), func(session *Session) error {
			if rounds++; rounds == 1 {
				r.mustCall(t, read) // Somebody else's call finds the session lost, and opens the next.
			}
			_, err := session.Call(t.Context(), write)
			return err
		})
		equal(t, "error", err, nil)
		equal(t, "rounds", rounds, 2)
		equal(t, "sends", s.count("save"), 1)
	})
}

func TestJSONRPCErrorIsAFailedResult(t *testing.T) {
	for _, httpStatus := range []int{200, 400, 404} {
		withScripted(t, func(t *testing.T, s *scripted, r *rig) {
			s.next("save", rpcError(httpStatus, -32602, "The training session needs a date"))
			got := r.mustCall(t, write)
			equal(t, "isError", got.IsError, true)
			equal(t, "code", got.RPCError.Code, -32602)
			equal(t, "text", got.Content[0].Text, "The training session needs a date")
			equal(t, "sends", s.count("save"), 1)
		})
	}
}

func TestBriefOutageIsOutlasted(t *testing.T) {
	for _, step := range []string{"initialize", "notifications/initialized", "tools/list", "find"} {
		withScripted(t, func(t *testing.T, s *scripted, r *rig) {
			s.next(step, status(503, ""), hangUp)
			equal(t, step, r.mustCall(t, read).Content[0].Text, "found")
		})
	}
}

func TestFailureBeforeTheWriteIsKnownNotToHaveRun(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		s.next("tools/list", rpcError(200, -32603, "Broken"))
		_, err := r.Call(t.Context(), write)
		equal(t, "step", wantError(t, err, Protocol, false).Step, "tools/list")

		r.mustCall(t, read)
		synctest.Wait()
		r.transport.CloseIdleConnections()
		r.network.down.Store(true)
		_, err = r.Call(t.Context(), write)
		wantError(t, err, Unavailable, false)
		equal(t, "sends", s.count("save"), 0)
	})
}

func TestTokenErrorsComeBackWrapped(t *testing.T) {
	signedOut := errors.New("signed out")
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		r.grant.renewErr = signedOut
		s.next("save", status(401, "", "WWW-Authenticate", "Bearer realm=crm"))
		_, err := r.Call(t.Context(), write)
		equal(t, "challenge", wantError(t, err, NoToken, false).Challenge[0], "Bearer realm=crm")
		equal(t, "wrapped", errors.Is(err, signedOut), true)

		r.grant.tokenErr = signedOut
		_, err = r.Call(t.Context(), write)
		wantError(t, err, NoToken, false)
		equal(t, "wrapped", errors.Is(err, signedOut), true)
		equal(t, "sends", s.count("save"), 1)
	})
}

func TestRetryAfterIsHonouredWithinABound(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		start := time.Now()
		s.next("find", status(429, "", "Retry-After", start.Add(7*time.Second).UTC().Format(http.TimeFormat)))
		r.mustCall(t, read)
		equal(t, "wait", time.Since(start), 7*time.Second)

		s.next("find", status(429, "", "Retry-After", "120"))
		for range 2 {
			_, err := r.Call(t.Context(), read)
			equal(t, "advice", wantError(t, err, RateLimited, false).RetryAfter, 2*time.Minute)
		}
		equal(t, "sends", s.count("find"), 3)
		time.Sleep(2 * time.Minute)
		r.mustCall(t, read)
	})
}

func TestCancellingTellsTheServer(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		ctx, cancel := context.WithCancel(t.Context())
		s.next("save", func(w http.ResponseWriter, request *http.Request, a arrival) {
			cancel()
			stall(w, request, a)
		})
		start := time.Now()
		_, err := r.Call(ctx, write)
		wantError(t, err, Cancelled, true)
		equal(t, "wrapped", errors.Is(err, context.Canceled), true)
		equal(t, "delay", time.Since(start), 0)
		synctest.Wait()
		equal(t, "id", string(s.arrivals("notifications/cancelled")[0].Params.RequestID), string(s.arrivals("save")[0].ID))

		_, err = r.Call(ctx, write)
		wantError(t, err, Cancelled, false)
		r.mustCall(t, read)
		equal(t, "sessions", s.count("initialize"), 1)
	})
}
