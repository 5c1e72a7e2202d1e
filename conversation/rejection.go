package conversation

import (
	"context"
	"fmt"

	"valet/channel"
	"valet/conversation/render"
	"valet/oauthflow"
)

// onRejection says in one reply why a response led to no sign-in, and gives a new link or the next step.
func (t *turn) onRejection(ctx context.Context, c oauthflow.Completion) error {
	var issuerWords channel.Text
	if c.Said != "" {
		issuerWords = lines(plain("The sign-in service says:"), render.Quote(render.Line(c.Said, 300)))
		t.state.bury()
	}
	cause := rejectionCause(c)
	if !c.NeedsNewLink {
		t.paragraph(plain("%s %s", cause, rejectionAdvice(c)), issuerWords)
		return nil
	}
	server, err := t.stillOffered(c.Server)
	if err == nil {
		err = t.invite(ctx, server, lines(plain("%s Here is a new link.", cause), issuerWords), nil)
	}
	if err != nil {
		t.paragraph(plain("%s", cause), issuerWords)
	}
	return err
}

func rejectionCause(c oauthflow.Completion) string {
	var detail string
	if c.Detail != "" {
		detail = " (" + render.Line(c.Detail, 160) + ")"
	}
	switch c.Verdict {
	case oauthflow.Incomplete:
		return "That is only part of a sign-in response" + detail + "."
	case oauthflow.Several:
		return "That holds more than one sign-in response, so I used none."
	case oauthflow.LinkItself:
		return "That is the sign-in link itself."
	case oauthflow.Denied:
		return "The sign-in was declined, so nothing was connected."
	case oauthflow.NoAttempt:
		return "That looks like a sign-in response, but no sign-in of yours is waiting, so I didn't use it."
	case oauthflow.Superseded:
		return "That response is from an older link, so I didn't use it."
	case oauthflow.Cancelled:
		return "That response is from a sign-in that you cancelled, so I didn't use it."
	case oauthflow.Failed:
		return "That response is from a sign-in that has ended, so I didn't use it."
	case oauthflow.AlreadyUsed:
		return "I have dealt with that response already, and each works only once."
	case oauthflow.LinkUsed:
		return "That link was used already, with another approval, so I didn't use this one."
	case oauthflow.Expired:
		return "That link had expired."
	case oauthflow.CodeExpired:
		return "The sign-in service refused that code" + detail + ". It has probably expired: some last only a minute."
	case oauthflow.WrongState:
		return "That response doesn't belong to a link that I sent you, so I didn't use it."
	case oauthflow.WrongIssuer:
		return "That response doesn't come from the sign-in service that I expected" + detail + ", so I didn't use it."
	case oauthflow.WrongRedirect:
		return "That response came back through another page than I expected, so I didn't use it."
	case oauthflow.WrongCode:
		return "That isn't the code that your sign-in page showed" + detail + "."
	case oauthflow.NoCodeYet:
		return "That code isn't from the link that I sent you."
	case oauthflow.Unreachable:
		return "I couldn't reach the sign-in service to finish" + detail + ", and a response can be tried only once."
	case oauthflow.Interrupted:
		return "I was restarted in the middle of your sign-in, and a response can be tried only once."
	case oauthflow.Exposed:
		return "Your sign-in response was posted in a group, where others could see it, so I cancelled that sign-in."
	case oauthflow.Diverted:
		return "The response to your sign-in link came from someone else's chat, so I cancelled that sign-in."
	case oauthflow.Foreign:
		return "That response belongs to someone else's sign-in link. " +
			"It is void, so nobody can get into your account with it."
	case oauthflow.ForeignUsed:
		return "That response belongs to someone else's sign-in link, and they have used it. " +
			"If you approved it with your own account, revoke my access in that account's settings now."
	case oauthflow.ForeignLink:
		return "That is someone else's sign-in link. Don't approve it: it would connect them to your account."
	}
	refusal := "The sign-in service refused" + detail + "."
	if c.Server == "" || c.NeedsAdmin {
		return refusal
	}
	return fmt.Sprintf("%s If that repeats, ask the admin to run “bot doctor %s”.", refusal, c.Server)
}

// rejectionAdvice is the next step where no new link is due. It never suggests /connect
// while a good link is pending, which that would retire.
func rejectionAdvice(c oauthflow.Completion) string {
	switch {
	case c.NeedsAdmin:
		return fmt.Sprintf("The admin has to change a setting, and “bot doctor %s” says which. "+
			"Then send /connect %[1]s.", c.Server)
	case c.Newer == oauthflow.NewerLink:
		return "Please use the newest link that I sent."
	case c.Newer == oauthflow.NewerSignIn, c.Verdict == oauthflow.AlreadyUsed, c.Verdict == oauthflow.LinkUsed:
		return "/status shows where you stand."
	case c.Verdict == oauthflow.Incomplete:
		return "Copy all of it and paste it again."
	case c.Verdict == oauthflow.Several:
		return "Send only the newest."
	case c.Verdict == oauthflow.WrongCode:
		return "Check it and send it again."
	case c.Verdict == oauthflow.LinkItself, c.Verdict == oauthflow.NoCodeYet:
		return "Open that link, approve, and then send me what the last page gives you."
	case c.Server == "":
		return "Send /connect for a link of your own."
	}
	return "Send /connect " + c.Server + " to try again."
}
