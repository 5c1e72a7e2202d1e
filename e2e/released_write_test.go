package e2e

import (
	"context"
	"encoding/json"
	"flag"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"valet/channel/channeltest"
	"valet/conversation/assistant/modeltest"
	"valet/demo"
	"valet/demo/demotest"
	"valet/e2e/rig"
)

var release = flag.String("release", "", "first write testdata/released/`NAME` with this checkout, which is being released")

const releasedSettings = `access: {allow: ["console:*", "` + aliceNumber + `"]}
whatsapp: {phone: "` + botNumber + `"}
model: {base_url: "` + releasedOrigin + `/v1", name: scripted, api_key: unused}
servers:
  ray: {preset: ray, url: "` + releasedOrigin + `/mcp/", tools: {allow_always: [add_note]}}
`

// author has this checkout's programs write a data folder that holds one of everything.
type author struct {
	*installation
	record releaseRecord
	crm    *demo.Server
	model  modeltest.Model
	bridge rig.Bridge
	chat   *rig.Chat
}

func writeRelease(t *testing.T, dir string) {
	a := &author{installation: install(t, releasedSettings), crm: releasedCRM()}
	a.record.Secrets = map[string]string{}
	listener, err := net.Listen("tcp", releasedHost)
	check(t, err)
	routes := http.NewServeMux()
	routes.Handle("/", a.crm)
	routes.Handle("/v1/", &a.model)
	server := &http.Server{Handler: routes}
	go func() { _ = server.Serve(listener) }() // It ends with Close.
	defer server.Close()

	a.useWhatsApp()
	a.useConsole()
	a.command("users", "allow", "console:gina", "--servers", "ray")
	a.command("users", "remove", "console:mallory")
	var invitation struct{ Code string }
	check(t, json.Unmarshal([]byte(a.command("users", "invite", "--json")), &invitation))
	a.record.Invitation, a.record.Written = invitation.Code, time.Now().UTC()
	a.command("backup", filepath.Join(a.dir, "backup.zip"))

	record, err := json.MarshalIndent(a.record, "", " ")
	check(t, err)
	check(t, os.MkdirAll(filepath.Join(dir, "data"), 0o755))
	check(t, os.WriteFile(filepath.Join(dir, "record.json"), append(record, '\n'), 0o644))
	for _, name := range []string{"config.yaml", "backup.zip", "data/valet.db", "data/whatsapp.db", "data/key"} {
		content, err := os.ReadFile(filepath.Join(a.dir, name))
		check(t, err)
		check(t, os.WriteFile(filepath.Join(dir, name), content, 0o644))
	}
}

// useWhatsApp pairs, and leaves Alice's question in the inbox. Its answer gets no further than the outbox.
func (a *author) useWhatsApp() {
	t, network := a.t, startWhatsApp(a.t)
	alice := meet(t, phone{t, network.AddPerson("Alice", aliceNumber)})
	daemon := a.serve(network.Address())
	code, err := daemon.PairingCode(patient(t))
	check(t, err)
	check(t, network.EnterCode(patient(t), code))
	check(t, network.WaitOnline(patient(t)))
	alice.ask("/status", "not connected")
	a.killDuring(daemon.Process, func() {
		alice.Say("Who are you?")
		check(t, network.WaitAcknowledged(patient(t)))
	})
	a.record.WhatsApp, err = network.Save()
	check(t, err)
}

func (a *author) useConsole() {
	t := a.t
	a.model.Script(modeltest.Say("An answer that waited in the outbox."))
	var err error
	a.chat, err = a.bridge.Start(a.config, a.log)
	check(t, err)
	t.Cleanup(a.chat.Kill)
	eventually(t, "the turn that was cut short", func() bool { return a.model.Remaining() == 0 })

	alice := a.signedIn("alice")
	alice.ask("/call add_note investor=Kestrel note=First", "always")
	alice.ask("always")
	alice.hear("done")
	alice.ask("/every day 8:00 /call list_notes", "time zone")
	alice.ask("Lisbon", "Scheduled")
	a.model.Script(modeltest.Call("search_investors", `{"query":"Kestrel"}`), modeltest.Say("Kestrel is a seed fund."))
	alice.ask("What kind of investor is Kestrel?", "seed fund")

	a.signedIn("bob").ask(`/call add_note investor=Kestrel note="Met on Friday"`, "Reply yes")
	a.signedIn("carol").ask("/call add_note investor=Kestrel", "What to remember")

	dave := a.signedIn("dave")
	a.model.Script(modeltest.Say(strings.Repeat("A line of a long answer, which is held for later.\n\n", 90) + "The last line."))
	dave.ask("Tell me everything.", "/more")

	erin := a.signedIn("erin")
	a.model.Script(modeltest.Call("add_note", `{"investor":"Kestrel","note":"Proposed by the model"}`))
	erin.ask("Note that down.", "Reply yes")

	a.record.Link = anyLink.FindString(a.person("frank", "").ask("/call search_investors query=Kestrel", "15 minutes").Text)

	heidi := a.signedIn("heidi")
	heidi.ask("/every monday 9:30 /call list_notes", "time zone")
	heidi.ask("London", "Scheduled")
	a.person("heidi", "second phone").ask("/status", "new security code")

	a.person("mallory", "").ask("/help")
	a.killDuring(a.chat.Process, func() { a.person("ivan", "").Say("A question that waited in the inbox?") })
}

// killDuring kills a bot while its model works on what say sends.
func (a *author) killDuring(bot *rig.Process, say func()) {
	a.model.Script(func(modeltest.Request) modeltest.Response {
		<-bot.Exited()
		return modeltest.Response{}
	})
	say()
	eventually(a.t, "the model to be asked", func() bool { return a.model.Remaining() == 0 })
	bot.Kill()
}

func (a *author) signedIn(name string) *person {
	p, issued := a.person(name, "first phone"), len(a.crm.Ledger().Secrets)
	response, err := demotest.Approve(p.connect(), name)
	check(a.t, err)
	p.ask(response, "Connected to Ray")
	for _, secret := range a.crm.Ledger().Secrets[issued:] {
		a.record.Secrets[secret] = name
	}
	return p
}

func (a *author) person(name, identity string) *person {
	return meet(a.t, bridged{a, rig.Message{From: name, Identity: identity}})
}

// bridged is someone who writes through the author's bridge.
type bridged struct {
	*author
	sender rig.Message
}

func (b bridged) Say(text string) {
	b.sender.Text = text
	check(b.t, b.chat.Send(patient(b.t), b.sender))
}

func (b bridged) Next(ctx context.Context) (channeltest.Delivery, error) {
	reply, err := b.bridge.Next(ctx, b.sender.From)
	return channeltest.Delivery{ID: reply.ID, Text: reply.Text}, err
}

// command runs one of the admin's commands, and returns what it printed.
func (in *installation) command(arguments ...string) string {
	in.t.Helper()
	executable, err := rig.Build(rig.Bot)
	check(in.t, err)
	printed, err := exec.CommandContext(in.t.Context(), executable, append(arguments, "--config", in.config)...).CombinedOutput()
	if err != nil {
		in.t.Fatalf("bot %s: %v\n%s", strings.Join(arguments, " "), err, printed)
	}
	return string(printed)
}
