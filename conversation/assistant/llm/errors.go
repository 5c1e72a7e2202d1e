package llm

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"valet/internal/health"
	"valet/internal/secret"
)

// Kind is a reason that there is no answer.
type Kind string

// The kinds of Error.
const (
	RateLimited  Kind = "rate limited"   // The provider asks to slow down, and waiting did not help.
	Unavailable  Kind = "unavailable"    // The provider is down, unreachable or not configured.
	OutOfCredit  Kind = "out of credit"  // The admin's account with the provider is empty.
	BadKey       Kind = "bad key"        // The provider does not accept the admin's key.
	Rejected     Kind = "rejected"       // The provider does not accept the request.
	Refused      Kind = "refused"        // The model or a content filter declined.
	Truncated    Kind = "truncated"      // The reply was cut off, twice.
	Malformed    Kind = "malformed"      // The replies make no sense.
	TooManySteps Kind = "too many steps" // The model kept calling tools.
	OverBudget   Kind = "over budget"    // The user's tokens for the day are spent.
	TooLong      Kind = "too long"       // The request or the recording is more than the model takes.
)

// Error is a failure of the model or its provider. It never holds the key.
type Error struct {
	Kind   Kind
	Status int    // The HTTP status, if that was the failure.
	Detail string // For the log, not for the user.
}

func (e *Error) Error() string {
	text := "model: " + string(e.Kind)
	if e.Status != 0 {
		text += fmt.Sprintf(" (HTTP %d)", e.Status)
	}
	if e.Detail != "" {
		text += ": " + e.Detail
	}
	return text
}

// Is reports whether err is an *Error of one of the kinds.
func Is(err error, kinds ...Kind) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && slices.Contains(kinds, failure.Kind)
}

// Code names a health problem of a section: "model_fallback_bad_key".
func Code(section, problem string) string {
	return strings.ReplaceAll(section, ".", "_") + "_" + problem
}

// problem reports a failure that lasts until the admin acts.
func (e *Error) problem(section string) (health.Problem, bool) {
	switch {
	case e.Kind == OutOfCredit:
		return health.Problem{
			Code: Code(section, "out_of_credit"), Summary: "The " + section + " provider's credit has run out.",
			Advice: "Add credit, or raise the spending limit, with the provider.", Alert: true,
		}, true
	case e.Kind == BadKey:
		return health.Problem{
			Code: Code(section, "bad_key"), Summary: "The " + section + " provider refuses the API key.",
			Advice: "Check " + section + ".api_key.", Alert: true,
		}, true
	case e.Status == http.StatusNotFound:
		return health.Problem{
			Code:    Code(section, "not_found"),
			Summary: "The " + section + " provider does not know the address or the model.",
			Advice:  "Check " + section + ".base_url and " + section + ".name.",
		}, true
	}
	return health.Problem{}, false
}

// classify reads a provider's refusal. The status alone misleads: an empty account is 429 at OpenAI
// and 400 at Anthropic, and Gemini answers a wrong key with 400. A code is matched from its opening quote,
// since the message may name a tool that has the same words.
func classify(status int, body []byte, key secret.String) *Error {
	body = body[:min(len(body), 16<<10)]
	lower := strings.ToLower(string(body))
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(lower, phrase) })
	}
	failure := &Error{Kind: Rejected, Status: status, Detail: errorMessage(body, key)}
	switch {
	case status == http.StatusPaymentRequired, says("insufficient_quota", "credit balance", "api usage limits"):
		failure.Kind = OutOfCredit
	case status == http.StatusTooManyRequests && says("request too large"): // For a whole minute's allowance.
		failure.Kind = TooLong
	case status == http.StatusTooManyRequests:
		failure.Kind = RateLimited
	case status == http.StatusRequestEntityTooLarge,
		says(`"context_length`, "context length", "context size", "context window"),
		says("prompt is too long", "exceeds the maximum number of tokens"):
		failure.Kind = TooLong
	case status >= 500, status == http.StatusRequestTimeout:
		failure.Kind = Unavailable
	case says(`"content_filter`, `"content_policy`, "content filter", "was flagged"):
		failure.Kind, failure.Detail = Refused, "" // The message may quote the user.
	case status == http.StatusForbidden:
		failure.Kind = BadKey
	case status == http.StatusUnauthorized, says("api_key_invalid", "valid api key"):
		failure.Kind, failure.Detail = BadKey, "" // The message may quote part of the key.
	}
	return failure
}

// errorMessage finds the sentence in an error document, which Gemini wraps in a list.
func errorMessage(body []byte, key secret.String) string {
	var document struct {
		Error struct {
			Message, Param string
			Metadata       struct{ Raw string }
		}
	}
	text := strings.Trim(string(body), "[] \r\n")
	_ = json.Unmarshal([]byte(text), &document) // Any other body is its own message.
	// OpenRouter wraps the refusal of the provider behind it.
	if inner := document.Error.Metadata.Raw; inner != "" {
		return errorMessage([]byte(inner), key)
	}
	text = cmp.Or(document.Error.Message, text)
	if document.Error.Param != "" {
		text = document.Error.Param + ": " + text
	}
	if !key.IsZero() {
		text = strings.ReplaceAll(text, key.Reveal(), "[secret]")
	}
	return fmt.Sprintf("%.300s", text)
}
