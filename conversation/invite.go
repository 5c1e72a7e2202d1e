package conversation

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"

	"valet/channel"
	"valet/conversation/action"
	"valet/conversation/render"
	"valet/internal/config"
	"valet/oauthflow"
)

// resume is the work that a sign-in interrupted. It is kept with the attempt.
type resume struct {
	Command   string       `json:"command,omitempty"`
	Call      *action.Call `json:"call,omitempty"`
	Assistant bool         `json:"assistant,omitempty"`
	Request   string       `json:"request,omitempty"` // What the model was asked, in case other talk moves its history on.
}

func (t *turn) connect(ctx context.Context, typed string) error {
	server, err := t.chooseServer("connect", typed, t.servers())
	if server == nil {
		return err
	}
	t.resume = resume{}
	grant, err := t.grantFor(ctx, server)
	if err != nil {
		return err
	}
	var reason channel.Text
	if grant != nil && grant.Verified {
		reason = plain("You are connected already, and that stays so until this sign-in replaces it.")
	}
	return t.invite(ctx, server, reason, nil)
}

// invite begins a sign-in, giving the reason if the user did not ask for one.
func (t *turn) invite(ctx context.Context, server *config.Server, reason channel.Text, challenge []string) error {
	request := oauthflow.Request{Challenge: challenge}
	if t.resume != (resume{}) {
		request.Resume = encode(t.resume)
	}
	invitation, err := t.flow.Begin(ctx, t.User.ID, server, request)
	if errors.Is(err, oauthflow.ErrNoSignIn) {
		return t.connectWithoutSignIn(ctx, server, challenge)
	} else if err != nil {
		return &action.Error{Server: server, Err: linkError{err}}
	}

	t.flush()
	t.paragraph(marked(render.SignInMark, "Connect "+server.Title), reason)
	t.paragraph(t.consent(server, invitation)...)
	closing := fmt.Sprintf("The link works for %.0f minutes, and only the newest one counts, so close older sign-in tabs. "+
		"I will never ask for a password or a token.", invitation.Lifetime.Minutes())
	t.say("%s%s", closing, afterwards(request.Resume, invitation.Waiting))
	t.paragraph(channel.Text{}.Add(channel.Link, invitation.Link))
	t.flush()
	return nil
}

// afterwards says which request will go on: the one at hand, or the one that waited for an older link.
func afterwards(request, waiting []byte) string {
	switch earlier, _ := decode[resume](waiting); {
	case earlier == (resume{}) && request == nil:
		return ""
	case request == nil:
		return " Afterwards I'll pick up your earlier request; /cancel drops it."
	case earlier == (resume{}) || bytes.Equal(request, waiting):
		return " Afterwards I'll pick up your request."
	}
	return " Afterwards I'll pick up this request only, so send your earlier one again if you still want it."
}

// hurry goes with every mention of a response: the link lasts 15 minutes, but many issuers' codes only 60 s.
const hurry = "straight away: it may expire within a minute."

// awaited says what a pending sign-in needs from the user now.
func (t *turn) awaited(s oauthflow.PendingSignIn) string {
	if s.Approved {
		return "Your sign-in page has shown a code. Send it here " + hurry
	}
	minutes := int(math.Ceil(s.ExpiresAt.Sub(t.now()).Minutes()))
	return "Your sign-in link works for " + count(minutes, "more minute") + ". " +
		"Once you approve, send me what the last page gives you " + hurry
}

// consent explains the journey through the browser, as it goes on this route.
func (t *turn) consent(server *config.Server, invitation oauthflow.Invitation) []channel.Text {
	wording := server.Consent
	approve := fmt.Sprintf("Open the link below and approve. The consent page names me, %s", t.settings.Name)
	if wording.Login != "" {
		approve += ", and may first have you sign in through " + wording.Login
	}
	steps := []string{approve + "."}

	switch invitation.Route {
	case oauthflow.ReturnPage:
		copying := "copy the sign-in response"
		if invitation.Button != "" {
			copying = "tap “" + invitation.Button + "”"
		}
		steps = append(steps, "On the page that follows, "+copying+".",
			"Paste it here, in this same private chat, "+hurry)
	case oauthflow.AddressBar:
		steps = append(steps, "Your browser then goes to a localhost page that fails to load. That is expected: copy its whole address from the address bar.",
			"Paste it here, in this same private chat, "+hurry)
	case oauthflow.Callback:
		steps = append(steps, "The page that follows shows a short code.",
			"Send me that code here, in this same private chat, "+hurry)
	}

	var numbered []channel.Text
	for i, step := range steps {
		numbered = append(numbered, plain("%d. %s", i+1, step))
	}
	if wording.Check != "" {
		return append(numbered, plain("I'll wait, finish connecting, and check which %s I can access.", wording.Check))
	}
	return append(numbered, plain("I'll wait, and finish connecting."))
}

func (t *turn) connectWithoutSignIn(ctx context.Context, server *config.Server, challenge []string) error {
	if err := t.refuseNewHolder(ctx, server); err != nil {
		return err
	}
	p, err := t.loadProfile(ctx)
	if err != nil {
		return err
	}
	if p.Open[server.Name] == server.URL && t.resume != (resume{}) || len(challenge) > 0 {
		return errRefusesBot(server)
	}
	if err := t.verify(ctx, action.Connect(t.pool, t.User.ID, server, nil, attendant{t})); err != nil {
		if needsSignIn(err) {
			return errRefusesBot(server)
		}
		return err
	}
	if p.Open == nil {
		p.Open = map[string]string{}
	}
	p.Open[server.Name] = server.URL
	return t.resumeWork(ctx, t.resume)
}

func errRefusesBot(server *config.Server) error {
	if len(server.Headers) > 0 {
		return refuse("%s no longer accepts the admin's key. The admin can find out why with: bot doctor %s", server.Title, server.Name)
	}
	return refuse("%s refuses me, and offers no sign-in. The admin can find out why with: bot doctor %s", server.Title, server.Name)
}

// resumeWork picks up what a sign-in interrupted. A write is proposed afresh.
func (t *turn) resumeWork(ctx context.Context, r resume) error {
	switch {
	case r.Assistant && t.state.Paused:
		t.newRequest()
		return t.continueAssistant(ctx)
	case r.Request != "" && t.settings.Model != nil:
		t.Message = channel.Message{Text: r.Request}
		return t.askAssistant(ctx)
	case r.Call != nil:
		t.newRequest()
		return t.perform(ctx, *r.Call)
	case r.Command != "":
		return t.command(ctx, r.Command)
	}
	return nil
}
