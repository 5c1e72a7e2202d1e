package signin

import (
	"context"
	"errors"
	"slices"

	"valet/conversation/action"
	"valet/conversation/phrase"
	"valet/conversation/turn"
	"valet/internal/config"
	"valet/internal/locale"
	"valet/oauthflow"
)

// unfinishedHint is how many sign-ins in a row must go unfinished before the registration is suspected.
const unfinishedHint = 2

// Status says where the user stands with each server.
func (s Service) Status(ctx context.Context, t *turn.Turn) error {
	pending, err := s.Flow.Pending(ctx, t.User.ID)
	if err != nil {
		return err
	}
	var rows []phrase.Text
	for _, server := range t.Servers.All() {
		status, err := s.statusAt(ctx, t, server)
		if err != nil {
			return err
		}
		here := func(p oauthflow.PendingSignIn) bool { return p.Server == server.Name }
		if i := slices.IndexFunc(pending, here); i >= 0 {
			if status = status.Then(awaited(t, pending[i])); pending[i].Unfinished >= unfinishedHint {
				status = status.Then(phrase.StatusUnknownClient(server.Name))
			}
		}
		rows = append(rows, phrase.StatusLine(server.Title, status))
	}
	if rows == nil {
		return phrase.NoServers.Err()
	}
	t.Say(phrase.Rows(rows))
	return nil
}

// statusAt reads the context afresh, where the server has one, since the account can change unseen.
func (s Service) statusAt(ctx context.Context, t *turn.Turn, server *config.Server) (phrase.Text, error) {
	c, connected, err := t.Servers.Connection(ctx, server)
	if !connected {
		return phrase.StatusNotConnected, err
	}
	p, err := t.Store.Profile(ctx)
	if err != nil {
		return phrase.Text{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, turn.ServerWait)
	defer cancel()
	if c.Grant == nil {
		if _, err := c.Catalog(ctx); err != nil {
			return phrase.StatusOpenFailing(server.Name), nil
		}
		return phrase.StatusOpen, nil
	}

	var newer, until phrase.Text
	if newest, err := s.Flow.Newest(ctx, t.User.ID, server); err == nil && !newest.Verified {
		unverified := t.Servers.With(server, newest)
		switch err := s.Verify(ctx, t, unverified); {
		case err == nil:
			c = unverified
		case errors.As(err, new(*action.AccountError)):
			if !c.Grant.Verified {
				return phrase.StatusRefused(server.Name), nil
			}
		case !c.Grant.Verified:
			return phrase.StatusUnverified(server.Name), nil
		default:
			newer = phrase.StatusNewerWaits
		}
	}
	if !c.Grant.EndsAt.IsZero() {
		until = phrase.StatusUntil(c.Grant.EndsAt.In(p.Location()))
	}
	account, err := c.Account(ctx)
	if server.Context.Call == "" { // No call was made.
		err = c.Grant.Check(ctx)
	}
	switch {
	case turn.NeedsSignIn(err), errors.Is(err, oauthflow.ErrSignInNeeded):
		return phrase.StatusEnded(server.Name), nil
	case errors.Is(err, oauthflow.ErrClientRefused):
		return phrase.StatusClientRefused.Then(phrase.OnlyAdminHelps(server.Name)), nil
	case errors.As(err, new(*action.AccountError)):
		return phrase.StatusRefused(server.Name), nil
	case err != nil:
		return phrase.StatusNotAnswering(lastAccount(c.Grant, t.Language), until).Then(newer), nil
	}
	return phrase.StatusConnected(turn.ActingAs(account), until).Then(newer), nil
}

// lastAccount words whose a grant was. Its own label is an English sentence, so other languages get the bare name.
func lastAccount(grant *oauthflow.Grant, language locale.Language) phrase.Text {
	if language == locale.English {
		return phrase.Verbatim(grant.Account)
	} else if name := grant.LastAccount().Name; name != "" {
		return phrase.ForAccount(name)
	}
	return phrase.Text{}
}
