//go:build integration

package conversation

import (
	"fmt"
	"strings"
	"testing"

	"valet/e2e/servers"
)

func TestAQuestionACallAnApprovalAndAnAnswerOnEveryAPIOfARealServer(t *testing.T) {
	baseURL := servers.Llama(t, "ray__add_note", `{"investor": "Kestrel", "note": "Met"}`, "Saved it.")
	// With a tool that reads, the model would be sent back for a fresh read, and it knows only the one call.
	const ray = "servers: {ray: {preset: ray, url: $RAY, tools: {include: [add_note, update_stage, attach_file]}}}\n"
	w := newWorld(t, ray)
	play(w, "! connect alice\n")
	for i, api := range []string{"chat_completions", "responses", "messages"} {
		w.configure(ray + fmt.Sprintf("model: {base_url: %q, name: scripted, api: %s}\n", baseURL, api))
		say := func(text, want string, notes int) {
			t.Helper()
			got := string(play(w, "alice> "+text+"\n"))
			if written := w.ray.Ledger().Count("add_note", ""); !strings.Contains(got, want) || written != notes {
				t.Fatalf("%s: want %q and %d notes, got %d and\n%s%s", api, want, notes, written, got, w.log.String())
			}
		}
		say("Note that we met Kestrel", "✋", i)
		before, _ := w.db.Read(t.Context()).TokensOfDay(w.now())
		say("yes", "Saved it.", i+1)
		after, _ := w.db.Read(t.Context()).TokensOfDay(w.now())
		if fresh, cached := after.Input-before.Input, after.Cached-before.Cached; cached < 2*fresh || fresh == 0 {
			t.Errorf("%s read %d tokens from the cache, and %d afresh", api, cached, fresh)
		}
	}
}
