//go:build integration

package web_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"valet/daemon/web"
	"valet/e2e/servers"
)

// Run with -artifacts to keep the screenshots.
func TestAPhoneCompletesTheCallbackRoute(t *testing.T) {
	host := httptest.NewUnstartedServer(nil)
	s := newSite(t, "http://"+host.Listener.Addr().String())
	host.Config.Handler = s
	host.Start()
	defer host.Close()

	ctx := servers.Chromium(t)
	run(ctx, t, chromedp.Steps(chromedp.EmulateViewport(360, 740, chromedp.EmulateScale(2), chromedp.EmulateMobile),
		chromedp.Navigate(s.link), chromedp.Click(chromedp.CSS("#allow")), chromedp.WaitVisible(chromedp.CSS("#chat")), chromedp.Reload()))
	for scheme, want := range map[string]string{"light": "rgb(243, 245, 244)", "dark": "rgb(14, 20, 18)"} {
		media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}
		if _, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, media); err != nil {
			t.Fatal(err)
		}
		background := run(ctx, t, chromedp.Evaluate[string](`getComputedStyle(document.body).backgroundColor`))
		width := run(ctx, t, chromedp.Evaluate[int](`document.documentElement.scrollWidth`))
		if background != want || width != 360 {
			t.Errorf("%s: background %s, width %d", scheme, background, width)
		}
		servers.Screenshot(ctx, t, scheme)
	}
	s.expectSignedIn(t, tapCopy(ctx, t))
	run(ctx, t, chromedp.Reload())
	servers.Screenshot(ctx, t, "used")
}

func TestTheStaticPageInAPhonesBrowser(t *testing.T) {
	var requests atomic.Int32
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		_ = web.WriteReturnPage(w)
	}))
	defer host.Close()
	ctx, page := servers.Chromium(t), host.URL+"/return.html"
	expect := func(name string, shown ...string) {
		t.Helper()
		servers.Screenshot(ctx, t, name)
		text := run(ctx, t, chromedp.Evaluate[string](`document.body.innerText`))
		for _, part := range shown {
			if !strings.Contains(text, part) {
				t.Errorf("%s: the page lacks %q:\n%s", name, part, text)
			}
		}
		if address := run(ctx, t, chromedp.Evaluate[string](`location.href`)); address != page {
			t.Errorf("%s: the address bar shows %s", name, address)
		}
	}

	run(ctx, t, chromedp.Navigate(page))
	expect("empty", "Nothing to copy")
	run(ctx, t, chromedp.Navigate(page+"?error=access_denied&error_description=Ask+%3Cb%3Eyour+admin&state=s"))
	expect("declined", "Nothing was connected", "Ask <b>your admin", "Copy sign-in response")

	code := "4/a+b" + strings.Repeat("x", 1500)
	run(ctx, t, chromedp.Navigate(page+"?code="+code+"&state=s&iss=https%3A%2F%2Fas.test&other=dropped"))
	expect("approved", "straight away", "Did someone else send you")
	run(ctx, t, chromedp.Reload())
	want := `{"code":"` + code + `","state":"s","iss":"https://as.test","redirect_uri":"` + page + `"}`
	if got := tapCopy(ctx, t); got != want {
		t.Errorf("after a reload it copies %s", got)
	}

	// Where the clipboard API is missing, the button still copies.
	run(ctx, t, chromedp.Navigate(page+"?code=another"))
	run(ctx, t, chromedp.Evaluate[bool](`navigator.clipboard.writeText = undefined, true`))
	if got := tapCopy(ctx, t); !strings.HasPrefix(got, `{"code":"another"`) {
		t.Errorf("without the API it copies %s", got)
	}

	sent := run(ctx, t, chromedp.Evaluate[bool](`fetch('/').then(() => true, () => false)`, chromedp.EvalAwaitPromise))
	if loads := int32(5); sent || requests.Load() != loads {
		t.Errorf("%d loads made %d requests, and a script may send: %t", loads, requests.Load(), sent)
	}

	spanish := emulation.SetUserAgentOverrideParams{UserAgent: "Phone", AcceptLanguage: "eu,es-MX,en"}
	if _, err := chromedp.Call(ctx, emulation.SetUserAgentOverride, spanish); err != nil {
		t.Fatal(err)
	}
	run(ctx, t, chromedp.Navigate(page+"?code=otro"))
	expect("spanish", "Copiar la respuesta de inicio de sesión")
}

func tapCopy(ctx context.Context, t *testing.T) (clipboard string) {
	t.Helper()
	run(ctx, t, chromedp.Click(chromedp.CSS("#copy")))
	for !strings.HasPrefix(run(ctx, t, chromedp.Text(chromedp.CSS("#status"))), "Copied") { // Until ctx ends.
		time.Sleep(10 * time.Millisecond)
	}
	return servers.Clipboard(ctx, t)
}

func run[T any](ctx context.Context, t *testing.T, action chromedp.Action[T]) T {
	t.Helper()
	value, err := chromedp.Run(ctx, action)
	if err != nil {
		t.Fatal(err)
	}
	return value
}
