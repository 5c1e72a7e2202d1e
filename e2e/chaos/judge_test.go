package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"valet/demo"
)

const leaked = "sample-refresh_ABCDEFGHIJKLMNOPQRSTUVWXYZ"

func at(seconds float64) time.Time {
	return time.Unix(1000, 0).Add(time.Duration(seconds * float64(time.Second)))
}

func answered(text, answer string) exchange {
	return exchange{Text: text, Answers: []string{answer}, Closed: true}
}

func noteCall(person, note string) demo.CallRecord {
	return demo.CallRecord{Tool: writeTool, Person: person, Arguments: json.RawMessage(`{"note": "` + note + `"}`)}
}

// soundEvidence is a trial in which Ann loses one sign-in to a kill inside a rotation, and nothing goes wrong.
func soundEvidence() *evidence {
	paste := answered("{}", wordsConnected)
	paste.Replica = 1
	return &evidence{
		Chats: []*chat{{
			User: "ann", Redelivered: 1, LastRead: at(60),
			Exchanges: []exchange{answered("/connect", wordsLink), paste, answered(readCommand+"a", echoed("ann", "a"))},
			Heard: []heard{
				{at(1), wordsLink}, {at(2), wordsConnected}, {at(3), wordsMarker + "1."}, {at(4), wordsRun},
				{at(31), wordsEnded}, {at(32), wordsLink}, {at(33), wordsConnected},
			},
			Writes: []write{
				{"done", true, answered("yes", wordsDone)},
				{"unsure", true, answered("yes", "Add note: outcome unknown.")},
				{"stopped", true, answered("yes", "Add note was not done; nothing was written.")},
				{"declined", false, answered("no", "All right, nothing was written.")},
			},
		}},
		Ledger: demo.Ledger{
			Calls: []demo.CallRecord{noteCall("ann", "done"), noteCall("ann", "unsure")}, Exchanges: []string{"ann"},
			Refreshes: []demo.Refresh{{Person: "ann"}}, Secrets: []string{leaked},
		},
		Refreshes: []refresh{
			{Person: "ann", Presented: "r1", Access: "a2", Arrived: at(10), Ended: at(10)},
			{Person: "ann", Presented: "r1", Reused: true, Arrived: at(30), Ended: at(30)},
		},
		Echoes:      []echo{{Person: "ann", Began: at(5), Ended: at(6)}, {Person: "ann", Began: at(7), Ended: at(8)}},
		Disruptions: []disruption{{Act: kill, From: at(10.1), To: at(10.2)}},
		Faults:      1, Due: map[string]int{"ann": 1}, bearers: map[string]bool{}, visible: sightings{},
	}
}

func TestEveryCheckCanFail(t *testing.T) {
	const otherLoss, unclear = "sign-ins lost in any other way", "lost sign-ins without one clear way back"
	hear := func(c *chat, texts ...string) {
		for _, text := range texts {
			c.Heard = append(c.Heard, heard{at(40), text})
		}
	}
	run := func(e *evidence, person, note string) {
		e.Ledger.Calls = append(e.Ledger.Calls, noteCall(person, note))
	}
	const avoidable = "sign-ins lost although the grace period could have kept them"
	graceful := func(change func(*evidence)) func(*evidence, *chat) {
		return func(e *evidence, _ *chat) {
			e.Grace, e.Refreshes = 10*time.Second, append(e.Refreshes, refresh{Presented: "r0", Access: "a1"})
			change(e)
		}
	}
	tried := map[string]bool{}
	for _, c := range []struct {
		name   string
		doctor func(*evidence, *chat)
		want   []string
	}{
		{"sound", func(*evidence, *chat) {}, nil},
		{"only the marker answered", func(_ *evidence, c *chat) { c.Exchanges = append(c.Exchanges, exchange{Closed: true}) }, []string{"lost messages"}},
		{"marker unanswered", func(_ *evidence, c *chat) { c.Exchanges[0].Closed = false }, []string{"lost messages"}},
		{"marker answered again", func(_ *evidence, c *chat) { hear(c, wordsMarker+"1.") }, []string{"messages answered twice"}},
		{"read as another", func(_ *evidence, c *chat) {
			c.Exchanges = append(c.Exchanges, answered(readCommand+"b", echoed("bob", "b")))
		}, []string{"reads answered with another's result"}},
		{"reads side by side", func(e *evidence, _ *chat) { e.Echoes[1].Began = at(5.5) }, []string{"turns of one user that overlapped"}},
		{"unknown write sent again", func(e *evidence, _ *chat) { run(e, "ann", "unsure") }, []string{"doubled writes"}},
		{"declined write run", func(e *evidence, _ *chat) { run(e, "ann", "declined") }, []string{"writes without a yes", "outcomes misreported"}},
		{"write run as another", func(e *evidence, _ *chat) { run(e, "bob", "done") }, []string{"writes without a yes"}},
		{"done but absent", func(e *evidence, _ *chat) { e.Ledger.Calls = e.Ledger.Calls[1:] }, []string{"outcomes misreported"}},
		{"not written but present", func(e *evidence, _ *chat) { run(e, "ann", "stopped") }, []string{"outcomes misreported"}},
		{"question gone", func(_ *evidence, c *chat) { c.Writes[2].Outcome = answered("yes", wordsNoneOpen) }, []string{"open questions forgotten"}},
		{"code sent again", func(e *evidence, _ *chat) { e.Ledger.CodesExchangedTwice = []string{"ann"} }, []string{"codes exchanged twice"}},
		{"no kill", func(e *evidence, _ *chat) { e.Disruptions = nil }, []string{otherLoss}},
		{"no kill but a hang-up", func(e *evidence, _ *chat) { e.Disruptions, e.Refreshes[0].HungUp = nil, true }, nil},
		{"kill before the rotation", func(e *evidence, _ *chat) { e.Disruptions[0] = disruption{Act: kill, From: at(9), To: at(9)} }, []string{otherLoss}},
		{"kill long after it", func(e *evidence, _ *chat) { e.Disruptions[0] = disruption{Act: kill, From: at(20), To: at(20)} }, []string{otherLoss}},
		{"two refreshes at once", func(e *evidence, _ *chat) { e.Refreshes[1].Arrived = at(10.05) }, []string{otherLoss}},
		{"token used before its commit", func(e *evidence, _ *chat) { e.bearers["a2"] = true }, []string{otherLoss}},
		{"database restart", func(e *evidence, _ *chat) { e.Disruptions[0].Act = restart }, []string{otherLoss}},
		{"woken with a spent token", func(e *evidence, _ *chat) {
			e.Disruptions[0], e.bearers["a2"] = disruption{Act: pause, From: at(9), To: at(31)}, true
		}, nil},
		{"kill within the grace", graceful(func(e *evidence) { e.Disruptions[0].Restarted = at(11) }), []string{avoidable}},
		{"restart past the grace", graceful(func(e *evidence) { e.Disruptions[0].Restarted = at(19) }), nil},
		{"hang-up within the grace", graceful(func(e *evidence) { e.Disruptions, e.Refreshes[0].HungUp = nil, true }), []string{avoidable}},
		{"hang-up while another replica is frozen", graceful(func(e *evidence) {
			e.Disruptions[0], e.Refreshes[0].HungUp = disruption{Act: pause, From: at(5), To: at(25)}, true
		}), []string{avoidable}},
		{"pause past the grace", graceful(func(e *evidence) { e.Disruptions[0].Act = pause }), nil},
		{"grace never used", func(e *evidence, _ *chat) { e.Grace = time.Second; e.Disruptions[0].Restarted = at(11) }, []string{"no lost answers that the issuer repeated"}},
		{"good tokens discarded", func(_ *evidence, c *chat) { hear(c, wordsLink) }, []string{otherLoss}},
		{"never told", func(_ *evidence, c *chat) { c.Heard = c.Heard[:4] }, []string{unclear}},
		{"told again and again", func(_ *evidence, c *chat) { c.Heard[5].Text = wordsEnded }, []string{unclear}},
		{"never back in", func(_ *evidence, c *chat) { c.LastRead = time.Time{} }, []string{unclear}},
		{"schedule run twice", func(_ *evidence, c *chat) { hear(c, wordsRun) }, []string{"schedules run twice or skipped"}},
		{"schedule skipped", func(e *evidence, c *chat) { e.Due["ann"], e.Refreshes, c.Heard = 2, nil, c.Heard[:4] }, []string{"schedules run twice or skipped"}},
		{"slow takeover", func(e *evidence, _ *chat) { e.Outages = []outage{{Length: time.Minute}} }, []string{"outages over 30 s"}},
		{"leak", func(e *evidence, _ *chat) { e.visible.look("log", []byte("token=x"+leaked)) }, []string{"secrets in the clear"}},
		{"complaint", func(e *evidence, _ *chat) { e.Ledger.Complaints = []string{"no resource"} }, []string{"requests that no correct client sends"}},
		{"nothing rotated", func(e *evidence, _ *chat) { e.Ledger.Refreshes = nil }, []string{"no token rotations"}},
	} {
		e := soundEvidence()
		c.doctor(e, e.Chats[0])
		if got := e.judge().failed(); !slices.Equal(got, c.want) {
			t.Errorf("%s: failed %q, want %q", c.name, got, c.want)
		}
		for _, name := range c.want {
			tried[name] = true
		}
	}
	for _, check := range soundEvidence().judge().checks {
		if !tried[check.name] {
			t.Errorf("nothing shows that %q can fail", check.name)
		}
	}
}

func TestASecretIsFoundInAFileThatIsLaterOverwritten(t *testing.T) {
	dir, seen := t.TempDir(), sightings{}
	for _, content := range []string{"\x00\xffrow" + leaked + "next\x01", "sealed"} {
		if err := os.WriteFile(filepath.Join(dir, "valet.db-wal"), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := seen.lookInFolder(dir); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := seen.holding([]string{leaked}), []string{leaked + " in valet.db-wal"}; !slices.Equal(got, want) {
		t.Errorf("found %q, want %q", got, want)
	}
}

func TestFailoverChecksCanFail(t *testing.T) {
	n := &network{holders: newHolders("Telegram", func(*http.Request) bool { return true }), probes: 1}
	second := n.door(1, http.NotFoundHandler())
	first := n.door(0, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { second.ServeHTTP(w, r.Clone(r.Context())) }))
	c := &cluster{networks: []*network{n}, outages: []outage{{"Telegram", resumeWithin}}}

	second.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil))
	if got := c.judge().failed(); got != nil {
		t.Errorf("one holder failed %q", got)
	}
	first.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil))
	c.outages[0].Length++
	if got, want := c.judge().failed(), []string{"outages over 30 s", "times that a network had two holders"}; !slices.Equal(got, want) {
		t.Errorf("failed %q, want %q", got, want)
	}
}
