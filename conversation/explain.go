package conversation

import (
	"context"
	"errors"
	"fmt"

	"valet/conversation/action"
	"valet/conversation/form"
	"valet/internal/config"
	"valet/mcpclient"
	"valet/oauthflow"
)

// refusal is a sentence for the user that names a cause and the next step.
type refusal string

func (r refusal) Error() string { return string(r) }

func refuse(format string, args ...any) error { return refusal(fmt.Sprintf(format, args...)) }

// linkError is a failure to make a sign-in link, which must not lead to another try at one.
type linkError struct{ cause error }

func (e linkError) Error() string { return "begin a sign-in: " + e.cause.Error() }

// explain is the one place where an error becomes a reply. It returns the errors that are
// our own, such as the database's: those fail the turn, and it runs again.
func (t *turn) explain(ctx context.Context, err error) error {
	if reason, challenge, ok := whySignIn(err); ok && !interrupted(ctx) {
		err = t.invite(ctx, serverOf(err), plain("%s", reason), challenge)
	}
	if err == nil {
		return nil
	}
	_, refused := errors.AsType[refusal](err)
	if !refused && interrupted(ctx) {
		t.say("Cancelled%s.", excerpt(t.Message.Text))
		return nil
	}
	text := describe(err)
	if text == nil {
		return err
	}
	if _, mistyped := errors.AsType[*form.Error](err); !refused && !mistyped {
		t.Log().Info("a request failed", "error", err)
	}
	if serverOf(err) != nil { // The reply may quote the server.
		t.state.bury()
	}
	t.paragraph(text)
	return nil
}

func serverOf(err error) *config.Server {
	if failure, ok := errors.AsType[*action.Error](err); ok {
		return failure.Server
	}
	return nil
}

// needsSignIn reports whether only a new or wider sign-in can get past err.
func needsSignIn(err error) bool {
	_, _, needed := whySignIn(err)
	return needed
}

// whySignIn is needsSignIn, with the reason in words and the server's challenge.
func whySignIn(err error) (reason string, challenge []string, ok bool) {
	server := serverOf(err)
	failure, _ := errors.AsType[*mcpclient.Error](err)
	switch {
	case server == nil:
	case errors.Is(err, oauthflow.ErrNotConnected):
		return "You aren't connected to " + server.Title + ".", nil, true
	case errors.Is(err, oauthflow.ErrSignInNeeded):
		return "Your " + server.Title + " sign-in has ended.", nil, true
	case failure != nil && failure.Kind == mcpclient.Unauthorized:
		challenge = failure.Challenge
		if challenge == nil {
			challenge = []string{""} // Even a bare 401 shows that the server has a sign-in.
		}
		return server.Title + " doesn't accept your sign-in.", challenge, true
	case failure != nil && failure.Kind == mcpclient.NeedsScope:
		return server.Title + " needs more permission for that. What you have keeps working meanwhile.", failure.Challenge, true
	}
	return "", nil, false
}
