package conversation

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"valet/channel"
	"valet/conversation/phrase"
	"valet/demo"
	"valet/internal/locale"
)

// TestAnyMessageInAnyDraft sends random messages into lists, open records, forms, look-ups and approvals, between
// reminders, watches and restarts. Each is answered and none is set aside, an id has no name but its record's,
// and a write follows a yes to the last question, which showed all of it.
func TestAnyMessageInAnyDraft(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, seed)
			for step := 0; step < 400 && !t.Failed(); step++ {
				d.step()
			}
			if t.Failed() {
				t.Log(strings.Join(d.chat[max(0, len(d.chat)-20):], "\n"), d.log.String())
			} else if d.writes == 0 {
				t.Error("the walk never came to a write")
			}
		})
	}
}

// desk is a server of boards and cards, whose cards are numbered within their board.
type desk struct {
	*world
	random   *rand.Rand
	written  chan map[string]json.RawMessage
	writes   int
	question string // The last, until it is withdrawn or a write uses it up.
	chat     []string
}

var deskCards = map[string][]string{"b-1": {"Poster", "Banner"}, "b-2": {"Cake", "Banner stand"}}

func newDesk(t *testing.T, seed uint64) *desk {
	d := &desk{
		world:  newWorld(t, "servers: {ray: {preset: ray, url: $RAY, tools: {read_only: [list_cards]}}}\n"),
		random: rand.New(rand.NewPCG(seed, 0)), written: make(chan map[string]json.RawMessage, 8),
	}
	const board, card = `"board_id":{"type":"string"}`, `"card_number":{"type":"integer"}`
	d.ray.SetTool(demo.Tool{Name: "list_boards", ReadOnly: seed%2 == 0, Run: func(*demo.Call) (demo.Result, error) {
		const boards = `[{"id":"b-1","name":"Launch"},{"id":"b-2","name":"Launch party"}]`
		return demo.Structured(json.RawMessage(boards)), nil
	}})
	d.ray.SetTool(demo.Tool{
		Name: "list_cards", Schema: `{"properties":{` + board + `},"required":["board_id"]}`,
		Run: func(call *demo.Call) (demo.Result, error) {
			var arguments map[string]string
			_ = json.Unmarshal(call.Arguments, &arguments)
			cards := []map[string]any{}
			for i, title := range deskCards[arguments["board_id"]] {
				cards = append(cards, map[string]any{"number": i + 1, "title": title})
			}
			return demo.Structured(map[string]any{"cards": cards}), nil
		},
	})
	for name, more := range map[string]string{
		"comment_on_card": `"body":{"type":"string"}`,
		"update_card":     `"due":{"format":"date"},"size":{"enum":["S","L"]}`,
	} {
		schema := `{"properties":{` + card + `,` + board + `,` + more + `},"required":["card_number","board_id"]}`
		d.ray.SetTool(demo.Tool{Name: name, Schema: schema, Run: func(call *demo.Call) (demo.Result, error) {
			var arguments map[string]json.RawMessage
			_ = json.Unmarshal(call.Arguments, &arguments)
			d.written <- arguments
			return demo.Text("Saved."), nil
		}})
	}
	play(d.world, "! connect alice\n")
	return d
}

var (
	deskAnswers = strings.Split("1|1|1|2|2|3|#2|yes|yes|yes|yes|no|back|back|done|done|skip|Launch|party|Banner|Cake|"+
		"comment|update it|tomorrow|3/4|Lisbon|board_id=b-2|board_id=Launch|card_number=1|due=friday|size=XL|", "|")
	deskCommands = strings.Split("/call list_boards|/call list_cards|/call list_cards board_id=b-1|/call list_crads|"+
		"/call list_cards board_id=b-2|/call comment_on_card|/call comment_on_card board_id=Party body=Hi|"+
		"/call update_card|/call update_card board_id=b-1 card_number=two|/again|/again board_id=Launch|/save mine|"+
		"/mine|/tools|/tools card|/more|/raw|/cancel|/status|/hlep|/zone|/servers|/remind in 2 minutes tea|"+
		"/watch /call list_cards board_id=b-1", "|")
	namedCard = regexp.MustCompile(`card_number: (\d+) \((.*)\)`)
)

func (d *desk) step() {
	m := channel.Message{From: "alice", Text: deskAnswers[d.random.IntN(len(deskAnswers))]}
	switch roll := d.random.IntN(100); {
	case roll < 22:
		m.Text = deskCommands[d.random.IntN(len(deskCommands))]
	case roll < 25:
		m.Kind = channel.Forward
	case roll < 27:
		m.Attachment = &channel.Attachment{MIME: "text/plain", Size: 5, Ref: []byte("bytes")}
	case roll < 30:
		d.elapsed.Add(int64(time.Duration(d.random.IntN(40)) * time.Minute))
		d.hear(d.sweep)
	case roll < 31:
		d.halt()
		d.start()
	case roll < 50 && strings.HasPrefix(d.question, "✋"):
		m.Text = "yes"
	case roll < 50 && strings.HasPrefix(d.question, "Anything else?"):
		m.Text = "done"
	}
	d.chat = append(d.chat, fmt.Sprintf("> %s %s", m.Text, m.Kind))
	question := d.question
	if d.hear(func() { d.send(m) }) == 0 {
		d.t.Error("a message got no answer")
	}
	for len(d.written) > 0 {
		for key, value := range <-d.written {
			shown := `(?m)^• ` + key + `: (\[file|“?` + regexp.QuoteMeta(strings.Trim(string(value), `"`)) + `)`
			if !regexp.MustCompile(shown).MatchString(question) {
				d.t.Errorf("%s=%s was written, but the question was %q", key, value, question)
			}
		}
		if phrase.ReadAnswer(m.Text, locale.English) != phrase.Yes || m.Kind != channel.Typed {
			d.t.Error("a write had no yes")
		}
		d.writes, d.question, question = d.writes+1, "", ""
	}
}

// hear checks the replies to an event, and counts them.
func (d *desk) hear(event func()) int {
	before := len(d.replies())
	event()
	d.await("the answers", d.settled)
	replies := d.replies()[before:]
	for _, reply := range replies {
		text := reply.Text.String()
		if d.chat = append(d.chat, text); reply.Question {
			d.question = text
		} else if strings.Contains(text, "nothing was written") {
			d.question = ""
		}
		if strings.Contains(text, phrase.SetAside.String()) {
			d.t.Error("a message was set aside")
		}
		if card := namedCard.FindStringSubmatch(text); card != nil {
			_, board, _ := strings.Cut(text, "board_id: ")
			if number := slices.Index(deskCards[board[:3]], card[2]) + 1; fmt.Sprint(number) != card[1] {
				d.t.Errorf("card %s of %s is not %s", card[1], board[:3], card[2])
			}
		}
	}
	return len(replies)
}

func TestNoStandingYesCoversADraftThatWasMistyped(t *testing.T) {
	b := newBoard(t, "servers: {ray: {preset: ray, url: $RAY, tools: {allow_always: log_call}}}\n")
	const schema = `{"type":"object","properties":{"note":{"type":"string"},"stage":{"type":"string"}}}`
	b.ray.SetTool(demo.Tool{Name: "log_call", Schema: schema, Run: func(*demo.Call) (demo.Result, error) {
		return demo.Text("Logged."), nil
	}})
	b.after(nil, "! restart\nalice> /call log_call note=Hello\nalice> always")
	b.expect(b.after(nil, "alice> /call log_call note=Again"), "Logged.", "-✋")
	b.expect(b.after(nil, "alice> /call log_call note=\"If late, set stage=lost\nalice> Ask why"),
		"never closed", "✋", "stage: lost", "-Logged.")
}
