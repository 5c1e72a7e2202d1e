package mcpclient

import (
	"net/http"
	"testing"
	"time"
)

func TestOldServerThatMishandlesDiscover(t *testing.T) {
	for name, mishandled := range map[string]reply{
		"401":      status(401, "", "WWW-Authenticate", "Bearer"),
		"scope":    status(403, "", "WWW-Authenticate", `Bearer error="insufficient_scope"`),
		"429":      status(429, ""),
		"500":      status(500, ""),
		"202":      status(202, ""),
		"hang-up":  hangUp,
		"silence":  stall,
		"garbage":  status(200, "\x00\x01"),
		"anything": result(`{}`),
		"huge":     status(200, "", "Content-Length", "40000000"),
		"chatter": func(w http.ResponseWriter, request *http.Request, a arrival) {
			for ; request.Context().Err() == nil; time.Sleep(time.Second) {
				emit(w, a, `{"method":"notifications/message"}`)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			withScripted(t, func(t *testing.T, s *scripted, r *rig) {
				s.always("server/discover", mishandled)
				start := time.Now()
				r.mustCall(t, read)
				equal(t, "within seconds", time.Since(start) <= probeTime, true)
				equal(t, "renewals", r.grant.renewals.Load(), 0)
				time.Sleep(2 * time.Second)
			})
		})
	}
}

func TestNewServerThatIsSlowToWake(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		s.always("initialize", rpcError(400, -32022, "Unsupported protocol version"))
		s.next("server/discover", stall, func(w http.ResponseWriter, request *http.Request, a arrival) {
			time.Sleep(2 * probeTime)
			result(`{"supportedVersions":["2026-07-28"]}`)(w, request, a)
		})
		r.mustCall(t, read)
	})
}

func TestRefusedNotificationDoesNotCostTheSession(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		s.always("notifications/initialized", status(400, `{"error":"id is required"}`))
		r.mustCall(t, read)
	})
}

func TestTransportOf2024IsNamed(t *testing.T) {
	endpoint := stream("event: endpoint\ndata: /messages?session=1\n\n")
	for name, c := range map[string]struct {
		post, get reply
		want      Kind
	}{
		"405":            {status(405, ""), endpoint, OldTransport},
		"404":            {status(404, ""), endpoint, OldTransport},
		"any method":     {endpoint, endpoint, OldTransport},
		"nothing there":  {status(404, ""), status(404, ""), Protocol},
		"another stream": {status(405, ""), stream("event: tick\ndata: 1\n\n"), Protocol},
		"no answer":      {status(405, ""), stall, Protocol},
	} {
		t.Run(name, func(t *testing.T) {
			withScripted(t, func(t *testing.T, s *scripted, r *rig) {
				s.always("server/discover", c.post)
				s.always("initialize", c.post)
				s.always(http.MethodGet, c.get)
				wantError(t, r.Greet(t.Context()), c.want, false)
			})
		})
	}
}
