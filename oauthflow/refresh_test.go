package oauthflow

import (
	"context"
	"encoding/base64"
	"errors"
	"net/http"
	"sync"
	"testing"
	"time"

	"valet/demo/demotest"
	"valet/internal/config"
	"valet/internal/contain"
	"valet/internal/secret"
	"valet/storage"
)

func TestAnActiveConnectionIsNeverLateAndAnIdleOneIsCheap(t *testing.T) {
	r := newRig(t)
	r.signIn(r.alice)
	r.run(time.Hour, 15*time.Second)
	equal(t, r.refreshes(), 15)
	for _, refresh := range r.issuer.Ledger().Refreshes {
		equal(t, refresh.TimeLeft, 75*time.Second)
	}
	r.run(2*day, time.Hour)
	equal(t, r.refreshes(), 15+4)

	r.wait(time.Hour)
	equal(t, r.works(), true)
	r.run(4*time.Minute, 15*time.Second)
	equal(t, r.refreshes(), 15+4+2) // The call's own, and then the sweep's again.
}

func TestUseIsRecordedCoarsely(t *testing.T) {
	r := newRig(t, demotest.TokenLifetime(2*time.Hour))
	start := r.signIn(r.alice).current.Load().SignedInAt
	used := func(after time.Duration) time.Duration {
		r.wait(after)
		must(r.grant().Token(t.Context()))
		return r.grant().current.Load().row.UsedAt.Sub(start)
	}
	equal(t, []time.Duration{used(time.Minute), used(89 * time.Minute)}, []time.Duration{0, 90 * time.Minute})
	r.run(29*time.Minute, time.Minute)
	equal(t, r.refreshes(), 1)
}

func TestCallersShareOneRefresh(t *testing.T) {
	r := newRig(t)
	rejected := r.signIn(r.alice).Peek()
	var callers sync.WaitGroup
	for range 8 {
		g := r.grant()
		callers.Go(func() { must(g.Renew(t.Context(), rejected)) })
	}
	callers.Wait()
	equal(t, r.refreshes(), 1)
	equal(t, r.works(), true)
}

func TestARefreshOutlivesItsCallerAndIsDrained(t *testing.T) {
	r := newRig(t)
	g, gate := r.signIn(r.alice), demotest.NewGate()
	r.issuer.Inject(demotest.Refresh, 1, gate.After())
	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-gate.Reached(); cancel() }()
	equal(t, second(g.Renew(ctx, g.Peek())), context.Canceled)
	go gate.Release()
	r.Close()
	equal(t, second(g.Renew(t.Context(), g.Peek())), ErrClosed)

	r.start(r.db)
	r.wait(time.Hour)
	equal(t, r.works(), true)
}

func TestOnlyADefiniteRefusalCostsTheTokens(t *testing.T) {
	r := newRig(t)
	g := r.signIn(r.alice)
	for _, c := range []struct {
		status    int
		body      string
		needsLink bool
	}{
		{http.StatusInternalServerError, `{"error":"invalid_grant"}`, false},
		{http.StatusTooManyRequests, "", false},
		{http.StatusOK, `{"ok":false,"error":"internal_error"}`, false},
		{http.StatusUnauthorized, "<html>", true},
		{http.StatusBadRequest, `{"error":"invalid_request"}`, true},
		{http.StatusBadRequest, `{"code":400,"error_code":"refresh_token_not_found"}`, true},
		{http.StatusOK, `{"ok":false,"error":"account_inactive"}`, true},
	} {
		r.keepAnswering(c.status, c.body)
		_, err := g.Renew(t.Context(), g.Peek())
		_, kept := errors.AsType[*RefreshError](err)
		answer, answered := errors.AsType[*issuerError](err)
		if !kept || !answered || answer.status != c.status || errors.Is(err, ErrSignInNeeded) != c.needsLink {
			t.Errorf("HTTP %d %s: got %v", c.status, c.body, err)
		}
	}
	r.wait(295 * time.Second)
	for _, status := range []int{http.StatusServiceUnavailable, http.StatusForbidden} {
		r.keepAnswering(status, "")
		equal(t, r.works(), true) // On the old token's last seconds.
	}

	r.answer(demotest.Refresh, http.StatusOK, `{"error":"Invalid_Grant"}`)
	equal(t, second(g.Token(t.Context())), ErrSignInNeeded)
	equal(t, second(r.Grant(t.Context(), r.alice, r.server)), ErrNotConnected)
	equal(t, len(r.notices), 0)
}

func TestBackOffBindsOnlyTheSweep(t *testing.T) {
	r := newRig(t)
	r.signIn(r.alice)
	r.issuer.Inject(demotest.Refresh, demotest.Always, demotest.Status(http.StatusServiceUnavailable))
	tries := 0
	r.o.OnRefresh = func(string, error) { tries++ }
	r.run(30*time.Minute, 15*time.Second)
	if tries < 7 || tries > 9 {
		t.Fatalf("tried %d times in half an hour", tries)
	}
	equal(t, len(r.requests("/token"))-1, tries*(1+len(repeatPauses)))
	r.issuer.Heal()
	equal(t, r.works(), true)
	equal(t, len(r.notices), 0)
}

func TestALostRotationEndsInOneNotice(t *testing.T) {
	r := newRig(t)
	r.signIn(r.alice)
	r.issuer.Inject(demotest.Refresh, 1, demotest.HangUpAfter())
	r.run(time.Hour, time.Minute)
	equal(t, r.told(), []NoticeKind{Ended})
	equal(t, len(r.issuer.Ledger().RotatedTokensReused), 1)
}

func TestAProxysRefusalIsDoubtedOnce(t *testing.T) {
	r := newRig(t)
	r.server.SignIn.RetryInvalidGrant = true
	r.signIn(r.alice)
	r.answer(demotest.Refresh, http.StatusUnauthorized, `{"error":"invalid_grant"}`)
	r.run(10*time.Minute, time.Minute)
	equal(t, []int{r.refreshes(), len(r.notices)}, []int{1, 0})

	r.issuer.RevokeGrants("person" + r.alice.String())
	r.run(20*time.Minute, time.Minute)
	equal(t, r.told(), []NoticeKind{Ended})
	equal(t, len(r.requests("/token")), 1+2+2)
}

func TestAPrunedClientIsReplaced(t *testing.T) {
	r := newRig(t)
	g := r.signIn(r.alice)
	r.issuer.ForgetClients()
	equal(t, second(g.Renew(t.Context(), g.Peek())), ErrSignInNeeded)
	r.signIn(r.alice)
	equal(t, len(r.issuer.Ledger().Clients), 2)
}

func TestTokenResponsesInUnusualForms(t *testing.T) {
	r := newRig(t)
	g := r.signIn(r.alice)
	r.server.SignIn.OmitResourceOnRefresh = true
	for body, life := range map[string]time.Duration{
		`{"access_token":"a","expires_in":"300","token_type":"bearer"}`: 300 * time.Second,
		`{"Access_Token":"a","Expires_In":299.5,"scope":["x","y"]}`:     299500 * time.Millisecond,
		`access_token=a&expires_in=60`:                                  time.Minute,
		`{"access_token":"a","expires_in":1e30}`:                        longestLife,
		`{"access_token":"a","expires_in":0,"refresh_token":null}`:      0,
		`{"access_token":"a","expires_in":"soon","error":false}`:        0,
		`{"access_token":"a","expires_in":-1}`:                          0,
		`{"access_token":"a"}`:                                          0,
	} {
		r.answer(demotest.Refresh, http.StatusOK, body)
		equal(t, must(g.Renew(t.Context(), g.Peek())).Reveal(), "a")
		equal(t, g.current.Load().Expiry, lifetime{length: life}.end(r.now()))
	}
	equal(t, r.grant().current.Load().Scopes, []string{"x", "y"})
	equal(t, query("?"+r.requests("/token")[1]).Has("resource"), false)

	r.server.SignIn.OmitResourceOnRefresh = false
	must(g.Renew(t.Context(), g.Peek())) // The first refresh token was kept throughout.
	equal(t, r.works(), true)
}

func TestHardLimits(t *testing.T) {
	for name, c := range map[string]struct {
		arrange func(*rig)
		end     time.Duration
	}{
		"configured": {func(r *rig) { r.server.SignIn.TotalLimit = 3 * day }, 3 * day},
		"no refresh token": {func(r *rig) {
			r.set("/token", "refresh_token", nil)
			r.set("/token", "expires_in", 2*86400)
		}, 2 * day},
		"a refresh expiry that stands still": {func(r *rig) {
			r.bends["/token"] = func(x *exchange) {
				x.body["refresh_expires_in"] = (36*time.Hour - time.Duration(r.elapsed.Load())).Seconds()
			}
			r.server.SignIn.IdleLimit = 20 * time.Hour
		}, 36 * time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			c.arrange(r)
			end := r.signIn(r.alice).current.Load().SignedInAt.Add(c.end)
			r.run(c.end-25*time.Hour, time.Hour)
			equal(t, len(r.notices), 0)
			r.run(24*time.Hour, time.Hour)
			equal(t, r.notices, []Notice{{r.alice, "crm", EndsSoon, end}})
			equal(t, r.grant().EndsAt, end)
			r.run(3*time.Hour, time.Hour)
			equal(t, r.told(), []NoticeKind{EndsSoon, Ended})
		})
	}
}

func TestAnUnusedConnectionIsRevokedUnlessItIsNeeded(t *testing.T) {
	r := newLastingRig(t)
	r.o.Needed = func(_ storage.Reader, user storage.UserID, server string) (bool, error) {
		return user == r.alice && server == "crm" && r.elapsed.Load() < int64(unusedLimit+day), nil
	}
	r.signIn(r.alice)
	r.run(2*unusedLimit-day, day)
	equal(t, len(r.notices), 0)
	r.run(day, day)
	equal(t, r.told(), []NoticeKind{Unused})
	equal(t, len(r.requests("/revoke")), 1)
}

func TestTheOldGrantServesUntilItsReplacementIsAdopted(t *testing.T) {
	r := newRig(t)
	subject := func(name string) {
		r.set("/token", "id_token", "e30."+base64.RawURLEncoding.EncodeToString([]byte(`{"iss":"i","sub":"`+name+`"}`))+".")
	}
	subject("alice")
	old := r.signIn(r.alice)
	r.paste(r.alice, r.approve(r.alice))
	newest := must(r.Newest(t.Context(), r.alice, r.server))
	equal(t, []string{r.grant().ID, r.grant().Account, newest.Subject}, []string{old.ID, "Heron Labs", "i alice"})

	ok(r.Adopt(t.Context(), newest, "Other", "print"))
	equal(t, []string{r.grant().ID, r.grant().Person}, []string{newest.ID, "print"})
	equal(t, second(old.Renew(t.Context(), old.Peek())), ErrSignInNeeded)

	subject("someone else")
	r.signIn(r.alice)
	r.Close()
	equal(t, len(r.requests("/revoke")), 1) // Only the other person's grant was safe to revoke.
}

func TestTokensNeverFollowANameToAnotherAddress(t *testing.T) {
	r := newRig(t)
	r.signIn(r.alice)
	moved := &config.Server{Name: "crm", URL: r.issuer.Origin + "/elsewhere"}
	r.config.Servers["crm"] = moved
	equal(t, second(r.Grant(t.Context(), r.alice, moved)), ErrNotConnected)
	orphan := must(r.Grants(t.Context(), r.alice))[0]
	equal(t, second(orphan.Token(t.Context())), ErrSignInNeeded)
	equal(t, orphan.Peek(), secret.String{})
	r.run(13*time.Hour, time.Hour)
	equal(t, r.refreshes(), 0)

	r.config.Servers["crm"] = r.server
	r.run(time.Hour, time.Hour)
	equal(t, r.refreshes(), 1)

	clear(r.config.Servers)
	r.answer(demotest.Revocation, http.StatusInternalServerError, "")
	equal(t, must(r.Disconnect(t.Context(), r.alice, "crm", ByUser)), RevocationFailed)
	equal(t, len(must(r.Grants(t.Context(), r.alice))), 0)
}

func TestALateRefreshNeverUndoesADeletion(t *testing.T) {
	r := newRig(t)
	g, gate := r.signIn(r.alice), demotest.NewGate()
	r.issuer.Inject(demotest.Refresh, 1, gate.After())
	go func() {
		<-gate.Reached()
		ok(r.db.Write(t.Context(), func(tx *storage.Tx) error { return tx.ForgetUser(r.alice) }))
		gate.Release()
	}()
	equal(t, errors.Is(second(g.Renew(t.Context(), g.Peek())), storage.ErrNotFound), true)
	equal(t, second(r.Grant(t.Context(), r.alice, r.server)), ErrNotConnected)
}

func TestAPanicFailsOneRefresh(t *testing.T) {
	r := newRig(t)
	g, working := r.signIn(r.alice), r.o.HTTP
	r.o.HTTP = func(string) *http.Client { panic("a bug") }
	_, err := g.Renew(t.Context(), g.Peek())
	equal(t, errors.Is(err, contain.ErrPanic), true)
	r.run(5*time.Minute, 5*time.Minute)
	contains(t, r.log.String(), "could not renew a token")
	contains(t, r.log.String(), "could not tend a connection")

	r.o.HTTP = working
	equal(t, r.works(), true)
}
