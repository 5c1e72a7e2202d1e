package phrase

import "valet/oauthflow"

// ResponseCauses say what exactly is wrong with a sign-in response.
var ResponseCauses = map[oauthflow.Cause]Text{
	oauthflow.CodeAlone:    say("the code alone"),
	oauthflow.CutOff:       say("it is cut off"),
	oauthflow.NoCode:       say("the code is missing"),
	oauthflow.NoState:      say("the state is missing"),
	oauthflow.NoRedirect:   say("the return address is missing"),
	oauthflow.DigitMissing: say("a digit is missing"),
	oauthflow.TooManyCodes: say("too many wrong codes"),
	oauthflow.NoIssuer:     say("it does not name the login service that it came from"),
	oauthflow.TokenAddress: say("it is at an address that is not allowed"),
}

// WhyNoLink says what is wrong with a server, as the end of a sentence about it.
func WhyNoLink(failure *oauthflow.DiscoveryError) Text {
	if failure.Status != 0 {
		return answersWithStatus(failure.Status)
	}
	return noLinkReasons[failure.Reason]
}

var answersWithStatus = say1[int]("it is not answering (HTTP {status})")

var noLinkReasons = map[oauthflow.Reason]Text{
	oauthflow.NotAnswering:       say("it is not answering (no connection)"),
	oauthflow.ServerForbidden:    say("its address is not allowed"),
	oauthflow.ServerRedirects:    say("its address redirects to another one"),
	oauthflow.NoServer:           say("there is no MCP server at its address (HTTP 404)"),
	oauthflow.KeyRefused:         say("it no longer accepts the admin's key"),
	oauthflow.ResourceIncomplete: say("it publishes incomplete sign-in details"),
	oauthflow.OtherResource:      say("its sign-in details describe another server"),
	oauthflow.NoIssuerMetadata:   say("its login service does not publish how to sign in"),
	oauthflow.IssuerIncomplete:   say("its login service publishes incomplete sign-in details"),
	oauthflow.IssuerForbidden:    say("its login service is at an address that is not allowed"),
	oauthflow.IssuerInsecure:     say("its login service is not at a secure address"),
	oauthflow.OtherIssuer:        say("its sign-in details name another login service than the one it uses"),
	oauthflow.ForeignEndpoints:   say("its sign-in details lead away from its login service"),
	oauthflow.IssuerMoved:        say("it has moved to another login service"),
	oauthflow.NoPKCE:             say("its login service does not offer PKCE, which protects a sign-in"),
	oauthflow.PKCEUnstated:       say("its login service does not say that it offers PKCE, which protects a sign-in"),
	oauthflow.NoRoute:            say("its sign-in is not set up fully"),
	oauthflow.NoClient:           say("the admin has to register this assistant with it first"),
	oauthflow.ClientUnsupported:  say("its login service asks for a kind of client that this assistant is not"),
}
