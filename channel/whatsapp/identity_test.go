package whatsapp

import (
	"errors"
	"testing"
	"time"

	"valet/channel"
	"valet/channel/channeltest"
	"valet/channel/whatsapp/whatsapptest"
)

func TestANewLaptopIsNotANewIdentity(t *testing.T) {
	r := paired(t)
	phone := r.hear(r.alice.Say("from the phone"))
	r.alice.LinkLaptop()
	if laptop := r.hear(r.alice.Say("from the laptop")); laptop.Identity != phone.Identity || laptop.From != phone.From {
		t.Errorf("the phone is %+v and the laptop %+v", phone, laptop)
	}
	r.check(r.answer(phone, channeltest.Reply("to both")))
	if copies := r.alice.Copies(r.reads(r.alice, "to both").ID); copies != 2 {
		t.Errorf("%d devices read the reply", copies)
	}
}

func TestANumbersNewHolderGetsNothingOfTheLast(t *testing.T) {
	for name, takeOver := range map[string]func(*rig, channel.Message){
		"writes from the phone": func(r *rig, _ channel.Message) { r.hear(r.alice.Say("who is this?")) },
		"writes from a laptop": func(r *rig, _ channel.Message) {
			r.alice.LinkLaptop()
			r.hear(r.alice.Say("who is this?"))
		},
		"links a laptop in silence": func(r *rig, _ channel.Message) { r.alice.LinkLaptop() },
		"asks for an unreadable reply again": func(r *rig, old channel.Message) {
			r.check(r.answer(old, channeltest.Reply("private, under the old keys")))
			r.await(r.server.WaitAcknowledged)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := paired(t)
			old := r.hear(r.alice.Say("hello"))
			r.alice.Reinstall()
			takeOver(r, old)
			if err := r.answer(old, channeltest.Reply("private")); !errors.Is(err, channel.ErrIdentityChanged) {
				t.Errorf("Send gave %v", err)
			}
			current := r.hear(r.alice.Say("hello again"))
			if current.Identity == old.Identity {
				t.Error("the identity is unchanged")
			}
			r.check(r.answer(current, channeltest.Reply("welcome")))
			r.reads(r.alice, "welcome")
		})
	}
}

func TestAReplayedMessageKeepsItsSendersIdentity(t *testing.T) {
	r := paired(t)
	r.restart(refuse)
	old := r.hear(r.alice.Say("before"))
	r.stop()
	r.alice.Reinstall()
	after := r.sent(r.alice.Say("after"))
	r.restart(nil)
	if r.hear(old.ID, nil).Identity != old.Identity || r.hear(after, nil).Identity == old.Identity {
		t.Error("a message took another's identity")
	}
}

func TestAnAccountWithoutKeysHoldsUpNobodyElse(t *testing.T) {
	for _, fault := range []whatsapptest.Fault{whatsapptest.NoKeys, whatsapptest.SlowKeys} {
		r := newRig(t)
		r.timing.send, r.timing.maxStall, r.timing.retry = 2*time.Second, 50*time.Millisecond, 100*time.Millisecond
		r.start(nil)
		r.scan()
		r.alice.LinkLaptop()
		r.alice.SetFault(fault)
		waiting := r.sent(r.alice.Say("cannot be vouched for"))
		r.hear(r.server.AddPerson("Bob", "+15550100002").Say("hello"))
		r.alice.SetFault(whatsapptest.NoFault)
		r.hear(waiting, nil) // On the same connection.
	}
}
