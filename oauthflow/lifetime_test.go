package oauthflow

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"time"

	"valet/demo/demotest"
	"valet/storage"
	"valet/storage/storagetest"
)

const grace = 10 * time.Second

// newLastingRig has a daily sweep, and an issuer whose clock stands still, so that it never ends a sign-in.
func newLastingRig(t *testing.T) *rig {
	r := newRig(t)
	r.config.Refresh.Schedule = "@every 24h"
	start := r.now()
	r.issuer = demotest.Start(t, demotest.Clock(func() time.Time { return start }))
	r.server.URL = r.issuer.URL()
	r.set("/token", "refresh_expires_in", nil)
	return r
}

// sql reaches into the database from outside.
func (r *rig) sql(statement string) {
	driver, address := "sqlite3", filepath.Join(r.storage.DataDir, storage.RecordsFile)+"?_busy_timeout=10000"
	if r.db.Shared() {
		driver, address = "pgx", r.storage.URL.Reveal()
	}
	db := must(sql.Open(driver, address))
	defer db.Close()
	must(db.Exec(statement))
}

// crash abandons the flow and its work, and starts another.
func (r *rig) crash() {
	r.giveUp()
	r.Close()
	r.start(r.db)
}

func TestALostAnswerIsAskedForAgainAtOnce(t *testing.T) {
	r := newRig(t, demotest.Grace(grace))
	g := r.signIn(r.alice)
	gateway := func(status int) demotest.Fault {
		return demotest.Fault{Serve: func(w http.ResponseWriter, request *http.Request, next http.Handler) {
			next.ServeHTTP(httptest.NewRecorder(), request)
			w.WriteHeader(status)
		}}
	}
	for _, loss := range []demotest.Fault{demotest.HangUpAfter(), gateway(500), gateway(503), gateway(504), gateway(524)} {
		r.issuer.Inject(demotest.Refresh, 1, loss)
		r.answer(demotest.Refresh, http.StatusServiceUnavailable, "")
		must(g.Renew(t.Context(), g.Peek()))
	}
	r.issuer.Inject(demotest.Refresh, 1, demotest.HangUpAfter())
	r.run(5*time.Minute, 5*time.Minute)
	r.wait(time.Hour)
	equal(t, r.works(), true)
	equal(t, r.refreshes(), 7)
}

func TestTheTriesAfterALostAnswerSpanTheGracePeriod(t *testing.T) {
	var last time.Duration
	for _, pause := range repeatPauses {
		last += pause
	}
	if last < grace-2*time.Second || last > grace-time.Second {
		t.Errorf("the last try comes after %v", last)
	}
}

func TestARefreshThatACrashCutOffIsTakenUpAtTheStart(t *testing.T) {
	for name, refresh := range map[string]func(*rig, context.Context){
		"a call's": func(r *rig, ctx context.Context) { _, _ = r.grant().Renew(ctx, r.grant().Peek()) },
		"the sweep's": func(r *rig, ctx context.Context) {
			r.wait(4 * time.Minute)
			_ = r.Sweep(ctx)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, demotest.Grace(grace))
			r.signIn(r.alice)
			gate := demotest.NewGate()
			r.issuer.Inject(demotest.Refresh, 1, gate.After())
			ctx, cancel := context.WithCancel(t.Context())
			go func() { <-gate.Reached(); cancel() }()
			refresh(r, ctx)
			r.crash()

			r.answer(demotest.Refresh, http.StatusServiceUnavailable, "")
			r.run(time.Second, time.Second)
			r.wait(time.Hour)
			equal(t, r.works(), true)
		})
	}
}

// logWatcher says when the first line is logged.
type logWatcher chan struct{}

func (w logWatcher) Write(line []byte) (int, error) {
	select {
	case w <- struct{}{}:
	default:
	}
	return len(line), nil
}

func TestRotatedTokensAreHeldUntilTheyAreStored(t *testing.T) {
	r := newRig(t)
	g, gate, logged := r.signIn(r.alice), demotest.NewGate(), make(logWatcher, 1)
	r.o.Log = slog.New(slog.NewTextHandler(logged, nil))
	r.issuer.Inject(demotest.Refresh, 1, gate.After())
	go func() {
		<-gate.Reached()
		r.sql(`UPDATE connections SET version = version + 1`) // As by a replica that took a lapsed lease.
		r.sql(`ALTER TABLE connections RENAME COLUMN ends_at TO broken`)
		gate.Release()
		<-logged
		r.sql(`ALTER TABLE connections RENAME COLUMN broken TO ends_at`)
	}()
	must(g.Renew(t.Context(), g.Peek()))
	r.wait(time.Hour)
	equal(t, r.works(), true)
	equal(t, r.refreshes(), 2)
}

func TestAnExchangesTokensOutlastABriefStorageFailure(t *testing.T) {
	r, tries := newRig(t), 0
	var c Completion
	ok(r.Complete(t.Context(), r.alice, r.approve(r.alice), func(_ *storage.Tx, got Completion) error {
		if tries++; tries < 3 {
			return errors.New("the disk is full")
		}
		c = got
		return nil
	}))
	equal(t, c, Completion{Verdict: SignedIn, Server: "crm", Resume: []byte("call")})
	equal(t, len(r.requests("/token")), 1)
	equal(t, r.works(), true)
}

func TestAJumpOfTheClockEndsNothing(t *testing.T) {
	const jump = 400 * day
	for name, restart := range map[string]bool{"while running": false, "at a boot": true} {
		t.Run(name, func(t *testing.T) {
			r := newLastingRig(t)
			r.server.SignIn.TotalLimit = 60 * day
			r.signIn(r.alice)
			r.run(10*day, day)
			if restart {
				r.crash()
			}
			r.run(jump, jump)
			r.run(19*day, day)
			equal(t, len(r.notices), 0)
			r.run(day, day)
			equal(t, r.told(), []NoticeKind{Unused}) // The days on both sides of the jump count.
		})
	}
}

func TestAClockThatIsPutRightLeavesNoTrace(t *testing.T) {
	const jump = 400 * day
	r := newLastingRig(t)
	r.signIn(r.alice)
	r.run(day, day)
	r.run(jump, jump)
	equal(t, r.works(), true)
	r.run(day, day)

	r.wait(-jump)
	before := r.refreshes()
	r.run(2*day, day)
	equal(t, r.refreshes(), before+2)
	r.run(unusedLimit, day)
	equal(t, r.told(), []NoticeKind{Unused})
}

func TestATokenThatCannotBeRenewedOutlastsAWrongClock(t *testing.T) {
	r := newLastingRig(t)
	r.set("/token", "refresh_token", nil)
	r.signIn(r.alice)
	ok(r.Sweep(t.Context()))
	r.run(7*day, 7*day)
	equal(t, second(r.grant().Token(t.Context())), ErrSignInNeeded)
	r.wait(-7 * day)
	equal(t, r.works(), true)
}

func TestDamagedRowsHarmOnlyThemselves(t *testing.T) {
	r := newRig(t)
	bob := storagetest.AddUser(t, r.db, "console:bob")
	r.signIn(bob)
	r.signIn(r.alice)
	r.invite(r.alice, Request{})
	for _, rows := range []string{"connections", "attempts"} {
		r.sql(`UPDATE ` + rows + ` SET sealed = (SELECT sealed FROM registrations) WHERE user_id = ` + r.alice.String())
	}
	r.sql(`UPDATE registrations SET sealed = (SELECT sealed FROM connections WHERE user_id = ` + bob.String() + `)`)

	r.run(20*time.Minute, 4*time.Minute)
	equal(t, r.refreshes(), 5) // Bob's.
	equal(t, must(r.db.Read(t.Context()).Connections(r.alice))[0].Body, nil)
	equal(t, second(r.Grant(t.Context(), r.alice, r.server)), ErrNotConnected)

	r.signIn(r.alice)
	equal(t, r.works(), true)
	equal(t, len(must(r.db.Read(t.Context()).Connections(r.alice))), 1)
	equal(t, must(r.Disconnect(t.Context(), r.alice, "crm", ByUser)), RevocationFailed) // Of the damaged one.
}

func TestReplacedGrantsAreRevokedWithTheirSuccessor(t *testing.T) {
	r := newRig(t)
	disconnect := func() Revocation { return must(r.Disconnect(t.Context(), r.alice, "crm", ByUser)) }
	r.config.Limits.SignInsPerHour = 100
	r.signIn(r.alice)
	r.paste(r.alice, r.approve(r.alice)) // Never verified.
	r.signIn(r.alice)
	equal(t, len(r.requests("/revoke")), 0)
	equal(t, disconnect(), Revoked)
	equal(t, len(r.issuer.Ledger().Revocations), 3)

	for body, want := range map[string]Revocation{`{"error":"invalid_token"}`: Revoked, `{"error":"invalid_client"}`: RevocationFailed} {
		r.signIn(r.alice)
		r.signIn(r.alice)
		r.issuer.Inject(demotest.Revocation, 1, demotest.Delay(0))
		r.answer(demotest.Revocation, http.StatusBadRequest, body)
		equal(t, disconnect(), want)
	}

	for range maxReplaced + 2 {
		r.signIn(r.alice)
	}
	equal(t, disconnect(), RevocationFailed)
	equal(t, errors.Is(second(r.Grant(t.Context(), r.alice, r.server)), ErrNotConnected), true)
}
