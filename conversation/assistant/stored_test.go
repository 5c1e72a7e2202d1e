package assistant

import (
	"math/rand"
	"os"
	"reflect"
	"strings"
	"testing"
	"testing/quick"

	"valet/conversation/assistant/llm"
	"valet/conversation/assistant/modeltest"
)

// load opens a history that the first release stored.
func (r *rig) load(name string) []byte {
	r.Helper()
	stored, err := os.ReadFile("testdata/" + name)
	if err == nil {
		err = r.history.UnmarshalBinary(stored)
	}
	if err != nil {
		r.Fatal(err)
	}
	return stored
}

func TestVersion1IsMigratedWhole(t *testing.T) {
	r := newRig(t)
	old := r.load("v1_proposed.bin")
	stop, err := r.resume()
	if err != nil || len(stop.Writes) != 1 || string(stop.Writes[0].Arguments) != `{"n":12345678901234567890}` {
		t.Fatalf("stopped with %+v, %v; want the proposed write", stop, err)
	}
	r.history.Resolve(stop.Writes[0].ID, WriteReport{Summary: "Saved."})
	r.model.Script(modeltest.Call(readMore, `{"result":1,"page":2}`), done)
	r.wantAnswer("Done.")(r.resume())
	r.wantIn(r.sent().Last().Text(), "The last note.")

	// Version 1 holds its messages as they were sent, and after them the text of the long result.
	messages := string(old[strings.Index(string(old), `,{"role":"user"`):])
	messages, _, _ = strings.Cut(messages, "A note.\n")
	r.wantIn(messages, "thought_signature", "Notes first.", "Köln", "Note it")
	r.wantIn(strings.ReplaceAll(r.sent().Body, `"content":null,`, ""), messages)
}

func TestVersion1HasNoWritesLeftOnceItsTurnHasWritten(t *testing.T) {
	for name, left := range map[string]bool{"v1_proposed.bin": true, "v1_written.bin": false, "v1_failed.bin": false} {
		r := newRig(t)
		if r.load(name); r.history.MayWriteUnasked(1) != left {
			t.Errorf("%s: a write on a standing yes is allowed: %v", name, !left)
		}
		if r.chat("Something else"); !r.history.MayWriteUnasked(maxUnasked) {
			t.Errorf("%s: the next request has fewer writes", name)
		}
	}
}

func TestAnotherAPIsDataIsKeptButNotSent(t *testing.T) {
	r := newRig(t)
	r.chat("Hello")
	r.history.current().Messages[1].Opaque = llm.Opaque{API: "other", Data: `{"reasoning_content":"Hm."}`}
	r.chat("Again")
	stored, _ := r.history.MarshalBinary()
	r.wantIn(string(stored), "Hm.")
	r.wantNotIn(r.sent().Body, "Hm.")
}

func TestEveryFieldOfAMessageIsStored(t *testing.T) {
	messages, _ := quick.Value(reflect.TypeFor[[8]message](), rand.New(rand.NewSource(1)))
	want := messages.Interface().([8]message)
	for i := range want {
		want[i].Image = nil
	}
	var got History
	stored, _ := (&History{turns: []turn{{Messages: want[:]}}}).MarshalBinary()
	if err := got.UnmarshalBinary(stored); err != nil || !reflect.DeepEqual(got.turns[0].Messages, want[:]) {
		t.Errorf("the messages changed, or could not be read: %v", err)
	}
}

func TestADamagedHistoryIsRefused(t *testing.T) {
	r := newRig(t)
	r.propose()
	current, _ := r.history.MarshalBinary()
	for _, stored := range [][]byte{current, r.load("v1_failed.bin")} {
		for size := 1; size < len(stored); size++ {
			if new(History).UnmarshalBinary(stored[:size]) == nil {
				t.Fatalf("took the first %d of %d bytes of version %d", size, len(stored), stored[0])
			}
		}
	}
	if current[0]++; new(History).UnmarshalBinary(current) == nil {
		t.Error("took a later version")
	}
}
