package oauthflow

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"valet/internal/config"
	"valet/internal/safehttp"
	"valet/internal/sleep"
)

const (
	requestTimeout = 20 * time.Second
	maxDocument    = 1 << 20
)

// Step is one request of discovery or registration, and what came of it.
type Step struct {
	What   string `json:"what"`
	URL    string `json:"url"`
	Result string `json:"result"`
	OK     bool   `json:"ok"`
}

// explorer makes the requests that precede a link, and keeps a record of them.
type explorer struct {
	server  *config.Server
	address *url.URL
	client  *http.Client

	steps  []Step
	pinged httpReply
	outage *flaw // The first answer that says "not now" rather than "not here".
	flaw   *flaw // Of a document that exists and cannot be used.
}

func (f *Flow) explore(server *config.Server) (*explorer, error) {
	address, err := url.Parse(server.URL)
	if err != nil {
		return nil, fmt.Errorf("address of %s: %w", server.Name, err)
	}
	return &explorer{server: server, address: address, client: f.o.HTTP(server.URL)}, nil
}

func (e *explorer) note(what, address, result string, ok bool) {
	e.steps = append(e.steps, Step{what, address, result, ok})
}

func (e *explorer) fail(f flaw) *DiscoveryError {
	return &DiscoveryError{Reason: f.reason, Status: f.status, Advice: f.advice, Steps: e.steps}
}

// unusable records a document that exists and will not do.
func (e *explorer) unusable(what, address string, f flaw) {
	e.note(what, address, f.finding, false)
	e.noteFlaw(f)
}

// noteFlaw keeps the flaw to report if no later address serves: the first that a setting can waive, else the first.
func (e *explorer) noteFlaw(f flaw) {
	if e.flaw == nil || f.waivable && !e.flaw.waivable {
		e.flaw = &f
	}
}

// missed records a request that did not give what was wanted.
func (e *explorer) missed(what, address string, reply httpReply, err error) {
	switch {
	case errors.Is(err, safehttp.ErrForbidden):
		e.unusable(what, address, flaw{
			finding: safehttp.WithoutAddress(err).Error(),
			reason:  IssuerForbidden,
			advice:  "Ask its operator to replace " + quote(withoutQuery(address)) + " with a public HTTPS address.",
		})
	case err != nil:
		e.note(what, address, safehttp.WithoutAddress(err).Error(), false)
		e.outage = cmp.Or(e.outage, outage(0))
	case reply.redirect != "":
		e.note(what, address, reply.String()+": it redirects to "+quote(withoutQuery(reply.redirect)), false)
	default:
		e.note(what, address, reply.String(), false)
		if reply.unavailable() {
			e.outage = cmp.Or(e.outage, outage(reply.status))
		}
	}
}

const notTheDocument = "HTTP 200, but not the document"

// document fetches JSON into a new T. Anything else is a miss, and gives nil and any redirect that was not followed.
func document[T any](ctx context.Context, e *explorer, what, address string) (doc *T, redirect string) {
	reply, err := withRetries(ctx, func() (httpReply, error) {
		return send(ctx, e.client, http.MethodGet, address, nil, "")
	})
	if err != nil || reply.status != http.StatusOK {
		e.missed(what, address, reply, err)
		return nil, reply.redirect
	}
	doc = new(T)
	err = json.Unmarshal(reply.body, doc)
	// A field of the wrong type is left empty, which matters only if the caller needs it.
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !mistyped {
		e.note(what, address, notTheDocument, false)
		return nil, ""
	}
	return doc, ""
}

// httpReply is an HTTP response that has been read.
type httpReply struct {
	status   int
	header   http.Header
	body     []byte
	redirect string // Where a redirect that was not followed leads.
}

func (a httpReply) String() string { return fmt.Sprintf("HTTP %d", a.status) }

func (a httpReply) succeeded() bool { return a.status/100 == 2 }

func (a httpReply) unavailable() bool { return unavailable(a.status) }

func unavailable(status int) bool {
	return status >= 500 && status != http.StatusNotImplemented ||
		status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
}

func send(
	ctx context.Context, client *http.Client, method, address string, header http.Header, body string,
) (httpReply, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(body))
	if err != nil {
		return httpReply{}, err
	}
	request.Header.Set("Accept", "application/json")
	maps.Copy(request.Header, header)
	response, err := client.Do(request)
	if err != nil {
		return httpReply{}, err
	}
	defer response.Body.Close()
	reply := httpReply{status: response.StatusCode, header: response.Header}
	if next, err := response.Location(); err == nil && reply.status/100 == 3 {
		reply.redirect = next.String()
	}
	if !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") { // It may never end.
		reply.body, err = io.ReadAll(io.LimitReader(response.Body, maxDocument))
	}
	return reply, err
}

// withRetries repeats a harmless request through a brief outage, such as a restart.
func withRetries(ctx context.Context, request func() (httpReply, error)) (httpReply, error) {
	reply, err := request()
	for _, pause := range [...]time.Duration{100 * time.Millisecond, 300 * time.Millisecond} {
		var network net.Error
		timedOut := errors.As(err, &network) && network.Timeout()
		brief := err != nil && !timedOut && !errors.Is(err, safehttp.ErrForbidden) ||
			reply.status == http.StatusBadGateway || reply.status == http.StatusServiceUnavailable
		if !brief || !sleep.For(ctx, pause) {
			break
		}
		reply, err = request()
	}
	return reply, err
}

// withoutRedirects is for requests that carry credentials.
func withoutRedirects(client *http.Client) *http.Client {
	strict := *client
	strict.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &strict
}

// withoutQuery drops the part of an address that may hold a key.
func withoutQuery(address string) string {
	bare, _, _ := strings.Cut(address, "?")
	return bare
}

// quote makes a server's text safe for a terminal or a log.
func quote(text string) string { return fmt.Sprintf("%.200q", text) }
