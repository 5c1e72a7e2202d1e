package action

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"valet/mcpclient"
)

// returned makes a result of JSON, or else of prose.
func returned(value string) *mcpclient.Result {
	if json.Valid([]byte(value)) {
		return structured(value)
	}
	return &mcpclient.Result{Content: []mcpclient.Content{{Type: "text", Text: value}}}
}

func TestTheArgumentInDoubt(t *testing.T) {
	tool := mcpclient.Tool{Schema: json.RawMessage(`{"properties":{"investor":{},"note":{}}}`)}
	for _, c := range []struct{ investor, note, result, want string }{
		{"Sam", "hi", `{"question":"Sam Ortiz or Sam Whitlock?"}`, "investor"},
		{"Sam", "hi", `{"question":"Which Sam is the note for?"}`, "investor"},
		{"Sam", "hi", "Status: needs_resolution\nWhich Sam?", "investor"},
		{"KC", "Falcon", `{"question":"Which investor?","candidates":["Kestrel Capital","Falcon Partners"]}`, "investor"},
		{"KC", "Falcon", `{"question":"Kestrel Capital or Falcon Partners?","candidates":["Kestrel Capital","Falcon Partners"]}`, ""},
		{"KC", "hi", `{"candidates":[{"investorId":1,"name":"Kestrel"}]}`, "investor"},
		{"KC", "hi", `{"questions":[{"field":"Note","question":"Say more?"}]}`, "note"},
		{"KC", "hi", `{"results":[{"status":"needs_resolution","question":"Who is KC?"}]}`, "investor"},
	} {
		call := Call{Arguments: fmt.Appendf(nil, `{"investor":%q,"note":%q}`, c.investor, c.note)}
		if got := ReadAmbiguity(tool, call, returned(c.result)).Argument; got != c.want {
			t.Errorf("%s: got %q, want %q", c.result, got, c.want)
		}
	}
}

func TestNamesakesAreToldApart(t *testing.T) {
	a := ReadAmbiguity(mcpclient.Tool{}, Call{}, structured(`{"candidates":[
		{"id":"i1","name":"Kestrel","kind":"fund","city":"Oslo"},{"id":"i2","name":"Kestrel","kind":"fund","city":"Rome"}]}`))
	named := a.Named("Rome")
	if len(a.Named("kestrel")) != 2 || len(named) != 1 || named[0].Label != "Kestrel (city: Rome)" {
		t.Fatalf("got %+v", a.Candidates)
	}
	if key, value := named[0].Fill(mcpclient.Tool{}, "investor"); key != "investor" || value != "i2" {
		t.Errorf("got %s=%s", key, value)
	}
}

func TestWordsAreNoProofOfASwitch(t *testing.T) {
	for result, want := range map[string]bool{
		`{"ok":true,"upgrade_required":true}`:       false,
		`{"success":true}`:                          true,
		`{"ok":true,"id":"w2","name":"No Limits"}`:  true,
		`{"active_workspace":{"id":"w2"}}`:          true,
		`{"active_workspace":{"id":"w1"}}`:          false,
		`{"workspace":{"id":"w2"}}`:                 false,
		`{"ok":true,"message":"Needs a paid seat"}`: false,
		`{"ok":true,"switched":false}`:              false,
		`Switched to No Limits.`:                    false,
	} {
		if got := confirmsSwitch(returned(result), Workspace{ID: "w2", Name: "No Limits"}); got != want {
			t.Errorf("%s: got %v", result, got)
		}
	}
}

func TestNoMembership(t *testing.T) {
	for status, want := range map[string]bool{"noMembership": true, "error": true, "active": false} {
		if got := lacksMembership(presetContext(t, "ray"), structured(`{"status":"`+status+`"}`)); got != want {
			t.Errorf("the status %s: got %v", status, got)
		}
	}
	for context, want := range map[string]bool{
		`{"person":"Alice","company":null}`:                 true,
		`{"data":{"company":{"id":null,"name":""}}}`:        true,
		`{"code":"NO_MEMBERSHIP"}`:                          true,
		`{"error":{"code":7}}`:                              true,
		`{"company":"Heron","reason":"no access to decks"}`: false,
		`Error: who are you?`:                               true,
		`You are not a member of any team.`:                 true,
		`{"person":"Alice","firm":"Heron"}`:                 false,
		`{"person":{"team":null},"firm":"Heron"}`:           false,
		`{"company":null,"team":{"name":"No Access"}}`:      false,
	} {
		if got := lacksMembership(presetContext(t, "ray"), returned(context)); got != want {
			t.Errorf("%s: got %v", context, got)
		}
	}
}

func TestAPersonsKeyIsNeverTheirName(t *testing.T) {
	key := func(context string) string {
		return readAccount(presetContext(t, "ray"), structured(context)).PersonKey
	}
	if key(`{"person":{"name":"Alice"}}`) != "" || key(`{"user_name":"Alice"}`) != "" {
		t.Error("a name gave a key")
	}
	if id := key(`{"person":{"id":7,"name":"Alice"}}`); id == "" || id != key(`{"person":"Al","person_id":7}`) || id == key(`{"person":{"id":8,"name":"Alice"}}`) {
		t.Error("the key does not follow the id")
	}
	if mail := key(`{"me":{"email":"a@x.test"}}`); mail == "" || mail != key(`{"user_email":"A@x.test"}`) {
		t.Error("the key does not follow the email")
	}
}

func TestWhatCountsAsAChange(t *testing.T) {
	read := func(shape, value string) facts {
		return readAccount(presetContext(t, "ray"), returned(strings.ReplaceAll(shape, "$", value))).Facts
	}
	for _, c := range []struct{ shape, values, want string }{
		{`{"company":"A","rules":"$"}`, "Suggest Act Act", "rules"},
		{`{"company":"A","role":"$","n":1}`, "admin admin guest", "permissions"},
		{`{"company":{"name":"A","ticket":"$"}}`, "a b c", ""},
		{`{"company":{"name":"$"}}`, "A B C", "account"},
		{`{"company":"A","person":{"id":"$"}}`, "a b c", "person"},
		{`You act for Heron. Reference: $`, "a b c", ""},
		{`You act for $`, "Heron,1 Osprey,2 Osprey,3", "context"},
	} {
		values, got := strings.Fields(c.values), ""
		p := Proposal{Account: Account{Facts: read(c.shape, values[0])}}
		if changed := p.changes(read(c.shape, values[1]), read(c.shape, values[2])); changed != nil {
			got = strings.Join(changed.Topics, " ")
		}
		if got != c.want {
			t.Errorf("%s with %s: got %q, want %q", c.shape, c.values, got, c.want)
		}
	}

	// A clock that holds still between two reads costs one more question, and no more.
	const clock = `{"company":"A","clock":$}`
	first := Proposal{Account: Account{Facts: read(clock, "1")}}.changes(read(clock, "2"), read(clock, "2"))
	if first == nil || !slices.Equal(first.Topics, []string{"clock"}) {
		t.Fatalf("got %+v", first)
	}
	second := Proposal{Account: Account{Facts: read(clock, "2")}, Drifted: first.Drifted}
	if changed := second.changes(read(clock, "3"), read(clock, "3")); changed != nil {
		t.Errorf("%v changed again", changed.Topics)
	}
}

func TestRedactKnowsHowPeopleWrite(t *testing.T) {
	for text, want := range map[string]string{
		"call 07700 900123 or (415) 555-0100":   "call [redacted] or [redacted]",
		"my password is hunter2":                "my [redacted]",
		"it says the token is expired":          "",
		"on 2027-01-15 10:30 I saw 1,500 of 20": "",
		"12345678-1234-4234-8234-123456789012":  "",
	} {
		if want == "" {
			want = text
		}
		if got := scalar(Redact(fmt.Appendf(nil, "%q", text))); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
