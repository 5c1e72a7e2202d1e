//go:build integration

package e2e

import (
	"errors"
	"net/url"
	"strings"
	"testing"
	"time"

	"valet/channel/whatsapp/whatsapptest"
	"valet/e2e/rig"
	"valet/e2e/servers"
)

// Tokens are brief and the sweep frequent, so that a refresh falls due within a test.
const (
	tokenLifetime = 10 * time.Second
	briskSweep    = "refresh: {schedule: '@every 1s'}\n"
)

// The unmodified whatsmeow client, oidc-provider and the TypeScript MCP SDK, with jsQR for the phones' cameras,
// Chromium for their browser, and Caddy as the manual sets it up.
func TestTheWholeJob(t *testing.T) {
	t.Parallel()
	const note = "Kestrel will wire on Friday"
	notebook, network, site := servers.OIDC(t, tokenLifetime), startWhatsApp(t), hostAsInTheManual(t)
	handset := network.AddPerson("Alice", aliceNumber)
	handset.RequireToken()
	alice := meet(t, phone{t, handset})
	stranger := meet(t, phone{t, network.AddPerson("Mallory", "+15550100002")})
	in := install(t, briskSweep+"servers: {notes: '"+notebook.URL+"'}\n"+site.returnPage)

	daemon := in.serve(network.Address())
	network.RefreshOnScan()
	if err := network.Scan(scanAfter(t, daemon, "and scan this:")); !errors.Is(err, whatsapptest.ErrRefreshed) {
		t.Fatalf("the first scan gave %v", err)
	}
	check(t, network.Scan(scanAfter(t, daemon, "and scan this:(?s:.*)and scan this:")))
	check(t, network.WaitOnline(patient(t)))
	invitation := typedBy(t, scanAfter(t, daemon, "at its QR code:\n.*"))
	stranger.Say("/connect")
	alice.ask(invitation, "Welcome", "/connect notes")
	stranger.Say(invitation)

	site.approve(alice.connect("copy the sign-in response", "never ask for a password"), "alice")
	alice.ask(site.copy("return-page"), "Connected to Notes", "3 tools")
	alice.ask("/call whoami", "alice")
	alice.ask("/call add_note text=Never", "text: Never", "Reply yes or no")
	alice.ask("no", "nothing was written")
	alice.ask(`/call add_note text="`+note+`"`, note, "Reply yes or no")

	// The pairing, the sign-in and the open question all outlive the process, and the answer is sent while it is down.
	// Meanwhile the bot gains a public address.
	check(t, network.WaitAcknowledged(patient(t)))
	check(t, daemon.Stop())
	alice.Say("yes")
	in.addSettings(site.publicURL)
	daemon = in.serve(network.Address())
	alice.hear("Add note", note)

	awaitRefresh(t, notebook)
	if notes := alice.ask("/call list_notes").Text; strings.Count(notes, note) != 1 || strings.Contains(notes, "Never") {
		t.Error("want the approved note once, and no other")
	}

	// Frozen, the daemon leaves its write-ahead logs as a crash would, with a live grant in them.
	daemon.Pause()
	in.wantSealed(append(notebook.Secrets(t), note)...)
	daemon.Resume()

	disconnect(alice, notebook, 1)

	// A request waits for the next sign-in, which comes back through the proxy.
	site.approve(anyLink.FindString(alice.ask("/call list_notes", "short code", "pick up your request").Text), "alice")
	alice.ask(site.copy("callback"), "Connected to Notes", note)
	disconnect(alice, notebook, 2)

	check(t, daemon.Stop())
	site.reloadInVain()
	stranger.heardNothing()
	secrets := notebook.Secrets(t)
	in.wantSealed(append(secrets, note)...)
	for _, secret := range secrets {
		if strings.Contains(alice.heard.String(), secret) {
			t.Errorf("the bot wrote %q in the chat", secret)
		}
		if strings.Contains(site.logged(), secret) {
			t.Errorf("the proxy logged %q", secret)
		}
	}
}

func TestRayPresetOnFastMCP(t *testing.T) {
	t.Parallel()
	proxy := servers.FastMCP(t, tokenLifetime)
	handset, _ := onWhatsApp(t, briskSweep+asRay(proxy.URL))
	alice := meet(t, handset)

	response, err := proxy.Approve(alice.connect("Keycloak", "Copy sign-in response"), "alice")
	check(t, err)
	alice.ask(response, "Connected to Ray as Alice, for Heron Labs. 3 tools")
	alice.ask(`/call add_note investor=Kestrel note="Met on Friday"`, "as Alice, for Heron Labs", "Permissions: read, write")
	alice.ask("yes", "Add note: done", "note-1")
	awaitRefresh(t, proxy)
	alice.ask("/call list_notes", "Met on Friday")
	disconnect(alice, proxy, 1)
}

// scanAfter reads the QR code that the daemon draws below a line.
func scanAfter(t *testing.T, daemon *rig.Confined, line string) string {
	t.Helper()
	const wholeDrawing = `\n((?:█+\n)+(?:[█▀▄ ]+\n)+?▀+\n)`
	drawing, err := daemon.Printed(patient(t), line+wholeDrawing)
	check(t, err)
	return servers.ReadQR(t, drawing)
}

// typedBy returns what WhatsApp types into the chat with the bot when a wa.me link is opened.
func typedBy(t *testing.T, link string) string {
	t.Helper()
	address, err := url.Parse(link)
	check(t, err)
	if !strings.HasPrefix(link, "https://wa.me/"+botNumber[1:]+"?") {
		t.Fatalf("%s does not open the chat with the bot", link)
	}
	return address.Query().Get("text")
}

// awaitRefresh waits while nobody writes, so only the sweep can be the cause.
func awaitRefresh(t *testing.T, server *servers.Protected) {
	t.Helper()
	before := server.Counts(t).Refreshes
	eventually(t, "a background refresh", func() bool { return server.Counts(t).Refreshes > before })
}

// disconnect ends the connection, and checks each grant's whole life at the issuer.
func disconnect(alice *person, server *servers.Protected, signIns int) {
	alice.t.Helper()
	alice.ask("/disconnect", "my access is revoked")
	alice.ask("/status", "not connected")
	if counts := server.Counts(alice.t); counts.Exchanges != signIns || counts.Revocations != signIns || counts.Refusals != 0 {
		alice.t.Errorf("the issuer counts %+v, want %d exchanges and revocations, and no refusal", counts, signIns)
	}
}
