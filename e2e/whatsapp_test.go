package e2e

import (
	"context"
	"testing"

	"valet/channel"
	"valet/channel/channeltest"
	"valet/channel/whatsapp/whatsapptest"
	"valet/demo/demotest"
)

const (
	botNumber   = "+15550100000"
	aliceNumber = "+15550100001"
)

// phone is a person's WhatsApp.
type phone struct {
	t *testing.T
	*whatsapptest.Person
}

func (p phone) sent(_ string, err error) {
	p.t.Helper()
	check(p.t, err)
}

func (p phone) Say(text string) { p.sent(p.Person.Say(text)) }

func (p phone) SendFile(file channel.File, caption string) {
	p.sent(p.Person.SendFile(whatsapptest.File(file), caption))
}

func (p phone) Next(ctx context.Context) (channeltest.Delivery, error) {
	got, err := p.Person.Next(ctx)
	return channeltest.Delivery{ID: got.ID, Text: got.Text, File: (*channel.File)(got.File)}, err
}

func startWhatsApp(t *testing.T) *whatsapptest.Server {
	network := whatsapptest.NewServer()
	t.Cleanup(network.Close)
	return network
}

// onWhatsApp runs a daemon that is linked by a pairing code and allows Alice. It returns her phone, and its owner's.
func onWhatsApp(t *testing.T, settings string) (alice, owner phone) {
	t.Helper()
	network := startWhatsApp(t)
	alice = phone{t, network.AddPerson("Alice", aliceNumber)}
	daemon := install(t, settings+"whatsapp: {phone: '"+botNumber+"'}\naccess: {allow: '"+aliceNumber+"'}").serve(network.Address())
	code, err := daemon.PairingCode(patient(t))
	check(t, err)
	check(t, network.EnterCode(patient(t), code))
	check(t, network.WaitOnline(patient(t)))
	return alice, phone{t, network.Owner}
}

func TestSelfChatReadsOnlyWhatIsMeantForTheBot(t *testing.T) {
	t.Parallel()
	crm := demotest.Start(t)
	_, owner := onWhatsApp(t, asRay(crm.URL()))
	me := meet(t, owner)

	me.Say("Buy milk")
	me.ask("Valet, hello", "Hello, I'm Valet")
	me.signIn(crm, "alice", "Connected to Ray as Alice")
	me.ask("/call add_note investor=Kestrel note=Hello", "Reply yes or no")
	me.Say("Buy eggs")
	me.Say("no")
	me.ask("Valet, yes", "Add note: done", "Note: Hello")
	me.Say("yes")
	me.ask("/status", "connected as Alice")
	me.heardNothing()
	wantRuns(t, crm, "add_note", 1)
}

func TestReinstallLocksUntilTheSameAccountSignsIn(t *testing.T) {
	t.Parallel()
	crm := demotest.Start(t)
	handset, _ := onWhatsApp(t, asRay(crm.URL()))
	alice := meet(t, handset)
	alice.signIn(crm, "alice", "Connected to Ray as Alice")
	alice.ask("/every day 8:00 /call list_notes", "time zone")
	alice.ask("London", "Scheduled every day at 08:00")

	handset.Reinstall()
	alice.ask("/every", "new security code", "I locked")
	alice.hear("You have no schedules")
	alice.ask("/status", "not connected")

	alice.signIn(crm, "alice", "Connected to Ray as Alice")
	alice.hear("unlocked")
	alice.ask("/every", "every day at 08:00")
	alice.ask("/call list_notes", "Notes: none")
}
