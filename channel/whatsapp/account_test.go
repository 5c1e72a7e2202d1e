package whatsapp

import (
	"context"
	"testing"
	"time"

	"valet/channel/whatsapp/whatsapptest"
)

func TestTheAccountsOwnNameIsAnnounced(t *testing.T) {
	r := paired(t)
	announces := func(name string) {
		t.Helper()
		r.await(func(ctx context.Context) error { return r.server.WaitPresence(ctx, "unavailable", name) })
	}
	announces("Owner")
	for _, name := range []string{"Front desk", "Help desk"} {
		r.check(r.server.Rename(name))
		announces(name)
	}
	r.restart(nil)
	announces("Help desk")
	for _, collection := range []string{"critical_unblock_low", "regular", "regular_low"} {
		if r.server.Requests(collection) > 0 {
			t.Errorf("the client asked for %s", collection)
		}
	}
}

func TestASilentPhoneIsAskedAndThenReported(t *testing.T) {
	r := paired(t)
	r.server.Owner.SetFault(whatsapptest.Lossy)
	r.check(r.online.Load().sawPhone(time.Now().Add(-13 * day)))
	r.resume()
	r.awaitProblem(problemPhoneOffline)
	r.await(r.server.Owner.WaitFault)

	r.server.Owner.SetFault(whatsapptest.NoFault)
	r.resume()
	r.eventually(func() bool {
		stored, err := r.options.Records.Get(t.Context(), phoneSeenKey)
		var seen time.Time
		return err == nil && seen.UnmarshalJSON(stored) == nil && time.Since(seen) < day && r.healthy()
	})
}
