package conversation

import (
	"testing"

	"valet/demo"
)

func TestOnlyAScheduleThatWillRunNeedsASignIn(t *testing.T) {
	w := newWorld(t, "")
	w.ray.SetTool(demo.Tool{Name: "digest", ReadOnly: true, Run: func(*demo.Call) (demo.Result, error) {
		return demo.Text("Your digest"), nil
	}})
	want := func(address, server string, want bool) {
		t.Helper()
		r := w.db.Read(t.Context())
		user, err := r.UserAt(address)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := w.bot.scheduleNeeds(r, user.ID, server); got != want || err != nil {
			t.Errorf("%s at %s: got %v, %v", address, server, got, err)
		}
	}
	play(w, dailyDigest("alice")+"! connect bob\n")
	want("console:alice", "ray", true)
	want("console:alice", "clueso", false)
	want("console:bob", "ray", false)

	play(w, "alice> /disconnect ray\n") // Which pauses it.
	want("console:alice", "ray", false)
}
