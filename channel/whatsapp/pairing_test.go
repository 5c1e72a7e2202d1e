package whatsapp

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"valet/channel"
	"valet/channel/channeltest"
	"valet/channel/whatsapp/whatsapptest"
	"valet/internal/health"
)

func TestPairingByQROutlivesARestart(t *testing.T) {
	r := newRig(t)
	r.start(nil)
	qr := r.awaitPairing(Pairing.waiting).QR
	r.check(r.server.Scan(qr))
	if got, want := r.awaitLink(), (Pairing{Linked: true, Number: "+15550100000", JustPaired: true}); got != want {
		t.Errorf("paired as %+v, want %+v", got, want)
	}
	if got := r.server.ClientVersion(); got != whatsapptest.Version {
		t.Errorf("claimed version %s, not the one fetched", got)
	}
	r.check(r.answer(r.hear(r.alice.Say("ping")), channeltest.Reply("pong")))
	r.reads(r.alice, "pong")

	r.options.Config.Version = "2.3000.7"
	r.restart(nil)
	if r.awaitLink().JustPaired || r.server.ClientVersion() != "2.3000.7" || len(r.options.Health.Reports()) > 0 {
		t.Errorf("after a restart: %+v, version %s, %v", r.Pairing(), r.server.ClientVersion(), r.options.Health.Reports())
	}
	if got, want := New(r.options).ChatLink("a b&c"), "https://wa.me/15550100000?text=a%20b%26c"; got != want {
		t.Errorf("another replica links to %s, want %s", got, want)
	}
	for _, private := range []string{strings.Split(qr, ",")[3], "1555010000", "90000000000", "pong"} {
		if strings.Contains(r.log.String(), private) {
			t.Errorf("the log holds %q", private)
		}
	}
}

func TestPairingSurvivesARefreshedRegistration(t *testing.T) {
	r := newRig(t)
	r.start(nil)
	qr := r.awaitPairing(Pairing.waiting).QR
	for range 2 {
		r.server.RefreshOnScan()
		if err := r.server.Scan(qr); !errors.Is(err, whatsapptest.ErrRefreshed) {
			t.Fatalf("the scan gave %v", err)
		}
		redrawn := r.awaitPairing(Pairing.waiting).QR
		if before, after := strings.Split(qr, ","), strings.Split(redrawn, ","); before[0] != after[0] {
			t.Errorf("the reference went from %s to %s", before[0], after[0])
		}
		qr = redrawn
	}
	r.check(r.server.Scan(qr))
	r.awaitLink()
	r.hear(r.alice.Say("hello"))
}

func TestRelinkByCode(t *testing.T) {
	r := paired(t)
	r.check(r.Relink(t.Context(), "+1 555 010 0000"))
	if _, err := r.alice.Say("anyone?"); !errors.Is(err, whatsapptest.ErrNotLinked) {
		t.Errorf("the old link was not logged out: %v", err)
	}
	code := r.awaitPairing(Pairing.waiting).Code
	r.await(func(ctx context.Context) error { return r.server.EnterCode(ctx, code) })
	if !r.awaitLink().JustPaired {
		t.Error("the new link is not reported as new")
	}
	r.hear(r.alice.Say("hello"))
	r.stop()
	if err := r.Relink(t.Context(), ""); !errors.Is(err, ErrNotRunning) {
		t.Errorf("Relink after Run: %v", err)
	}
}

func TestUnusedPairingRoundsEndUntilRelink(t *testing.T) {
	r := newRig(t)
	r.timing.firstQR, r.timing.laterQR = time.Millisecond, time.Millisecond
	r.start(nil)
	codes := map[string]bool{}
	r.awaitPairing(func(p Pairing) bool { codes[p.QR] = true; return p.Err != nil })
	if delete(codes, ""); len(codes) != 6*maxRounds {
		t.Errorf("showed %d codes in %d rounds", len(codes), maxRounds)
	}
	r.check(r.Relink(t.Context(), ""))
	r.awaitPairing(Pairing.waiting)
}

func TestAPasskeyIsExplained(t *testing.T) {
	r := newRig(t)
	r.start(nil)
	r.awaitPairing(Pairing.waiting)
	r.server.DemandPasskey()
	if got := r.awaitPairing(func(p Pairing) bool { return p.Err != nil }); !strings.Contains(got.Err.Error(), "passkey") {
		t.Errorf("told %q", got.Err)
	}
}

func TestEachRefusalHasItsOwnProblemAndRelinkEndsIt(t *testing.T) {
	r := paired(t)
	for _, c := range []struct {
		cause func()
		want  health.Problem
	}{
		{r.server.LogOut, problemLoggedOut},
		{r.server.Replace, problemReplaced},
		{func() { r.server.Ban(time.Hour) }, problemBanned},
		{func() { r.server.Refuse(406) }, problemBanned},
		{func() { r.server.Refuse(405) }, problemOutdated},
		{func() { r.server.Refuse(409) }, problemRefused},
	} {
		c.cause()
		r.awaitProblem(c.want)
		if err := r.answer(channel.Message{From: r.alice.Address()}, channeltest.Reply("hi")); !errors.Is(err, errOffline) {
			t.Errorf("%s: Send gave %v", c.want.Code, err)
		}
		r.server.Relent()
		r.check(r.Relink(t.Context(), ""))
		r.scan()
		if left := r.options.Health.Reports(); len(left) > 0 {
			t.Errorf("%s left %v", c.want.Code, left)
		}
	}
}

func TestATemporaryBanIsRetriedWhenItEnds(t *testing.T) {
	r := paired(t)
	r.server.Ban(time.Second)
	r.awaitProblem(problemBanned)
	r.server.Relent()
	r.hear(r.alice.Say("back?"))
	r.eventually(r.healthy)
}

func TestReconnection(t *testing.T) {
	r := paired(t)
	r.server.Drop()
	r.check(r.answer(r.hear(r.alice.Say("still there?")), channeltest.Reply("yes")))
	r.reads(r.alice, "yes")
}

func TestAnUnreachableServerIsReported(t *testing.T) {
	r := newRig(t)
	r.options.HTTP = whatsapptest.Confine("nowhere") // Fails every request without dialling.
	r.start(nil)
	r.awaitPairing(func(p Pairing) bool { return p.Err != nil })
	r.awaitProblem(problemUnreachable)
	if !strings.Contains(r.log.String(), problemUnreachable.Summary) {
		t.Errorf("the log says %q", r.log.String())
	}
}
