package whatsapp

import (
	"testing"

	"valet/channel/channeltest"
)

func TestAReplyCarriesTheTokenFromTheFirstSync(t *testing.T) {
	r := newRig(t)
	r.alice.RequireToken()
	r.start(nil)
	r.scan()
	r.check(r.answer(r.hear(r.alice.Say("hello")), channeltest.Reply("hi")))
	r.reads(r.alice, "hi")
}
