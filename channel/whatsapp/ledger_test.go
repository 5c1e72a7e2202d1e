package whatsapp

import (
	"bytes"
	"testing"
	"time"

	"valet/channel/channeltest"
	"valet/channel/whatsapp/whatsapptest"
)

// resume starts a new process whose timed work comes round every few milliseconds.
func (r *rig) resume() {
	r.stop()
	r.replace(r.options)
	r.timing.resend = 10 * time.Millisecond
	r.start(nil)
}

func (r *rig) unconfirmed() int {
	all, err := r.options.Records.All(r.Context(), unconfirmedKind)
	r.check(err)
	return len(all)
}

func TestAnUndeliveredReplyIsSentAgainAfterARestart(t *testing.T) {
	r := paired(t)
	hello := r.hear(r.alice.Say("hello"))
	r.check(r.answer(hello, channeltest.Reply("delivered")))
	delivered := r.reads(r.alice, "delivered")
	r.await(r.server.WaitAcknowledged)
	r.alice.SetFault(whatsapptest.Lossy)
	r.check(r.answer(hello, channeltest.Reply("lost at first")))
	r.check(r.answer(hello, channeltest.Reply("lost as well")))
	if bytes.Contains(r.onDisk(), []byte("lost at first")) {
		t.Error("the reply waits unsealed")
	}

	r.alice.SetFault(whatsapptest.NoFault)
	time.Sleep(10 * time.Millisecond) // So that both are due at the first look.
	r.resume()
	r.reads(r.alice, "lost at first")
	r.reads(r.alice, "lost as well")
	r.eventually(func() bool { return r.unconfirmed() == 0 })
	if copies := r.alice.Copies(delivered.ID); copies != 1 {
		t.Errorf("the confirmed reply went out %d times", copies)
	}
}

func TestResendingIsBoundedAcrossRestarts(t *testing.T) {
	r := paired(t)
	r.alice.SetFault(whatsapptest.Lossy)
	r.check(r.answer(r.hear(r.alice.Say("hello")), channeltest.Reply("never arrives")))
	r.resume()
	r.eventually(func() bool { return r.alice.FaultsMet() == 1+maxResends })
	r.resume()
	r.awaitLink()
	r.hear(r.alice.Say("anything?"))
	r.check(r.online.Load().resendUnconfirmed())
	if sends := r.alice.FaultsMet(); sends != 1+maxResends {
		t.Errorf("sent %d times", sends)
	}
}

func TestAResendNeverReachesANumbersNewHolder(t *testing.T) {
	r := paired(t)
	r.alice.SetFault(whatsapptest.Lossy)
	r.check(r.answer(r.hear(r.alice.Say("hello")), channeltest.Reply("private")))
	r.alice.SetFault(whatsapptest.NoFault)
	r.alice.Reinstall()
	r.resume()
	r.eventually(func() bool { return r.unconfirmed() == 0 })
	r.check(r.answer(r.hear(r.alice.Say("who is this?")), channeltest.Reply("welcome")))
	r.reads(r.alice, "welcome")
}
