// Package safehttp makes the HTTP clients for all outgoing requests. Servers tell us where to
// send credentials, so a client reaches no further into the private network than the admin did.
package safehttp

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"time"
)

const (
	connectTimeout = 10 * time.Second
	idleTimeout    = 30 * time.Second
	idlePerHost    = 1024
	maxRedirects   = 5
	maxHeaderBytes = 256 << 10
	maxBodyBytes   = 128 << 20 // Once decompressed.
)

// ErrForbidden is wrapped by every refusal of the guard. Nothing was sent.
var ErrForbidden = errors.New("the address is not allowed")

// Options configure Clients.
type Options struct {
	UserAgent string

	// Dial, if set, replaces the network, proxy included. The guard judges where it connected.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

// Clients hands out guarded clients.
type Clients struct {
	options Options
	proxy   func(*http.Request) (*url.URL, error)
	lookup  func(ctx context.Context, network, host string) ([]netip.Addr, error)

	mu     sync.Mutex
	byHost map[string]*transport
}

// New returns Clients that honour HTTPS_PROXY and NO_PROXY.
func New(options Options) *Clients {
	clients := &Clients{options: options, lookup: net.DefaultResolver.LookupNetIP, byHost: map[string]*transport{}}
	if options.Dial == nil {
		clients.proxy = http.ProxyFromEnvironment
	}
	return clients
}

// For returns a client for an address that the admin wrote, and for whatever that server names.
// With an empty adminURL it reaches public HTTPS addresses only. The client has no overall
// timeout. A redirect that it may not follow comes back as the response.
func (c *Clients) For(adminURL string) *http.Client {
	var host string
	if parsed, err := url.Parse(adminURL); err == nil {
		host = strings.ToLower(parsed.Hostname())
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	// One pool for each host, or a connection that one guard allowed would serve another's request.
	shared, ok := c.byHost[host]
	if !ok {
		shared = c.newTransport(host)
		c.byHost[host] = shared
	}
	return &http.Client{Transport: shared, CheckRedirect: checkRedirect}
}

// CloseIdleConnections closes every connection that is not in use.
func (c *Clients) CloseIdleConnections() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, shared := range c.byHost {
		shared.CloseIdleConnections()
	}
}

func checkRedirect(next *http.Request, via []*http.Request) error {
	first := via[0]
	keepsRequest := first.Method == http.MethodGet ||
		next.Response.StatusCode == http.StatusTemporaryRedirect ||
		next.Response.StatusCode == http.StatusPermanentRedirect
	if !keepsRequest || Origin(next.URL) != Origin(first.URL) || next.URL.User != nil || len(via) > maxRedirects {
		// Not ErrForbidden, which promises that nothing was sent.
		return http.ErrUseLastResponse
	}
	return nil
}

func forbid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrForbidden, fmt.Sprintf(format, args...))
}
