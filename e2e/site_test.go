//go:build integration

package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"valet/e2e/rig"
	"valet/e2e/servers"
)

// site is what an admin who follows the manual hosts, and a phone's browser that reaches it.
type site struct {
	t       *testing.T
	browser context.Context
	logged  func() string // By the proxy.

	returnPage, publicURL string // The bot's settings for each route.
}

// hostAsInTheManual runs the manual's Caddyfile, with no change but the bot's port.
// The static page is served by the same Caddy, under the address that the manual gives it.
func hostAsInTheManual(t *testing.T) *site {
	t.Helper()
	executable, err := rig.Build(rig.Bot)
	check(t, err)
	page, err := exec.CommandContext(t.Context(), executable, "return-page").Output()
	check(t, err)
	files := t.TempDir()
	check(t, os.WriteFile(filepath.Join(files, "return.html"), page, 0o600))

	proxy, port := freeAddress(t), strings.NewReplacer("127.0.0.1:8480", freeAddress(t))
	sites := port.Replace(fromTheManual(t, "admin.md", "reverse_proxy")) + "example.com {\n\tfile_server\n}\n"
	return &site{
		t:          t,
		logged:     servers.Caddy(t, proxy, files, sites, "bot.example.com", "example.com"),
		browser:    servers.ChromiumVia(t, proxy),
		returnPage: fromTheManual(t, "sign-in.md", "return_page:"),
		publicURL:  port.Replace(fromTheManual(t, "admin.md", "public_url:")),
	}
}

// fromTheManual returns the first code block of a page that mentions word.
func fromTheManual(t *testing.T, page, word string) string {
	t.Helper()
	text, err := os.ReadFile("../docs/" + page)
	check(t, err)
	for _, block := range regexp.MustCompile("(?s)```\\w*\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
		if strings.Contains(block[1], word) {
			return block[1]
		}
	}
	t.Fatalf("%s has no example with %q", page, word)
	return ""
}

func (in *installation) addSettings(settings string) {
	in.t.Helper()
	written, err := os.ReadFile(in.config)
	check(in.t, err)
	check(in.t, os.WriteFile(in.config, append(written, settings...), 0o600))
}

// approve goes through oidc-provider's own forms. It asks for a login only the first time.
func (s *site) approve(link, person string) {
	s.t.Helper()
	submit := chromedp.Click(chromedp.CSS("button[type=submit]"))
	check(s.t, chromedp.Do(s.browser, chromedp.Navigate(link), chromedp.WaitVisible(chromedp.CSS("form"))))
	if evaluate[bool](s.browser, s.t, `!!document.querySelector('[name=login]')`) {
		check(s.t, chromedp.Do(s.browser,
			chromedp.SendKeys(chromedp.CSS("[name=login]"), person),
			chromedp.SendKeys(chromedp.CSS("[name=password]"), "unchecked"),
			submit))
	}
	check(s.t, chromedp.Do(s.browser, chromedp.WaitReady(chromedp.CSS("[value=consent]")), submit))
}

// copy taps the copy button of the page that a sign-in has ended on, and returns the clipboard.
func (s *site) copy(name string) string {
	s.t.Helper()
	check(s.t, chromedp.Do(s.browser, chromedp.WaitVisible(chromedp.CSS("#copy"))))
	if address := evaluate[string](s.browser, s.t, `location.href`); !strings.HasPrefix(address, "https://") {
		s.t.Fatalf("the sign-in ended at %s", address)
	}
	photograph(s.browser, s.t, name)
	check(s.t, chromedp.Do(s.browser, chromedp.Click(chromedp.CSS("#copy"))))
	eventually(s.t, "the page to copy", func() bool {
		return evaluate[bool](s.browser, s.t, `document.getElementById('status').textContent.startsWith('Copied')`)
	})
	return servers.Clipboard(s.browser, s.t)
}

// reloadInVain reloads the callback page, whose address holds a code, while the bot is down.
func (s *site) reloadInVain() {
	s.t.Helper()
	check(s.t, chromedp.Do(s.browser, chromedp.Reload()))
	shown := evaluate[string](s.browser, s.t, `document.body.innerText`)
	if !strings.Contains(shown, "Reload this page") {
		s.t.Errorf("while the bot is down, the proxy shows %q", shown)
	}
}
