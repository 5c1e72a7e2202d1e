package form

import (
	"strings"
	"testing"

	"valet/channel"
	"valet/internal/locale"
)

func lastLine(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] }

func TestBackAsksTheLastQuestionAgain(t *testing.T) {
	withExtras := func() *Form { f := parsed(t, deal, ""); f.Extras = true; return f }
	for _, c := range []struct {
		form    *Form
		replies string
		want    string
	}{
		{parsed(t, deal, ""), "back|Frist|Back.|First|Kestrel", `{"note":"First","investor":"Kestrel"}`},
		{parsed(t, deal, ""), `"back"|Kestrel`, `{"note":"back","investor":"Kestrel"}`},
		{withExtras(), "A|B|back|back|C|D|done", `{"note":"C","investor":"D"}`},
		{withExtras(), "A|B|limit|back|id|3|back|4|done", `{"note":"A","investor":"B","id":4}`},
		{withExtras(), "A|B|id=3|back|back|C|done", `{"note":"A","investor":"C"}`},
		{parsed(t, payment, ""), "Transfer|back|Card|42", `{"kind":"card","number":"42"}`},
		{AskAll([]byte(`{"properties":{"a":{},"b":{"enum":["back","front"]},"c":{}}}`)), "skip|back|back|front|skip", `{"b":"front"}`},
	} {
		if got := talk(c.form, "", strings.Split(c.replies, "|")...); lastLine(got) != c.want {
			t.Errorf("%s gave\n%s", c.replies, got)
		}
	}
}

func TestGiveConvertsAndCountsAsAnAnswer(t *testing.T) {
	f := parsed(t, deal, "note=A investor=B")
	f.Extras = true
	for name, text := range map[string]string{"id": "42", "tags": `"a", b.`} {
		if err := f.Give([]string{name}, text); err != nil || !strings.Contains(string(f.Values), name) {
			t.Fatal(name, err)
		}
	}
	if values := string(f.Values); !strings.Contains(values, `"id":42`) || !strings.Contains(values, `"tags":["\"a\", b."]`) {
		t.Errorf("got %s", values)
	}
	expectRefusal(t, "x", f.Give([]string{"limit"}, "x"), "a whole number")
	if got := lastLine(talk(f, "", "back", "back", "skip", "done")); got != `{"note":"A","investor":"B"}` {
		t.Errorf("got %s", got)
	}
}

func TestADraftOutlastsAValueThatCannotBeRead(t *testing.T) {
	none := func([]string, string) bool { return false }
	f, err := Draft(deal, "note=A long note limit=many investor=B", locale.English, none)
	expectRefusal(t, "many", err, "a whole number, such as 3")
	if got := lastLine(talk(f, "", "3")); got != `{"note":"A long note","investor":"B","limit":3}` {
		t.Errorf("got %s", got)
	}
	f, err = Draft(deal, "note=A investor=B colour=red", locale.English, none)
	expectRefusal(t, "colour", err, "There is no argument")
	if got := lastLine(talk(f, "", "limit=3", "done")); got != `{"note":"A","investor":"B","limit":3}` {
		t.Errorf("got %s", got)
	}
	f, err = Draft(deal, `investor=B note="Call back limit=3`, locale.English, none)
	expectRefusal(t, "an open quote", err, "never closed")
	if got := lastLine(talk(f, "", "Call back")); got != `{"investor":"B","limit":3,"note":"Call back"}` {
		t.Errorf("got %s", got)
	}
	if f, err := Draft(deal, "note=A limt=3", locale.English, none); f != nil || err == nil {
		t.Errorf("a misspelt key gave %v, %v", f, err)
	}
}

func TestTheOptionalArgumentThatAWriteNeedsIsAskedFor(t *testing.T) {
	schema := []byte(`{"required":["ticket_id"],"properties":{"ticket_id":{},"reason":{},"state":{},"body":{},"team_id":{}}}`)
	for _, c := range []struct{ tool, typed, want string }{
		{"add_ticket_comment", "ticket_id=1", "Body (optional)"},
		{"comment_on_ticket", "ticket_id=1", "Body (optional)"},
		{"updateTicketState", "ticket_id=1", "State (optional)"},
		{"update_ticket", "ticket_id=1", "Anything else?"},
		{"update_ticket", "ticket_id=1 team_id=2", ""},
		{"delete_comment", "ticket_id=1", ""},
		{"add_ticket_comment", "ticket_id=1 reason=x", ""},
		{"add_ticket_comment", `{"ticket_id":1}`, ""},
	} {
		f, got := parsed(t, schema, c.typed), ""
		if f.AskEvident(c.tool); f.Next() != nil {
			got, _, _ = strings.Cut(f.Next().Text.String(), "\n")
		}
		if got != c.want {
			t.Errorf("%s %s asked %q, want %q", c.tool, c.typed, got, c.want)
		}
	}
}

func TestACardFillsTheFieldThatItFits(t *testing.T) {
	sam := channel.Card{Names: []string{"Sam van Lee"}, Phones: []string{"+1555", "+1666"}, Emails: []string{"sam@a.example"}}
	pier, pin := *channel.Place("Pier", "1 Quay", 1.5, -2), *channel.Place("", "", 1.5, -2)
	const text, number = `{"type":"string"}`, `{"type":"number"}`
	for _, c := range []struct {
		properties string
		card       channel.Card
		want       string
	}{
		{`"to":{"type":"string","format":"email"}`, sam, `{"to":"sam@a.example"}`},
		{`"phones":{"type":"array","items":` + text + `}`, sam, `{"phones":["+1555","+1666"]}`},
		{`"phone":` + text, sam, "Reply with +1555 or +1666."},
		{`"lastName":` + text, sam, `{"lastName":"Lee"}`},
		{`"note":` + text, sam, `{"note":"Sam van Lee, +1555, +1666, sam@a.example"}`},
		{
			`"guests":{"type":"array","items":{"type":"object","properties":{"email":` + text + `,"comment":` + text + `}}}`,
			sam, `{"guests":[{"email":"sam@a.example"}]}`,
		},
		{`"contact_id":` + text, sam, "That has nothing for Contact"},
		{`"location":` + text, sam, "That has nothing for Location"},
		{`"location":` + text, pier, `{"location":"Pier, 1 Quay"}`},
		{`"destination":` + text, pin, `{"destination":"1.5,-2"}`},
		{`"lng":` + number + `,"lat":` + number, pier, `{"lng":-2,"lat":1.5}`},
		{`"email":` + text, pier, "That has nothing for Email"},
	} {
		f := AskAll([]byte(`{"properties":{` + c.properties + `}}`))
		if err := f.AnswerWithCard(c.card); err != nil {
			expectRefusal(t, c.properties, err, c.want)
		} else if string(f.Values) != c.want {
			t.Errorf("%s: got %s, want %s", c.properties, f.Values, c.want)
		}
	}
}

func TestAKeptNameTakesThePlaceOfNoOtherValue(t *testing.T) {
	schema := []byte(`{"type":"object","properties":{"n":{},"ids":{"type":"array","items":{"type":"integer"}}}}`)
	for typed, want := range map[string]int{"n=1 ids=Mug": 1, "n=1 ids=3 ids=Mug": 0, "n=1 ids=Mug IDs=3": 0, "n=1 ids=Mug ids=Cap": 0} {
		kept := 0
		_, mistake := Draft(schema, typed, locale.English, func([]string, string) bool { kept++; return true })
		if kept != want || (mistake == nil) != (want == 1) {
			t.Errorf("%q kept %d names, with the mistake %v", typed, kept, mistake)
		}
	}
}

func TestAnAmendmentDropsNoValueOfARepeatedKey(t *testing.T) {
	const schema = `{"properties":{"ids":{"type":"array","items":{"type":"integer"}},"room":{"type":"string"}}}`
	f := &Form{Schema: []byte(schema), Values: []byte(`{"ids":[3]}`)}
	if err := f.Amend("ids=4 ids=5", nil); err != nil || string(f.Values) != `{"ids":[4,5]}` {
		t.Errorf("got %s, %v", f.Values, err)
	}
	if err := f.Amend("room=A room=B", nil); err == nil {
		t.Errorf("two rooms became %s", f.Values)
	}
}
