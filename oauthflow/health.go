package oauthflow

import (
	"errors"

	"valet/internal/config"
	"valet/internal/health"
	"valet/storage"
)

// report tells OnAttempt what a request for tokens has shown of the token endpoint's health.
// cure is the advice that its failure led to, if any.
func (f *Flow) report(user storage.UserID, server *config.Server, a authority, failure error, cure string) {
	attempt := health.Attempt{Server: server.Name, Part: health.Tokens, URL: a.Token, User: user.String()}
	r, answered := errors.AsType[*issuerError](failure)
	switch {
	case failure == nil:
	case clientRefused(failure) && a.clientReplaced(server.SignIn):
		return // A new sign-in mends it.
	case misaddressed(failure):
		attempt.Failure, attempt.Cure = "a redirect, or a forbidden address", adviseTokenEndpoint
	case !answered:
		attempt.Failure = "no usable answer"
	case cure != "", !isRefusal(r), r.code == "", clientRefused(r):
		attempt.Failure, attempt.Cure = r.Error(), cure
	default:
		return // It refuses one person's code or token.
	}
	f.o.OnAttempt(attempt)
}

// reportNoLink tells OnAttempt that nobody can begin a sign-in. A success says little, since documents are cached.
func (f *Flow) reportNoLink(user storage.UserID, server *config.Server, err error) {
	if failure, ok := errors.AsType[*DiscoveryError](err); ok {
		f.o.OnAttempt(health.Attempt{
			Server: server.Name, Part: health.Calls, URL: server.URL, User: user.String(), Opening: true,
			Failure: "no sign-in link, " + string(failure.Reason), Shared: true,
		})
	}
}

// clientReplaced reports whether a new sign-in would be made as another client, once a's has been refused.
func (a authority) clientReplaced(settings config.SignIn) bool {
	return a.Client.Source == Registered || a.Client.Source == Configured && a.Client.ID != settings.ClientID
}
