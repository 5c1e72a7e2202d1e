//go:build integration

package daemon_test

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"valet/channel/whatsapp/whatsapptest"
	"valet/demo/demotest"
	"valet/e2e/servers"
)

// open follows a link to a page through the sign-in.
func (o *observed) open(browser context.Context, path string) {
	o.Helper()
	o.check(chromedp.Do(browser, chromedp.Navigate(o.dashboard+path),
		chromedp.SendKeys(chromedp.CSS("#token"), "a-long-enough-token"),
		chromedp.Click(chromedp.CSS("#login")), chromedp.WaitVisible(chromedp.CSS("#logout"))))
}

// see waits, without reloading, for an element, and checks the page's words. A ! is before those that it must lack.
func (o *observed) see(browser context.Context, selector string, words ...string) {
	o.Helper()
	o.check(chromedp.Do(browser, chromedp.WaitVisible(chromedp.CSS(selector))))
	text, err := chromedp.Run(browser, chromedp.Evaluate[string](`document.body.innerText`))
	o.check(err)
	for _, word := range words {
		if unwanted, negated := strings.CutPrefix(word, "!"); strings.Contains(text, unwanted) == negated {
			o.Errorf("want %q in: %s", word, text)
		}
	}
}

func TestChromiumShowsAnOutage(t *testing.T) {
	network, crm := whatsapptest.NewServer(), demotest.Start(t)
	t.Cleanup(network.Close)
	hook, alerts := startHook(t)
	browser, dataDir := servers.Chromium(t), t.TempDir()
	yaml := fmt.Sprintf("alert_url: %s\naccess: {allow: 'whatsapp:*'}\nservers: {crm: %s}", hook.URL, crm.Settings())

	t.Run("it begins", func(t *testing.T) {
		o := startObservedIn(t, dataDir, network, yaml)
		o.pair(network)
		alice, bob := network.AddPerson("Alice", "+15550100001"), network.AddPerson("Bob", "+15550100002")
		for name, person := range map[string]*whatsapptest.Person{"alice": alice, "bob": bob} {
			response, err := demotest.Approve(regexp.MustCompile(`http://\S+`).FindString(o.ask(person, "/connect")), name)
			o.check(err)
			o.ask(person, response)
		}
		o.open(browser, "/")
		o.see(browser, "h1 .good", "No problems", "2 connected")

		crm.Close()
		for range 3 {
			o.ask(alice, "/call get_fundraising_context")
		}
		o.see(browser, "main .notice", "Needs attention", "is failing for its users", "bot doctor crm", "!2 connected")
		servers.Screenshot(browser, t, "outage")
		o.wantAlert(alerts, "server_failing")
		o.check(chromedp.Do(browser, chromedp.Click(chromedp.CSS(".columns a.name"))))
		o.see(browser, "#filters", "Any failure", "Alice +15550100001", "!Bob")
	})
	t.Run("a restart does not hide it", func(t *testing.T) {
		o := startObservedIn(t, dataDir, network, yaml)
		o.open(browser, "/")
		o.see(browser, "main .notice", "is failing for its users", "Errors\n3")
	})
}

func TestChromiumShowsWhatTroublesWhatsApp(t *testing.T) {
	network, browser, dataDir := whatsapptest.NewServer(), servers.Chromium(t), t.TempDir()
	t.Run("a ban", func(t *testing.T) {
		o := startObservedIn(t, dataDir, network, "")
		o.pair(network)
		o.open(browser, "/whatsapp")
		o.see(browser, "h1 .good", "Linked", "+15550100000")

		network.Ban(2 * time.Second)
		o.see(browser, "main .notice.bad", "needs attention", "banned the number", "Open WhatsApp on the phone")
		servers.Screenshot(browser, t, "ban")
		network.Relent()
		o.see(browser, "h1 .good", "!banned")
	})
	network.Close()
	t.Run("a restart with no network", func(t *testing.T) {
		o := startObservedIn(t, dataDir, network, "")
		o.open(browser, "/whatsapp")
		o.see(browser, "main .notice", "Linked, but", "+15550100000", "cannot be reached", "kept its link", "!Not linked")
		servers.Screenshot(browser, t, "no-network")
	})
}
