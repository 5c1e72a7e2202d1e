package daemon_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"valet/channel/whatsapp/whatsapptest"
	"valet/daemon"
	"valet/demo/demotest"
	"valet/internal/config"
)

// observed is a daemon on a loopback WhatsApp, seen from an admin's browser.
type observed struct {
	*testing.T
	ctx                   context.Context
	browser               http.Client
	monitoring, dashboard string
	reload                func(yaml string)
}

func startObserved(t *testing.T, network *whatsapptest.Server, yaml string) *observed {
	return startObservedIn(t, t.TempDir(), network, yaml)
}

func startObservedIn(t *testing.T, dataDir string, network *whatsapptest.Server, yaml string) *observed {
	file, hangups := filepath.Join(t.TempDir(), "config.yaml"), make(chan os.Signal)
	configure := func(yaml string) {
		if err := os.WriteFile(file, fmt.Appendf(nil, `
data_dir: %q
log: {format: json}
monitoring: {listen: "127.0.0.1:0"}
dashboard: {listen: "127.0.0.1:0", token: a-long-enough-token}
%s`, dataDir, yaml), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	configure(yaml)
	settings, err := config.Load(file)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	log, logged := io.Pipe()
	ended := make(chan error)
	go func() {
		err := daemon.Run(t.Context(), settings, daemon.Options{
			Out: io.Discard, Log: logged, WhatsAppHTTP: whatsapptest.Confine(network.Address()), Dial: dialLoopback,
			ConfigFile: file, Hangups: hangups,
		})
		ended <- errors.Join(err, logged.Close())
	}()
	t.Cleanup(func() {
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})

	var addresses struct{ Monitoring, Dashboard string }
	for lines := bufio.NewScanner(log); addresses.Dashboard == ""; {
		if !lines.Scan() || json.Unmarshal(lines.Bytes(), &addresses) != nil {
			t.Fatalf("the log does not say where the daemon listens: %s", lines.Text())
		}
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	o := &observed{T: t, ctx: ctx, monitoring: addresses.Monitoring, dashboard: addresses.Dashboard}
	o.reload = func(yaml string) { configure(yaml); hangups <- syscall.SIGHUP }
	o.browser.Jar, _ = cookiejar.New(nil) // It cannot fail.
	return o
}

func dialLoopback(ctx context.Context, network, address string) (net.Conn, error) {
	if !strings.HasPrefix(address, "127.0.0.1:") {
		return nil, fmt.Errorf("%s is not on loopback", address)
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}

func (o *observed) check(err error) {
	o.Helper()
	if err != nil {
		o.Fatal(err)
	}
}

func (o *observed) post(path string, form url.Values) {
	o.Helper()
	response, err := o.browser.PostForm(o.dashboard+path, form)
	o.check(err)
	if err := response.Body.Close(); err != nil || response.StatusCode != http.StatusOK {
		o.Fatalf("%s: %s, %v", path, response.Status, err)
	}
}

// await reloads a page until it matches, and returns the pattern's last group.
func (o *observed) await(address, pattern string) string {
	o.Helper()
	for wanted := regexp.MustCompile(pattern); ; {
		response, err := o.browser.Get(address)
		o.check(err)
		page, err := io.ReadAll(response.Body)
		o.check(errors.Join(err, response.Body.Close()))
		if match := wanted.FindSubmatch(page); match != nil {
			return string(match[len(match)-1])
		}
		select {
		case <-time.After(10 * time.Millisecond):
		case <-o.ctx.Done():
			o.Fatalf("no %q in %s", pattern, page)
		}
	}
}

func (o *observed) ask(person *whatsapptest.Person, text string) string {
	o.Helper()
	_, err := person.Say(text)
	o.check(err)
	reply, err := person.Next(o.ctx)
	o.check(err)
	return reply.Text
}

func (o *observed) pair(network *whatsapptest.Server) {
	o.Helper()
	o.post("/login", url.Values{"token": {"a-long-enough-token"}})
	o.await(o.dashboard+"/whatsapp", `id="qr"`)
	o.post("/whatsapp/relink", url.Values{"phone": {"+1 555 010 0000"}})
	o.check(network.EnterCode(o.ctx, o.await(o.dashboard+"/whatsapp", `id="code".*?>(.*?)<`)))
	o.check(network.WaitOnline(o.ctx))
}

func startHook(t *testing.T) (*httptest.Server, <-chan string) {
	alerts := make(chan string, 8)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // A short one fails wantAlert.
		alerts <- string(body)
	}))
	t.Cleanup(hook.Close)
	return hook, alerts
}

func (o *observed) wantAlert(alerts <-chan string, code string) {
	o.Helper()
	select {
	case alert := <-alerts:
		if !strings.Contains(alert, `"code":"`+code+`"`) {
			o.Errorf("the first alert is %s", alert)
		}
	case <-o.ctx.Done():
		o.Fatal("no alert came")
	}
}

func TestAnAdminPairsWatchesAndIsAlerted(t *testing.T) {
	network, crm := whatsapptest.NewServer(), demotest.Start(t)
	t.Cleanup(network.Close)
	hook, alerts := startHook(t)
	o := startObserved(t, network, fmt.Sprintf("alert_url: %s\naccess: {allow: '+15550100001'}\nservers: {crm: %s}", hook.URL, crm.Settings()))

	o.await(o.monitoring+"/readyz", "No WhatsApp account is linked")
	o.pair(network)
	o.await(o.monitoring+"/readyz", "^ready")

	alice := network.AddPerson("Alice", "+15550100001")
	response, err := demotest.Approve(regexp.MustCompile(`http://\S+`).FindString(o.ask(alice, "/connect")), "alice")
	o.check(err)
	o.ask(alice, response)
	crm.Inject("tools/call", 1, demotest.Status(http.StatusUnauthorized))
	o.ask(alice, "/call get_fundraising_context")
	for _, series := range []string{
		`valet_calls_total{server="crm",origin="command",outcome="returned"} 1`, `valet_refreshes_total{server="crm",result="ok"} 1`,
		`valet_turns_total{channel="whatsapp",result="ok"} 3`, `valet_sends_total{channel="whatsapp",result="ok"} 3`, `valet_connections{server="crm"} 1`,
	} {
		o.await(o.monitoring+"/metrics", regexp.QuoteMeta(series))
	}
	o.await(o.dashboard, `(?s)Calls</span> <strong>[1-9].*Errors</span> <strong>0.*Refreshes</span> <strong>1.*get_fundraising_context.*Alice`)

	network.LogOut()
	o.wantAlert(alerts, "whatsapp_logged_out")
	o.await(o.monitoring+"/healthz", `"healthy":false`)
}
