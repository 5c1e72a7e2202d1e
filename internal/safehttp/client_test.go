package safehttp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
)

// site is a loopback server that counts its connections.
type site struct {
	*httptest.Server
	connections atomic.Int32
}

func newSite(t *testing.T, handler http.HandlerFunc) *site {
	s := &site{Server: httptest.NewUnstartedServer(handler)}
	s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.connections.Add(1)
		}
	}
	s.Start()
	t.Cleanup(s.Close)
	return s
}

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	fmt.Fprint(w, r.Method, " ", r.UserAgent(), " ", r.Header.Get("Authorization"), " ", string(body))
}

// fetch returns a response's status and body as one line.
func fetch(t *testing.T, client *http.Client, method, address string) (string, error) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader("body"))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Authorization", "token")
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return fmt.Sprint(response.StatusCode, " ", string(body)), err
}

func TestLoopbackServerMayNameAnother(t *testing.T) {
	other := newSite(t, echo)
	clients := New(Options{UserAgent: "valet/1"})
	for range 2 {
		if got, err := fetch(t, clients.For("http://127.0.0.2:1/mcp"), "POST", other.URL); got != "200 POST valet/1 token body" {
			t.Fatalf("got %q, %v", got, err)
		}
	}
	if n := other.connections.Load(); n != 1 {
		t.Errorf("%d connections, want one that is reused", n)
	}
	clients.CloseIdleConnections()
	if _, err := fetch(t, clients.For("http://127.0.0.2:1/mcp"), "GET", other.URL); err != nil || other.connections.Load() != 2 {
		t.Errorf("after closing idle connections: %d connections, %v", other.connections.Load(), err)
	}
}

func TestHTTPSIsVerified(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Proto) }))
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()
	if _, err := fetch(t, New(Options{}).For(server.URL), "GET", server.URL); err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("an unknown certificate: %v", err)
	}
	trusting := New(Options{}).For(server.URL)
	trusting.Transport.(*transport).pool.TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig.Clone()
	for range 2 {
		if got, err := fetch(t, trusting, "POST", server.URL); got != "200 HTTP/2.0" {
			t.Errorf("got %q, %v", got, err)
		}
		trusting.CloseIdleConnections()
	}
}

func TestRefusalsConnectToNothing(t *testing.T) {
	inside := newSite(t, echo)
	clients := New(Options{})
	clients.lookup, clients.proxy = resolve, nil
	// This leaves an idle connection, which no other server's request may take up.
	if _, err := fetch(t, clients.For(inside.URL), "GET", inside.URL); err != nil {
		t.Fatal(err)
	}
	address := inside.Listener.Addr().String()
	for _, c := range [][2]string{
		{"https://public.example", "http://" + address},
		{"https://public.example", "https://" + address},
		{"https://public.example", "https://" + strings.Replace(address, "127.0.0.1", "localhost", 1)},
		{"http://10.0.0.5", "http://" + address},
		{"", "https://" + address},
		{inside.URL, "http://user:password@" + address},
		{inside.URL, "ftp://" + address},
	} {
		if _, err := fetch(t, clients.For(c[0]), "POST", c[1]); !errors.Is(err, ErrForbidden) {
			t.Errorf("%s naming %s: %v", c[0], c[1], err)
		}
	}
	if n := inside.connections.Load(); n != 1 {
		t.Errorf("%d connections, want only the first", n)
	}
}

func TestReplacedDialIsGuarded(t *testing.T) {
	inside := newSite(t, echo)
	clients := New(Options{Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, inside.Listener.Addr().String())
	}})
	clients.lookup = resolve
	if got, err := fetch(t, clients.For("http://wiki.internal"), "GET", "http://wiki.internal"); !strings.HasPrefix(got, "200") {
		t.Errorf("the admin's own name: %q, %v", got, err)
	}
	if _, err := fetch(t, clients.For("https://public.example"), "GET", "https://other.example"); !errors.Is(err, ErrForbidden) {
		t.Errorf("a name that leads to loopback: %v", err)
	}
}

func TestRedirects(t *testing.T) {
	elsewhere := newSite(t, echo)
	home := newSite(t, func(w http.ResponseWriter, r *http.Request) {
		if status, err := strconv.Atoi(r.URL.Path[1:]); err == nil {
			w.Header().Set("Location", strings.Replace(r.URL.RawQuery, "loop", r.RequestURI, 1))
			w.WriteHeader(status)
			return
		}
		echo(w, r)
	})
	client := New(Options{UserAgent: "v"}).For(home.URL)
	for request, want := range map[string]string{
		"POST /307?/mcp":             "200 POST v token body",
		"POST /308?/mcp":             "200 POST v token body",
		"GET /301?/mcp":              "200 GET v token ",
		"POST /302?/mcp":             "302 ",
		"GET /307?loop":              "307 ",
		"POST /307?" + elsewhere.URL: "307 ",
		"GET /302?" + elsewhere.URL:  "302 ",
	} {
		method, path, _ := strings.Cut(request, " ")
		if got, err := fetch(t, client, method, home.URL+path); got != want {
			t.Errorf("%s gave %q, %v; want %q", request, got, err, want)
		}
	}
	if n := elsewhere.connections.Load(); n != 0 {
		t.Errorf("another origin got %d connections", n)
	}
}

func TestProxyIsAskedOnlyForAllowedHosts(t *testing.T) {
	asked := make(chan string, 2)
	proxy := newSite(t, func(w http.ResponseWriter, r *http.Request) {
		asked <- r.Method + " " + r.Host
		w.WriteHeader(http.StatusBadGateway)
	})
	clients := New(Options{})
	clients.lookup = resolve
	clients.proxy = func(*http.Request) (*url.URL, error) { return url.Parse(proxy.URL) }
	client := clients.For("https://public.example")
	if _, err := fetch(t, client, "GET", "https://corp.example"); !errors.Is(err, ErrForbidden) {
		t.Errorf("a private name: %v", err)
	}
	if _, err := fetch(t, client, "GET", "https://public.example"); err == nil || !strings.Contains(err.Error(), "Bad Gateway") {
		t.Fatalf("got %v, want the proxy's answer", err)
	}
	if got := <-asked; got != "CONNECT public.example:443" {
		t.Errorf("the proxy was first asked for %q", got)
	}
}

func TestEndlessResponseIsCutOff(t *testing.T) {
	endless := newSite(t, func(w http.ResponseWriter, _ *http.Request) {
		chunk := make([]byte, 1<<20)
		for err := error(nil); err == nil; {
			_, err = w.Write(chunk)
		}
	})
	response, err := New(Options{}).For(endless.URL).Get(endless.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	n, err := io.Copy(io.Discard, response.Body)
	if n != maxBodyBytes || err == nil || err.Error() != "the response is over 128 MiB" {
		t.Errorf("read %d bytes, then %v", n, err)
	}
}
