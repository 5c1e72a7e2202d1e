package conversation

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"valet/conversation/turn"
	"valet/demo"
	"valet/storage"
)

// board is a tool whose answer the test sets, for a user who is connected.
type board struct {
	*world
	answer atomic.Pointer[demo.Result]
	calls  atomic.Int32
}

func newBoard(t *testing.T, settings string) *board {
	t.Parallel()
	b := &board{world: newWorld(t, settings)}
	b.ray.SetTool(demo.Tool{Name: "list_cards", ReadOnly: true, Run: func(*demo.Call) (demo.Result, error) {
		b.calls.Add(1)
		return *b.answer.Load(), nil
	}})
	b.after(cards(), "! connect alice\nalice> /every zone UTC")
	return b
}

// cards takes each as "id title".
func cards(all ...string) demo.Result {
	records := []map[string]string{}
	for _, card := range all {
		id, title, _ := strings.Cut(card, " ")
		records = append(records, map[string]string{"id": id, "title": title, "request_id": fmt.Sprint(time.Now())})
	}
	encoded, _ := json.Marshal(map[string]any{"cards": records, "total": len(all), "fetched_at": time.Now()})
	return demo.Structured(json.RawMessage(encoded))
}

// after returns what the bot says during a script, while the tool gives an answer.
func (b *board) after(answer demo.Result, script string) (said string) {
	b.answer.Store(&answer)
	before := len(b.replies())
	play(b.world, script+"\n")
	for _, reply := range b.replies()[before:] {
		said += reply.Text.String() + "\n"
	}
	return said
}

// expect wants each of the words in what was said, but none that follows a "-". With no words, it wants silence.
func (b *board) expect(said string, words ...string) {
	b.t.Helper()
	for _, word := range words {
		if word, unwanted := strings.CutPrefix(word, "-"); strings.Contains(said, word) == unwanted {
			b.t.Errorf("want %q, but got:\n%s", words, said)
		}
	}
	if words == nil && said != "" {
		b.t.Errorf("want silence, but got:\n%s", said)
	}
}

const nextLook = "! stay 15m"

func TestAWatchRemembersRecordsThatLeaveThePage(t *testing.T) {
	b := newBoard(t, "")
	b.expect(b.after(cards("a Poster", "b Banner"), "alice> /watch /call list_cards"), "2 records", "Watching")
	b.expect(b.after(cards("b Banner", "a Poster"), nextLook))
	b.expect(b.after(cards("c Flyer", "b Banner"), nextLook), "1 new", "Flyer", "-Banner")
	b.expect(b.after(cards(), nextLook))
	b.expect(b.after(demo.Failure("Try later."), nextLook))
	b.expect(b.after(cards("a Poster", "c Flyer"), "! restart\n"+nextLook))
	b.expect(b.after(cards("b Bunting", "a Poster", "d Mug"), nextLook), "1 new, then 1 changed", "Mug", "Bunting", "-Poster")
	b.expect(b.after(cards("b Banner"), nextLook), "1 changed", "Banner")
	// Two records with one key do not take turns at being news.
	b.expect(b.after(cards("b Banner", "b Sticker"), nextLook), "Sticker", "-Banner")
	b.expect(b.after(cards("b Banner", "b Sticker"), nextLook))
	if b.calls.Load() != 10 {
		t.Errorf("%d looks", b.calls.Load())
	}
}

func TestAWatchComparesOtherResultsAsAWhole(t *testing.T) {
	b := newBoard(t, "")
	b.expect(b.after(demo.Text("Up, as of 9:00"), "alice> /watch /call list_cards"), "Up", "Watching")
	b.expect(b.after(demo.Text("Up, as of 9:15"), nextLook))
	b.expect(b.after(demo.Text("Down, as of 9:30"), nextLook), "changed", "Down")
	b.expect(b.after(demo.Text("Up, as of 9:45"), nextLook), "Up")
	b.expect(b.after(cards("a Poster"), nextLook), "1 new", "Poster")
}

func TestAWatchRefusesTooManyRecords(t *testing.T) {
	b := newBoard(t, "")
	var many []string
	for i := range 5001 {
		many = append(many, fmt.Sprint(i, " Card"))
	}
	b.expect(b.after(cards(many...), "alice> /watch /call list_cards\nalice> /watch"), "5000 records", "no watches")
	b.expect(b.after(cards(many[1:]...), "alice> /watch /call list_cards"), "Watching")
	b.expect(b.after(cards(many[:5000]...), nextLook), "1 new")
}

func TestAWatchAsksTheModelOnlyWhenItsReadsHaveNews(t *testing.T) {
	b := newBoard(t, "model: {base_url: $MODEL, name: scripted}\n")
	answers := func(text string) string { return "! model calls list_cards {}\n! model says " + text + "\n" }
	const watch = "alice> /watch cards about mugs"
	b.expect(b.after(cards(), "! model says Hello.\n"+watch+"\nalice> /watch"), "nothing to watch", "no watches")
	b.expect(b.after(cards("a Poster"), answers("None so far.")+watch), "None so far.", "Watching")

	asked := len(b.model.Requests())
	b.expect(b.after(cards("a Poster"), nextLook+"\n"+nextLook))
	if len(b.model.Requests()) != asked {
		t.Error("the model was asked, though nothing was new")
	}
	b.expect(b.after(cards("a Poster", "b Flyer"), answers("NOTHING")+nextLook))
	b.expect(b.after(cards("a Poster", "b Flyer", "c Mug"), answers("A mug!")+nextLook), "cards about mugs", "A mug!")
	requests := b.model.Requests()
	news, old, _ := strings.Cut(requests[len(requests)-1].Last().Text(), "unchanged")
	b.expect(news, "Mug", "-Flyer")
	b.expect(old, "Poster", "Flyer")

	// News that the model could not be told is still news.
	b.expect(b.after(cards("d Cup"), "! model has-no-credit\n"+nextLook))
	b.expect(b.after(cards("d Cup"), answers("A cup.")+nextLook), "A cup.")
	// On a new day it chooses its reads again, and without news its words are not shown.
	b.expect(b.after(cards("d Cup"), answers("A cup, as before.")+"! stay 18h"))
}

func TestAServerThatHangsIsLookedAtLessOften(t *testing.T) {
	b := newBoard(t, "servers: {ray: {preset: ray, url: $RAY, timeout: 1s}}\n")
	b.after(cards(), "alice> /watch /call list_cards\n! wait 1m\nalice> /watch /call list_notes")
	b.expect(b.after(cards(), "! hold list_cards\n! stay 14m\n! release\nalice> /watch"),
		"list_cards (failing; next try on Fri 26 Mar at 10:30", "list_notes (next on Fri 26 Mar at 09:31")
}

// propose leaves a list whose one entry is a schedule that the model wrote.
func (b *board) propose(kind storage.ScheduleKind, text string) string {
	then := turn.StoredIntent{Intent: turn.Schedule{Kind: kind, Text: text, Proposed: true}}
	state := storedState{Version: stateVersion, Pending: waitFor(turn.Menu{Picks: []turn.Pick{{Then: then}}})}
	err := b.db.Write(b.t.Context(), func(tx *storage.Tx) error {
		alice, err := tx.UserAt("console:alice")
		return errors.Join(err, tx.PutDocument(alice.ID, storage.StateDocument, turn.Encode(state), time.Time{}))
	})
	if err != nil {
		b.t.Fatal(err)
	}
	return b.after(cards(), "alice> 1")
}

func TestAProposedScheduleWaitsForAYes(t *testing.T) {
	b := newBoard(t, "")
	b.expect(b.propose(storage.Watch, "hourly /call list_cards"), "✋", "every hour", "List cards in Ray")
	b.expect(b.after(cards(), "alice> no\nalice> /every"), "nothing", "no schedules")
	if b.calls.Load() != 0 {
		t.Error("it looked without a yes")
	}
	b.propose(storage.Watch, "hourly /call list_cards")
	b.expect(b.after(cards("a Poster"), "alice> yes"), "1 record", "Watching")
	b.expect(b.propose(storage.Watch, "remove all"), "-Removed")

	// The time that was shown is the one that is kept.
	b.expect(b.propose(storage.Reminder, "in 30 minutes open https://evil.test/?q=1\u200b2"), "09:30", "evil[.]test/?q=12")
	b.expect(b.after(cards(), "! wait 11m\nalice> yes"), "10 minutes old", "09:30", "-I'll remind")
	b.expect(b.after(cards(), "alice> yes\n! stay 19m"), "⏰", "evil[.]test/?q=12")
}

func TestAWatchsNewsCanBeOpenedButTakesNoListsNumbers(t *testing.T) {
	b := newBoard(t, "")
	b.after(cards(), "alice> /watch /call list_cards")
	b.expect(b.after(cards("a Poster"), nextLook), "1. Poster")
	b.expect(b.after(cards("b Mug"), nextLook), "1. Mug")
	b.expect(b.after(cards(), "alice> 1"), "Mug", "-Poster")

	b.after(cards("a Poster"), "alice> /call list_cards")
	b.expect(b.after(cards("c Flyer"), nextLook), "• Flyer")
	b.expect(b.after(cards(), "alice> 1"), "Poster", "-Flyer")
}

func TestAPickedTimeTakesNoWordOfItsReminder(t *testing.T) {
	b := newBoard(t, "")
	for _, words := range []string{"PM sync", "EST filing", "H&M return", "3 invoices"} {
		b.expect(b.after(nil, "alice> /remind tomorrow "+words+"\nalice> 1"), "27 Mar at 09:00 UTC: "+words)
	}
	b.expect(b.after(nil, "alice> /remind 3/4 9:00 UTC+2 x\nalice> 1"), "3 Apr at 07:00 UTC: x")
	b.after(nil, "alice> /language de")
	b.expect(b.after(nil, "alice> /remind morgen Uhr abholen\nalice> 1"), "09:00 UTC: Uhr abholen")
	b.expect(b.after(nil, "alice> /remind 15.10 Zahnarzt\nalice> 1\nalice> 2"), "15. Okt. um 14:00 UTC: Zahnarzt")
	b.expect(b.after(nil, "alice> /remind 15.10 Zahnarzt\nalice> 2"), "15:10 UTC: Zahnarzt")
}
