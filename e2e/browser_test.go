//go:build integration

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"valet/channel/channeltest"
	"valet/daemon/web"
	"valet/demo/demotest"
	"valet/e2e/servers"
)

func TestChromiumThroughOurCallback(t *testing.T) {
	t.Parallel()
	crm, address := demotest.Start(t), freeAddress(t)
	handset, owner := onWhatsApp(t, fmt.Sprintf("listen: %s\npublic_url: http://%[1]s\n", address)+asRay(crm.URL()))
	alice, browser := meet(t, handset), servers.Chromium(t)

	consent(browser, t, alice.connect("code"))
	check(t, chromedp.Do(browser, chromedp.WaitVisible(chromedp.CSS("#chat"))))
	photograph(browser, t, "callback")
	code := evaluate[string](browser, t, `document.getElementById('code').textContent`)
	typed := typedBy(t, evaluate[string](browser, t, `document.getElementById('chat').href`))
	if typed != code {
		t.Fatalf("the page shows %q, and its button types %q", code, typed)
	}

	// The page completes nothing, and its code in someone else's chat is void.
	alice.ask("/status", "not connected", "has shown a code")
	meet(t, owner).ask(code, "someone else's sign-in link", "void")
	second := anyLink.FindString(alice.hear("someone else's chat", "new link").Text)
	alice.ask(code, "has ended", "newest link")
	check(t, chromedp.Do(browser, chromedp.Reload(), chromedp.WaitVisible(chromedp.CSS("h1"))))
	photograph(browser, t, "void")
	if exchanges := crm.Ledger().Exchanges; len(exchanges) > 0 {
		t.Fatalf("exchanged for %q before Alice sent a valid code", exchanges)
	}

	consent(browser, t, second)
	check(t, chromedp.Do(browser, chromedp.WaitVisible(chromedp.CSS("#chat"))))
	alice.ask(typedBy(t, evaluate[string](browser, t, `document.getElementById('chat').href`)), "Connected to Ray as Alice, for Heron Labs")
	alice.ask("/call search_investors query=Kestrel", "Kestrel Capital")
}

func TestChromiumThroughTheDemo(t *testing.T) {
	t.Parallel()
	me, browser := meet(t, terminal{t, startConsole(t, t.Output(), "demo")}), servers.Chromium(t)
	me.hear("fictional CRM", "/connect")

	consent(browser, t, me.connect("Copy sign-in response"))
	check(t, chromedp.Do(browser, chromedp.Click(chromedp.CSS("#copy")), chromedp.WaitReady(chromedp.CSS("#status:not(:empty)"))))
	photograph(browser, t, "copied")

	me.ask(servers.Clipboard(browser, t), "Connected", "as Alice, for Heron Labs")
	me.ask("/call search_investors query=climate", "1. Marlin Ventures")
	me.ask("1", "1. Add note")
	me.ask("add a note", "What to remember")
	me.ask("Met on Friday", "investor: Marlin Ventures", "Reply yes or no")
	me.ask("yes", "Add note: done", "I read it back", "Met on Friday")
}

func TestChromiumShowsTheReturnPageInItsLanguage(t *testing.T) {
	t.Parallel()
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _ = web.WriteReturnPage(w) }))
	t.Cleanup(host.Close)
	browser := servers.Chromium(t)
	for accepted, want := range map[string]string{"it,de-AT": "de Noch ein Schritt", "en-GB,fr": "en One more step"} {
		_, err := chromedp.Call(browser, emulation.SetUserAgentOverride,
			emulation.SetUserAgentOverrideParams{UserAgent: "phone", AcceptLanguage: accepted})
		check(t, err)
		check(t, chromedp.Do(browser, chromedp.Navigate(host.URL+"?code=c0de&state=s"), chromedp.Click(chromedp.CSS("#copy"))))
		photograph(browser, t, "return "+want[:2])
		got := evaluate[string](browser, t,
			`document.documentElement.lang + " " + document.querySelector("#approved:not([hidden]) h1").textContent`)
		if copied := servers.Clipboard(browser, t); got != want || !strings.Contains(copied, `"code":"c0de"`) {
			t.Errorf("for %s, the page says %q and copies %q", accepted, got, copied)
		}
	}
}

// consent opens a link to the sample server and allows access.
func consent(browser context.Context, t *testing.T, link string) {
	t.Helper()
	check(t, chromedp.Do(browser, chromedp.Navigate(link), chromedp.WaitVisible(chromedp.CSS("#allow"))))
	photograph(browser, t, "consent")
	check(t, chromedp.Do(browser, chromedp.Click(chromedp.CSS("#allow"))))
}

// photograph saves a screenshot of a page, which must fit the phone's width.
func photograph(browser context.Context, t *testing.T, name string) {
	t.Helper()
	servers.Screenshot(browser, t, name)
	if excess := evaluate[int](browser, t, `document.documentElement.scrollWidth - screen.width`); excess != 0 {
		t.Errorf("the %s page differs from the screen's width by %d px", name, excess)
	}
}

func evaluate[T any](browser context.Context, t *testing.T, expression string) T {
	t.Helper()
	value, err := chromedp.Run(browser, chromedp.Evaluate[T](expression))
	check(t, err)
	return value
}

// terminal is someone who types at the bot's console.
type terminal struct {
	t *testing.T
	*console
}

func (c terminal) Say(text string) {
	_, err := fmt.Fprintln(c.input, text)
	check(c.t, err)
}

// Next reads up to an empty line. Those within a reply are indented, so they are not empty.
func (c terminal) Next(ctx context.Context) (channeltest.Delivery, error) {
	var lines []string
	for {
		line, err := c.output.Next(ctx)
		if err != nil || line == "" {
			return channeltest.Delivery{Text: strings.Join(lines, "\n")}, err
		}
		lines = append(lines, line)
	}
}
