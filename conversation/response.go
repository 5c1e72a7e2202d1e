package conversation

import (
	"context"

	"valet/conversation/action"
	"valet/conversation/render"
	"valet/oauthflow"
)

// onSignInResponse reports what came of a pasted response. Its exchange has happened already.
func (t *turn) onSignInResponse(ctx context.Context, c oauthflow.Completion) (err error) {
	if t.resume, err = decode[resume](c.Resume); err != nil {
		return err
	}
	if c.Verdict != oauthflow.SignedIn {
		return t.afterRejection(ctx, c, rejection(c))
	}
	server, err := t.stillOffered(c.Server)
	if err != nil {
		return err
	}
	grant, err := t.flow.Newest(context.WithoutCancel(ctx), t.User.ID, server)
	if err != nil {
		return &action.Error{Server: server, Err: err}
	}
	if err := t.verify(ctx, action.Connect(t.pool, t.User.ID, server, grant, attendant{t})); err != nil {
		t.say("You signed in, but I can't call %s connected with it yet. /status checks again.", server.Title)
		if !onlyWritesBlocked(err) {
			return err
		}
		t.paragraph(describe(err), plain("You can still read: try /tools."))
	}
	return t.resumeWork(ctx, t.resume)
}

func (t *turn) onExposedResponse(ctx context.Context, c oauthflow.Completion) (err error) {
	if t.resume, err = decode[resume](c.Resume); err != nil {
		return err
	}
	return t.afterRejection(ctx, c, "Your sign-in response was posted in a group, where others could see it, so I cancelled that sign-in.")
}

func (t *turn) afterRejection(ctx context.Context, c oauthflow.Completion, cause string) error {
	if !c.NeedsNewLink {
		return refuse("%s", cause)
	}
	server, err := t.stillOffered(c.Server)
	if err == nil {
		err = t.invite(ctx, server, cause+" Here is a new link.", nil)
	}
	if err != nil {
		t.say("%s", cause)
	}
	return err
}

func rejection(c oauthflow.Completion) string {
	var detail string
	if c.Detail != "" {
		detail = " (" + render.Line(c.Detail, 160) + ")"
	}
	switch c.Verdict {
	case oauthflow.Incomplete:
		return "That is only part of a sign-in response" + detail + ". Copy all of it and paste it again."
	case oauthflow.LinkItself:
		return "That is the sign-in link itself. Open it, approve, and then send me what the last page gives you."
	case oauthflow.Denied:
		return "The sign-in was declined on the consent page, so nothing was connected. Send /connect to try again."
	case oauthflow.NoAttempt:
		return "That looks like a sign-in response, but no sign-in of yours is waiting, so I deleted it. Send /connect for a link."
	case oauthflow.Superseded:
		return "That response is from an older link. Please use the newest link that I sent."
	case oauthflow.AlreadyUsed:
		return "I have dealt with that response already, and each works only once. /status shows where you stand."
	case oauthflow.Expired:
		return "That link had expired."
	case oauthflow.WrongState:
		return "That response doesn't belong to the link that I sent you, so I didn't use it."
	case oauthflow.WrongIssuer:
		return "That response doesn't come from the sign-in service that I expected, so I didn't use it."
	case oauthflow.WrongRedirect:
		return "That response came back through another page than I expected, so I didn't use it."
	case oauthflow.WrongCode:
		return "That isn't the code that your sign-in page showed."
	case oauthflow.Unreachable:
		return "I couldn't reach the sign-in service to finish" + detail + ", and a response can be tried only once."
	case oauthflow.Interrupted:
		return "I was restarted in the middle of your sign-in, and a response can be tried only once."
	}
	return "The sign-in service refused that response" + detail + "."
}
