package oauthflow

import (
	"errors"
	"net/http"
	"testing"

	"valet/demo/demotest"
	"valet/internal/health"
)

// configureClient makes the client that the bot registered the admin's, and signs in as it.
func (r *rig) configureClient() *Grant {
	r.server.SignIn.ClientID = query(r.invite(r.alice, Request{}).Link).Get("client_id")
	return r.signIn(r.alice)
}

func (r *rig) hearAttempts() *[]health.Attempt {
	var heard []health.Attempt
	r.o.OnAttempt = func(attempt health.Attempt) { heard = append(heard, attempt) }
	return &heard
}

func TestWhatARefreshSaysOfTheTokenEndpoint(t *testing.T) {
	for name, c := range map[string]struct {
		status        int
		body          string
		failure, cure string // No failure is no attempt.
		is            error
	}{
		"an outage":           {503, "", "HTTP 503", "", nil},
		"a gateway's page":    {200, "<html>", "no usable answer", "", nil},
		"a firewall":          {403, "<html>", "HTTP 403", "", ErrSignInNeeded},
		"a dead token":        {400, `{"error":"invalid_grant"}`, "", "", ErrSignInNeeded},
		"a suspended account": {400, `{"error":"access_denied"}`, "", "", ErrSignInNeeded},
		"a refused secret":    {401, `{"error":"invalid_client"}`, "HTTP 401, invalid_client", adviseClient, ErrClientRefused},
		"a secret or a token": {400, `{"error":"unauthorized_client"}`, "HTTP 400, unauthorized_client", "", ErrSignInNeeded},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			grant, heard := r.configureClient(), r.hearAttempts()
			for range len(repeatPauses) + 1 {
				r.answer(demotest.Refresh, c.status, c.body)
			}
			_, err := grant.Renew(t.Context(), grant.Peek())
			for _, kind := range []error{ErrSignInNeeded, ErrClientRefused} {
				equal(t, errors.Is(err, kind), errors.Is(c.is, kind))
			}
			var failure, cure string
			for _, attempt := range *heard {
				failure, cure = failure+attempt.Failure, cure+attempt.Cure
			}
			equal(t, []string{failure, cure}, []string{c.failure, c.cure})
			equal(t, len(*heard), min(len(c.failure), 1))
		})
	}
}

func TestAClientThatTheAdminReplacedIsItsUsersTrouble(t *testing.T) {
	r := newRig(t)
	grant, heard := r.configureClient(), r.hearAttempts()
	r.server.SignIn.ClientID = "another"
	r.answer(demotest.Refresh, http.StatusUnauthorized, `{"error":"invalid_client"}`)
	equal(t, errors.Is(second(grant.Renew(t.Context(), grant.Peek())), ErrSignInNeeded), true)
	equal(t, len(*heard), 0)
}

func TestAnExchangeReportsARefusedSecretAndItsEnd(t *testing.T) {
	r := newRig(t)
	r.configureClient()
	heard := r.hearAttempts()
	r.answer(demotest.Exchange, http.StatusUnauthorized, `{"error":"invalid_client"}`)
	equal(t, r.paste(r.alice, r.approve(r.alice)).NeedsAdmin, true)
	r.signIn(r.alice)
	equal(t, len(*heard), 2)
	equal(t, []string{(*heard)[0].Cure, (*heard)[1].Failure}, []string{adviseClient, ""})
}

func TestAServerThatGivesNoLinkIsReported(t *testing.T) {
	r := newRig(t)
	heard := r.hearAttempts()
	r.issuer.Close()
	equal(t, second(r.Begin(t.Context(), r.alice, r.server, Request{})) != nil, true)
	equal(t, *heard, []health.Attempt{{
		Server: "crm", Part: health.Calls, URL: r.server.URL, User: "1", Opening: true,
		Failure: "no sign-in link, not_answering", Shared: true,
	}})
}
