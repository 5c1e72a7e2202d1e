package whatsapp

import (
	"errors"
	"testing"
	"time"

	"valet/channel"
	"valet/channel/channeltest"
)

// refusedReply returns a try at a reply that WhatsApp has answered with 463.
func (r *rig) refusedReply() (try func() error) {
	r.alice.RequireToken()
	hello, reply := r.hear(r.alice.Say("hello")), channeltest.Reply("kept")
	try = func() error { return r.answer(hello, reply) }
	for range 3 {
		if err := try(); err == nil || errors.Is(err, channel.ErrUndeliverable) {
			r.Fatalf("the reply is not to be tried again: %v", err)
		}
	}
	if refusals := r.alice.FaultsMet(); refusals != 1 {
		r.Errorf("WhatsApp had to refuse it %d times", refusals)
	}
	return try
}

func TestA463IsAnAlertAndItsReplyGoesOutOnceThereIsAToken(t *testing.T) {
	for name, mend := range map[string]func(*rig){
		"their token": func(r *rig) { r.alice.GiveToken() },
		"a new salt":  func(r *rig) { r.check(r.server.SetSalt("salt")) },
	} {
		t.Run(name, func(t *testing.T) {
			r := paired(t)
			try := r.refusedReply()
			r.server.Drop()
			bob := r.server.AddPerson("Bob", "+15550100002")
			r.check(r.answer(r.hear(bob.Say("hello")), channeltest.Reply("hi")))
			r.eventually(func() bool { // Neither a new connection nor another chat ends the problem.
				problems := r.options.Health.Reports()
				return len(problems) == 1 && problems[0].Problem == problemRestricted && problems[0].Alert
			})

			mend(r)
			r.eventually(func() bool { return try() == nil })
			r.reads(r.alice, "kept")
			r.eventually(r.healthy)
		})
	}
}

func TestARefusedReplyIsTriedAgainWhenThePersonWritesOrALockIsLifted(t *testing.T) {
	r := paired(t)
	try := r.refusedReply()
	for i, change := range []func(){
		func() { r.hear(r.alice.Say("hello?")) },
		func() { r.server.TimeLock(time.Now().Add(time.Hour)); r.server.TimeLock(time.Time{}) },
	} {
		change()
		r.await(r.server.WaitAcknowledged)
		if first, second := try(), try(); first == nil || second == nil || r.alice.FaultsMet() != i+2 {
			t.Errorf("after change %d, WhatsApp had been asked %d times", i, r.alice.FaultsMet())
		}
	}
}

func TestATimeLockIsAnAlertUntilItEnds(t *testing.T) {
	r := paired(t)
	r.server.TimeLock(time.Date(2100, 3, 4, 5, 6, 0, 0, time.UTC))
	r.await(r.server.WaitAcknowledged)
	r.resume()
	r.check(r.answer(r.hear(r.alice.Say("hello")), channeltest.Reply("people with a token are still answered")))
	got := r.options.Health.Reports()
	if len(got) != 1 || got[0].Problem != problemTimeLock || !got[0].Alert || got[0].Detail != "until 4 Mar 05:06 UTC" {
		t.Errorf("after a restart, the problems are %+v", got)
	}
	r.server.TimeLock(time.Now().Add(time.Second))
	r.eventually(r.healthy)
}
