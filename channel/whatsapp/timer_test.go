package whatsapp

import (
	"testing"
	"time"

	"go.mau.fi/whatsmeow/proto/waE2E"

	"valet/channel"
	"valet/channel/channeltest"
	"valet/channel/whatsapp/whatsapptest"
)

func TestRepliesCarryTheChatsDisappearingTimer(t *testing.T) {
	r := paired(t)
	alice := r.hear(r.alice.Say("hello"))
	lasts := func(after string, want time.Duration) {
		t.Helper()
		r.await(r.server.WaitAcknowledged)
		for _, mime := range []string{"", "image/png", "audio/mpeg", "text/csv"} {
			reply := channeltest.Reply("")
			if reply.File = (&channel.File{MIME: mime, Data: []byte("x")}); mime == "" {
				reply = channeltest.Reply("hi")
			}
			r.check(r.answer(alice, reply))
			if got := channeltest.Await(t, r.alice.Next).Life; got != want {
				t.Errorf("after %s, a reply (%q) lasts %v, want %v", after, mime, got, want)
			}
		}
	}

	r.sent(r.alice.SetTimer(day))
	lasts("her setting", day)
	r.hear(r.alice.Say("again"))
	r.hear(r.alice.React("ABC", "👍"))
	r.hear(r.alice.SayInGroup("elsewhere"))
	r.hear(r.server.AddPerson("Bob", "+15550100002").Say("hello"))
	r.await(r.server.WaitAcknowledged)
	r.restart(nil)
	r.hear(r.alice.SendSticker())
	lasts("other messages and a restart", day)

	r.sent(r.server.Owner.Send(&waE2E.Message{ProtocolMessage: &waE2E.ProtocolMessage{
		Type: waE2E.ProtocolMessage_EPHEMERAL_SETTING.Enum(), EphemeralExpiration: new(uint32(60)),
	}}, whatsapptest.Envelope{Chat: r.alice.Number()[1:] + "@s.whatsapp.net"}))
	lasts("the owner's setting", time.Minute)
	r.hear(r.alice.Say("with her timer"))
	lasts("a message with a timer", day)
	r.sent(r.alice.SetTimer(0))
	lasts("turning it off", 0)
}
