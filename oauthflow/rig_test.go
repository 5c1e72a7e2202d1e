package oauthflow

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"valet/demo/demotest"
	"valet/internal/config"
	"valet/internal/safehttp"
	"valet/storage"
	"valet/storage/storagetest"
)

// rig is a Flow on a real database, facing the strict sample server under one movable clock.
type rig struct {
	*Flow
	t       testing.TB
	issuer  *demotest.Server
	config  *config.Config
	server  *config.Server
	storage storage.Options
	alice   storage.UserID
	elapsed atomic.Int64

	lock    sync.Mutex
	bends   map[string]func(*exchange) // By the end of the path.
	sent    []*exchange
	notices []Notice
	reports []report
	log     bytes.Buffer
}

type report struct {
	user storage.UserID
	Completion
}

// exchange is one request and its answer, which a test may bend to play another kind of server.
type exchange struct {
	url    *url.URL
	sent   string
	status int
	header http.Header
	body   map[string]any
	raw    string // Replaces body if set.
}

func newRig(t testing.TB, options ...demotest.Option) *rig {
	r := &rig{t: t, bends: map[string]func(*exchange){}}
	r.issuer = demotest.Start(t, append(options, demotest.Clock(r.now))...)
	r.server = &config.Server{Name: "crm", URL: r.issuer.URL(), SignIn: config.SignIn{ReturnPage: "/agents/callback/"}}
	r.config = &config.Config{
		Name: "Valet", Servers: map[string]*config.Server{"crm": r.server}, Refresh: config.Refresh{Schedule: "@every 15s"},
		Limits: config.Limits{SignInsPerHour: 10}, Retention: config.Retention{Attempts: day},
	}
	r.storage = storagetest.Options(t)
	db := storagetest.OpenWith(t, r.storage)
	r.alice = storagetest.AddUser(t, db, "console:alice")
	r.start(db)
	t.Cleanup(func() {
		r.Close()
		for _, secret := range r.issuer.Ledger().Secrets {
			if strings.Contains(r.log.String(), secret) {
				t.Errorf("the log holds a secret: %s", &r.log)
			}
		}
	})
	return r
}

func (r *rig) start(db *storage.DB) {
	clients := safehttp.New(safehttp.Options{Dial: dialLoopback})
	r.t.Cleanup(clients.CloseIdleConnections)
	r.Flow = New(db, Options{
		Config: func() *config.Config { return r.config },
		Now:    r.now,
		Log:    slog.New(slog.NewTextHandler(&r.log, nil)),
		HTTP: func(adminURL string) *http.Client {
			client := clients.For(adminURL)
			client.Transport = bender{r, client.Transport}
			return client
		},
		Report: func(_ *storage.Tx, user storage.UserID, c Completion) error {
			r.reports = append(r.reports, report{user, c})
			return nil
		},
		Notify: func(_ *storage.Tx, n Notice) error {
			r.lock.Lock()
			defer r.lock.Unlock()
			r.notices = append(r.notices, n)
			return nil
		},
	})
	r.repeatPauses = make([]time.Duration, len(repeatPauses)) // As many tries, without the waits.
}

func dialLoopback(ctx context.Context, network, address string) (net.Conn, error) {
	if !strings.HasPrefix(address, "127.0.0.1:") {
		return nil, fmt.Errorf("tests stay on loopback, not %s", address)
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}

type bender struct {
	*rig
	next http.RoundTripper
}

func (b bender) RoundTrip(request *http.Request) (*http.Response, error) {
	x := &exchange{url: request.URL, body: map[string]any{}}
	if request.GetBody != nil {
		x.sent = string(must(io.ReadAll(must(request.GetBody()))))
	}
	response, err := b.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	body, _ := io.ReadAll(response.Body)
	response.Body.Close()
	_ = json.Unmarshal(body, &x.body)
	x.status, x.header = response.StatusCode, response.Header
	b.lock.Lock()
	defer b.lock.Unlock()
	b.sent = append(b.sent, x)
	for start := range request.URL.Path { // The longest ending that has a bend.
		if bend := b.bends[request.URL.Path[start:]]; bend != nil {
			bend(x)
			if body = []byte(x.raw); x.raw == "" {
				body = must(json.Marshal(x.body))
			}
			break
		}
	}
	response.StatusCode, response.Body = x.status, io.NopCloser(bytes.NewReader(body))
	return response, nil
}

const (
	resourceDocument = "oauth-protected-resource/mcp/"
	issuerDocument   = "oauth-authorization-server/mcp"
)

// set gives a field of every answer from a path another value, or removes it for nil.
func (r *rig) set(path, field string, value any) {
	earlier := r.bends[path]
	r.bends[path] = func(x *exchange) {
		if earlier != nil {
			earlier(x)
		}
		if x.body[field] = value; value == nil {
			delete(x.body, field)
		}
	}
}

// answer makes the issuer say something else, once, without running the request.
func (r *rig) answer(target string, status int, body string) {
	r.issuer.Inject(target, 1, demotest.Fault{Serve: func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}})
}

// keepAnswering is answer for a refresh and for all of its repeats.
func (r *rig) keepAnswering(status int, body string) {
	r.answer(demotest.Refresh, status, body)
	for i := 0; status >= http.StatusInternalServerError && i < len(repeatPauses); i++ {
		r.answer(demotest.Refresh, status, body)
	}
}

// requests returns the bodies of the requests to a path.
func (r *rig) requests(path string) (bodies []string) {
	r.lock.Lock()
	defer r.lock.Unlock()
	for _, x := range r.sent {
		if strings.HasSuffix(x.url.Path, path) {
			bodies = append(bodies, x.sent)
		}
	}
	return bodies
}

func (r *rig) now() time.Time {
	return time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(r.elapsed.Load()))
}

func (r *rig) wait(d time.Duration) { r.elapsed.Add(int64(d)) }

// run sweeps at every step of a span.
func (r *rig) run(span, step time.Duration) {
	for range span / step {
		r.wait(step)
		ok(r.Sweep(r.t.Context()))
	}
}

func (r *rig) invite(user storage.UserID, request Request) Invitation {
	return must(r.Begin(r.t.Context(), user, r.server, request))
}

// approve returns what the user would paste.
func (r *rig) approve(user storage.UserID) string {
	return must(demotest.Approve(r.invite(user, Request{Resume: []byte("call")}).Link, "person"+user.String()))
}

func (r *rig) paste(user storage.UserID, text string) (c Completion) {
	calls := 0
	ok(r.Complete(r.t.Context(), user, text, func(_ *storage.Tx, got Completion) error {
		c, calls = got, calls+1
		return nil
	}))
	equal(r.t, calls, 1)
	return c
}

// signIn leaves user with a verified grant.
func (r *rig) signIn(user storage.UserID) *Grant {
	r.t.Helper()
	equal(r.t, r.paste(user, r.approve(user)).Verdict, SignedIn)
	g := must(r.Newest(r.t.Context(), user, r.server))
	ok(r.Adopt(r.t.Context(), g, "Heron Labs", "fingerprint"))
	return g
}

func (r *rig) grant() *Grant { return must(r.Grant(r.t.Context(), r.alice, r.server)) }

// works reports whether the MCP server accepts alice's token.
func (r *rig) works() bool {
	header := http.Header{"Authorization": {"Bearer " + must(r.grant().Token(r.t.Context())).Reveal()}}
	header.Set("Content-Type", "application/json")
	header.Set("Accept", "application/json, text/event-stream")
	return must(send(r.t.Context(), r.o.HTTP(r.server.URL), http.MethodPost, r.server.URL, header, `{"jsonrpc":"2.0","id":1,"method":"initialize",
		"params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`)).succeeded()
}

func (r *rig) refreshes() int { return len(r.issuer.Ledger().Refreshes) }

func (r *rig) told() (kinds []NoticeKind) {
	for _, n := range r.notices {
		kinds = append(kinds, n.Kind)
	}
	return kinds
}

func query(address string) url.Values { return must(url.Parse(address)).Query() }

func must[T any](value T, err error) T {
	ok(err)
	return value
}

func ok(err error) {
	if err != nil {
		panic(err)
	}
}

func second[T any](_ T, err error) error { return err }

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}

func contains(t testing.TB, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Fatalf("%q lacks %q", text, part)
	}
}

// problem is the reason that Probe finds against the server, or "".
func (r *rig) problem() Reason {
	err := r.Probe(r.t.Context(), r.server).Problem
	if failure, is := errors.AsType[*DiscoveryError](err); is {
		return failure.Reason
	}
	ok(err)
	return ""
}
