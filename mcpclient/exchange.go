package mcpclient

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"valet/internal/budget"
	"valet/internal/contain"
	"valet/internal/loose"
	"valet/internal/secret"
)

// exchange is one message to the server and, for a request, all that comes back until its answer. It is used once.
type exchange struct {
	session    *session
	handshake  *handshake
	token      secret.String
	maxSilence time.Duration  // How long the server may stay silent.
	header     http.Header    // Further headers of this request.
	callbacks  *callbackQueue // Of the call that this is, if any.
	onStream   func()         // Set for a listener, and called once its stream is open.

	id             jsonrpc.ID
	grantedSession string
	unread         io.ReadCloser // The body of a response that has given what was wanted.

	abort     context.CancelCauseFunc // Ends the request.
	silence   *time.Timer
	suspended atomic.Int32 // While it is our turn, the server's silence does not count.
	sent      atomic.Bool  // The server may have acted on the message.
}

func (o *operation) exchange(h *handshake, token secret.String) *exchange {
	return &exchange{session: o.session, handshake: h, token: token, maxSilence: cmp.Or(o.server.Timeout, defaultSilence)}
}

// another returns an unused exchange on the same terms.
func (x *exchange) another() *exchange {
	return &exchange{session: x.session, handshake: x.handshake, token: x.token, maxSilence: x.maxSilence}
}

// call sends a request and returns its result.
func (x *exchange) call(ctx context.Context, method string, p params) (json.RawMessage, *Error) {
	x.id = x.handshake.nextID()
	encoded, err := encodeRequest(x.id, method, p)
	if err != nil {
		return nil, &Error{Kind: Protocol, Reason: ArgumentsNotJSON, Err: err}
	}
	if x.handshake.stateless() {
		x.mirror(method, p)
	}
	result, fault := x.ask(ctx, encoded)
	if fault != nil && fault.MaybeRan && x.callbacks != nil && (fault.Kind == Cancelled || fault.Kind == Timeout) {
		x.withdraw()
	}
	return x.scrub(result), fault
}

// mirror repeats in headers what a gateway routes by.
func (x *exchange) mirror(method string, p params) {
	if x.header == nil {
		x.header = http.Header{}
	}
	x.header.Set("Mcp-Method", method)
	if name := cmp.Or(p.Name, p.URI); name != "" {
		x.header.Set("Mcp-Name", headerValue(name))
	}
}

// ask posts a request and reads its result. With nil it reads the stream that belongs to no request.
func (x *exchange) ask(ctx context.Context, request []byte) (result json.RawMessage, _ *Error) {
	budget.Yield(ctx)
	talk := func(ctx context.Context) *Error {
		response, fault := x.post(ctx, request) //nolint:bodyclose // await closes it.
		if fault != nil {
			return fault
		}
		answer, fault := x.await(ctx, response)
		if fault == nil {
			result, fault = x.resultOf(answer)
		}
		return fault
	}
	fault := x.supervise(ctx, func(ctx context.Context) (fault *Error) {
		if x.callbacks == nil {
			return x.contained(ctx, talk)
		}
		x.callbacks.during(ctx, x, func() { fault = x.contained(ctx, talk) })
		return fault
	})
	return result, fault
}

func (x *exchange) resultOf(answer *message) (json.RawMessage, *Error) {
	switch rpc := answer.rpcError(); {
	case rpc != nil && loose.IsSet(answer.Result):
		return nil, malformed(ResultAndError)
	case rpc != nil:
		return nil, x.rpcFailure(rpc)
	case loose.TooMany(2, answer.Result):
		return nil, tooMany()
	}
	return answer.Result, nil
}

// send sends a notification or a response.
func (x *exchange) send(ctx context.Context, message jsonrpc.Message) *Error {
	encoded, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return &Error{Kind: Protocol, Err: err}
	}
	return x.supervise(ctx, func(ctx context.Context) *Error {
		response, fault := x.post(ctx, encoded) //nolint:bodyclose // supervise closes it.
		if fault == nil {
			x.unread = response.Body
		}
		return fault
	})
}

// supervise runs talk until the caller leaves or the server falls silent.
func (x *exchange) supervise(caller context.Context, talk func(context.Context) *Error) *Error {
	if caller.Err() != nil {
		return interrupted(caller)
	}
	ctx, abort := context.WithCancelCause(context.WithoutCancel(caller))
	x.abort = abort
	defer context.AfterFunc(caller, func() { abort(interrupted(caller)) })()
	x.silence = time.AfterFunc(x.maxSilence, func() {
		if x.suspended.Load() == 0 {
			abort(&Error{Kind: Timeout, Err: fmt.Errorf("no answer for %s: %w", x.maxSilence, context.DeadlineExceeded)})
		}
	})
	end := func() {
		x.silence.Stop()
		abort(nil)
	}
	lingers := false
	defer func() {
		if !lingers {
			end()
		}
	}()

	fault := talk(ctx)
	if fault != nil {
		if ctx.Err() != nil {
			fault = interrupted(ctx)
		}
		fault.MaybeRan = x.sent.Load()
	}
	// The request outlives its caller by a moment: cutting a stream off between the answer
	// and its end would cost the next request a new TLS connection.
	if lingers = x.unread != nil; lingers {
		x.silence.Reset(time.Second)
		go func() {
			defer end()
			discard(x.unread)
		}()
	}
	return fault
}

// contained makes a panic fail this exchange alone. Nobody can say how far the message had come.
func (x *exchange) contained(ctx context.Context, talk func(context.Context) *Error) (fault *Error) {
	err := contain.Panic(func() error {
		fault = talk(ctx)
		return nil
	})
	if errors.Is(err, contain.ErrPanic) {
		x.session.pool.options.Log.Error("could not finish an MCP request", "error", err)
		x.sent.Store(true)
		return malformed(Panicked)
	}
	return fault
}

// heard gives the server its full time again.
func (x *exchange) heard() { x.silence.Reset(x.maxSilence) }

// suspend stops counting the server's silence until resume is called.
func (x *exchange) suspend() (resume func()) {
	x.suspended.Add(1)
	return func() {
		x.heard()
		x.suspended.Add(-1)
	}
}

// withdraw tells the server that nobody is waiting any more. Where there is no session, hanging up has said so.
func (x *exchange) withdraw() {
	if x.handshake.stateless() {
		return
	}
	notice := x.another()
	notice.maxSilence = noticeTimeout
	encoded, _ := json.Marshal(map[string]any{"requestId": x.id.Raw()}) // A number always encodes.
	x.session.pool.inBackground(func() {
		notice.token = cmp.Or(x.session.lastToken(), x.token)
		_ = notice.send(context.Background(), &jsonrpc.Request{Method: "notifications/cancelled", Params: encoded})
	})
}
