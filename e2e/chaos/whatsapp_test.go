package main

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"valet/channel/whatsapp/whatsapptest"
	"valet/demo/demotest"
	"valet/e2e/rig"
)

// linkedBot is a daemon on SQLite that is linked to a stand-in WhatsApp, and someone who writes to it.
type linkedBot struct {
	*testing.T
	ctx      context.Context
	dir      string
	files    replicaFiles
	whatsapp *whatsapptest.Server
	alice    *whatsapptest.Person
}

func (b *linkedBot) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *linkedBot) start(flags ...string) *rig.Confined {
	b.Helper()
	daemon, err := rig.Serve(b.files.config, b.whatsapp.Address(), b.files.log, flags...)
	b.must(err)
	b.Cleanup(daemon.Kill)
	return daemon
}

// say returns the replies that come before one with the wanted words, and that one.
func (b *linkedBot) say(text, wanted string) (earlier []string, reply string) {
	b.Helper()
	_, err := b.alice.Say(text)
	b.must(err)
	for {
		delivery, err := b.alice.Next(b.ctx)
		b.must(err)
		if says(delivery.Text, wanted) {
			return earlier, delivery.Text
		}
		earlier = append(earlier, delivery.Text)
	}
}

func newLinkedBot(t *testing.T, server *demotest.Server) (*linkedBot, *rig.Confined) {
	_, err := rig.Build(rig.ConfinedBot) // Before the clock starts.
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	b := &linkedBot{T: t, ctx: ctx, dir: t.TempDir(), whatsapp: whatsapptest.NewServer()}
	t.Cleanup(b.whatsapp.Close)
	b.must(err)
	b.alice = b.whatsapp.AddPerson("Alice", "+15550100001")
	b.files, err = newReplicaFiles(b.dir, 0, fmt.Sprintf("%sservers: {sample: %s}", whatsappSettings, server.Settings()))
	b.must(err)
	t.Cleanup(func() { b.files.log.Close() })
	daemon := b.start()
	b.must(link(ctx, daemon, b.whatsapp))
	return b, daemon
}

// The message is a sign-in response: lost, it signs nobody in, and run twice, it is refused the second time.
func TestKillInsideTheWhatsAppHandler(t *testing.T) {
	for _, moment := range []string{"store", "ack"} {
		t.Run("before the "+moment, func(t *testing.T) {
			t.Parallel()
			server := demotest.Start(t)
			b, daemon := newLinkedBot(t, server)
			_, invitation := b.say("/connect", wordsLink)
			response, err := server.Approve(signInLink.FindString(invitation), "alice")
			b.must(err)
			b.must(b.whatsapp.WaitAcknowledged(b.ctx))
			b.must(daemon.Stop())

			doomed, seen := b.start("-die-before", moment), sightings{}
			_, err = b.alice.Say(response)
			b.must(err)
			select {
			case <-doomed.Exited():
			case <-b.ctx.Done():
				t.Fatal("the daemon never reached that moment")
			}
			if err := doomed.Wait(); err == nil || !strings.Contains(err.Error(), "killed") {
				t.Fatalf("the daemon ended with %v, want SIGKILL", err)
			}
			if b.whatsapp.Unacknowledged() == 0 {
				t.Fatal("the message was acknowledged before the kill")
			}
			b.must(seen.lookInFolder(b.dir))

			daemon = b.start()
			answers, _ := b.say("/mark1", wordsMarker)
			b.must(b.whatsapp.WaitAcknowledged(b.ctx))
			daemon.Kill() // A clean stop would fold the WAL away.
			b.must(seen.lookInFolder(b.dir))

			if len(answers) != 1 {
				t.Fatalf("the answers are %q, want one", answers)
			}
			// Once stored, the response is exchanged at once, so the kill may cut that short. The answer then says so.
			cutShort := moment == "ack" && says(answers[0], "restarted in the middle") && says(answers[0], wordsLink)
			if !says(answers[0], wordsConnected) && !cutShort {
				t.Errorf("the answer is %q, want a sign-in", answers[0])
			}
			ledger := server.Ledger()
			if len(ledger.CodesExchangedTwice) > 0 {
				t.Error("the code was exchanged twice")
			}
			if found := seen.holding(ledger.Secrets); len(found) > 0 {
				t.Errorf("in the clear: %q", found)
			}
		})
	}
}
