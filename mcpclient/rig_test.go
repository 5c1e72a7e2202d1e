package mcpclient

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"valet/internal/config"
	"valet/internal/secret"
)

// network carries real HTTP over pipes, so that tests run on synctest's clock.
type network struct {
	incoming chan net.Conn
	closed   chan struct{}
	close    sync.Once
	down     atomic.Bool
	dials    atomic.Int32
}

func (n *network) Accept() (net.Conn, error) {
	select {
	case conn := <-n.incoming:
		return conn, nil
	case <-n.closed:
		return nil, net.ErrClosed
	}
}

func (n *network) Close() error {
	n.close.Do(func() { close(n.closed) })
	return nil
}

func (*network) Addr() net.Addr { return &net.TCPAddr{} }

func (n *network) dial(context.Context, string, string) (net.Conn, error) {
	if n.down.Load() {
		return nil, errors.New("connection refused")
	}
	n.dials.Add(1)
	ours, theirs := net.Pipe()
	select {
	case n.incoming <- theirs:
		return ours, nil
	case <-n.closed:
		return nil, net.ErrClosed
	}
}

// rig is a pool with one server and one user.
type rig struct {
	*Client
	network   *network
	transport *http.Transport
	config    *config.Config
	grant     *grant
	store     *memoryStore
}

func newRig(t *testing.T, handler http.Handler) *rig {
	t.Helper()
	r := &rig{network: &network{incoming: make(chan net.Conn), closed: make(chan struct{})}, grant: &grant{}}
	r.transport = &http.Transport{DialContext: r.network.dial}
	web := &http.Server{Handler: handler}
	go func() { _ = web.Serve(r.network) }()

	var err error
	if r.config, err = config.Parse([]byte(`servers: {crm: {url: "http://localhost/mcp", status: {field: status}}}`)); err != nil {
		t.Fatal(err)
	}
	r.store = &memoryStore{sessions: map[string]memorySession{}}
	r.start()
	t.Cleanup(func() {
		r.pool.Close()
		_ = web.Close()
		r.transport.CloseIdleConnections()
	})
	return r
}

// start gives the rig a new pool, as a new process has.
func (r *rig) start() {
	pool := NewPool(Options{
		Config: func() *config.Config { return r.config }, Store: r.store,
		HTTP: func(string) *http.Client { return &http.Client{Transport: r.transport} },
	})
	r.Client = pool.Client(Owner{Grant: "alice"}, r.config.Servers["crm"], r.grant)
}

func (r *rig) restart() {
	r.pool.Close()
	r.start()
}

// grant hands out access-token-0, and the next number after each renewal.
type grant struct {
	renewals           atomic.Int32
	tokenErr, renewErr error
	noRefreshToken     bool
}

func (g *grant) Peek() secret.String {
	return secret.New(fmt.Sprintf("access-token-%d", g.renewals.Load()))
}

func (g *grant) Token(context.Context) (secret.String, error) { return g.Peek(), g.tokenErr }

func (g *grant) Renewable() bool { return !g.noRefreshToken }

func (g *grant) Renew(context.Context, secret.String) (secret.String, error) {
	g.renewals.Add(1)
	return g.Peek(), g.renewErr
}

// explanationOf is the server's explanation of a failure, followed by the client's.
func explanationOf(fault Error) string {
	return fault.Detail + strings.Replace(string(fault.Reason), "%s", fault.Value, 1)
}

func callTool(ctx context.Context, c *Client, call Call) (result *Result, err error) {
	err = c.InSession(ctx, func(s *Session) (err error) {
		result, err = s.Call(ctx, call)
		return err
	})
	return result, err
}

func (r *rig) Call(ctx context.Context, call Call) (*Result, error) {
	return callTool(ctx, r.Client, call)
}

func (r *rig) mustCall(t *testing.T, call Call) *Result {
	t.Helper()
	result, err := r.Call(t.Context(), call)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func (r *rig) mustCatalog(t *testing.T, extras ...List) *Catalog {
	t.Helper()
	catalog, err := r.Catalog(t.Context(), extras...)
	if err != nil {
		t.Fatal(err)
	}
	return catalog
}

func wantError(t *testing.T, err error, kind Kind, maybeRan bool) Error {
	t.Helper()
	fault, ok := errors.AsType[*Error](err)
	if !ok || fault.Kind != kind || fault.MaybeRan != maybeRan {
		t.Fatalf("got %#v, want %v with MaybeRan %v", err, kind, maybeRan)
	}
	return *fault
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
