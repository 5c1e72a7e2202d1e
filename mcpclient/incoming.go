package mcpclient

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"valet/internal/config"
	"valet/internal/loose"
	"valet/internal/secret"
)

// receive handles a request or notification from the server. Every request gets a response.
func (x *exchange) receive(ctx context.Context, m message) {
	s := x.session
	message := &jsonrpc.Request{ID: idOf(m.ID), Method: loose.String(m.Method)}
	if len(m.Params) <= maxNonResultBytes {
		message.Params = x.scrub(m.Params)
	}
	switch {
	case !message.IsCall():
		s.notice(message)
	case message.Method == "ping":
		s.respond(ctx, x.handshake, &jsonrpc.Response{ID: message.ID, Result: json.RawMessage("{}")})
	case message.Method == methodElicit:
		x.receiveElicitation(ctx, message)
	default:
		unsupported := &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "method not supported by this client"}
		s.respond(ctx, x.handshake, &jsonrpc.Response{ID: message.ID, Error: unsupported})
	}
}

func (x *exchange) receiveElicitation(ctx context.Context, message *jsonrpc.Request) {
	s := x.session
	asked, fault := parseElicitation(message.Params)
	if fault != nil {
		invalid := &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fault.Err.Error()}
		s.respond(ctx, x.handshake, &jsonrpc.Response{ID: message.ID, Error: invalid})
		return
	}
	pending := &pendingElicitation{Elicitation: asked, id: message.ID, handshake: x.handshake}
	pending.ctx, pending.withdraw = context.WithCancel(context.Background())
	if !s.enqueue(x.callbacks, pending) {
		s.respond(ctx, x.handshake, pending.response(Answer{Action: Decline}))
	}
}

func (s *session) notice(message *jsonrpc.Request) {
	var p struct {
		ProgressToken   string
		Progress, Total float64
		Message         string
		RequestID       json.RawMessage
	}
	switch topic := strings.TrimPrefix(message.Method, "notifications/"); topic {
	case "tools/list_changed", "prompts/list_changed":
		s.noteChange(false)
	case "resources/list_changed", "resources/updated":
		s.noteChange(true)
	case "progress":
		if json.Unmarshal(message.Params, &p) == nil {
			s.reportProgress(p.ProgressToken, Progress{Done: p.Progress, Total: p.Total, Message: p.Message})
		}
	case "cancelled":
		if json.Unmarshal(message.Params, &p) == nil {
			s.withdrawElicitation(idOf(p.RequestID))
		}
	}
}

// respond answers a server's request. A response is safe to repeat: the server takes the first.
func (s *session) respond(ctx context.Context, h *handshake, response *jsonrpc.Response) {
	o := &operation{session: s, server: &config.Server{Timeout: maxRetryWait}}
	fault := o.withRetries(ctx, true, func(token secret.String) *Error { return o.exchange(h, token).send(ctx, response) })
	if fault != nil && ctx.Err() == nil {
		s.pool.options.Log.Warn("could not answer an MCP server's request", "error", fault.at("response"))
	}
}
