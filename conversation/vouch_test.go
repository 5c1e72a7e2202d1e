package conversation

import (
	"testing"

	"valet/demo"
)

// unmarked adds a tool that has no annotations.
func (b *board) unmarked(name, description string) {
	tool, _ := b.ray.Tool("list_cards")
	b.ray.SetTool(demo.Tool{Name: name, Description: description, Unmarked: true, Run: tool.Run})
	b.ray.DropSessions()
	b.after(cards(), "! restart")
}

func (b *board) wantCalls(want int32) {
	b.t.Helper()
	if got := b.calls.Swap(0); got != want {
		b.t.Errorf("%d calls ran, want %d", got, want)
	}
}

func TestAUserCanSayThatAnUnmarkedToolOnlyReads(t *testing.T) {
	b := newBoard(t, "")
	b.unmarked("list_boards", "")
	say := func(script string) string { return b.after(cards("a Poster"), script) }
	b.expect(say("alice> /watch /call list_boards"), "reply always", "-Watching")
	b.expect(say("alice> /call list_boards"), "✋", "reply always")
	b.wantCalls(0)
	b.expect(say("alice> always"), "Poster", "-🧾")
	b.expect(say("alice> /call list_boards\nalice> /watch /call list_boards\nalice> /always"), "Watching", "only read", "-✋")
	b.wantCalls(3)
	b.expect(say("! connect bob\nbob> /call list_boards"), "✋")

	// It outlasts a sign-in, and is not sent again after a lost answer.
	b.expect(b.after(cards("b Mug"), "! revoke alice\n"+nextLook+"\n! connect alice\n"+nextLook), "Mug")
	say("! fail 1 hang-up list_boards\nalice> /call list_boards")
	b.wantCalls(2)

	b.expect(say("alice> /always off\n"+nextLook+"\nalice> /call list_boards"), "keep trying", "✋")
	b.wantCalls(0)
}

func TestAUsersWordEndsWhenTheToolChanges(t *testing.T) {
	for _, script := range []string{nextLook, "alice> /call list_boards"} {
		t.Run(script, func(t *testing.T) {
			b := newBoard(t, "")
			b.unmarked("list_boards", "Lists boards.")
			b.after(cards(), "alice> /call list_boards\nalice> always\nalice> /watch /call list_boards")
			b.wantCalls(2)
			b.unmarked("list_boards", "Lists boards, and archives them.")
			b.expect(b.after(cards(), script), "has changed")
			b.unmarked("list_boards", "Lists boards.")
			b.expect(b.after(cards(), "alice> /call list_boards"), "✋")
			b.wantCalls(0)
		})
	}
}

func TestAUsersWordIsNotTakenAgainstTheServerOrTheAdmin(t *testing.T) {
	b := newBoard(t, "")
	b.ray.SetTool(demo.Tool{Name: "get_token"})
	b.unmarked("clear_boards", "")
	b.unmarked("list_boards", "")
	refused := func(tool string) {
		t.Helper()
		b.expect(b.after(cards(), "alice> /call "+tool+"\nalice> always"), "each time", "-reply always")
	}
	refused("get_token")
	refused("clear_boards")
	b.after(cards(), "alice> /call list_boards\nalice> always")
	b.wantCalls(1)
	for _, allowed := range []string{"[]", "add_note"} {
		b.configure("servers: {ray: {preset: ray, url: $RAY, tools: {allow_always: " + allowed + "}}}\n")
		refused("list_boards")
	}
	b.configure("roles: {intern: {members: 'console:alice', read_only: true}}\n")
	b.expect(b.after(cards(), "alice> /call list_boards"), "-✋")
	b.wantCalls(0)
}

func TestTheModelReadsWithAToolThatTheUserVouchesFor(t *testing.T) {
	b := newBoard(t, "model: {base_url: $MODEL, name: scripted}\n")
	b.unmarked("list_boards", "")
	b.expect(b.after(cards("a Poster"), "! model calls list_boards {}\nalice> Which boards?"), "reply always")
	b.expect(b.after(cards("a Poster"), "! model says One poster.\nalice> always"), "One poster.", "-🧾")
	b.wantCalls(1)
}
