package whatsapp

import (
	"bytes"
	"errors"
	"image"
	"image/png"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.mau.fi/whatsmeow"

	"valet/channel"
	"valet/channel/channeltest"
	"valet/channel/whatsapp/whatsapptest"
)

func TestALongReplyShowsOnceAndAsksOnItsLastPart(t *testing.T) {
	r := paired(t)
	hello := r.hear(r.alice.Say("hello"))
	r.Typing(t.Context(), channel.Recipient{Address: hello.From})
	r.await(r.alice.WaitTyping)

	start := strings.Repeat("x", maxText)
	reply := channeltest.Reply(start + "Sure?")
	r.check(r.answer(hello, reply))
	r.check(r.answer(hello, reply))
	r.check(r.answer(hello, channeltest.Reply("next")))
	first, last := r.reads(r.alice, start), r.reads(r.alice, "Sure?")
	if !regexp.MustCompile(`^(3EB0[0-9A-F]{18}){2}$`).MatchString(first.ID + last.ID) {
		t.Errorf("the ids %s and %s are not like WhatsApp Web's", first.ID, last.ID)
	}
	if r.hear(r.alice.React(first.ID, "👍")).Question == reply.ID || r.hear(r.alice.React(last.ID, "👍")).Question != reply.ID {
		t.Error("the question does not stand on the last part alone")
	}
	r.reads(r.alice, "next")
}

func TestSendSaysWhenNothingWasDelivered(t *testing.T) {
	r := paired(t)
	alice := channel.Message{From: r.alice.Address()}
	r.alice.SetFault(whatsapptest.NoKeys)
	if err := r.answer(alice, channeltest.Reply("hi")); !errors.Is(err, errUnreached) {
		t.Errorf("without keys: %v", err)
	}
	for _, address := range []string{"120363000000000001@g.us", "999@lid"} {
		if err := r.answer(channel.Message{From: address}, channeltest.Reply("hi")); !errors.Is(err, channel.ErrUndeliverable) {
			t.Errorf("to %s: %v", address, err)
		}
	}
	r.alice.SetFault(whatsapptest.Stalled)
	r.timing.send = 50 * time.Millisecond
	if err := r.answer(alice, channeltest.Reply("hi")); !errors.Is(err, whatsmeow.ErrMessageTimedOut) {
		t.Errorf("without the server's answer: %v", err)
	}
}

func TestTheSamePersonMayAskForAReplyAgain(t *testing.T) {
	r := paired(t)
	hello := r.hear(r.alice.Say("hello"))
	r.alice.SetFault(whatsapptest.Garbled)
	r.check(r.answer(hello, channeltest.Reply("second time lucky")))
	r.reads(r.alice, "second time lucky")
}

func TestAStalledChatHoldsUpNobodyElse(t *testing.T) {
	for name, fault := range map[string]whatsapptest.Fault{
		"acknowledgement": whatsapptest.Stalled, "keys": whatsapptest.SlowKeys, "devices": whatsapptest.SlowDevices,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.timing.send, r.timing.maxStall = time.Hour, 200*time.Millisecond
			r.start(nil)
			r.scan()
			bob := r.server.AddPerson("Bob", "+15550100002")
			r.alice.SetFault(fault)
			stalled := make(chan error, 1)
			go func() { stalled <- r.answer(channel.Message{From: r.alice.Address()}, channeltest.Reply("stuck")) }()
			r.await(r.alice.WaitFault)

			r.check(r.answer(r.hear(bob.Say("hello")), channeltest.Reply("at once")))
			r.reads(bob, "at once")
			r.stop()
			if err := <-stalled; err == nil || errors.Is(err, channel.ErrUndeliverable) {
				t.Errorf("the stalled reply is not to be tried again: %v", err)
			}
		})
	}
}

func TestAReplyReachesALaptopThatWasLinkedUnannounced(t *testing.T) {
	r := paired(t)
	hello := r.hear(r.alice.Say("hello"))
	r.check(r.answer(hello, channeltest.Reply("to the phone")))
	r.reads(r.alice, "to the phone")
	r.alice.LinkLaptop()
	r.check(r.answer(hello, channeltest.Reply("to both")))
	if copies := r.alice.Copies(r.reads(r.alice, "to both").ID); copies != 3 {
		t.Errorf("%d copies were read, want the phone's two and the laptop's", copies)
	}
}

func TestAPhotoCarriesItsSizeAndCanBeReported(t *testing.T) {
	r := paired(t)
	var photo bytes.Buffer
	r.check(png.Encode(&photo, image.NewGray(image.Rect(0, 0, 30, 20))))
	reply := channeltest.Reply("a chart")
	reply.File = &channel.File{MIME: "image/png", Data: photo.Bytes()}
	r.check(r.answer(r.hear(r.alice.Say("hello")), reply))
	got := r.reads(r.alice, "a chart").Message
	if shown := got.GetImageMessage(); shown.GetWidth() != 30 || shown.GetHeight() != 20 {
		t.Errorf("the photo is %d by %d", shown.GetWidth(), shown.GetHeight())
	}
	if got.GetMessageContextInfo().GetMessageSecret() == nil {
		t.Error("the message has no secret, from which its reporting token comes")
	}
}

func TestSendingWhileReceiving(t *testing.T) { crossTalk(paired(t)) }

// crossTalk has both sides advance one session at once, and requires each message to be read at the first try.
func crossTalk(r *rig) {
	const count = 60
	hello := r.hear(r.alice.Say("hello"))
	failed := make(chan error, 1)
	go func() {
		var err error
		for i := 0; i < count && err == nil; i++ {
			err = r.answer(hello, channeltest.Reply(strconv.Itoa(i)))
		}
		failed <- err
	}()
	for i := range count {
		r.hear(r.alice.Say(strconv.Itoa(i)))
	}
	r.check(<-failed)
	for i := range count {
		r.reads(r.alice, strconv.Itoa(i))
	}
	if retries := r.alice.Retries(); retries > 0 {
		r.Errorf("the phone asked again for %d replies", retries)
	}
}

func BenchmarkEcho(b *testing.B) {
	r := paired(b)
	for b.Loop() {
		r.check(r.answer(r.hear(r.alice.Say("ping")), channeltest.Reply("pong")))
		r.reads(r.alice, "pong")
	}
}
