package dispatch

import (
	"testing"
	"time"

	"valet/channel"
	"valet/storage"
	"valet/storage/storagetest"
)

func TestWhetherAYesWasWrittenAfterItsQuestion(t *testing.T) {
	// Seconds by the network's clock. The request arrives at 0, and its question is sent at 10.
	type message struct{ sent, arrives int }
	db := storagetest.Open(t)
	for name, c := range map[string]struct {
		requestSent int
		yeses       []message
		counts      bool // The last of them.
	}{
		"at once":                 {0, []message{{10, 10}}, true},
		"slow on its way":         {0, []message{{15, 50}}, true},
		"before the question":     {0, []message{{5, 11}}, false},
		"long before":             {0, []message{{-40, 20}}, false},
		"twice before":            {0, []message{{4, 40}, {5, 41}}, false},
		"before, and again after": {0, []message{{5, 40}, {45, 45}}, true},
		"in a backlog":            {-40, []message{{-20, 11}}, false},
		"in an old backlog":       {-600, []message{{-585, 15}}, false},
	} {
		for _, fast := range []time.Duration{0, time.Minute, -time.Minute} {
			if name == "in a backlog" && fast < 0 {
				continue // Without one prompt message, nothing shows how slow the clock is.
			}
			network := func(second int) time.Time { return time.Unix(1_800_000_000+int64(second), 0) }
			var got string
			err := db.Write(t.Context(), func(tx *storage.Tx) error {
				user, err := tx.AddUser("console:"+name+fast.String(), network(0))
				for _, m := range append([]message{{c.requestSent, 0}}, c.yeses...) {
					if err == nil {
						got, err = questionAnswered(tx, user, channel.Message{SentAt: network(m.sent)}, network(m.arrives).Add(fast))
					}
					user.Question, user.AskedAt = "Q", network(10).Add(fast)
				}
				return err
			})
			if err != nil || (got == "Q") != c.counts {
				t.Errorf("%s, with a clock that is %v fast: it answers %q (%v)", name, fast, got, err)
			}
		}
	}
}
