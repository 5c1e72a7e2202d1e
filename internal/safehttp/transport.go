package safehttp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"syscall"
	"time"
)

// transport sends the requests that stem from one address of the admin's.
type transport struct {
	clients *Clients
	guard   *guard
	pool    *http.Transport
}

// target is where a request is going. It travels in the context, from RoundTrip to dial.
type target struct {
	host  string
	plain bool     // Without TLS.
	proxy *url.URL // Nil for a direct connection.
}

type targetKey struct{}

func targetOf(ctx context.Context) target {
	return ctx.Value(targetKey{}).(target)
}

func (c *Clients) newTransport(adminHost string) *transport {
	t := &transport{clients: c, guard: &guard{home: adminHost, lookup: c.lookup}}
	t.pool = &http.Transport{
		Proxy:                  func(request *http.Request) (*url.URL, error) { return targetOf(request.Context()).proxy, nil },
		DialContext:            t.dial,
		ForceAttemptHTTP2:      true,
		HTTP2:                  &http.HTTP2Config{SendPingTimeout: time.Minute},
		TLSHandshakeTimeout:    connectTimeout,
		IdleConnTimeout:        idleTimeout,
		MaxIdleConnsPerHost:    idlePerHost,
		MaxResponseHeaderBytes: maxHeaderBytes,
	}
	return t
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	to, err := t.plan(request)
	if err != nil {
		if request.Body != nil {
			request.Body.Close()
		}
		return nil, err
	}
	request = request.WithContext(context.WithValue(request.Context(), targetKey{}, to))
	if agent := t.clients.options.UserAgent; agent != "" && request.Header != nil && request.UserAgent() == "" {
		request.Header = request.Header.Clone()
		request.Header.Set("User-Agent", agent)
	}
	response, err := t.pool.RoundTrip(request)
	// After an upgrade the body is the connection itself, and must stay writable.
	if err == nil && response.StatusCode != http.StatusSwitchingProtocols {
		response.Body = boundedBody{http.MaxBytesReader(nil, response.Body, maxBodyBytes)}
	}
	return response, err
}

// boundedBody rewords the error of http.MaxBytesReader, which blames the request.
type boundedBody struct{ io.ReadCloser }

func (b boundedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if _, cut := errors.AsType[*http.MaxBytesError](err); cut {
		err = fmt.Errorf("the response is over %d MiB", maxBodyBytes>>20)
	}
	return n, err
}

func (t *transport) CloseIdleConnections() { t.pool.CloseIdleConnections() }

// plan refuses what the URL alone rules out, and chooses the proxy.
func (t *transport) plan(request *http.Request) (to target, err error) {
	to = target{host: strings.ToLower(request.URL.Hostname()), plain: request.URL.Scheme != "https"}
	switch {
	case request.URL.User != nil:
		return to, forbid("the URL for %s holds credentials", to.host)
	case to.plain && (request.URL.Scheme != "http" || !PrivateHost(t.guard.home)):
		return to, forbid("%s must be reached over HTTPS", to.host)
	case !to.plain && t.clients.proxy != nil:
		to.proxy, err = t.clients.proxy(request)
	}
	return to, err
}

func (t *transport) dial(ctx context.Context, network, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	to := targetOf(ctx)
	var dialer net.Dialer
	switch {
	case to.proxy != nil:
		if err := t.guard.checkName(ctx, to); err != nil {
			return nil, err
		}
	case t.clients.options.Dial != nil:
		return t.dialReplaced(ctx, network, address, to)
	default:
		dialer.ControlContext = func(ctx context.Context, _, resolved string, _ syscall.RawConn) error {
			return t.guard.checkPeer(ctx, to, resolved)
		}
	}
	return dialer.DialContext(ctx, network, address)
}

// dialReplaced guards Options.Dial, which shows the address behind a name only once connected.
func (t *transport) dialReplaced(ctx context.Context, network, address string, to target) (net.Conn, error) {
	if literal, err := netip.ParseAddr(to.host); err == nil {
		if err := t.guard.check(ctx, to, literal); err != nil {
			return nil, err
		}
	}
	conn, err := t.clients.options.Dial(ctx, network, address)
	if err != nil {
		return nil, err
	}
	if err := t.guard.checkPeer(ctx, to, conn.RemoteAddr().String()); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}
