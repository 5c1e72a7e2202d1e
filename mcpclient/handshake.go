package mcpclient

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"valet/internal/secret"
)

// Greet opens a session once, without retries, to see whether the server speaks an MCP that we know.
func (c *Client) Greet(ctx context.Context) error {
	return c.operate(ctx, stepInitialize, func(ctx context.Context, o *operation) *Error {
		o.retries = maxRetries
		_, _, fault := o.open(ctx, false)
		return fault
	})
}

// shakeHands finds the server's protocol generation. Which servers need `initialize` is remembered
// for all users, so that only the first session pays for asking.
func (o *operation) shakeHands(ctx context.Context, token secret.String) (*link, *Error) {
	s := o.session
	if _, known := s.pool.legacy.Load(s.url); known {
		l, fault := o.greet(ctx, token, (*exchange).initialize)
		if fault == nil || fault.Kind != Protocol {
			return l, fault
		}
		s.pool.legacy.Delete(s.url) // It may have been upgraded.
	}

	// An older server may do anything at all with a method that it does not know.
	l, probe := o.greet(ctx, token, briefly((*exchange).discover))
	if probe == nil || probe.Kind == Blocked || probe.RetryAfter > 0 {
		return l, probe
	}
	l, fault := o.greet(ctx, token, (*exchange).initialize)
	switch {
	case fault == nil && !probe.mayPass():
		s.pool.legacy.Store(s.url, true)
	case fault == nil || fault.Kind != Protocol:
	case o.servesOldTransport(ctx, token, fault):
		return nil, oldTransport()
	case probe.Kind == Timeout: // A newer server that is slow to wake.
		return o.greet(ctx, token, (*exchange).discover)
	case probe.Kind != Protocol:
		return nil, probe // A newer server, whose first refusal was the real one.
	}
	return l, fault
}

// greeter fills in the exchange's link.
type greeter func(*exchange, context.Context) *Error

func briefly(how greeter) greeter {
	return func(x *exchange, ctx context.Context) *Error {
		ctx, cancel := context.WithTimeout(ctx, probeTime)
		defer cancel()
		return how(x, ctx)
	}
}

func oldTransport() *Error { return &Error{Kind: OldTransport} }

// servesOldTransport makes the specification's test: the POST is refused, and a GET gives an `endpoint` event.
func (o *operation) servesOldTransport(ctx context.Context, token secret.String, refusal *Error) bool {
	if refusal.Status/100 != 4 {
		return false
	}
	_, fault := o.greet(ctx, token, briefly(func(x *exchange, ctx context.Context) *Error {
		_, fault := x.ask(ctx, nil)
		return fault
	}))
	return fault != nil && fault.Kind == OldTransport
}

func (o *operation) greet(ctx context.Context, token secret.String, how greeter) (*link, *Error) {
	options := o.session.pool.options
	l := &link{self: &mcp.Implementation{Name: options.Config().Name, Version: options.Version}}
	l.ctx, l.cancel = context.WithCancel(o.session.ctx)
	if fault := how(o.exchange(l, token), ctx); fault != nil {
		l.cancel()
		return nil, fault
	}
	return l, nil
}

func (x *exchange) discover(ctx context.Context) *Error {
	const method = "server/discover"
	l := x.link
	l.Version = statelessVersion
	result, fault := x.call(ctx, method, l.stamp(params{}, ""))
	if fault.hasCode(mcp.CodeUnsupportedProtocolVersion) {
		var offer mcp.UnsupportedProtocolVersionData
		if json.Unmarshal(fault.rpc.Data, &offer) == nil && slices.Contains(offer.Supported, statelessVersion) {
			result, fault = x.another().call(ctx, method, l.stamp(params{}, ""))
		}
	}
	if fault != nil {
		return fault
	}
	l.learn(result)
	if !slices.Contains(l.Supported, statelessVersion) {
		return malformed("the server does not speak MCP " + statelessVersion)
	}
	l.Version = statelessVersion
	return nil
}

func (x *exchange) initialize(ctx context.Context) *Error {
	l := x.link
	hello := params{Version: legacyVersion, Capabilities: json.RawMessage(ourCapabilities), Client: l.self}
	result, fault := x.call(ctx, stepInitialize, hello)
	if fault != nil {
		return fault
	}
	l.learn(result)
	if l.stateless() || !slices.Contains(mcp.SupportedProtocolVersions(), l.Version) {
		return malformed(fmt.Sprintf("the server speaks MCP version %.20q, which is not supported", l.Version))
	}
	l.id = x.grantedSession
	fault = x.another().send(ctx, &jsonrpc.Request{Method: "notifications/initialized"})
	if fault != nil && fault.Kind == Protocol {
		return nil // Some servers refuse every notification. The next request shows whether it mattered.
	}
	return fault
}
