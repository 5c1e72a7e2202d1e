package mcpclient

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"valet/internal/secret"
)

// Greet opens a session once, without retries, to see whether the server speaks an MCP that we know.
func (c *Client) Greet(ctx context.Context) error {
	return c.operate(ctx, stepInitialize, func(ctx context.Context, o *operation) *Error {
		o.retries = maxRetries
		_, _, fault := o.open(ctx, need{})
		return fault
	})
}

// negotiate finds the server's protocol generation. Which servers need `initialize` is remembered
// for all users, so that only the first session pays for asking.
func (o *operation) negotiate(ctx context.Context, token secret.String) (*handshake, *Error) {
	s := o.session
	if s.isLegacy(ctx) {
		h, fault := o.tryHandshake(ctx, token, (*exchange).initialize)
		if fault == nil || fault.Kind != Protocol {
			return h, fault
		}
		s.setLegacy(ctx, 0) // It may have been upgraded.
	}

	// An older server may do anything at all with a method that it does not know.
	h, probe := o.tryHandshake(ctx, token, briefly((*exchange).discover))
	if probe == nil || probe.Kind == Blocked || probe.RetryAfter > 0 {
		return h, probe
	}
	h, fault := o.tryHandshake(ctx, token, (*exchange).initialize)
	switch {
	case fault == nil && probe.transient():
		s.setLegacy(ctx, doubtfulLegacyLife)
	case fault == nil:
		s.setLegacy(ctx, legacyLife)
	case fault.Kind != Protocol:
	case o.servesOldTransport(ctx, token, fault):
		return nil, &Error{Kind: OldTransport}
	case probe.Kind == Timeout: // A newer server that is slow to wake.
		return o.tryHandshake(ctx, token, (*exchange).discover)
	case probe.Kind != Protocol:
		return nil, probe // A newer server, whose first refusal was the real one.
	}
	return h, fault
}

// opener fills in the exchange's handshake.
type opener func(*exchange, context.Context) *Error

func briefly(how opener) opener {
	return func(x *exchange, ctx context.Context) *Error {
		ctx, cancel := context.WithTimeout(ctx, probeTime)
		defer cancel()
		return how(x, ctx)
	}
}

// servesOldTransport makes the specification's test: the POST is refused, and a GET gives an `endpoint` event.
func (o *operation) servesOldTransport(ctx context.Context, token secret.String, post *Error) bool {
	if post.Status/100 != 4 {
		return false
	}
	_, fault := o.tryHandshake(ctx, token, briefly(func(x *exchange, ctx context.Context) *Error {
		_, fault := x.ask(ctx, nil)
		return fault
	}))
	return fault != nil && fault.Kind == OldTransport
}

func (o *operation) tryHandshake(ctx context.Context, token secret.String, how opener) (*handshake, *Error) {
	h := o.session.newHandshake()
	if fault := how(o.exchange(h, token), ctx); fault != nil {
		h.cancel()
		return nil, fault
	}
	return h, nil
}

func (x *exchange) discover(ctx context.Context) *Error {
	const method = "server/discover"
	h := x.handshake
	h.Version = statelessVersion
	result, fault := x.call(ctx, method, h.withMeta(params{}, ""))
	if fault.hasCode(codeUnsupportedVersion) {
		var offer struct{ Supported []string }
		if json.Unmarshal(fault.rpc.Data, &offer) == nil && slices.Contains(offer.Supported, statelessVersion) {
			result, fault = x.another().call(ctx, method, h.withMeta(params{}, ""))
		}
	}
	if fault != nil {
		return fault
	}
	_ = json.Unmarshal(result, &h.serverInfo) // Only the version is essential.
	if !slices.Contains(h.Supported, statelessVersion) {
		return newError(Protocol, MissingVersion, statelessVersion)
	}
	h.Version = statelessVersion
	return nil
}

func (x *exchange) initialize(ctx context.Context) *Error {
	h := x.handshake
	hello := params{Version: legacyVersion, Capabilities: json.RawMessage(ourCapabilities), Client: h.self}
	result, fault := x.call(ctx, stepInitialize, hello)
	if fault != nil {
		return fault
	}
	_ = json.Unmarshal(result, &h.serverInfo) // Only the version is essential.
	if !slices.Contains(legacyVersions, h.Version) {
		return newError(Protocol, UnsupportedVersion, fmt.Sprintf("%.20q", h.Version))
	}
	h.id = x.grantedSession
	fault = x.another().send(ctx, &jsonrpc.Request{Method: "notifications/initialized"})
	if fault != nil && fault.Kind == Protocol {
		return nil // Some servers refuse every notification. The next request shows whether it mattered.
	}
	return fault
}
