package mcpclient

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"valet/internal/secret"
)

// requestWithInput sends the caller's request until the server stops asking for input.
// A further round continues the same call: the server has said that it is not done.
func (o *operation) requestWithInput(ctx context.Context, call Call, method string, p params) (*answer, *Error) {
	for range maxInputRounds {
		raw, fault := o.request(ctx, call, method, p)
		if fault.hasCode(CodeURLElicitationRequired) && visitURLs(ctx, call, fault.rpc.Data) {
			continue
		}
		if fault != nil {
			return nil, fault
		}
		a, fault := parseAnswer(raw)
		if fault != nil || !a.needsInput() {
			return a, fault
		}
		if p.InputResponses, fault = gatherInput(ctx, call, a); fault != nil {
			return nil, fault
		}
		p.RequestState = a.RequestState
	}
	return nil, newError(Protocol, TooManyRounds, strconv.Itoa(maxInputRounds))
}

func (o *operation) request(
	ctx context.Context, call Call, method string, p params,
) (result json.RawMessage, fault *Error) {
	fault = o.withSession(ctx, need{}, func(h *handshake, listed listing) *Error {
		if call.within != nil && call.within.handshake != h {
			return malformed(SessionEnded)
		}
		return o.withRetries(ctx, call.ReadOnly, func(token secret.String) (fault *Error) {
			x := o.exchange(h, token)
			x.callbacks = newCallbackQueue(call, h)
			if method == methodCallTool {
				x.header = listed[tools].paramHeaders[call.Tool].of(call.Arguments)
				if stream := o.listen(ctx, h, token); stream != nil && call.Elicit != nil && !h.stateless() {
					stream.awaitHeadStart(ctx, call)
				}
			}
			result, fault = x.call(ctx, method, h.withMeta(p, x.callbacks.token))
			o.maybeRan = o.maybeRan || fault == nil || fault.MaybeRan
			return fault
		})
	})
	return result, fault
}

// gatherInput answers the questions in a result of 2026.
func gatherInput(ctx context.Context, call Call, a *answer) (map[string]Answer, *Error) {
	if len(a.InputRequests) == 0 { // The server only wants to be asked again.
		return nil, pause(ctx, firstBackoff)
	}
	answers := map[string]Answer{}
	for _, key := range slices.Sorted(maps.Keys(a.InputRequests)) {
		request := a.InputRequests[key]
		if request.Method != methodElicit {
			return nil, newError(Protocol, UnsupportedMethod, fmt.Sprintf("%.40q", request.Method))
		}
		asked, fault := parseElicitation(request.Params)
		if fault != nil {
			return nil, fault
		}
		answers[key] = call.elicit(ctx, asked)
	}
	return answers, nil
}

// visitURLs handles the error with which a server of 2025 refuses a call until the user has been to some pages.
// It reports whether the user agreed to all of them.
func visitURLs(ctx context.Context, call Call, data json.RawMessage) bool {
	var required struct{ Elicitations []json.RawMessage }
	if json.Unmarshal(data, &required) != nil {
		return false
	}
	for _, raw := range required.Elicitations {
		asked, fault := parseElicitation(raw)
		if fault != nil || asked.URL == "" || call.elicit(ctx, asked).Action != Accept {
			return false
		}
	}
	return len(required.Elicitations) > 0
}
