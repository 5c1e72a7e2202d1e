//go:build integration

package dashboard_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"valet/daemon/admin"
	"valet/daemon/dashboard"
	"valet/e2e/servers"
	"valet/internal/health"
	"valet/storage"
)

// tab is Chromium, with a phone's screen, on a site.
type tab struct {
	*testing.T
	ctx  context.Context
	url  string
	host *httptest.Server
}

func open(t *testing.T, s *site) tab {
	host := httptest.NewServer(s.handler)
	t.Cleanup(host.Close)
	return tab{t, servers.Chromium(t), host.URL, host}
}

func run[T any](b tab, action chromedp.Action[T]) T {
	b.Helper()
	value, err := chromedp.Run(b.ctx, action)
	if err != nil {
		b.Fatal(err)
	}
	return value
}

func (b tab) visit(path string) (text string) {
	b.Helper()
	run(b, chromedp.Navigate(b.url+path))
	return run(b, chromedp.Evaluate[string](`document.body.innerText`))
}

func (b tab) click(target, thenVisible string) {
	b.Helper()
	run(b, chromedp.Steps(chromedp.Click(chromedp.CSS(target)), chromedp.WaitVisible(chromedp.CSS(thenVisible))))
}

func (b tab) logIn(typed, thenVisible string) {
	b.Helper()
	b.visit("/")
	run(b, chromedp.SendKeys(chromedp.CSS("#token"), typed))
	b.click("#login", thenVisible)
}

func TestABrowserIsKeptSafe(t *testing.T) {
	s := newSite(t)
	s.add(t, visit{markup, call("crm", markup+strings.Repeat("_long", 40), "", "returned"), 0})
	b := open(t, s)

	b.logIn("not-the-token", "[role=alert]")
	if text := b.visit("/users"); !strings.Contains(text, "dashboard.token") || strings.Contains(text, "1555") {
		t.Errorf("without the token, the page says: %s", text)
	}

	b.logIn(token, "#logout")
	for path, copies := range map[string]int{"/": 2, "/users": 1, "/calls": 2} {
		text := b.visit(path)
		facts := run(b, chromedp.Evaluate[string](
			`[document.querySelectorAll("img, main script").length, document.title == "owned", document.cookie, document.documentElement.scrollWidth].join()`))
		if strings.Count(text, markup) != copies || facts != "0,false,,390" {
			t.Errorf("%s: elements, title, cookie and width are %s; it says: %s", path, facts, text)
		}
	}

	// Another port is the same site, so the browser sends it the cookie. Another host is not.
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><form method="post" action="%s/whatsapp/relink"><button>Go</button></form>`, b.url)
	}))
	defer other.Close()
	for _, origin := range []string{other.URL, strings.Replace(other.URL, "127.0.0.1", "localhost", 1)} {
		run(b, chromedp.Navigate(origin))
		b.click("button", "pre")
		if text := run(b, chromedp.Text(chromedp.CSS("pre"))); !strings.Contains(text, "cross-origin") || len(s.relinked()) > 0 {
			t.Errorf("a POST from %s got %q", origin, text)
		}
	}

	b.visit("/whatsapp")
	b.click("#relink", "#confirm")
	b.click("#confirm", "#qr")
	s.setPairing(admin.Pairing{Linked: true, Number: "+15550199"})
	run(b, chromedp.WaitVisible(chromedp.CSS("#number"))) // By itself.

	b.click("#logout", "#token")
	if text := b.visit("/whatsapp"); strings.Contains(text, "15550199") {
		t.Errorf("after signing out, the page says: %s", text)
	}
}

// press sends keys to whatever has the focus, and returns once an element is visible.
func (b tab) press(keys, thenVisible string) {
	b.Helper()
	run(b, chromedp.Steps(chromedp.KeyEvent(keys), chromedp.WaitVisible(chromedp.CSS(thenVisible))))
}

func (b tab) focused(selector string) bool {
	return run(b, chromedp.Evaluate[bool](fmt.Sprintf(`document.activeElement.matches(%q)`, selector)))
}

func (b tab) tabTo(selector string) {
	b.Helper()
	for range 80 {
		if b.press(kb.Tab, "body"); b.focused(selector) {
			return
		}
	}
	b.Fatalf("the keyboard does not reach %s", selector)
}

func (b tab) wantText(selector, want string) {
	b.Helper()
	if text := run(b, chromedp.Text(chromedp.CSS(selector))); !strings.Contains(text, want) {
		b.Errorf("%s says %q, want %q", selector, text, want)
	}
}

func TestASearchAndAFilterByKeyboardAlone(t *testing.T) {
	s := newSite(t)
	visits := []visit{{"Zoë Sample", call("crm", "add_note", "user", "error"), 0}}
	for i := range 300 {
		visits = append(visits, visit{fmt.Sprintf("Person %03d", i), call("crm", "list", "", "returned"), 0})
	}
	s.add(t, visits...)
	b := open(t, s)

	b.visit("/users")
	run(b, chromedp.Focus(chromedp.CSS("#token"))) // As autofocus does, a moment later.
	b.press(token+kb.Enter, "#q")
	b.tabTo("[rel=next]")
	b.press(kb.Enter, "[rel=prev]")
	b.wantText(".user", "Person 050")
	b.tabTo("[rel=prev]")
	b.press(kb.Enter, "[rel=next]:only-child")
	b.wantText(".user", "Person 000")

	b.tabTo("#q")
	b.press("sample zoe"+kb.Enter, "[role=status]")
	b.wantText("[role=status]", "1 found")
	b.tabTo(".user a")
	b.press(kb.Enter, "#filters")
	b.wantText("#filters", "Zoë Sample +15550100001")

	b.tabTo("#only")
	b.press(kb.ArrowDown, "body")
	b.tabTo("#filter")
	b.press(kb.Enter, ".chip + .chip")
	b.tabTo(".chip")
	b.press(kb.Enter, ".chip:only-of-type")
	b.wantText("#filters", "Any failure")
	b.wantText(".call:only-child", "add_note")
}

func TestALivePageKeepsTheFocusAndSaysWhenItIsStale(t *testing.T) {
	s := newSite(t)
	s.setPairing(admin.Pairing{QR: "2@first"})
	b := open(t, s)
	b.logIn(token, "#logout")
	b.visit("/whatsapp")
	b.tabTo("#relink")
	s.setPairing(admin.Pairing{Code: "ABCD-1234"})
	run(b, chromedp.WaitVisible(chromedp.CSS("#code")))
	b.press(kb.Enter, "#confirm")

	b.visit("/whatsapp")
	b.host.Close()
	run(b, chromedp.WaitVisible(chromedp.CSS("#stale")))
}

// Run with -artifacts to keep the screenshots. docs/images/dashboard.png is wide.png.
func TestEveryPageFitsAPhoneInLightAndDark(t *testing.T) {
	s := newSite(t)
	failed := call("studio", "create_project", "user", "error")
	failed.Detail = "unavailable, HTTP 503"
	s.write(t, func(tx *storage.Tx) error {
		return errors.Join(tx.SetMember("whatsapp:+15550100003", storage.Member{Role: "intern"}),
			tx.AddAudit(storage.AuditEntry{Kind: storage.AuditAdmin, Tool: "allow", Address: "whatsapp:+15550100003",
				At: s.now.Add(-time.Hour), Outcome: storage.OutcomeDone, Detail: "role intern"}))
	})
	s.add(t,
		visit{"Dana Demo", failed, 0},
		visit{"Max Mock", call("crm", "move_stage", "standing", "proposed"), 9 * time.Hour},
		visit{"Sam Sample", call("crm", "list_investors", "", "returned"), 26 * 24 * time.Hour},
		visit{"Eve Example", call("crm", "add_note", "user", "applied"), 12 * 24 * time.Hour})
	random := rand.New(rand.NewPCG(1, 2))
	for event, count := range []int{412, 6, 48} {
		for range count {
			s.activity.Add([]dashboard.Event{dashboard.Call, dashboard.Error, dashboard.Refresh}[event],
				s.now.Add(-time.Duration(random.IntN(40)+random.IntN(21))*time.Minute))
		}
	}
	s.setPairing(admin.Pairing{QR: strings.Repeat("2@sample,", 28)})
	b := open(t, s)
	scheme := func(name string) {
		media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: name}}}
		if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, media); err != nil {
			t.Fatal(err)
		}
	}
	b.logIn(token, "#logout")
	run(b, chromedp.EmulateViewport(1000, 740))
	servers.Screenshot(b.ctx, t, "wide")

	s.Health.Restore(health.ServerComponent("studio", health.Calls), health.Problem{
		Code: "server_failing", Summary: "Sample Studio is failing for its users.", Alert: true,
		Advice: "Run `bot doctor studio` for the cause, and ask its operator if it is down. This clears when it works again.",
	}, "unavailable (HTTP 503)", s.now.Add(-12*time.Minute))
	banned := health.Report{Since: s.now.Add(-time.Hour), Problem: health.Problem{
		Summary: "WhatsApp has banned the number for now.", Advice: "Wait, and then run `bot status`.", Alert: true,
	}}
	run(b, chromedp.EmulateViewport(320, 640, chromedp.EmulateMobile))
	for name, background := range map[string]string{"light": "rgb(243, 245, 244)", "dark": "rgb(14, 20, 18)"} {
		scheme(name)
		look := func(path, state string) {
			b.visit(path)
			got := run(b, chromedp.Evaluate[string](`[getComputedStyle(document.body).backgroundColor,
				document.documentElement.scrollWidth,
				[...document.querySelectorAll("nav, nav a, li, .card")].filter(e => e.scrollWidth > e.clientWidth).length,
			].join(" ")`))
			if got != background+" 320 0" {
				t.Errorf("%s in %s: background, width and overflows are %s", path+state, name, got)
			}
			servers.Screenshot(b.ctx, t, name+regexp.MustCompile(`\W`).ReplaceAllString(path+state, "-"))
		}
		s.setPairing(admin.Pairing{QR: strings.Repeat("2@sample,", 28)})
		for _, path := range []string{
			"/whatsapp", "/", "/users", "/users?q=sam", "/calls", "/calls?only=failures&user=id:1", "/none",
		} {
			look(path, "")
		}
		s.setPairing(admin.Pairing{Code: "ABCD-1234"})
		look("/whatsapp", " code")
		s.setPairing(admin.Pairing{Number: "+15550100000"}, banned)
		look("/whatsapp", " banned")
		look("/whatsapp/relink", "")
		b.click("#logout", "#token")
		look("/", "login")
		b.logIn(token, "#logout")
	}
}
