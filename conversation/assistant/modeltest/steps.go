package modeltest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
)

// Step answers one request.
type Step func(Request) Response

// Response is what goes on the wire. A Status of zero is 200.
type Response struct {
	Status     int
	RetryAfter string
	Body       string
}

func (r Response) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	if r.RetryAfter != "" {
		w.Header().Set("Retry-After", r.RetryAfter)
	}
	w.WriteHeader(cmp.Or(r.Status, http.StatusOK))
	_, _ = io.WriteString(w, r.Body)
}

// Tokens is the usage that every scripted reply reports.
const Tokens = 100

// Attempts is how many failures in a row outlast the assistant's retries.
const Attempts = 3

func marshal[T any](value T) []byte {
	data, _ := json.Marshal(value) // Strings and this package's types always encode.
	return data
}

// Raw sends body with status 200.
func Raw(body string) Step { return func(Request) Response { return Response{Body: body} } }

func reply(message Message, finish string) Step {
	message.Role = "assistant"
	choice := fmt.Sprintf(`{"index":0,"message":%s,"finish_reason":%q}`, marshal(message), finish)
	return Raw(fmt.Sprintf(`{"object":"chat.completion","choices":[%s],"usage":{"total_tokens":%d}}`, choice, Tokens))
}

// Say answers in words.
func Say(text string) Step { return reply(Message{Content: marshal(text)}, "stop") }

// Use is a call of the offered tool whose name ends in Tool. If none does, the name is sent as it is.
type Use struct{ Tool, Arguments string }

// Call calls one tool.
func Call(tool, arguments string) Step { return Calls(Use{tool, arguments}) }

// Calls calls several tools in one reply.
func Calls(uses ...Use) Step {
	return func(r Request) Response {
		calls := make([]ToolCall, len(uses))
		for i, use := range uses {
			calls[i].ID, calls[i].Type = fmt.Sprintf("call_%d_%d", r.Number, i), "function"
			calls[i].Function.Name, calls[i].Function.Arguments = cmp.Or(r.Offered(use.Tool), use.Tool), use.Arguments
		}
		return reply(Message{ToolCalls: calls}, "tool_calls")(r)
	}
}

// CallThenSay answers each request of a user with one call and then words, however many users there are.
func CallThenSay(tool, arguments, text string) Step {
	return func(r Request) Response {
		if r.Last().Role == "tool" {
			return Say(text)(r)
		}
		return Call(tool, arguments)(r)
	}
}

// Transcript answers a transcription.
func Transcript(text string) Step { return Raw(fmt.Sprintf(`{"text":%s}`, marshal(text))) }

// Times repeats a step.
func Times(n int, step Step) []Step { return slices.Repeat([]Step{step}, n) }

// Fail answers with an error document. It allows a retry at once, so that no test waits.
func Fail(status int, code, message string) Step {
	body := fmt.Sprintf(`{"error":{"code":%s,"message":%s}}`, marshal(code), marshal(message))
	return func(Request) Response { return Response{Status: status, RetryAfter: "0", Body: body} }
}

// RateLimited is retried: it takes Attempts of them to fail.
func RateLimited() Step {
	return Fail(http.StatusTooManyRequests, "rate_limit_exceeded", "Rate limit reached.")
}

// Unavailable is retried: it takes Attempts of them to fail.
func Unavailable() Step { return Fail(http.StatusServiceUnavailable, "server_error", "Overloaded.") }

// Empty is a reply with nothing in it. It takes Attempts of them to fail.
func Empty() Step { return Say("") }

// Truncated is a reply that was cut off. It takes two to fail.
func Truncated(text string) Step { return reply(Message{Content: marshal(text)}, "length") }

// TooLong is retried while there are past turns or tools to leave out. Then one more request checks whether every
// request is refused.
func TooLong() Step {
	return Fail(http.StatusBadRequest, "context_length_exceeded", "The request is too large for the model.")
}

// Rejected is retried as TooLong is.
func Rejected() Step {
	return Fail(http.StatusBadRequest, "invalid_request_error", "Unsupported value.")
}

// OutOfCredit has the status of a rate limit, as at OpenAI.
func OutOfCredit() Step {
	return Fail(http.StatusTooManyRequests, "insufficient_quota", "The quota is used up.")
}

// BadKey quotes the key, as providers do in part.
func BadKey() Step {
	return func(r Request) Response {
		return Fail(http.StatusUnauthorized, "invalid_api_key", "Incorrect API key: "+r.Key)(r)
	}
}

// Refused is a reply that a content filter withheld.
func Refused() Step { return reply(Message{}, "content_filter") }
