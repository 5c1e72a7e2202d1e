package conversation

import (
	"context"

	"valet/conversation/action"
	"valet/oauthflow"
)

// onSignInResponse reports what came of a response. Its exchange, if any, has happened already.
func (t *turn) onSignInResponse(ctx context.Context, c oauthflow.Completion) (err error) {
	if t.resume, err = decode[resume](c.Resume); err != nil {
		return err
	}
	if c.Verdict != oauthflow.SignedIn {
		return t.onRejection(ctx, c)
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
			if t.resume != (resume{}) && !needsSignIn(err) { // A new link would carry it on.
				t.say("I haven't run your request, so send it again afterwards.")
			}
			return err
		}
		t.paragraph(describe(err), plain("You can still read: try /tools."))
	}
	return t.resumeWork(ctx, t.resume)
}
