package conversation

import (
	"net/url"
	"strings"
	"testing"

	"valet/channel"
	"valet/demo/demotest"
)

// expect sends a message, and checks everything that each person hears for it. A transcript
// cannot do that: replies to two people come in either order.
func (w *world) expect(m channel.Message, want map[string]string) {
	w.t.Helper()
	w.expectAfter(func() { w.send(m) }, want)
}

func (w *world) expectAfter(event func(), want map[string]string) {
	w.t.Helper()
	before := len(w.replies())
	event()
	w.await("the answers", w.settled)
	replies := w.replies()[before:]
	for _, reply := range replies {
		if phrase := want[reply.to]; phrase == "" || !strings.Contains(reply.Text.String(), phrase) {
			w.t.Errorf("%s heard %q, want %q", reply.to, reply.Text, phrase)
		}
	}
	if len(replies) != len(want) {
		w.t.Fatalf("got %v, want %v", replies, want)
	}
}

// comeBack decides on a user's newest link, and returns the query that the browser brings back.
func (w *world) comeBack(user string, decide func(link string) (string, error)) url.Values {
	links := w.links(user)
	address, err := decide(links[len(links)-1])
	if err != nil {
		w.t.Fatal(err)
	}
	parsed, _ := url.Parse(address)
	return parsed.Query()
}

func TestTheCallbackRouteReachesTheChat(t *testing.T) {
	w := newWorld(t, "public_url: https://bot.test\naccess: {allow: ['console:alice', 'console:bob']}\n")
	arrive := func(query url.Values) (digits string) {
		arrival, err := w.bot.env.Flow.Arrive(t.Context(), query)
		if err != nil {
			t.Fatal(err)
		}
		return strings.TrimPrefix(arrival.ShortCode, "SIGNIN-")
	}
	approveAs := func(person string) string {
		return arrive(w.comeBack("alice", func(link string) (string, error) { return demotest.Approve(link, person) }))
	}
	says := func(from, text string) channel.Message { return channel.Message{From: from, Text: text} }
	w.expect(says("alice", "/call list_notes"), map[string]string{"alice": "short code"})

	decline := w.comeBack("alice", demotest.Deny)
	decline.Set("error_description", "✋ Your admin must approve this app.")
	w.expectAfter(func() { arrive(decline) }, map[string]string{
		"alice": "declined, so nothing was connected. Send /connect ray to try again.\nThe sign-in service says:\n> Your admin must",
	})

	decline.Set("error", "invalid_target")
	w.expectAfter(func() { arrive(decline) }, map[string]string{"alice": "refused (invalid_target). The admin has to change a setting"})

	const diverted = "someone else's chat, so I cancelled that sign-in. Here is a new link"
	w.expect(says("bob", approveAs("bob")), map[string]string{"bob": "It is void", "alice": diverted})
	w.expect(says("stranger", approveAs("stranger")), map[string]string{"alice": diverted})
	w.expect(channel.Message{From: "bob", Text: "I got " + approveAs("bob"), Group: true}, map[string]string{"alice": "posted in a group"})

	digits := approveAs("alice")
	w.expect(says("alice", "one sec"), map[string]string{"alice": "has shown a code. Send it here straight away"})
	w.expect(says("alice", "it is "+digits), map[string]string{"alice": "Notes: none"})
	if exchanged := w.ray.Ledger().Exchanges; len(exchanged) != 1 || exchanged[0] != "alice" {
		t.Errorf("exchanged the codes of %v", exchanged)
	}
}
