package conversation

import (
	"math"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"valet/channel"
	"valet/demo"
	"valet/demo/demotest"
)

func TestProgressShowsWithoutFlooding(t *testing.T) {
	w := newWorld(t, "")
	notes := func() (n int) {
		for _, reply := range w.replies() {
			n += strings.Count(reply.Text.String(), "Ray is still working (25%). /cancel stops it.\n> Crunching")
		}
		return n
	}
	w.ray.SetTool(demo.Tool{Name: "crunch", ReadOnly: true, Run: func(call *demo.Call) (demo.Result, error) {
		w.await("three notes", func() bool {
			w.elapsed.Add(int64(100 * time.Millisecond))
			call.Progress(1, 4, "Crunching")
			return notes() >= 3
		})
		return demo.Text("42"), nil
	}})
	play(w, "! connect alice")

	w.send(channel.Message{From: "alice", Text: "/call crunch"})
	w.await("the result", w.settled)

	if most := math.Log2(w.now().Sub(epoch).Seconds()/3 + 1); float64(notes()) > most {
		t.Errorf("%d notes in %v, want at most %.0f", notes(), w.now().Sub(epoch), most)
	}
	if replies := w.replies(); replies[len(replies)-1].Text.String() != "> 42" {
		t.Errorf("the last reply is %q", replies[len(replies)-1].Text)
	}
}

func TestASignInResponseOvertakesARunningCall(t *testing.T) {
	w := newWorld(t, "")
	p := &player{world: w, pasted: map[string]string{}, names: map[string]string{}}
	p.direct("connect alice")
	p.message(channel.Message{From: "alice", Text: "/connect"}, false)
	p.direct("hold list_notes")
	p.message(channel.Message{From: "alice", Text: "/call list_notes"}, true)

	p.paste("alice", "held", "")

	w.await("the second exchange, while the call is held", func() bool { return len(w.ray.Ledger().Exchanges) == 2 })
	p.direct("release")
	if got := strings.Count(p.out.String(), "Connected to Ray"); got != 2 {
		t.Errorf("connected %d times:\n%s", got, &p.out)
	}
}

func TestAReadThatHasSpokenStillRunsAgainAfterACrash(t *testing.T) {
	w := newWorld(t, "")
	var runs atomic.Int32
	w.ray.SetTool(demo.Tool{Name: "crunch", ReadOnly: true, Run: func(call *demo.Call) (demo.Result, error) {
		if runs.Add(1) == 1 {
			_, _ = call.Elicit("Sure?", `{"type":"object"}`)
		}
		return demo.Text("42"), nil
	}})

	got := play(w, "! connect alice\nalice> /tools crunch\nalice>> 1\n! crash\n")

	if !strings.HasSuffix(string(got), "> 42\n") {
		t.Errorf("the pick was not run again:\n%s", got)
	}
}

func TestAServerThatIsDownDoesNotHideAnother(t *testing.T) {
	w := newWorld(t, "servers: {ray: {preset: ray, url: $RAY}, clueso: {preset: clueso, url: $CLUESO}}\n")
	play(w, "! connect alice ray\n! connect alice clueso\n! restart\n")
	w.clueso.Inject("tools/list", demotest.Always, demotest.Status(403))

	got := string(play(w, "alice> /call list_notes\nalice> /call lst_notes\n"))

	for _, want := range []string{"> Notes: none", "Clueso says that your account may not", "Did you mean list_notes?"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}
