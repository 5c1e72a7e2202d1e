package mcpclient

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"mime"
	"net/http"
	"sync"

	"valet/internal/budget"
	"valet/internal/loose"
)

func mediaType(response *http.Response) string {
	kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	return kind
}

func isEventStream(response *http.Response) bool { return mediaType(response) == "text/event-stream" }

// await reads a response until the answer to the exchange's request, and passes on what else the server says.
// A stream that ends early is resumed if its events have ids, which never repeats the request.
func (x *exchange) await(ctx context.Context, response *http.Response) (*message, *Error) {
	var events eventReader
	answer, fault := x.readBody(ctx, response, &events)
	for tries := 0; fault != nil && fault.Kind == Unavailable && events.lastID != "" && tries < maxRetries; {
		wait := events.retry
		if wait == 0 {
			wait = firstResumeWait<<tries + rand.N(firstResumeWait)
		}
		if fault := pause(ctx, wait); fault != nil {
			return nil, fault
		}
		position := events.lastID
		if response, err := x.resume(ctx, position); response != nil { //nolint:bodyclose // readBody closes it.
			answer, fault = x.readBody(ctx, response, &events)
		} else if err == nil {
			break
		}
		if tries++; events.lastID != position {
			tries = 0
		}
	}
	return answer, fault
}

var readers = sync.Pool{New: func() any { return bufio.NewReader(nil) }}

// readBody goes by what a body starts with, since servers and gateways often give it the wrong content type.
func (x *exchange) readBody(
	ctx context.Context, response *http.Response, events *eventReader,
) (_ *message, fault *Error) {
	defer func() {
		if fault == nil && isEventStream(response) {
			x.unread = response.Body
		} else {
			_ = response.Body.Close()
		}
	}()
	if response.ContentLength > maxAnswerBytes {
		return nil, tooLong()
	}
	if x.onStream != nil && isEventStream(response) {
		x.onStream()
	}
	body := readers.Get().(*bufio.Reader)
	body.Reset(&plainLines{source: &cappedBody{exchange: x, source: response.Body}, mark: byteOrderMark})
	defer readers.Put(body)
	defer body.Reset(nil)
	data := budget.NewBuffer(ctx)
	defer data.Reset()

	switch first, err := firstByte(body); {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, unreadable(err)
	case first == '{' || first == '[':
		return x.readJSON(ctx, body, data)
	case isEventStream(response) || startsAsEvents(body):
		return x.readEvents(ctx, body, data, events)
	}
	return nil, malformed(AnswerNotMCP)
}

// firstByte skips white space, and returns the next byte without consuming it.
func firstByte(body *bufio.Reader) (byte, error) {
	for {
		if b, err := body.ReadByte(); err != nil {
			return 0, err
		} else if b > ' ' {
			return b, body.UnreadByte()
		}
	}
}

func startsAsEvents(body *bufio.Reader) bool {
	start, _ := body.Peek(len("event:")) // A shorter body is judged as it is.
	field, _, found := bytes.Cut(start, []byte(":"))
	switch string(field) {
	case "", "data", "event", "id", "retry":
		return found
	}
	return false
}

func (x *exchange) readJSON(ctx context.Context, body *bufio.Reader, data *budget.Buffer) (*message, *Error) {
	if _, err := body.WriteTo(data); err != nil {
		return nil, unreadable(err)
	}
	answer, fault := x.dispatch(ctx, data, true)
	if answer == nil && fault == nil {
		return nil, malformed(WrongID)
	}
	return answer, fault
}

func (x *exchange) readEvents(
	ctx context.Context, body *bufio.Reader, data *budget.Buffer, events *eventReader,
) (*message, *Error) {
	garbled := false
	for {
		kind, err := events.next(body, data)
		switch {
		case errors.Is(err, io.EOF) && garbled && events.lastID == "":
			return nil, malformed(AnswerNotMCP)
		case err != nil:
			return nil, unreadable(err)
		case kind == "endpoint" && x.handshake.Version == "":
			return nil, &Error{Kind: OldTransport}
		}
		answer, fault := x.dispatch(ctx, data, false)
		if answer != nil || fault != nil && fault.Kind != Protocol {
			return answer, fault
		}
		garbled = garbled || fault != nil // It may be no more than a "ping" or a "[DONE]".
		budget.Yield(ctx)
	}
}

// dispatch decodes what has arrived, and returns the answer if it is among that.
// A response with no id can only be to our request if it is an error, or the whole body.
func (x *exchange) dispatch(ctx context.Context, data *budget.Buffer, wholeBody bool) (answer *message, _ *Error) {
	if data.Len() > budget.Small { // It may have to wait its turn.
		defer x.suspend()()
	}
	raw, err := data.Take(ctx)
	if err != nil {
		return nil, unreadable(err)
	}
	messages, fault := decodeMessages(raw)
	for i, m := range messages {
		switch {
		case loose.Present(m.Method):
			x.receive(ctx, m)
		case m.hasID(x.id), !loose.Present(m.ID) && (wholeBody || m.rpcError() != nil):
			answer = &messages[i]
		}
	}
	return answer, fault
}

// unreadable explains an error in reading a body.
func unreadable(err error) *Error {
	if fault, ok := errors.AsType[*Error](err); ok {
		return fault
	}
	return &Error{Kind: Unavailable, Err: fmt.Errorf("no whole answer came: %w", err)}
}

// cappedBody puts a response's body under the exchange's limits.
type cappedBody struct {
	exchange *exchange
	source   io.Reader
	size     int
}

func (b *cappedBody) Read(p []byte) (int, error) {
	const step = 64 << 10 // A long download is not silence, but keep-alive comments are.
	n, err := b.source.Read(p)
	if (b.size+n)/step > b.size/step {
		b.exchange.heard()
	}
	b.size += n
	if b.size > maxAnswerBytes {
		return 0, tooLong()
	}
	return n, err
}
