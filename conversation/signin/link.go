// Package signin is the chat's side of a sign-in: the link and its explanation, what came of the response,
// the check before "Connected", and signing out. oauthflow keeps the attempts and the tokens.
package signin

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"valet/conversation/phrase"
	"valet/conversation/turn"
	"valet/internal/config"
	"valet/internal/health"
	"valet/mcpclient"
	"valet/oauthflow"
	"valet/storage"
)

// Service is what all users' sign-ins share.
type Service struct {
	Config func() *config.Config
	DB     *storage.DB
	Flow   *oauthflow.Flow
	Pool   *mcpclient.Pool
	Health *health.Tracker
}

// Connect is a sign-in that the user asked for.
func Connect(ctx context.Context, t *turn.Turn, connect turn.Connect) (turn.Step, error) {
	server, err := t.Servers.Get(connect.Server)
	if err != nil {
		return nil, err
	}
	step := turn.SignIn{Server: server, Then: connect.Then.Intent}
	c, connected, err := t.Servers.Connection(ctx, server)
	if connected && c.Grant != nil && c.Grant.Verified {
		step.Reason = phrase.ConnectedAlready
	}
	return step, err
}

// SendLink begins a sign-in. The attempt keeps the intent that waits for it, so other talk never loses that.
func (s Service) SendLink(ctx context.Context, t *turn.Turn, step turn.SignIn) (turn.Step, error) {
	server, request := step.Server, oauthflow.Request{Challenge: step.Challenge}
	if step.Then != nil {
		request.Resume = turn.Encode(turn.StoredIntent{Intent: step.Then})
	}
	invitation, err := s.Flow.Begin(ctx, t.User.ID, server, request)
	if errors.Is(err, oauthflow.ErrNoSignIn) {
		return s.connectWithoutSignIn(ctx, t, step)
	} else if err != nil {
		return nil, noLink(ctx, t, server, err)
	}

	t.Reply.Flush()
	t.Say(phrase.ConnectHeading(server.Title), step.Reason)
	t.Say(explanation(t.Settings.Name, server.Consent, invitation))
	minutes := int(math.Round(invitation.Lifetime.Minutes()))
	t.Say(phrase.LinkLifetime(minutes).Then(afterwards(request.Resume, invitation.Waiting)))
	t.Say(phrase.Link(invitation.Link))
	t.Reply.Flush()
	return turn.Done{}, nil
}

// explanation gives the steps through the browser, as they go on this route.
func explanation(bot string, consent config.Consent, invitation oauthflow.Invitation) phrase.Text {
	steps := []phrase.Text{phrase.Approve(bot), phrase.CopyResponse, phrase.PasteHere}
	if consent.Login != "" {
		steps[0] = phrase.ApproveWithLogin(bot, consent.Login)
	}
	switch {
	case invitation.Route == oauthflow.Callback:
		steps[1], steps[2] = phrase.PageShowsCode, phrase.SendCodeHere
	case invitation.Route == oauthflow.AddressBar:
		steps[1] = phrase.CopyAddress
	case consent.Button != "" && !invitation.AdminPage: // That one's label is in the browser's language.
		steps[1] = phrase.TapButton(consent.Button)
	}
	for i, step := range steps {
		steps[i] = phrase.Numbered(i+1, step)
	}
	if consent.Check != "" {
		return phrase.Rows(append(steps, phrase.WillCheck(phrase.Noun(consent.Check))))
	}
	return phrase.Rows(append(steps, phrase.WillFinish))
}

// afterwards says which request will go on: the one at hand, or the one that waited for an older link.
func afterwards(request, waiting []byte) phrase.Text {
	switch {
	case len(request) == 0 && len(waiting) == 0:
		return phrase.Text{}
	case len(request) == 0:
		return phrase.WillResumeEarlier
	case len(waiting) == 0 || bytes.Equal(request, waiting):
		return phrase.WillResume
	}
	return phrase.WillResumeThis
}

// noLink words a failure to make a link, as an error that does not lead to another try at one.
func noLink(ctx context.Context, t *turn.Turn, server *config.Server, err error) error {
	var text phrase.Text
	switch failure, discovering := errors.AsType[*oauthflow.DiscoveryError](err); {
	case errors.Is(err, oauthflow.ErrTooManyAttempts):
		text = phrase.TooManyLinks
	case errors.Is(err, oauthflow.ErrScopeRefused):
		text = phrase.ScopeRefused(server.Title)
	case !discovering || turn.Cancelled(ctx):
		return fmt.Errorf("begin a sign-in: %w", err)
	case failure.Reason == oauthflow.NotAnswering:
		text = phrase.NoLinkNow(server.Title, phrase.WhyNoLink(failure)).Then(phrase.TryLater)
	default:
		text = phrase.NoLink(server.Title, phrase.WhyNoLink(failure)).Then(phrase.RunDoctor(server.Name))
	}
	t.Log().Info("could not begin a sign-in", "server", server.Name, "error", err)
	t.Reply.Foreign = true
	return text.Err()
}

func (s Service) connectWithoutSignIn(ctx context.Context, t *turn.Turn, step turn.SignIn) (turn.Step, error) {
	server := step.Server
	if err := s.refuseNewHolder(ctx, t, server); err != nil {
		return nil, err
	}
	p, err := t.Store.Profile(ctx)
	if err != nil {
		return nil, err
	}
	refused := p.Open[server.Name] == server.URL && step.Then != nil || len(step.Challenge) > 0
	if !refused {
		err = s.Verify(ctx, t, t.Servers.With(server, nil))
		refused = turn.NeedsSignIn(err)
	}
	switch {
	case refused && len(server.Headers) > 0:
		return t.Finish(phrase.KeyRefused(server.Title).Then(phrase.RunDoctor(server.Name)))
	case refused:
		return t.Finish(phrase.BotRefused(server.Title).Then(phrase.RunDoctor(server.Name)))
	case err != nil && !turn.OnlyWritesBlocked(err):
		return nil, err
	case err != nil:
		t.Say(turn.Describe(err), phrase.CanStillRead)
	}
	if p.Open == nil {
		p.Open = map[string]string{}
	}
	p.Open[server.Name] = server.URL
	return resume(step.Then), nil
}

// resume picks up what a sign-in interrupted. A write is proposed afresh.
func resume(waiting turn.Intent) turn.Step {
	if waiting == nil {
		return turn.Done{}
	}
	return turn.Do{Intent: waiting}
}

// Reminder says what a pending sign-in needs from the user now, or nothing if none is pending.
func (s Service) Reminder(ctx context.Context, t *turn.Turn) (phrase.Text, error) {
	pending, err := s.Flow.Pending(ctx, t.User.ID)
	if len(pending) == 0 {
		return phrase.Text{}, err
	}
	return awaited(t, pending[0]).Then(phrase.CancelStopsSignIn), err
}

func awaited(t *turn.Turn, pending oauthflow.PendingSignIn) phrase.Text {
	if pending.Approved {
		return phrase.AwaitingCode
	}
	return phrase.AwaitingApproval(int(math.Ceil(pending.ExpiresAt.Sub(t.Now()).Minutes())))
}

// RefuseScreenshot catches a picture that could be of the return page, and show a code.
func (s Service) RefuseScreenshot(ctx context.Context, t *turn.Turn) error {
	if file := t.Message.Attachment; file == nil || !strings.HasPrefix(file.MIME, "image/") {
		return nil
	}
	pending, err := s.Flow.Pending(ctx, t.User.ID)
	if len(pending) > 0 {
		return phrase.NoScreenshots.Err()
	}
	return err
}

// Cancel ends the user's pending sign-ins and what waits for them, and says which there was.
func (s Service) Cancel(ctx context.Context, t *turn.Turn) (turn.Step, error) {
	ctx = context.WithoutCancel(ctx)
	pending, err := s.Flow.Pending(ctx, t.User.ID)
	if err != nil {
		return nil, err
	}
	waiting, err := s.Flow.HoldsRequest(ctx, t.User.ID)
	if err != nil {
		return nil, err
	}
	if len(pending) == 0 && !waiting {
		return t.Finish(phrase.NothingToCancel)
	}
	t.Store.Stage(func(tx *storage.Tx) error { return s.Flow.Cancel(tx, t.User.ID) })
	if len(pending) == 0 {
		return t.Finish(phrase.CancelledWaiting)
	}
	return t.Finish(phrase.CancelledSignIn)
}
