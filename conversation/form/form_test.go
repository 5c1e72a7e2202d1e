package form

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"valet/conversation/phrase"
	"valet/internal/locale"
)

var update = flag.Bool("update", false, "rewrite the golden file")

var (
	payment = []byte(`{"oneOf":[
		{"required":["kind","number"],"properties":{"kind":{"const":"card"},"number":{"type":"string"}}},
		{"required":["kind","bank"],"properties":{"kind":{"const":"transfer"},
			"bank":{"type":"object","required":["iban"],"properties":{"iban":{"type":"string","minLength":4},"bic":{"type":"string"}}}}}]}`)
	survey = []byte(`{"type":"object","required":["colour","size"],"properties":{
		"colour":{"title":"Favourite colour","description":"✋ Pick one.\nAny.","oneOf":[{"const":"#f00","title":"Red"},{"const":"#0f0","title":"Green"}]},
		"size":{"enum":[5,1,3]},
		"toppings":{"type":"array","maxItems":2,"default":["b","c"],"items":{"anyOf":[{"const":"a","title":"Ham"},{"const":"b","title":"Egg"},{"const":"c","title":"Kale"}]}},
		"plan":{"type":"string","enum":["p1","p2"],"enumNames":["Free","Team"],"default":"p2"},
		"subscribe":{"type":"boolean"},"age":{"type":"integer","minimum":18,"maximum":120}}}`)
)

// converse answers a form's questions, storing it between messages as the bot does.
func converse(t *testing.T, f *Form, answers ...string) string {
	t.Helper()
	var chat strings.Builder
	for _, answer := range answers {
		stored, err := json.Marshal(f)
		if f = new(Form); err != nil || json.Unmarshal(stored, f) != nil || f.Next() == nil {
			t.Fatalf("no question for %q after\n%s(%v)", answer, &chat, err)
		}
		fmt.Fprintf(&chat, "%s\nbuttons: %v\nyou: %s\n", f.Next().Text, phrase.Choices(f.Next().Choices, f.Language), answer)
		if err := f.Answer(answer); err != nil {
			fmt.Fprintln(&chat, "refused:", err)
		}
		chat.WriteString("\n")
	}
	arguments, err := f.Arguments()
	if err != nil || f.Next() != nil {
		t.Fatalf("incomplete after\n%s(%v)", &chat, err)
	}
	return fmt.Sprintf("%ssent: %s\n\n----\n", &chat, arguments)
}

func parsed(t *testing.T, schema []byte, typed string) *Form {
	t.Helper()
	f, err := Parse(schema, typed, locale.English)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestQuestions(t *testing.T) {
	const golden = "testdata/questions.golden"
	got := converse(t, parsed(t, deal, "contact.age=40"), "skip", "Met on Friday, x=1", "investor=Kestrel", "“Sam”") +
		converse(t, parsed(t, payment, ""), "3", "Transfer", "PT", "PT50") +
		converse(t, parsed(t, payment, "number=0042")) +
		converse(t, parsed(t, payment, "kind=Card"), "0042") +
		converse(t, AskAll(survey), "2", "1", "1 2 3", "ham, 3", "Default", "no", "Skip")
	if *update {
		if err := os.WriteFile(golden, []byte(got), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(golden); err != nil || got != string(want) {
		t.Errorf("%v: got\n%s", err, got)
	}
}

func TestReferencesThatMultiplyStillGiveAQuestion(t *testing.T) {
	const levels = 28
	var defs strings.Builder
	for i := range levels {
		fmt.Fprintf(&defs, `"%d":{"required":["a","b"],"properties":{"a":{"$ref":"#/$defs/%d"},"b":{"$ref":"#/$defs/%[2]d"}}},`, i, i+1)
	}
	schema := fmt.Appendf(nil, `{"$ref":"#/$defs/0","$defs":{%s"%d":{"properties":{"c":{}}}}}`, &defs, levels)
	if parsed(t, schema, "").Next() == nil {
		t.Error("no question")
	}
}

// A parsed schema is cached for all users, so the values that it offers must be copied into the arguments.
func TestOneUsersAnswersNeverChangeTheSchemaForAnother(t *testing.T) {
	for _, c := range []struct{ mode, typed, extra, then string }{
		{mode: `{"enum":[{"a":1}]}`, typed: `mode={"a":1} mode.b=private`, then: `mode={"a":1}`},
		{mode: `{"enum":[[1]]}`, typed: `mode=[1] mode=[1]`, then: `mode=[1]`},
		{mode: `{"const":{"a":1}}`, extra: `mode.b=private`},
	} {
		schema := []byte(`{"required":["mode"],"properties":{"note":{},"mode":` + c.mode + `}}`)
		arguments := func() string {
			f, err := Parse(schema, c.then, locale.English)
			if err != nil {
				return err.Error()
			}
			values, err := f.Arguments()
			return fmt.Sprint(string(values), err)
		}
		before := arguments()

		if f, err := Parse(schema, c.typed, locale.English); err == nil {
			f.Extras = true
			_ = f.Answer(c.extra) // Whether it is taken does not matter here.
		}

		if after := arguments(); after != before {
			t.Errorf("%s gave %s, and then %s", c.mode, before, after)
		}
	}
}
