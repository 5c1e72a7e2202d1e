//go:debug x509usefallbackroots=1

package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/adrg/xdg"

	"valet/channel/whatsapp/whatsapptest"
	"valet/daemon"
	"valet/daemon/admin"
	"valet/internal/safehttp"
)

// machine runs commands in this process, with no configuration and no network but the given client.
type machine struct {
	*testing.T
	options daemon.Options
}

func newMachine(t *testing.T, whatsApp *http.Client) machine {
	home := t.TempDir()
	t.Cleanup(xdg.Reload)
	t.Setenv("XDG_DATA_HOME", home)
	t.Setenv("XDG_CONFIG_HOME", home)
	t.Setenv("VALET_CONFIG", "")
	xdg.Reload()
	unplugged := func(context.Context, string, string) (net.Conn, error) { return nil, errors.New("no network") }
	return machine{t, daemon.Options{Dial: unplugged, WhatsAppHTTP: whatsApp}}
}

// start runs a command until it ends or the test does.
func (m machine) start(args ...string) (out *stream, wait func() error) {
	out = newStream()
	root := (&app{options: m.options}).root()
	root.SetArgs(args)
	root.SetOut(out)
	root.SetErr(m.Output())
	ended := make(chan error, 1)
	go func() { ended <- root.ExecuteContext(m.Context()) }()
	wait = sync.OnceValue(func() error { return <-ended })
	m.Cleanup(func() { _ = wait() })
	return out, wait
}

func (m machine) run(args ...string) (string, error) {
	out, wait := m.start(args...)
	err := wait()
	return out.text, err
}

func (m machine) await(out *stream, pattern string) string {
	m.Helper()
	match, err := out.await(pattern)
	m.must(err)
	return match
}

func (m machine) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

// answer sends a message, and returns the reply.
func (m machine) answer(person *whatsapptest.Person, text string) string {
	m.Helper()
	ctx, cancel := context.WithTimeout(m.Context(), time.Minute)
	defer cancel()
	_, err := person.Say(text)
	m.must(err)
	reply, err := person.Next(ctx)
	m.must(err)
	return reply.Text
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

var trustTestTLS sync.Once

// guardedWhatsApp returns a stand-in, and a client that reaches it as the daemon reaches the real one:
// through safehttp, over TLS, at a host that also offers HTTP/2, which has no WebSocket upgrade.
func guardedWhatsApp(t *testing.T) (*whatsapptest.Server, *http.Client) {
	server := whatsapptest.NewServer()
	t.Cleanup(server.Close)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: server.Address()})
	proxy.Transport = whatsapptest.Confine(server.Address()).Transport
	front := httptest.NewUnstartedServer(proxy)
	front.EnableHTTP2, front.TLS = true, &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
	front.StartTLS()
	t.Cleanup(front.Close)
	trustTestTLS.Do(func() {
		roots := x509.NewCertPool()
		roots.AddCert(front.Certificate())
		x509.SetFallbackRoots(roots)
	})

	guarded := safehttp.New(safehttp.Options{}).For(front.URL).Transport
	return server, &http.Client{Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
		r = r.Clone(r.Context())
		r.URL.Host = front.Listener.Addr().String()
		return guarded.RoundTrip(r)
	})}
}

func TestServeSaysWhenWhatsAppCannotBeReached(t *testing.T) {
	m := newMachine(t, nil)
	if report, err := m.run("doctor"); err == nil || !strings.Contains(report, "can reach web.whatsapp.com") {
		t.Errorf("doctor gave %v and:\n%s", err, report)
	}

	out, _ := m.start("serve")
	m.await(out, `WhatsApp is not linked: WhatsApp cannot be reached\. Check that this machine can reach web\.whatsapp\.com`)
	if status, err := m.run("status"); err != nil || !strings.Contains(status, "WhatsApp cannot be reached.") {
		t.Errorf("status gave %v and:\n%s", err, status)
	}
	if _, err := m.run("pair"); err == nil || !strings.Contains(err.Error(), "cannot be reached") {
		t.Errorf("pair gave %v", err)
	}
}

func TestServeCanKeepCodesOutOfItsOutput(t *testing.T) {
	server, client := guardedWhatsApp(t)
	m := newMachine(t, client)
	out, _ := m.start("serve", "--no-codes")
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		if _, err := m.run("ping"); err == nil {
			break
		} else if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}

	pairing, paired := m.start("pair", "--json")
	var offer admin.Pairing
	m.must(json.Unmarshal([]byte(m.await(pairing, `.*\n`)), &offer))
	m.must(server.Scan(offer.QR))
	m.must(paired())
	m.await(pairing, `JOIN-`)
	out.mu.Lock()
	defer out.mu.Unlock()
	if out.text != "" {
		t.Errorf("serve printed:\n%s", out.text)
	}
}

func TestServeShowsAQRAndThenInvitesTheFirstUser(t *testing.T) {
	server, client := guardedWhatsApp(t)
	m := newMachine(t, client)
	out, _ := m.start("serve")
	m.await(out, `scan this:\n█+\n`)

	pairing, paired := m.start("pair", "--json")
	var offer admin.Pairing
	m.must(json.Unmarshal([]byte(m.await(pairing, `.*\n`)), &offer))
	if status, _ := m.run("status", "--json"); strings.Contains(status, offer.QR) {
		t.Error("the status gives the QR code away")
	}
	m.must(server.Scan(offer.QR))
	m.must(paired())
	m.await(pairing, `"linked":true`)

	link, err := url.Parse(m.await(out, `https://wa\.me/\S+`))
	m.must(err)
	if link.Path != "/"+server.Owner.Number()[1:] {
		t.Errorf("the invitation leads to %s", link)
	}
	m.must(server.WaitOnline(t.Context()))
	alice := server.AddPerson("Alice", "+15550100001")
	if reply := m.answer(alice, link.Query().Get("text")); !strings.Contains(reply, "/connect") {
		t.Errorf("the invitation was answered with %q", reply)
	}
	if users, _ := m.run("users", "list"); !regexp.MustCompile(`whatsapp:\+15550100001 +all servers +- +Alice`).MatchString(users) {
		t.Errorf("the users are:\n%s", users)
	}
	if _, err := m.run("pair"); err == nil || !strings.Contains(err.Error(), "--relink") {
		t.Errorf("pairing again gave %v", err)
	}
}

func TestInitPairsByCodeAndPairRelinks(t *testing.T) {
	server, client := guardedWhatsApp(t)
	m := newMachine(t, client)
	typeCode := func(out *stream) {
		m.await(out, `and type: `)
		m.must(server.EnterCode(t.Context(), m.await(out, `\S+`)))
		m.await(out, `Linked to \`+server.Owner.Number())
		m.must(server.WaitOnline(t.Context()))
	}
	out, _ := m.start("init", "--phone", server.Owner.Number(), "--allow", "+1 555 010 0001")
	typeCode(out)
	alice := server.AddPerson("Alice", "+15550100001")
	if reply := m.answer(alice, "/servers"); !strings.Contains(reply, "/connect") {
		t.Errorf("the first message was answered with %q", reply)
	}

	if _, err := m.run("pair", "--relink", "--phone", "555 0100"); err == nil || !strings.Contains(err.Error(), "country code") {
		t.Errorf("a number without its country gave %v", err)
	}
	pairing, paired := m.start("pair", "--relink", "--phone", server.Owner.Number())
	typeCode(pairing)
	m.must(paired())
	if strings.Contains(pairing.text, "JOIN-") {
		t.Errorf("a bot with users handed out an invitation unasked:\n%s", pairing.text)
	}
}
