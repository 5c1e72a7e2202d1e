//go:build integration

package servers

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
)

// Chromium starts a headless browser with a phone's screen, and returns its chromedp context. It
// resolves no name but localhost. chromedp turns the sandbox off for root, and for nobody else.
func Chromium(t testing.TB) context.Context {
	t.Helper()
	return startChromium(t, "")
}

// ChromiumVia is Chromium that reaches example.com and its subdomains at Caddy's address, and accepts its certificates.
func ChromiumVia(t testing.TB, caddy string) context.Context {
	t.Helper()
	return startChromium(t, "MAP *example.com "+caddy+", ")
}

func startChromium(t testing.TB, hostRules string) context.Context {
	t.Helper()
	path := findChromium(t)
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path),
		chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("ignore-certificate-errors", hostRules != ""),
		chromedp.Flag("host-resolver-rules", hostRules+"MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
	})...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)

	phone := chromedp.EmulateViewport(390, 844, chromedp.EmulateMobile, chromedp.EmulateTouch, chromedp.EmulateScale(2))
	if err := chromedp.Do(ctx, phone); err != nil {
		t.Fatal(err)
	}
	return ctx
}

func findChromium(t testing.TB) string {
	t.Helper()
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Fatal("Chromium is not on PATH: run `make setup`")
	return ""
}

// Screenshot saves the whole page as NAME.png among the test's artifacts, which `go test -artifacts` keeps.
func Screenshot(ctx context.Context, t testing.TB, name string) {
	t.Helper()
	const lossless = 100
	image, err := chromedp.Run(ctx, chromedp.FullScreenshot(lossless))
	if err == nil {
		err = os.WriteFile(filepath.Join(t.ArtifactDir(), name+".png"), image, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// Clipboard returns the text that a page has copied.
func Clipboard(ctx context.Context, t testing.TB) string {
	t.Helper()
	_, err := chromedp.CallBrowser(ctx, browser.SetPermission, browser.SetPermissionParams{
		Permission: &browser.PermissionDescriptor{Name: "clipboard-read"},
		Setting:    browser.PermissionSettingGranted,
	})
	if err != nil {
		t.Fatal(err)
	}
	text, err := chromedp.Run(ctx, chromedp.Evaluate[string]("navigator.clipboard.readText()", chromedp.EvalAwaitPromise))
	if err != nil {
		t.Fatal(err)
	}
	return text
}
