package mcpclient

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"net/url"

	"valet/internal/safehttp"
	"valet/internal/secret"
)

// post sends the exchange's message, and returns a response whose status is 2xx.
// A nil message asks with GET for the stream that belongs to no request.
func (x *exchange) post(ctx context.Context, message []byte) (*http.Response, *Error) {
	// Without a connection nothing was sent. A transport that does not report leaves it at "maybe".
	x.sent.Store(true)
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { x.sent.Store(false) },
		GotConn: func(httptrace.GotConnInfo) { x.sent.Store(true) },
	})
	method := http.MethodPost
	if message == nil {
		method = http.MethodGet
	}
	response, err := x.session.do(ctx, x.handshake, x.token, method, x.header, message)
	if errors.Is(err, safehttp.ErrForbidden) {
		x.sent.Store(false)
		return nil, &Error{Kind: Blocked, Err: err}
	} else if err != nil {
		return nil, &Error{Kind: Unavailable, Err: err}
	}
	if response.StatusCode/100 != 2 {
		defer response.Body.Close()
		return nil, x.statusError(response)
	}
	x.grantedSession = response.Header.Get("Mcp-Session-Id")
	return response, nil
}

// resume asks for the rest of a stream. It returns nil if the server refuses, which says nothing of the request.
func (x *exchange) resume(ctx context.Context, lastEventID string) (*http.Response, error) {
	token, err := x.session.token(ctx)
	if err != nil {
		return nil, err
	}
	header := http.Header{"Last-Event-Id": {lastEventID}}
	response, err := x.session.do(ctx, x.handshake, token, http.MethodGet, header, nil)
	if err == nil && response.StatusCode/100 != 2 {
		return nil, response.Body.Close()
	}
	return response, err
}

// do makes one HTTP request under a handshake. It follows redirects itself, because it has to keep net/http from
// rewinding the body: given that, it replays a POST on its own, as after an HTTP/2 protocol error.
func (s *session) do(
	ctx context.Context, h *handshake, token secret.String, method string, header http.Header, body []byte,
) (*http.Response, error) {
	for address, redirects := s.server.URL, 0; ; redirects++ {
		request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
		if err != nil {
			return nil, err
		}
		if body != nil {
			request.GetBody = nil
		}
		s.addHeaders(request, h, token)
		maps.Copy(request.Header, header)
		response, err := cmp.Or(s.http.Transport, http.DefaultTransport).RoundTrip(request)
		if err != nil {
			return nil, err
		}
		h.cookies.keep(request.URL, response)
		next := sameOriginRedirect(request.URL, response)
		if next == nil || redirects == maxRedirects {
			return response, nil
		}
		discard(response.Body)
		address = next.String()
	}
}

func (s *session) addHeaders(request *http.Request, h *handshake, token secret.String) {
	header := request.Header
	switch request.Method {
	case http.MethodPost:
		header.Set("Content-Type", "application/json")
		header.Set("Accept", "application/json, text/event-stream")
	case http.MethodGet:
		header.Set("Accept", "text/event-stream")
	}
	for name, value := range s.server.Headers {
		header.Set(name, value.Reveal())
	}
	if !token.IsZero() {
		header.Set("Authorization", "Bearer "+token.Reveal())
	}
	if h.Version != "" {
		header.Set("Mcp-Protocol-Version", h.Version)
	}
	if h.id != "" {
		header.Set("Mcp-Session-Id", h.id)
	}
	h.cookies.addTo(request)
}

// sameOriginRedirect returns the target of a redirect that keeps the request whole and the token on its origin.
func sameOriginRedirect(from *url.URL, response *http.Response) *url.URL {
	if response.StatusCode != http.StatusTemporaryRedirect && response.StatusCode != http.StatusPermanentRedirect {
		return nil
	}
	location := response.Header.Get("Location")
	to, err := from.Parse(location)
	if err != nil || location == "" || safehttp.Origin(to) != safehttp.Origin(from) {
		return nil
	}
	return to
}

// discard reads a short body to its end, so that its connection can serve another request.
func discard(body io.ReadCloser) {
	_, _ = io.CopyN(io.Discard, body, 64<<10)
	_ = body.Close()
}
