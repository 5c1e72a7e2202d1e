package assistant

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"valet/conversation/assistant/llm"
	"valet/conversation/assistant/modeltest"
	"valet/conversation/interpret"
	"valet/mcpclient"
)

var (
	listNotes = modeltest.Call("list_notes", `{}`)
	addNote   = modeltest.Call("add_note", `{"n":12345678901234567890}`)
	done      = modeltest.Say("Done.")
)

func (r *rig) propose() Call {
	r.Helper()
	r.model.Script(addNote)
	stop, err := r.ask("Note it")
	if err != nil || len(stop.Writes) != 1 {
		r.Fatalf("stopped with %+v, %v; want one write", stop, err)
	}
	return stop.Writes[0]
}

func TestAPanicFailsOneRead(t *testing.T) {
	r := newRig(t, modeltest.Calls(modeltest.Use{Tool: "list_notes", Arguments: `{"a":1}`}, modeltest.Use{Tool: "list_notes", Arguments: `{"a":2}`}), done)
	r.read = func(call Call) (*interpret.Result, error) {
		if string(call.Arguments) == `{"a":1}` {
			panic("a bug")
		}
		return &interpret.Result{Result: mcpclient.Result{Structured: call.Arguments}}, nil
	}
	r.wantAnswer("Done.")(r.ask("What is new?"))
	messages := r.sent().Messages
	r.wantIn(messages[3].Text(), "The call failed.")
	r.wantNotIn(messages[3].Text(), "a bug", "goroutine")
	r.wantIn(messages[4].Text(), `{"a":2}`)
}

func TestReadsRunSideBySideAndAreReportedInOrder(t *testing.T) {
	r := newRig(t, modeltest.Calls(modeltest.Use{Tool: "list_notes", Arguments: `{"a":1}`}, modeltest.Use{Tool: "list_notes", Arguments: `{"a":2}`}), done)
	var both sync.WaitGroup
	both.Add(2)
	r.read = func(call Call) (*interpret.Result, error) {
		both.Done()
		both.Wait()
		return &interpret.Result{Result: mcpclient.Result{Structured: call.Arguments}}, nil
	}
	r.wantAnswer("Done.")(r.ask("What is new?"))
	messages := r.sent().Messages
	r.wantIn(messages[0].Text(), "Check the context first.", "Alice at Heron Labs", "(crm://skills/operating/references/merging.md)")
	r.wantIn(messages[1].Text(), "Monday 2027-03-01 09:00", "What is new?")
	r.wantIn(messages[3].Text()+messages[4].Text(), "<data>\n{\"a\":1}\n</data><data>\n{\"a\":2}\n</data>")
	r.wantAnswer("")(r.resume())
}

func TestAWriteIsOnlyProposedAndThenReadBack(t *testing.T) {
	r := newRig(t)
	write := r.propose()
	if write.Server != "crm" || write.Tool != "add_note" || string(write.Arguments) != `{"n":12345678901234567890}` {
		t.Errorf("proposed %+v", write)
	}
	if again, _ := r.resume(); len(again.Writes) != 1 || again.Writes[0].ID != write.ID {
		t.Errorf("after a restart it stopped with %+v", again)
	}
	r.wantRuns("")
	r.history.Resolve(write.ID, WriteReport{Summary: "Saved.", Verify: true, Result: &interpret.Result{Result: mcpclient.Result{Structured: []byte(`{"id":"note-1"}`)}}})
	r.model.Script(modeltest.Say("Too soon."), listNotes, done)
	r.wantAnswer("Done.")(r.resume())
	r.wantRuns("list_notes{}")
	r.wantIn(r.sent().Body, "Saved.", "note-1", "First read the record")
}

func TestACorrectionClosesTheProposal(t *testing.T) {
	r := newRig(t)
	if first, second := r.propose(), r.propose(); first.ID == second.ID {
		t.Error("the new proposal has the id of the old")
	}
	r.wantIn(r.sent().Body, "Not approved, nothing was written.")
}

func TestAnInvalidWriteGoesBackToTheModel(t *testing.T) {
	r := newRig(t, addNote, done)
	r.invalid = errors.New("note is required")
	r.wantAnswer("Done.")(r.ask("Note it"))
	r.wantIn(r.sent().Last().Text(), "nothing was written", "note is required")
}

func TestSignInPausesAndResumes(t *testing.T) {
	r := newRig(t, modeltest.Call(offerSignIn, `{"server":"CRM"}`), listNotes, done)
	connected := r.servers
	r.servers = []Server{{Name: "crm"}}
	r.read = func(Call) (*interpret.Result, error) { return nil, fmt.Errorf("wider scope: %w", ErrSignIn) }
	offered, _ := r.ask("My notes?")
	r.servers = connected
	needed, _ := r.resume()
	if offered.SignIn != "crm" || needed.SignIn != "crm" {
		t.Fatalf("stopped with %+v and %+v", offered, needed)
	}
	r.returns("three notes")
	r.wantAnswer("Done.")(r.resume())
	r.wantRuns("list_notes{} list_notes{}")
}

func TestAScheduleIsOfferedNoWriteOrSignIn(t *testing.T) {
	r := newRig(t, modeltest.Call("crm__add_note", `{}`), modeltest.Call(callTool, `{"name":"add_note"}`), modeltest.Call(offerSignIn, `{"server":"mail"}`), done)
	r.servers = append(r.servers, Server{Name: "mail"})
	r.history.ReadOnly = true
	r.wantAnswer("Done.")(r.ask("Summarise"))
	r.wantRuns("")
	r.wantNotIn(r.model.Requests()[0].Body, "add_note", offerSignIn)
}

func TestAToolThatBecomesAWriteIsNoLongerRun(t *testing.T) {
	r := newRig(t)
	r.chat("Hello")
	r.servers[0].Catalog.Tools[0].ReadOnly = false
	r.model.Script(listNotes)
	if stop, _ := r.ask("My notes?"); len(stop.Writes) != 1 {
		t.Errorf("stopped with %+v", stop)
	}
	r.wantRuns("")
}

func TestOddRepliesAreMendedAndReasoningIsEchoed(t *testing.T) {
	const extra, details = `"extra_content":{"google":{"thought_signature":"c2ln"}}`, `"reasoning_details":[{"data":"x"}]`
	odd := modeltest.Raw(`{"choices":[{"finish_reason":"stop","message":{"content":null,"reasoning_content":null,` + details + `,"tool_calls":[
		{"id":"same","function":{"name":"crm__list_notes","arguments":{"a":1}},` + extra + `},
		{"id":"same","function":{"name":"crm__list_notes","arguments":"{broken"}},
		{"function":{"name":"no such.tool","arguments":""}}]}}]}`)
	r := newRig(t, odd, odd, modeltest.Raw(`{"choices":[{"message":{"content":[{"text":"<think>Hm</think> Do"},{"text":"ne."}]}}]}`))
	before := r.budget
	r.wantAnswer("Done.")(r.ask("Go"))
	r.wantRuns(`list_notes{"a":1} list_notes{"a":1}`)
	r.wantIn(r.sent().Body, extra, details, badArguments, "no tool of that name")
	r.wantNotIn(r.sent().Body, "reasoning_content")
	sent := 0
	for _, request := range r.model.Requests() {
		sent += len(request.Body)
	}
	if spent := before - r.budget; spent < sent/4 || spent > sent/3 {
		t.Errorf("estimated %d tokens for %d bytes", spent, sent)
	}
}

func TestTheBudgetStopsTheLoopButNotAnAnswer(t *testing.T) {
	r := newRig(t, listNotes)
	r.budget = modeltest.Tokens
	for range 2 {
		if _, err := r.ask("Go"); kindOf(err) != llm.OverBudget {
			t.Errorf("got %v", err)
		}
	}
	r.budget = 1
	r.chat("Go")
}

func TestACancelledReadIsLeftOpen(t *testing.T) {
	r := newRig(t, listNotes)
	ctx, cancel := context.WithCancel(t.Context())
	r.read = func(Call) (*interpret.Result, error) { cancel(); return nil, ctx.Err() }
	r.history.Ask(Request{Text: "Go", At: r.now})
	if _, err := r.Run(ctx, r, &r.history); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	r.chat("Never mind")
	r.wantIn(r.sent().Body, "Not run.")
}

func TestAPhotoIsSentOnceAndNeverStored(t *testing.T) {
	for _, sees := range []bool{true, false} {
		r := newRig(t, done)
		r.config.Model.Images = sees
		r.history.Ask(Request{Text: "Who?", Quoted: "An earlier reply", File: "@file", At: r.now, Image: &llm.Image{MIME: "image/png", Data: []byte("pixels")}})
		stored, _ := r.history.MarshalBinary()
		r.wantAnswer("Done.")(r.resume())
		r.wantIn(r.sent().Body, "@file", "An earlier reply")
		if strings.Contains(r.sent().Body, "data:image/png;base64,cGl4ZWxz") != sees {
			t.Errorf("with images %v it sent %s", sees, r.sent().Last().Text())
		}
		r.chat("Thanks")
		r.wantNotIn(r.sent().Body+string(stored), "cGl4ZWxz", "pixels")
	}
}

// BenchmarkTurn includes the scripted endpoint, which parses every request in this process.
func BenchmarkTurn(b *testing.B) {
	for _, c := range []struct{ tools, past int }{{5, 0}, {40, 0}, {500, 0}, {5, 100}} {
		b.Run(fmt.Sprintf("tools=%d/past=%d", c.tools, c.past), func(b *testing.B) {
			r := newRig(b)
			r.servers[0].Catalog.Tools = manyTools(c.tools)
			r.model.Otherwise, r.model.Unrecorded = modeltest.CallThenSay("list_notes", `{}`, "Done."), true
			for range c.past {
				r.wantAnswer("Done.")(r.ask("What is new in my notes?"))
			}
			stored, _ := r.history.MarshalBinary()
			b.ReportAllocs()
			for b.Loop() {
				_ = r.history.UnmarshalBinary(stored)
				r.wantAnswer("Done.")(r.ask("What is new in my notes?"))
			}
		})
	}
}

// BenchmarkCheckALink is what an answer with a link, or a call to a second server, adds to a long conversation.
func BenchmarkCheckALink(b *testing.B) {
	r := newRig(b)
	r.model.Otherwise, r.model.Unrecorded = modeltest.CallThenSay("list_notes", `{}`, "Done."), true
	r.returns(strings.Repeat(`{"note":"Met on Friday.\nThey asked for the deck.","url":"https://crm.test/n/1"}`, 80))
	for range 8 {
		r.wantAnswer("Done.")(r.ask("What is new in my notes?"))
	}
	b.ReportAllocs()
	for b.Loop() {
		gaveLink((&run{h: &r.history}).listPassages(), "https://crm.test/n/1")
	}
}
