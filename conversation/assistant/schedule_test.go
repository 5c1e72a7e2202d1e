package assistant

import (
	"errors"
	"testing"

	"valet/conversation/assistant/modeltest"
)

func remind(what string) modeltest.Use {
	return modeltest.Use{Tool: proposeSchedule, Arguments: `{"kind":"reminder","when":"at 9","what":"` + what + `"}`}
}

func TestSchedulesAreProposedOneAtATime(t *testing.T) {
	r := newRig(t, modeltest.Calls(remind("call Sam"), remind("pay Kim")), done)
	r.history.Ask(Request{Text: "Remind me of both", At: r.now})
	for _, want := range []string{"at 9 call Sam", "at 9 pay Kim"} {
		if stop, err := r.resume(); err != nil || stop.Schedule == nil || *stop.Schedule != (Schedule{"reminder", want}) {
			t.Fatalf("stopped with %+v, %v; want %q", stop, err, want)
		}
		r.history.Scheduled()
	}
	if stop, err := r.resume(); err != nil || !stop.Answer.Wrote || stop.needsUser() {
		t.Errorf("stopped with %+v, %v", stop, err)
	}
}

func TestAScheduleThatCannotBeProposedGoesBackToTheModel(t *testing.T) {
	r := newRig(t, modeltest.Calls(remind("call Sam")), done, modeltest.Calls(remind("call Sam")), done)
	r.invalid = errors.New("no such time")
	r.wantAnswer("Done.")(r.ask("Remind me"))
	r.wantIn(r.sent().Last().Text(), "Not proposed", "no such time")

	r.invalid, r.history = nil, History{ReadOnly: true}
	r.wantAnswer("Done.")(r.ask("A scheduled request"))
	if r.wantIn(r.sent().Last().Text(), "Nothing can be scheduled"); r.sent().Offered(proposeSchedule) != "" {
		t.Error("a scheduled run is offered to schedule")
	}
}
