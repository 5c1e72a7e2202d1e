package oauthflow

import (
	"strconv"
	"sync"
	"testing"
	"time"

	"valet/demo/demotest"
	"valet/internal/config"
	"valet/storage/storagetest"
)

// crowd signs in many users at r.server.
func (r *rig) crowd(size int) {
	var users sync.WaitGroup
	slots := make(chan struct{}, 32)
	for n := range size {
		slots <- struct{}{}
		users.Go(func() {
			user := storagetest.AddUser(r.t, r.db, "console:"+strconv.Itoa(n))
			r.paste(user, r.approve(user))
			<-slots
		})
	}
	users.Wait()
}

func TestAHangingIssuerDelaysNoOtherAndNoLaterSweep(t *testing.T) {
	r := newRig(t)
	healthy, hanging, gate := r.server, demotest.Start(t, demotest.Clock(r.now)), demotest.NewGate()
	r.server = &config.Server{Name: "a", URL: hanging.URL()}
	r.config.Servers["a"] = r.server
	r.crowd(laneWidth + 2)
	r.server = healthy
	r.signIn(r.alice)
	hanging.Inject(demotest.Refresh, demotest.Always, gate.Before())

	r.config.Refresh.Schedule = "@every 1s"
	refreshed := make(chan string, 2*laneWidth)
	r.o.OnRefresh = func(server string, _ error) { refreshed <- server }
	r.run(4*time.Minute, 4*time.Minute)
	equal(t, <-refreshed, "crm")
	r.wait(4 * time.Minute)
	go func() { _ = r.Sweep(t.Context()) }()
	equal(t, <-refreshed, "crm")

	gate.Release()
	for range laneWidth + 2 {
		equal(t, <-refreshed, "a")
	}
	r.Close()
	equal(t, len(hanging.Ledger().RotatedTokensReused), 0)
}

// On SQLite the two flows share one handle; on PostgreSQL each is a replica of its own.
func TestReplicasShareSignInsAndRefreshes(t *testing.T) {
	const users = 40
	r := newRig(t)
	r.crowd(users - 1)
	response, one, db := r.approve(r.alice), r.Flow, r.db
	if db.Shared() {
		db = storagetest.OpenWith(t, r.storage)
	}
	r.start(db)
	equal(t, r.paste(r.alice, response).Verdict, SignedIn)

	r.wait(5 * time.Minute)
	var work sync.WaitGroup
	for _, flow := range []*Flow{one, r.Flow} {
		g := must(flow.Grant(t.Context(), r.alice, r.server))
		work.Go(func() { must(g.Token(t.Context())) })
		work.Go(func() { ok(flow.sweepServer("crm")) })
	}
	work.Wait()
	equal(t, []int{r.refreshes(), len(r.issuer.Ledger().RotatedTokensReused)}, []int{users, 0})
}

// BenchmarkSweep times a sweep with nothing due, and one with everything due at an issuer 200 ms away.
func BenchmarkSweep(b *testing.B) {
	const users = 10_000
	r := newRig(b)
	r.config.Refresh.Schedule = "@every 2m"
	r.crowd(users)
	b.Run("empty", func(b *testing.B) {
		for b.Loop() {
			ok(r.Sweep(b.Context()))
		}
	})
	b.Run("grant", func(b *testing.B) {
		for b.Loop() {
			must(must(r.Grant(b.Context(), r.alice+1, r.server)).Token(b.Context()))
		}
	})
	b.Run("backlog", func(b *testing.B) {
		r.issuer.Inject(demotest.Refresh, demotest.Always, demotest.Delay(200*time.Millisecond))
		before := r.refreshes()
		for b.Loop() {
			r.run(12*time.Hour, 12*time.Hour)
		}
		b.ReportMetric(float64(r.refreshes()-before)/b.Elapsed().Seconds(), "refreshes/s")
	})
}
