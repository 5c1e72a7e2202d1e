package mcpclient

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"valet/internal/loose"
	"valet/internal/safehttp"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

// statusError explains a response whose status is not 2xx.
func (x *exchange) statusError(response *http.Response) *Error {
	body, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10)) // The status says enough without it.
	body = x.scrub(body)
	status := response.StatusCode
	fault := &Error{
		Status:    status,
		Challenge: response.Header.Values("WWW-Authenticate"),
		Detail:    explanation(mediaType(response), body),
	}
	fault.RetryAfter, _ = safehttp.RetryAfter(response.Header, time.Now())
	rpc, answersUs := x.errorIn(body)

	switch {
	case status >= 500, status == http.StatusRequestTimeout, status == http.StatusFailedDependency,
		http.StatusText(status) == "": // A proxy's own, such as nginx's 499.
		fault.Kind = Unavailable
		return fault // A gateway says this just as well after the work is done.
	case status == http.StatusUnauthorized:
		fault.Kind = Unauthorized
	case status == http.StatusForbidden && asksForScope(fault.Challenge):
		fault.Kind = NeedsScope
	case status == http.StatusForbidden:
		fault.Kind = Forbidden
	case status == http.StatusTooManyRequests:
		fault.Kind = RateLimited
	case status == http.StatusRequestEntityTooLarge:
		fault.Kind, fault.Reason, fault.Detail = TooLarge, RequestTooLong, ""
	case status < 400:
		fault.Reason, fault.Detail = BadRedirect, ""
		if status != http.StatusTemporaryRedirect && status != http.StatusPermanentRedirect {
			return fault // 302 and 303 are also how a finished POST is answered.
		}
	case x.lostSession(status, fault.Detail, answersUs):
		fault.outdated = true
	case answersUs || rpc != nil && outdates(rpc):
		fault = x.rpcFailure(rpc)
		fault.Status = status
		return fault
	}
	x.sent.Store(false)
	return fault
}

// rpcFailure explains a JSON-RPC error.
func (x *exchange) rpcFailure(rpc *jsonrpc.Error) *Error {
	rpc.Message = string(x.scrub([]byte(rpc.Message)))
	fault := &Error{Kind: Protocol, Detail: shorten(rpc.Message), Err: fmt.Errorf("JSON-RPC error %d", rpc.Code), rpc: rpc}
	// Before 2026 these codes were free for a tool's own use.
	fault.outdated = x.handshake.stateless() && outdates(rpc)
	if fault.outdated {
		x.sent.Store(false)
	}
	return fault
}

func outdates(rpc *jsonrpc.Error) bool {
	return rpc.Code == codeHeaderMismatch || rpc.Code == codeUnsupportedVersion
}

// errorIn returns the JSON-RPC error in body, and whether it carries our request's id.
func (x *exchange) errorIn(body []byte) (rpc *jsonrpc.Error, answersUs bool) {
	messages, _ := decodeMessages(body) // What is not JSON-RPC holds no such error.
	if len(messages) == 0 {
		return nil, false
	}
	rpc = messages[0].rpcError()
	return rpc, rpc != nil && messages[0].hasID(x.id)
}

// lostSession recognises the 404 of the specification and the 400 that many servers send instead.
// An error addressed to our request has been through a session, unless it says in so many words that it has not.
func (x *exchange) lostSession(status int, detail string, answersUs bool) bool {
	if status != http.StatusNotFound && status != http.StatusBadRequest {
		return false
	}
	detail = strings.ToLower(detail)
	if answersUs {
		return x.handshake.id != "" && containsAny(detail, "session not found", "session expired", "no valid session",
			"invalid session id", "unknown session", "mcp-session-id", "server not initialized")
	}
	return containsAny(detail, "session", "not initialized") ||
		x.handshake.id != "" && (status == http.StatusNotFound || detail == "")
}

func asksForScope(headers []string) bool {
	challenges, _ := oauthex.ParseWWWAuthenticate(headers) // An unreadable challenge asks for nothing.
	return slices.ContainsFunc(challenges, func(c oauthex.Challenge) bool {
		return c.Params["error"] == "insufficient_scope"
	})
}

// explanation finds the sentence in an error's body. A web page has none.
func explanation(mediaType string, body []byte) string {
	var document struct {
		Error       json.RawMessage
		Description string `json:"error_description"`
		Message     string
		Detail      string
	}
	if !json.Valid(body) {
		if mediaType == "text/html" || bytes.HasPrefix(bytes.TrimSpace(body), []byte("<")) {
			return ""
		}
		return shorten(string(body))
	}
	// Each field is tried in the shapes that servers give it, and stays empty in any other.
	_ = json.Unmarshal(body, &document)
	var nested struct{ Message string }
	_ = json.Unmarshal(document.Error, &nested)
	plain := loose.String(document.Error)
	return shorten(cmp.Or(nested.Message, document.Description, document.Message, document.Detail, plain))
}

func shorten(text string) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > maxDetailRunes {
		return string(runes[:maxDetailRunes]) + "…"
	}
	return string(runes)
}

// scrub hides our own credentials from a server that echoes them, so that they reach no chat, log or model.
func (x *exchange) scrub(data []byte) []byte {
	hide := func(credential string) {
		credential = credential[strings.LastIndexByte(credential, ' ')+1:] // Without "Bearer".
		if needle := []byte(credential); len(needle) >= 12 && bytes.Contains(data, needle) {
			data = bytes.ReplaceAll(data, needle, []byte("[secret]"))
		}
	}
	hide(x.token.Reveal())
	for name, value := range x.session.server.Headers {
		if containsAny(strings.ToLower(name), "auth", "key", "token", "secret") {
			hide(value.Reveal())
		}
	}
	return data
}

func containsAny(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}
