package oauthflow

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"valet/internal/safehttp"
)

// issuerError is an issuer's answer that gave no tokens. It drops the body, which may echo secrets.
type issuerError struct {
	status      int
	code        string
	description string // The issuer's own words. They too may echo secrets, so Error leaves them out.
}

func (r *issuerError) Error() string {
	if r.code == "" {
		return fmt.Sprintf("HTTP %d", r.status)
	}
	return fmt.Sprintf("HTTP %d, %s", r.status, r.code)
}

// outageCodes say "not now" under any status. Some issuers answer every request with 200.
var outageCodes = []string{
	"server_error", "temporarily_unavailable", "slow_down", "internal_error", "service_unavailable", "ratelimited",
}

// isRefusal reports whether err is an issuer's no, in whatever words, rather than an outage.
func isRefusal(err error) bool {
	r, ok := errors.AsType[*issuerError](err)
	if !ok || unavailable(r.status) || slices.Contains(outageCodes, r.code) {
		return false
	}
	return r.code != "" || r.status >= http.StatusBadRequest
}

// refused reports whether err is an issuer's considered answer with one of codes.
func refused(err error, codes ...string) bool {
	r, _ := errors.AsType[*issuerError](err)
	return isRefusal(err) && slices.Contains(codes, r.code)
}

func tokenRefused(err error) bool {
	return refused(err, "invalid_grant", "invalid_token",
		"invalid_refresh_token", "bad_refresh_token", "token_expired", "token_revoked")
}

// The Python SDK answers an unknown client with unauthorized_client.
func clientRefused(err error) bool {
	return credentialsRefused(err) || refused(err, "unauthorized_client")
}

// Besides RFC 6749's code, GitHub's and Slack's.
func credentialsRefused(err error) bool {
	return refused(err, "invalid_client", "incorrect_client_credentials", "invalid_client_id", "bad_client_secret")
}

func resourceRefused(err error) bool {
	return refused(err, "invalid_target", "invalid_resource") || blames(err, "resource")
}

// blames reports whether err is an invalid_request whose description names a parameter, as Entra's and Google's do.
// That is a guess, so it chooses only advice.
func blames(err error, parameter string) bool {
	r, _ := errors.AsType[*issuerError](err)
	between := func(c rune) bool { return c != '_' && !unicode.IsLetter(c) }
	return refused(err, "invalid_request") && slices.Contains(strings.FieldsFunc(r.description, between), parameter)
}

// misaddressed reports whether the token endpoint is one that we may not send to, or redirects.
func misaddressed(err error) bool {
	r, _ := errors.AsType[*issuerError](err)
	return r != nil && r.status/100 == 3 || errors.Is(err, safehttp.ErrForbidden)
}

// answerLost reports whether the issuer may have acted on a request, although no tokens came back.
// A 5xx can come from a gateway that gave up on it, or from the issuer after its commit.
func answerLost(err error) bool {
	if r, answered := errors.AsType[*issuerError](err); answered {
		return r.status >= http.StatusInternalServerError
	}
	network, _ := errors.AsType[*net.OpError](err)
	unsent := network != nil && network.Op == "dial" || errors.Is(err, safehttp.ErrForbidden)
	return err != nil && !unsent
}

// errorCode keeps an OAuth error code only if it has the shape of one, so it is safe to show.
func errorCode(code string) string {
	code = strings.ToLower(code)
	if len(code) > 40 || strings.Trim(code, "abcdefghijklmnopqrstuvwxyz_") != "" {
		return "unknown_error"
	}
	return code
}
