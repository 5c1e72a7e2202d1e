package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"valet/internal/config"
	"valet/mcpclient"
	"valet/oauthflow"
	"valet/storage"
)

type user struct {
	id      storage.UserID
	server  *config.Server
	flow    *oauthflow.Flow
	pool    *mcpclient.Pool
	browser *http.Client
	grant   *oauthflow.Grant
}

// do runs a request, signing in whenever the server asks. Only oauthflow's own limits end the repeats.
func (u *user) do(ctx context.Context, request func(*mcpclient.Client) error) error {
	for {
		client := u.pool.Client(mcpclient.Owner{}, u.server, nil)
		if u.grant != nil {
			client = u.pool.Client(mcpclient.Owner{Grant: u.grant.ID}, u.server, u.grant)
		}
		err := request(client)
		refusal, ok := errors.AsType[*mcpclient.Error](err)
		if !ok || refusal.Kind != mcpclient.Unauthorized && refusal.Kind != mcpclient.NeedsScope && !errors.Is(err, oauthflow.ErrSignInNeeded) {
			return err
		}
		if err := u.signIn(ctx, refusal.Challenge); err != nil {
			return err
		}
	}
}

func (u *user) signIn(ctx context.Context, challenge []string) error {
	invitation, err := u.flow.Begin(ctx, u.id, u.server, oauthflow.Request{Challenge: challenge})
	if err != nil {
		return err
	}
	paste, err := u.approve(ctx, invitation)
	if err != nil {
		return err
	}
	var outcome oauthflow.Completion
	if err := u.flow.Complete(ctx, u.id, paste, func(_ *storage.Tx, c oauthflow.Completion) error {
		outcome = c
		return nil
	}); err != nil {
		return err
	}
	if outcome.Verdict != oauthflow.SignedIn {
		return fmt.Errorf("the sign-in ended as %s %s%s", outcome.Verdict, outcome.Cause, outcome.Detail)
	}
	if u.grant, err = u.flow.Newest(ctx, u.id, u.server); err != nil {
		return err
	}
	return u.flow.Adopt(ctx, u.grant, "", "")
}

// approve opens the link as the user's browser would, and returns what the user then sends.
// The suite's issuers approve at once, with a redirect that the guarded client does not follow.
func (u *user) approve(ctx context.Context, invitation oauthflow.Invitation) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, invitation.Link, nil)
	if err != nil {
		return "", err
	}
	response, err := u.browser.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	landing, err := response.Location()
	if err != nil {
		return "", err
	}
	if invitation.Route != oauthflow.Callback {
		return landing.String(), nil
	}
	arrival, err := u.flow.Arrive(ctx, landing.Query())
	return arrival.ShortCode, err
}
