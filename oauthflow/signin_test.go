package oauthflow

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"valet/demo/demotest"
	"valet/storage"
	"valet/storage/storagetest"
)

func TestSignInRefreshAndRevokeWithEachAuthMethod(t *testing.T) {
	for _, method := range []string{authNone, authBasic, authPost} {
		t.Run(method, func(t *testing.T) {
			r := newRig(t, demotest.AuthMethod(method))
			response := r.approve(r.alice)
			r.Close()
			r.start(r.db) // The attempt outlives the process.
			equal(t, r.paste(r.alice, response), Completion{Verdict: SignedIn, Server: "crm", Resume: []byte("call")})

			ledger := r.issuer.Ledger()
			kept := string(must(r.db.Read(t.Context()).Attempts(r.alice))[0].Body)
			for _, secret := range ledger.Secrets {
				equal(t, strings.Contains(kept, secret), false)
			}
			r.wait(time.Hour)
			equal(t, r.works(), true)
			equal(t, must(r.Disconnect(t.Context(), r.alice, "crm", ByUser)), Revoked)
			equal(t, len(r.issuer.Ledger().Revocations), 1)
			equal(t, query("?"+r.requests("/revoke")[0]).Has("client_secret"), method != authBasic)
			equal(t, second(r.Grant(t.Context(), r.alice, r.server)), ErrNotConnected)
			equal(t, must(r.Disconnect(t.Context(), r.alice, "crm", ByUser)), NotConnected)
		})
	}
}

func alter(response, field, value string) string {
	var fields map[string]string
	ok(json.Unmarshal([]byte(response), &fields))
	if fields[field] += value; value == "" {
		delete(fields, field)
	}
	return string(must(json.Marshal(fields)))
}

func TestMismatchesRetireTheAttemptUnexchanged(t *testing.T) {
	r := newRig(t)
	for _, c := range []struct {
		field, suffix string
		want          Verdict
	}{{"state", "x", WrongState}, {"iss", "/", WrongIssuer}, {"iss", "", WrongIssuer}, {"redirect_uri", "x", WrongRedirect}} {
		response := r.approve(r.alice)
		got := r.paste(r.alice, alter(response, c.field, c.suffix))
		got.Cause = ""
		equal(t, got, Completion{Verdict: c.want, Server: "crm", Resume: []byte("call"), NeedsNewLink: true})
		equal(t, r.paste(r.alice, response).Verdict, Failed)
	}
	equal(t, len(r.requests("/token")), 0)

	r.server.SignIn.AllowMissingIssuer = true
	equal(t, r.paste(r.alice, alter(r.approve(r.alice), "iss", "")).Verdict, SignedIn)
}

func TestPartOfAResponseLosesNothing(t *testing.T) {
	r := newRig(t)
	link := r.invite(r.alice, Request{}).Link
	response := must(demotest.Approve(link, "alice"))
	parts := []string{someCode, "code: " + someCode, alter(response, "code", ""), alter(response, "state", ""), alter(response, "redirect_uri", "")}
	for n := 12; n < strings.LastIndex(response, `"`); n += 9 {
		parts = append(parts, response[:n])
	}
	equal(t, r.paste(r.alice, link), Completion{Verdict: LinkItself, Server: "crm"})
	equal(t, r.paste(r.alice, response+someJSON), Completion{Verdict: Several, Server: "crm"})
	for _, part := range parts {
		if c := r.paste(r.alice, part); c.Verdict != Incomplete || c.NeedsNewLink || c.Cause == "" {
			t.Fatalf("%s: %+v", part, c)
		}
	}
	equal(t, r.paste(r.alice, response).Verdict, SignedIn)
}

func TestOnlyTheNewestLinkCountsAndOnlyOnce(t *testing.T) {
	r := newRig(t)
	old := r.approve(r.alice)
	newest := must(demotest.Approve(r.invite(r.alice, Request{}).Link, "alice"))
	equal(t, r.paste(r.alice, old), Completion{Verdict: Superseded, Server: "crm", Newer: NewerLink})
	equal(t, must(r.Pending(t.Context(), r.alice))[0].Unfinished, 1)

	var pastes sync.WaitGroup
	got := make([]Completion, 2)
	for i := range got {
		pastes.Go(func() { got[i] = r.paste(r.alice, newest) })
	}
	pastes.Wait()
	equal(t, map[Verdict]string{got[0].Verdict: string(got[0].Resume), got[1].Verdict: string(got[1].Resume)},
		map[Verdict]string{SignedIn: "call", AlreadyUsed: ""})
	equal(t, len(r.requests("/token")), 1)
}

func TestALateResponseGetsOneFreshLink(t *testing.T) {
	for _, step := range []time.Duration{attemptLife, 2 * attemptLife} { // Swept, and not.
		r := newRig(t)
		response := r.approve(r.alice)
		r.run(attemptLife, step)
		r.wait(attemptLife)
		equal(t, r.paste(r.alice, response), Completion{Verdict: Expired, Server: "crm", Resume: []byte("call"), NeedsNewLink: true})
		equal(t, r.paste(r.alice, response).NeedsNewLink, false)
		r.run(2*day, day)
		equal(t, len(must(r.db.Read(t.Context()).Attempts(r.alice))), 0)
	}
}

func TestDenialCancellationAndExposure(t *testing.T) {
	r := newRig(t)
	equal(t, r.paste(r.alice, must(demotest.Deny(r.invite(r.alice, Request{}).Link))), Completion{Verdict: Denied, Server: "crm"})

	response := r.approve(r.alice)
	storagetest.Write(t, r.db, func(tx *storage.Tx) error { return r.Cancel(tx, r.alice) })
	equal(t, r.paste(r.alice, response), Completion{Verdict: Cancelled, Server: "crm"})

	link := r.invite(r.alice, Request{}).Link
	response = must(demotest.Approve(link, "alice"))
	equal(t, []bool{r.burn(link), r.burn("look: " + response), r.burn(response)}, []bool{false, true, false})
	equal(t, r.paste(r.alice, response).Verdict, Failed)
	equal(t, len(r.requests("/token")), 0)
	contains(t, r.Probe(t.Context(), r.server).Advice[0], "bot servers reset crm")
}

// burn reports whether a group message retired an attempt of alice's.
func (r *rig) burn(text string) bool {
	r.reports = nil
	ok(r.Void(r.t.Context(), text, Exposed))
	return len(r.reports) == 1 && r.reports[0].user == r.alice && r.reports[0].Verdict == Exposed && r.reports[0].NeedsNewLink
}

func TestAFailedExchangeIsNeverRepeated(t *testing.T) {
	r := newRig(t)
	r.issuer.Inject(demotest.Exchange, 1, demotest.HangUpAfter())
	r.answer(demotest.Exchange, http.StatusServiceUnavailable, "")
	r.answer(demotest.Exchange, http.StatusOK, `{"error":"invalid_grant"}`)
	r.answer(demotest.Exchange, http.StatusBadRequest, `{"error":"open https://evil.test"}`)
	for _, want := range []Completion{
		{Verdict: Unreachable}, {Verdict: Unreachable, Detail: "HTTP 503"},
		{Verdict: CodeExpired, Detail: "invalid_grant"}, {Verdict: Refused, Detail: "unknown_error"},
	} {
		want.Server, want.Resume, want.NeedsNewLink = "crm", []byte("call"), true
		response := r.approve(r.alice)
		equal(t, r.paste(r.alice, response), want)
		equal(t, r.paste(r.alice, response).Verdict, Failed)
	}

	response, crash := r.approve(r.alice), errors.New("crash")
	equal(t, r.Complete(t.Context(), r.alice, response, func(*storage.Tx, Completion) error { return crash }), crash)
	equal(t, r.paste(r.alice, response), Completion{Verdict: Interrupted, Server: "crm", Resume: []byte("call"), NeedsNewLink: true})
	equal(t, len(r.issuer.Ledger().CodesExchangedTwice), 0)
}

func TestATokenRequestFollowsNoRedirect(t *testing.T) {
	r := newRig(t)
	r.issuer.Inject(demotest.Exchange, 1, demotest.Fault{Serve: func(w http.ResponseWriter, req *http.Request, _ http.Handler) {
		http.Redirect(w, req, req.URL.Path, http.StatusTemporaryRedirect)
	}})
	equal(t, r.paste(r.alice, r.approve(r.alice)).Verdict, Refused)
	equal(t, len(r.requests("/token")), 1)
}

func TestAnExchangeOutlivesItsCallerButNotADisconnect(t *testing.T) {
	for _, want := range []Verdict{SignedIn, Cancelled} {
		r := newRig(t)
		gate, response, verdict := demotest.NewGate(), r.approve(r.alice), make(chan Verdict, 1)
		r.issuer.Inject(demotest.Exchange, 1, gate.After())
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			ok(r.Complete(ctx, r.alice, response, func(_ *storage.Tx, c Completion) error { verdict <- c.Verdict; return nil }))
		}()
		<-gate.Reached()
		cancel()
		if want == Cancelled {
			must(r.Disconnect(t.Context(), r.alice, "crm", ByUser))
		}
		gate.Release()
		r.Close()
		equal(t, <-verdict, want)
		equal(t, len(must(r.Grants(t.Context(), r.alice)))+len(r.issuer.Ledger().Revocations), 1)
	}
}

func TestAttemptsAreLimitedByTheHour(t *testing.T) {
	r := newRig(t)
	r.config.Limits.SignInsPerHour, r.config.Retention.Attempts = 2, time.Second
	r.invite(r.alice, Request{})
	r.invite(r.alice, Request{})
	r.run(59*time.Minute, 59*time.Minute)
	equal(t, second(r.Begin(t.Context(), r.alice, r.server, Request{})), ErrTooManyAttempts)
	r.wait(time.Minute)
	equal(t, r.invite(r.alice, Request{}).Lifetime, attemptLife)
}

func TestStepUpAddsScopesOnce(t *testing.T) {
	r := newRig(t)
	old := r.signIn(r.alice)
	r.set(resourceDocument, "scopes_supported", nil)
	published := r.Probe(t.Context(), r.server).Scopes
	wider := Request{Challenge: []string{`Basic realm="x", bearer scope="extra", ERROR=insufficient_scope`}}
	want := strings.Join(union(published, []string{"extra"}), " ")
	equal(t, query(r.invite(r.alice, wider).Link).Get("scope"), want)

	link := r.invite(r.alice, Request{}).Link // A replacement asks for the same.
	equal(t, query(link).Get("scope"), want)
	r.answer(demotest.Exchange, http.StatusOK, `{"access_token":"wider"}`)
	equal(t, r.paste(r.alice, r.madeUpResponse(link)).Verdict, SignedIn)
	equal(t, r.grant().ID, old.ID)
	equal(t, second(r.Begin(t.Context(), r.alice, r.server, wider)), ErrScopeRefused)
}

// madeUpResponse answers a link that the sample server would refuse.
func (r *rig) madeUpResponse(link string) string {
	return query(link).Get("redirect_uri") + "?code=c&iss=" + r.issuer.Origin + "/mcp&state=" + query(link).Get("state")
}

func TestShortCodes(t *testing.T) {
	r := newRig(t)
	r.config.PublicURL = "https://bot.test"
	arrive := func() (address, short string) {
		address = r.approve(r.alice)
		return address, must(r.Arrive(t.Context(), query(address))).ShortCode
	}

	address, short := arrive()
	madeUp := query(address)
	for n := range 2 * maxArrivals {
		madeUp.Set("code", strings.Repeat("x", n+1))
		equal(t, must(r.Arrive(t.Context(), madeUp)).ShortCode == short, false)
	}
	equal(t, must(r.Arrive(t.Context(), query(address))).ShortCode, short)
	equal(t, len(r.requests("/token")), 0)
	equal(t, r.paste(r.alice, strings.ToLower(short)).Verdict, SignedIn)
	equal(t, r.paste(r.alice, short).Verdict, AlreadyUsed)

	_, short = arrive()
	for n := 1; n <= maxWrongCodes; n++ {
		c := r.paste(r.alice, "SIGNIN-0000-0000")
		equal(t, []bool{c.Verdict == WrongCode, c.NeedsNewLink}, []bool{true, n == maxWrongCodes})
	}
	equal(t, r.paste(r.alice, short).Verdict, Failed)

	_, short = arrive()
	equal(t, r.burn(short), true)
	address, _ = arrive()
	equal(t, r.paste(r.alice, address).Verdict, SignedIn)
}
