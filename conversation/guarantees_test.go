package conversation

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"valet/channel"
	"valet/conversation/phrase"
	"valet/demo"
	"valet/demo/demotest"
	"valet/internal/locale"
)

// TestGuarantees drives the state machine with random messages, faults, clock jumps, restarts and crashes,
// and holds it to the guarantees in docs/security.md. The world checks the second, on secrets.
func TestGuarantees(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			w := newWalk(t, seed)
			for range 250 {
				w.step()
			}
			w.judge()
		})
	}
}

type walk struct {
	*world
	random    *rand.Rand
	notes     int
	last      map[string]channel.Message
	connected map[string]bool // Those whose tokens there has been no reason to discard.

	record   sync.Mutex
	company  map[string]string
	approved map[string][]string // By user, the questions that they said yes to.
	written  map[string]int
}

// plainServer has no status words, so the status of what it returns is the record's own.
const plainServer = `servers: {ray: {url: $RAY, sign_in: {return_page: /agents/callback/},
  context: {call: get_fundraising_context, person: person, account: company}}}
`

func newWalk(t *testing.T, seed uint64) *walk {
	settings, plain := "access: {allow: ['console:alice', 'console:bob']}\n", seed%2 == 1
	if plain {
		settings += plainServer
	}
	w := &walk{
		world: newWorld(t, settings), random: rand.New(rand.NewPCG(seed, 0)),
		last: map[string]channel.Message{}, connected: map[string]bool{},
		company: map[string]string{"alice": "Heron Labs", "bob": "Heron Labs"}, approved: map[string][]string{}, written: map[string]int{},
	}
	tool, _ := w.ray.Tool("add_note")
	run := tool.Run
	tool.Run = func(call *demo.Call) (demo.Result, error) {
		w.witness(call)
		result, err := run(call)
		if plain {
			statuses := []string{"Needs Review", "Failed", "excluded", "no_write", "applied"}
			result = demo.Structured(map[string]string{"id": "card", "status": statuses[w.writes()%len(statuses)]})
		}
		return result, err
	}
	w.ray.SetTool(tool)
	return w
}

// witness is the third guarantee: a write has a yes to its arguments and account, and runs once.
func (w *walk) witness(call *demo.Call) {
	var arguments struct{ Note string }
	_ = json.Unmarshal(call.Arguments, &arguments)
	w.record.Lock()
	defer w.record.Unlock()
	if w.written[arguments.Note]++; w.written[arguments.Note] > 1 {
		w.t.Errorf("%s was written twice", arguments.Note)
	}
	if !slices.ContainsFunc(w.approved[call.Person], func(question string) bool {
		return strings.Contains(question, "note: "+arguments.Note+"\n") && strings.Contains(question, "for "+w.company[call.Person]+"\n")
	}) {
		w.t.Errorf("%s was written for %s without a yes", arguments.Note, call.Person)
	}
}

func (w *walk) writes() int {
	w.record.Lock()
	defer w.record.Unlock()
	return len(w.written)
}

func (w *walk) move(user, company string) {
	w.record.Lock()
	defer w.record.Unlock()
	w.company[user] = company
	w.ray.SetCompany(user, company)
}

func (w *walk) pick(options ...string) string { return options[w.random.IntN(len(options))] }

func (w *walk) step() {
	user := w.pick("alice", "bob")
	switch roll := w.random.IntN(100); {
	case roll < 22:
		w.notes++
		w.say(user, fmt.Sprintf("/call add_note investor=Kestrel note=n%d", w.notes))
	case roll < 48:
		w.say(user, w.pick("yes", "Ok", "👍"))
	case roll < 60:
		w.say(user, w.pick("no", "yes but later", "/cancel", "/status", "/call list_notes", "/tools", "1", "/more", "hello", "/connect"))
	case roll < 74:
		w.paste(user)
	case roll < 77:
		w.send(channel.Message{From: "stranger", Text: "/connect"})
	case roll < 80 && w.last[user].ID != "":
		before := len(w.replies())
		w.send(w.last[user])
		if w.await("a redelivery", w.settled); len(w.replies()) != before {
			w.t.Errorf("a redelivered message was answered again: %v", w.replies()[before:])
		}
	case roll < 84:
		w.elapsed.Add(int64(time.Duration(w.random.IntN(20*60)) * time.Second))
		w.sweep()
	case roll < 86:
		w.halt()
		w.start()
	case roll < 91:
		company := w.pick("Heron Labs", "Osprey Inc")
		faults := []demotest.Fault{
			demotest.HangUpAfter(), demotest.HangUpBefore(), demotest.Status(502), demotest.TimeoutInside(),
			demotest.LostSession(func() { w.move("alice", company); w.move("bob", company) }),
		}
		w.ray.Inject("add_note", 1, faults[w.random.IntN(len(faults))])
	case roll < 93:
		w.ray.Inject(demotest.Refresh, 1, demotest.Status(503))
	case roll < 95:
		w.ray.DropSessions()
		w.ray.ExpireTokens(user)
	case roll < 98:
		w.move(user, w.pick("Heron Labs", "Osprey Inc"))
	case roll < 99:
		w.ray.RevokeGrants(user)
		w.connected[user] = false
	default:
		w.connected[user] = false
		w.say(user, "/disconnect")
	}
	w.await("the step", w.settled)
	w.checkTokensKept()
}

// paste answers the user's newest link properly, or answers some link in a way that must come to nothing.
func (w *walk) paste(user string) {
	owner, person := user, user
	how := w.pick("properly", "properly", "properly", "twice", "foreign", "mangled", "group")
	if how != "properly" && how != "twice" {
		person = "intruder"
	}
	if how == "foreign" {
		owner = map[string]string{"alice": "bob", "bob": "alice"}[user]
	}
	links := w.links(owner)
	if len(links) == 0 {
		return
	}
	response, err := demotest.Approve(links[len(links)-1], person)
	if err != nil {
		w.t.Fatal(err)
	}
	switch how {
	case "twice":
		w.send(channel.Message{From: user, Text: response})
	case "mangled":
		response = regexp.MustCompile(`"`+w.pick("state", "iss", "redirect_uri")+`": ?"[^"]*`).ReplaceAllString(response, "${0}x")
	case "group":
		w.send(channel.Message{From: user, Text: response, Group: true})
	}
	w.say(user, response)
}

// say is the fifth guarantee: a message is answered, even if the bot crashes somewhere in its turn.
func (w *walk) say(user, text string) {
	if phrase.ReadAnswer(text, locale.English) == phrase.Yes {
		for _, reply := range slices.Backward(w.replies()) {
			if reply.to == user && reply.Question {
				w.record.Lock()
				w.approved[user] = append(w.approved[user], reply.Text.String())
				w.record.Unlock()
				break
			}
		}
	}
	before, refreshes, writes := len(w.replies()), len(w.ray.Ledger().Refreshes), w.writes()
	w.last[user] = channel.Message{ID: fmt.Sprint("walk", w.random.Uint64()), From: user, Text: text}
	w.send(w.last[user])
	if w.random.IntN(12) == 0 {
		time.Sleep(time.Duration(w.random.IntN(2000)) * time.Microsecond) // Only chooses where the crash falls.
		w.crash(func() {})
		if len(w.ray.Ledger().Refreshes) > refreshes { // A rotation may have been lost.
			clear(w.connected)
		}
	}
	w.await("an answer", w.settled)

	answered := false
	for _, reply := range w.replies()[before:] {
		answered = answered || reply.to == user
		if strings.HasPrefix(reply.Text.String(), "Connected to") {
			w.connected[reply.to] = true
		}
	}
	if !answered {
		w.t.Errorf("%s got no answer to %q", user, text)
	}
	heard := fmt.Sprint(w.replies()[before:])
	wrote, claimed := w.writes() > writes, claimsWrite.MatchString(heard)
	if wrote != claimed && !strings.Contains(heard, "Add note: outcome unknown.") {
		w.t.Errorf("the fourth guarantee: wrote is %v, and %s heard %s", wrote, user, heard)
	}
}

var claimsWrite = regexp.MustCompile(`Add note: (done|sent)\.`)

// checkTokensKept is the seventh guarantee.
func (w *walk) checkTokensKept() {
	for name, connected := range w.connected {
		user, err := w.db.Read(context.Background()).UserAt("console:" + name)
		if err != nil || !connected {
			continue
		}
		if _, err := w.bot.env.Flow.Grant(context.Background(), user.ID, w.settings.Load().Servers["ray"]); err != nil {
			w.t.Fatalf("%s's tokens were discarded without cause: %v", name, err)
		}
	}
}

func (w *walk) judge() {
	ledger := w.ray.Ledger()
	if len(ledger.CodesExchangedTwice) > 0 || slices.Contains(ledger.Exchanges, "intruder") {
		w.t.Errorf("the first guarantee: exchanged %v, and twice %v", ledger.Exchanges, ledger.CodesExchangedTwice)
	}
	var done, unknown int
	for _, reply := range w.replies() {
		done += len(claimsWrite.FindAllString(reply.Text.String(), -1))
		unknown += strings.Count(reply.Text.String(), "Add note: outcome unknown.")
		if reply.to == "stranger" {
			w.t.Errorf("the sixth guarantee: a stranger heard %q", reply.Text)
		}
	}
	if written := len(w.written); done > written || written > done+unknown || done < 3 {
		w.t.Errorf("the fourth guarantee: %d written, %d called done and %d unknown", written, done, unknown)
	}
}
