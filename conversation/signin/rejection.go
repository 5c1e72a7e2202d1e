package signin

import (
	"context"

	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/conversation/turn"
	"valet/oauthflow"
)

// reject says in one reply why a response led to no sign-in, and gives a new link or the next step.
func (s Service) reject(
	ctx context.Context, t *turn.Turn, c oauthflow.Completion, waiting turn.Intent,
) (step turn.Step, err error) {
	var issuerWords phrase.Text
	if c.Said != "" {
		issuerWords, t.Reply.Foreign = phrase.Lines(phrase.IssuerSays, render.Quote(render.Line(c.Said, 300))), true
	}
	if !c.NeedsNewLink {
		return t.Finish(cause(c).Then(advice(c)), issuerWords)
	}
	server, err := t.Servers.Get(c.Server)
	if err == nil {
		reason := phrase.Lines(cause(c).Then(phrase.HereIsNewLink), issuerWords)
		step, err = s.SendLink(ctx, t, turn.SignIn{Server: server, Reason: reason, Then: waiting})
	}
	if err != nil {
		t.Say(cause(c), issuerWords)
	}
	return step, err
}

func cause(c oauthflow.Completion) phrase.Text {
	var detail phrase.Text
	if c.Cause != "" {
		detail = phrase.Detail(phrase.ResponseCauses[c.Cause])
	} else if c.Detail != "" {
		detail = phrase.Detail(phrase.Verbatim(render.Line(c.Detail, 160)))
	}
	text, known := map[oauthflow.Verdict]phrase.Text{
		oauthflow.Incomplete:    phrase.ResponseIncomplete(detail),
		oauthflow.Several:       phrase.ResponseSeveral,
		oauthflow.LinkItself:    phrase.ResponseIsLink,
		oauthflow.Denied:        phrase.ResponseDenied,
		oauthflow.NoAttempt:     phrase.ResponseUnasked,
		oauthflow.Superseded:    phrase.ResponseOlder,
		oauthflow.Cancelled:     phrase.ResponseCancelled,
		oauthflow.Failed:        phrase.ResponseEnded,
		oauthflow.AlreadyUsed:   phrase.ResponseUsed,
		oauthflow.LinkUsed:      phrase.LinkUsed,
		oauthflow.Expired:       phrase.LinkExpired,
		oauthflow.CodeExpired:   phrase.CodeExpired(detail),
		oauthflow.WrongState:    phrase.WrongState,
		oauthflow.WrongIssuer:   phrase.WrongIssuer(detail),
		oauthflow.WrongRedirect: phrase.WrongRedirect,
		oauthflow.WrongCode:     phrase.WrongCode(detail),
		oauthflow.NoCodeYet:     phrase.NoCodeYet,
		oauthflow.Unreachable:   phrase.IssuerUnreachable(detail),
		oauthflow.Interrupted:   phrase.SignInInterrupted,
		oauthflow.Exposed:       phrase.ResponseInGroup,
		oauthflow.Diverted:      phrase.ResponseDiverted,
		oauthflow.Foreign:       phrase.ResponseForeign,
		oauthflow.ForeignUsed:   phrase.ForeignUsed,
		oauthflow.ForeignLink:   phrase.ForeignLink,
	}[c.Verdict]
	switch {
	case known:
		return text
	case c.Server == "" || c.NeedsAdmin:
		return phrase.IssuerRefused(detail)
	}
	return phrase.IssuerRefused(detail).Then(phrase.IfRepeated(c.Server))
}

// advice is the next step where no new link is due. It never suggests /connect
// while a good link is pending, which that would retire.
func advice(c oauthflow.Completion) phrase.Text {
	switch {
	case c.NeedsAdmin:
		return phrase.AdminMustChange(c.Server)
	case c.Verdict == oauthflow.Several:
		return phrase.SendNewestOnly
	case c.Newer == oauthflow.NewerLink:
		return phrase.UseNewestLink
	case c.Newer == oauthflow.NewerSignIn, c.Verdict == oauthflow.AlreadyUsed, c.Verdict == oauthflow.LinkUsed:
		return phrase.SeeStatus
	case c.Verdict == oauthflow.Incomplete:
		return phrase.CopyAllOfIt
	case c.Verdict == oauthflow.WrongCode:
		return phrase.CheckCode
	case c.Verdict == oauthflow.LinkItself, c.Verdict == oauthflow.NoCodeYet:
		return phrase.OpenThatLink
	case c.Server == "":
		return phrase.GetOwnLink
	}
	return phrase.ConnectAgain(c.Server)
}
