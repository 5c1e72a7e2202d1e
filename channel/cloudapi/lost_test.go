package cloudapi

import (
	"testing"
	"testing/synctest"

	"valet/channel/channeltest"
)

// lose has Meta accept a reply, and then report that it failed with code.
func (r rig) lose(t *testing.T, code int) {
	t.Helper()
	r.alice.FailDeliveries(code)
	channeltest.Send(t, r, r.alice, channeltest.Reply("lost"))
	r.alice.FailDeliveries(0)
	synctest.Wait()
}

func TestALostReplyIsAdmittedOnceByAnyReplica(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		channeltest.Greet(t, r, r.alice)
		replica := r
		replica.Channel = New(r.options)
		for range 2 {
			r.lose(t, 131026)
			r.lose(t, 131026) // The notice is lost too.
			channeltest.Send(t, replica, r.alice, channeltest.Reply("next"))
			channeltest.Send(t, r, r.alice, channeltest.Reply("last"))
			r.wantAliceGets(t, lostNotice, "next", "last")
		}
	})
}

func TestANumbersNewHolderHearsOfNoLoss(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		channeltest.Greet(t, r, r.alice)
		r.lose(t, 137000)
		channeltest.Send(t, r, r.alice, channeltest.Reply("next"))
		r.wantAliceGets(t, "next")
	})
}

const lostNotice = "⚠️ WhatsApp could not deliver an earlier message from me. If you are missing an answer, ask again. " +
	"If it was about a change that you approved, first check whether that was made."
