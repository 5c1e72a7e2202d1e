package mcpclient

import (
	"net/http"
	"testing"
	"testing/synctest"

	"valet/internal/health"
	"valet/internal/secret"
)

func TestOnlyTheServersOwnFailuresAreReported(t *testing.T) {
	for _, c := range []struct {
		status  int
		byKey   bool
		failure string // None is no attempt.
	}{
		{503, false, "unavailable, HTTP 503"}, {404, false, "protocol error, HTTP 404"},
		{401, true, "unauthorized, HTTP 401"}, {401, false, ""},
		{403, false, "forbidden, HTTP 403"}, {429, false, "rate limited, HTTP 429"},
	} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				http.Error(w, "words about alice", c.status)
			}))
			if c.byKey {
				r.server.Headers = map[string]secret.String{"X-Key": secret.New("key")}
				r.Client = r.pool.Client(Owner{}, r.server, nil)
			}
			var heard []health.Attempt
			r.pool.options.OnAttempt = func(attempt health.Attempt) { heard = append(heard, attempt) }
			if _, err := r.Catalog(t.Context()); err == nil {
				t.Fatal("it worked")
			}
			equal(t, "attempts", len(heard), min(len(c.failure), 1))
			for _, attempt := range heard {
				equal(t, "failure", attempt.Failure, c.failure)
				equal(t, "may be one person's", attempt.Personal, c.status == 403 || c.status == 429)
				equal(t, "has a cure", attempt.Cure != "", c.byKey)
			}
		})
	}
}
