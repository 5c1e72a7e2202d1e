package conversation

import (
	"fmt"
	"testing"
	"time"

	"valet/channel"
	"valet/conversation/assistant/modeltest"
)

// BenchmarkModelTurn is a question, a tool call and an answer. The server and the model share the process,
// so read a profile with -ignore 'net/http.\(\*conn\).serve'.
func BenchmarkModelTurn(b *testing.B) {
	for _, turns := range []int{5, 50} {
		b.Run(fmt.Sprint(turns, " turns"), func(b *testing.B) {
			w := newWorld(b, "model: {base_url: $MODEL, name: scripted, daily_tokens: 1000000000}\n"+
				"limits: {messages_per_minute: 1000000}\n")
			w.model.Unrecorded = true
			play(w, "! connect alice\n")
			say := func(text string) {
				said := len(w.replies())
				w.send(channel.Message{From: "alice", Text: text})
				for len(w.replies()) == said {
					time.Sleep(time.Millisecond)
				}
			}
			b.ReportAllocs()
			for i := 1; b.Loop(); i++ {
				w.model.Script(modeltest.Call("search_investors", `{"query":"fintech"}`),
					modeltest.Say("There are two, and you have met both: Kestrel Capital and Marlin Ventures."))
				if say("Who invests in fintech?"); i%turns == 0 {
					say("/new")
				}
			}
		})
	}
}
