package assistant

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"valet/conversation/assistant/modeltest"
)

func TestLongResultsArePagedWithoutLoss(t *testing.T) {
	page := func(n int) modeltest.Step {
		return modeltest.Call(readMore, fmt.Sprintf(`{"result":1,"page":"%d"}`, n))
	}
	r := newRig(t, listNotes, page(2), done, page(3), page(4), done)
	data := strings.Repeat("€", pageBytes-5)
	r.returns(data)
	r.wantAnswer("Done.")(r.ask("All my notes"))
	r.wantAnswer("Done.")(r.ask("And the rest"))
	r.wantIn(r.sent().Body, "Page 1 of 3", "The last page.", "has pages 1 to 3")
	if got := strings.Count(r.sent().Body, "€"); got != pageBytes-5 {
		t.Errorf("the model saw %d of %d characters", got, pageBytes-5)
	}
}

func TestAHugeResultIsStoredWithinABoundAndNotForLong(t *testing.T) {
	r := newRig(t, listNotes, listNotes, done)
	r.returns(strings.Repeat("x", 2<<20))
	r.wantAnswer("Done.")(r.ask("All my notes"))
	first, _ := r.history.MarshalBinary()
	r.chat("Thanks")
	r.chat("Bye")
	if later, _ := r.history.MarshalBinary(); len(first) > maxLongBytes+3*pageBytes || len(later) > maxPastBytes {
		t.Errorf("stored %d bytes, and later %d", len(first), len(later))
	}
}

func TestHistoryIsTrimmedInStepsSoThatThePrefixHolds(t *testing.T) {
	r := newRig(t)
	r.model.Otherwise = modeltest.CallThenSay("list_notes", `{}`, "Done.")
	r.returns(strings.Repeat("x", 6<<10))
	for i := range 30 {
		r.now = r.now.Add(time.Minute)
		r.wantAnswer("Done.")(r.ask(fmt.Sprintf("Question %d. %s", i, strings.Repeat("y", 2<<10))))
	}
	misses, previous := 0, ""
	for _, request := range r.model.Requests() {
		if !strings.HasPrefix(request.Body, previous) {
			misses++
		}
		if previous = strings.TrimSuffix(request.Body, "]}"); len(previous) > maxPastBytes+16<<10 {
			t.Fatalf("a request has %d bytes", len(previous))
		}
	}
	if misses == 0 || misses > 6 {
		t.Errorf("the prefix changed %d times in 60 requests", misses)
	}
	r.wantIn(previous, "Question 22.")
	r.wantNotIn(previous, "Question 0.")
}

func TestOldTurnsAreForgotten(t *testing.T) {
	r := newRig(t)
	for day := range 10 {
		r.chat(fmt.Sprintf("Day %d.", day))
		r.now = r.now.Add(24 * time.Hour)
	}
	r.wantIn(r.sent().Body, "Day 3.")
	r.wantNotIn(r.sent().Body, "Day 0.", "Day 2.")
}

func TestAToolIsStillKnownToReadWhileItsServerIsDown(t *testing.T) {
	r := newRig(t, modeltest.Call("crm__list_notes", "{}"))
	r.chat("Any notes?")
	r.servers[0].Catalog, r.barred = nil, []Origin{{Server: "crm", Tool: "list_notes"}} // As a tool that may write.
	r.chat("And?")
	r.wantIn(r.sent().Body, "Met on Friday")

	r.barred[0].Reads = true
	r.chat("Once more")
	r.wantNotIn(r.sent().Body, "Met on Friday", "Any notes?")
}

func TestAResourceIsForgottenOnceItIsBarred(t *testing.T) {
	for uri, forgotten := range map[string]bool{"crm://deals/7": true, "crm://skills/operating/SKILL.md": false} {
		r := newRig(t, modeltest.Call(readReference, `{"server":"crm","uri":"`+uri+`"}`), done, done)
		r.wantAnswer("Done.")(r.ask("Read it"))
		r.barred = []Origin{{Server: "crm", Resource: true}}
		if stop, _ := r.ask("And?"); stop.Barred != forgotten || strings.Contains(r.sent().Body, "Then read") == forgotten {
			t.Errorf("%s: told of it: %v, and sent %s", uri, stop.Barred, r.sent().Body)
		}
	}
}

func TestVersion1IsForgottenIfItsUserHasLimits(t *testing.T) {
	r := newRig(t)
	r.load("v1_written.bin")
	r.barred = []Origin{{}}
	if r.chat("Hello"); len(r.sent().Messages) != 2 {
		t.Errorf("the model was sent %.500s", r.sent().Body)
	}
}
