package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"valet/channel/whatsapp/whatsapptest"
	"valet/conversation/assistant/modeltest"
	"valet/daemon"
)

// What a released version stored must stay whole. When this fails, migrate the data: never write it again.
func TestReleasedDataOpensWhole(t *testing.T) {
	t.Parallel()
	const folder = "testdata/released"
	if *release != "" {
		writeRelease(t, filepath.Join(folder, *release))
	}
	versions, err := os.ReadDir(folder)
	check(t, err)
	for _, version := range versions {
		for name, story := range map[string]func(*upgraded){
			"conversations":          continueConversations,
			"pairing":                continuePairing,
			"rotated pairing":        rotatePairing,
			"backed-up pairing":      backUpPairing,
			"restored conversations": restoreConversations,
			"restored pairing":       restorePairing,
		} {
			t.Run(version.Name()+"/"+name, func(t *testing.T) {
				u := upgrade(t, filepath.Join(folder, version.Name()))
				u.model.Otherwise = modeltest.Say("A new answer.")
				story(u)
			})
		}
	}
}

func continueConversations(u *upgraded) {
	wantAdminRecords(u)
	u.chat()
	u.person("ivan").hear("A new answer")
	wantModelHeard(u, "A question that waited in the inbox?")
	wantAliceAsSheWas(u, u.person("alice"))

	u.person("bob").ask("yes", "done", "Met on Friday")
	u.person("carol").ask("From the form", "Kestrel", "From the form", "yes")
	u.person("dave").ask("/more", "The last line.")

	erin := u.person("erin")
	erin.ask("yes", "done", "Proposed by the model")
	erin.hear("A new answer")
	wantModelHeard(u, "Note that down.", "note-1")

	frank := u.person("frank")
	response, err := u.Approve(u.record.Link, "frank")
	check(u.t, err)
	frank.ask(response, "Connected to Ray as Frank", "Kestrel Capital")

	heidi := u.person("heidi") // Locked since her new phone. Her link uses the stored registration.
	heidi.signIn(u, "heidi", "Connected to Ray as Heidi")
	heidi.hear("unlocked")
	heidi.ask("/every", "Monday at 09:30")

	u.person("mallory").Say("/help")
	u.person("judy").ask(u.record.Invitation, "Welcome")
	u.person("mallory").heardNothing()
	for _, person := range []string{"alice", "bob", "erin"} {
		if runs := u.crm.Ledger().Count("add_note", person); runs != 1 {
			u.t.Errorf("add_note ran %d times for %s, want once", runs, person)
		}
	}
}

func wantAliceAsSheWas(u *upgraded, alice *person) {
	alice.ask("/call search_investors query=Kestrel", "Kestrel")
	u.crm.ExpireTokens("alice")
	alice.ask("/status", "connected as Alice")
	u.mu.Lock()
	if !slices.Equal(u.refreshed, []string{"alice"}) {
		u.t.Errorf("refreshed %q, want Alice's tokens, once", u.refreshed)
	}
	u.mu.Unlock()

	alice.ask("/every", "every day at 08:00", "Lisbon", "list_notes")
	alice.ask("And who else?", "A new answer")
	wantModelHeard(u, "What kind of investor is Kestrel?", "search_investors", "developer tools", "Kestrel is a seed fund.")
	alice.ask("/call add_note investor=Kestrel note=Unasked", "done", "Unasked")
}

// wantModelHeard checks the messages of the last request, leaving out the system prompt.
func wantModelHeard(u *upgraded, phrases ...string) {
	u.t.Helper()
	requests := u.model.Requests()
	var heard strings.Builder
	for _, message := range requests[len(requests)-1].Messages[1:] {
		heard.WriteString(message.Text() + "\n")
		for _, call := range message.ToolCalls {
			heard.WriteString(call.Function.Name + "\n")
		}
	}
	wantPhrases(u.t, heard.String(), phrases...)
}

func wantAdminRecords(u *upgraded) {
	wantPhrases(u.t, u.command("users", "list", "--json"),
		`"address":"console:gina","access":"allowed","servers":["ray"]`, `"address":"console:mallory","access":"removed"`)
	wantPhrases(u.t, u.command("audit", "--json", "--user", "console:alice"),
		`"tool":"add_note","origin":"command","approval":"user"`, `"tool":"search_investors","origin":"model"`)
}

func wantPhrases(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is missing from:\n%s", phrase, text)
		}
	}
}

// onWhatsApp runs the daemon against the network that it was paired with, and returns Alice there.
func (u *upgraded) onWhatsApp() *person {
	network := startWhatsApp(u.t)
	alice := meet(u.t, phone{u.t, network.AddPerson("Alice", aliceNumber)})
	check(u.t, network.Load(u.record.WhatsApp))
	u.run(daemon.Options{WhatsAppHTTP: whatsapptest.Confine(network.Address())})
	check(u.t, network.WaitOnline(patient(u.t)))
	u.t.Cleanup(func() {
		if network.AskedAgain() > 0 {
			u.t.Error("the old Signal session was lost")
		}
	})
	return alice
}

func continuePairing(u *upgraded) {
	alice := u.onWhatsApp()
	alice.ask("/status", "An answer that waited in the outbox.")
	alice.hear("not connected") // In the old Signal session, and with no word of a new security code.
	alice.heardNothing()
	if files, _ := filepath.Glob(filepath.Join(u.dir, "data", "whatsapp.db*")); files != nil {
		u.t.Errorf("the unsealed keys are still in %s", files)
	}
}

// rotatePairing changes the key before the pairing is sealed, and again after.
func rotatePairing(u *upgraded) {
	u.command("keys", "rotate")
	u.command("users", "list")
	u.command("keys", "rotate")
	continuePairing(u)
}

// backUpPairing takes the sealed pairing through today's backup.
func backUpPairing(u *upgraded) {
	u.command("users", "list")
	check(u.t, os.Remove(filepath.Join(u.dir, "backup.zip")))
	u.command("backup", filepath.Join(u.dir, "backup.zip"))
	restorePairing(u)
}

// restore puts the released backup in place of the data folder.
func (u *upgraded) restore() {
	data, key := filepath.Join(u.dir, "data"), filepath.Join(u.dir, "key")
	check(u.t, os.Rename(filepath.Join(data, "key"), key))
	check(u.t, os.RemoveAll(data))
	u.command("restore", filepath.Join(u.dir, "backup.zip"), "--key", key)
}

func restoreConversations(u *upgraded) {
	u.restore()
	wantAdminRecords(u)
	u.chat()
	u.person("ivan").ask("/status", "restored from a backup")
	wantAliceAsSheWas(u, u.person("alice"))
}

func restorePairing(u *upgraded) {
	u.restore()
	alice := u.onWhatsApp()
	alice.ask("/status", "restored from a backup")
	alice.hear("not connected")
}
