package form

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"unicode"

	"valet/conversation/phrase"
	"valet/internal/locale"
	"valet/internal/toolschema"
)

var (
	deal = []byte(`{"type":"object","required":["investor","note"],"properties":{
		"note":{"type":"string"},"investor":{"type":"string"},
		"limit":{"type":"integer","minimum":1,"maximum":100},"id":{"type":"integer"},
		"amount":{"type":"number","minimum":0.1,"multipleOf":0.01},"lead":{"type":"boolean"},
		"stage":{"anyOf":[{"$ref":"#/$defs/stage"},{"type":"null"}]},
		"due_date":{"type":"string","format":"date"},"at":{"type":"string","format":"date-time"},
		"tags":{"type":"array","items":{"type":"string"}},"ref":{"type":["string","integer"]},
		"people":{"type":"array","items":{"$ref":"#/$defs/person"}},"contact":{"$ref":"#/$defs/person"},"extra":{"type":"object"}},
		"$defs":{"stage":{"enum":["seed","term_sheet"]},
		"person":{"type":"object","required":["name"],"properties":{"name":{"type":"string"},"age":{"type":"integer"}}}}}`)
	search = []byte(`{"properties":{"query":{"type":"string"},"limit":{"type":"integer"}},"required":["query","limit"]}`)
)

func TestParseReadsWhatPeopleType(t *testing.T) {
	const met = `{"investor":"Kestrel","note":"Met on Friday"}`
	for typed, want := range map[string]string{
		`investor=Kestrel note="Met on Friday"`:                        met,
		`Investor = Kestrel, Note = “Met on Friday”`:                   met,
		"\u200einvestor=Kestrel\u00a0note=Met on Friday\u200f ":        met,
		"Investor: Kestrel\r\nnote: Met on Friday":                     met,
		"investor: Kestrel note: ‘Met on Friday’":                      met,
		"```json\n{“Investor”: “Kestrel”, “note”: “Met on Friday”}```": met,
		`{“note”: “She said “no”, twice”, "limit": "3"}`:               `{"note":"She said “no”, twice","limit":3}`,
		`note=it's Sam’s, 'ok' investor=O'Neil`:                        `{"note":"it's Sam’s, 'ok'","investor":"O'Neil"}`,
		`note="set limit=3 \"now\"" investor="A" and "B"`:              `{"note":"set limit=3 \"now\"","investor":"\"A\" and \"B\""}`,
		`note=see https://a.example/?b=c at 10:30, x = y`:              `{"note":"see https://a.example/?b=c at 10:30, x = y"}`,
		"note: one\ntwo limit=3\nDue date: 25/12/2030":                 `{"note":"one\ntwo limit=3","due_date":"2030-12-25"}`,
		`note="C:\new\" investor=007`:                                  `{"note":"C:\\new\\","investor":"007"}`,
		`note= id=123456789012345678901234567890`:                      `{"note":"","id":123456789012345678901234567890}`,
		`amount=1,234.50 lead=Yes stage=Term sheet limit=007`:          `{"amount":1234.50,"lead":true,"stage":"term_sheet","limit":7}`,
		`amount=0,1 stage=null note=null`:                              `{"amount":0.1,"stage":null,"note":"null"}`,
		`tags=a, "b, c" tags=d contact.Name=Sam contact.age=40`:        `{"tags":["a","b, c","d"],"contact":{"name":"Sam","age":40}}`,
		`tags=[a, b] ref=7 extra.a=1 extra.b=01`:                       `{"tags":["a","b"],"ref":7,"extra":{"a":1,"b":"01"}}`,
		`people=[{"name":"a id=1"}] people="name=B age=2" ref="7"`:     `{"people":[{"name":"a id=1"},{"name":"B","age":2}],"ref":"7"}`,
		`at=2030-12-31 14:30 UTC+02:00 due_date=1 Feb 2030`:            `{"at":"2030-12-31T14:30:00+02:00","due_date":"2030-02-01"}`,
		`limit=3. id=1,500 amount=2.5.`:                                `{"limit":3,"id":1500,"amount":2.5}`,
		`amount=1.500,25 id=1.500.000`:                                 `{"amount":1500.25,"id":1500000}`,
		`amount=0.125 extra.a=1.2340 extra.b="1.500"`:                  `{"amount":0.125,"extra":{"a":1.2340,"b":"1.500"}}`,
		`investor=“Kestrel”. note=„Met on Friday“.`:                    met,
		`investor=Kestrel. note=« Met on Friday »`:                     met,
		`{“investor”: “Kestrel”, “note”: “Met on Friday”}.`:            met,
		`note=Thanks. investor=Kestrel Inc. ref="a."`:                  `{"note":"Thanks.","investor":"Kestrel Inc.","ref":"a."}`,
		`tags=S.A., .., “a, b”. ref=7. stage=null.`:                    `{"tags":["S.A.","..","a, b"],"ref":7,"stage":null}`,
		`due_date=2030-12-31. at=2030-12-31 14:30 UTC.`:                `{"due_date":"2030-12-31","at":"2030-12-31T14:30:00Z"}`,
		`Kestrel Capital note=Hi`:                                      `{"note":"Hi","investor":"Kestrel Capital"}`,
		``:                                                             `{}`,
	} {
		if f, err := Parse(deal, typed, locale.English); err != nil {
			t.Errorf("%s: %v", typed, err)
		} else if values, _ := f.open(toolschema.Load(nil, 0)); string(values.Encode()) != want {
			t.Errorf("%s\n got %s\nwant %s", typed, values.Encode(), want)
		}
	}
	if f, err := Parse(search, "seed funds", locale.English); err != nil || string(f.Values) != `{"query":"seed funds"}` {
		t.Errorf("a bare value: %+v, %v", f, err)
	}
}

func TestAQueryGetsStraightQuotes(t *testing.T) {
	got := parsed(t, search, `query=label:“good first” -by:‘sam’`).Values
	if want := `{"query":"label:\"good first\" -by:'sam'"}`; string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestWhereAnObjectOrTextWillDo(t *testing.T) {
	schema := []byte(`{"properties":{"parent":{"$ref":"#/$defs/p"},"labels":{"type":"array","items":{"$ref":"#/$defs/p"}},
		"any":{"type":["object","string"]}},
		"$defs":{"p":{"anyOf":[{"type":"object","properties":{"page":{"type":"string"},"n":{"type":"integer"}}},{"type":"string"}]}}}`)
	for typed, want := range map[string]string{
		`parent=page=p1`:                `{"parent":{"page":"p1"}}`,
		`parent="Page: p1 n: 2"`:        `{"parent":{"page":"p1","n":2}}`,
		`parent={“page”: “p1”}`:         `{"parent":{"page":"p1"}}`,
		`parent=priority=high`:          `{"parent":"priority=high"}`,
		`parent=https://a.example/?n=1`: `{"parent":"https://a.example/?n=1"}`,
		`{"parent":"page=p1"}`:          `{"parent":"page=p1"}`,
		`labels=bug, docs`:              `{"labels":["bug","docs"]}`,
		`labels="page=p1 n=2"`:          `{"labels":[{"page":"p1","n":2}]}`,
		`any=a=1`:                       `{"any":{"a":1}}`,
		`any="a=1"`:                     `{"any":"a=1"}`,
		`any=Note: hi`:                  `{"any":"Note: hi"}`,
	} {
		if got := parsed(t, schema, typed).Values; string(got) != want {
			t.Errorf("%s\n got %s\nwant %s", typed, got, want)
		}
	}
	for typed, want := range map[string]string{`parent=pag=p1`: "did you mean", `parent={"page":"p1"`: "not complete JSON"} {
		_, err := Parse(schema, typed, locale.English)
		expectRefusal(t, typed, err, want)
	}
}

func TestFormatsAreChecked(t *testing.T) {
	for format, c := range map[string]struct{ good, bad string }{
		"email":     {"sam+a@kestrel.example", "sam at kestrel"},
		"url":       {"https://a.example/100%?b=(c)", "a.example/b"},
		"uuid":      {"0123456789abcdef0123456789abcdef", "Roadmap"},
		"ipv4":      {"192.0.2.1", "192.0.2"},
		"ipv6":      {"2001:db8::1", "192.0.2.1"},
		"hostname":  {"a.example", "https://a.example"},
		"time":      {"14:30", "25:00"},
		"duration":  {"PT30M", "soon"},
		"date":      {"2030-12-31", "2030-02-30"},
		"date-time": {"2030-12-31T14:30:00Z", "2030-12-31Tnoon"},
	} {
		schema := []byte(`{"properties":{"a":{"type":"array","items":{"type":"string","format":"` + format + `"}}}}`)
		if got := parsed(t, schema, "a="+c.good+".").Values; string(got) != `{"a":["`+c.good+`"]}` {
			t.Errorf("%s: got %s", format, got)
		}
		for _, typed := range []string{"a=" + c.bad, `{"a":["` + c.bad + `"]}`} {
			_, err := Parse(schema, typed, locale.English)
			expectRefusal(t, typed, err, "won't do for a")
		}
		expectRefusal(t, c.bad, Validate(schema, []byte(`{"a":["","`+c.bad+`"]}`)), "“"+c.bad+"” won't do")
	}
}

func expectRefusal(t *testing.T, input string, err error, want string) {
	t.Helper()
	if refusal, ok := errors.AsType[phrase.Refusal](err); !ok || !strings.Contains(refusal.Error(), want) {
		t.Errorf("%.60s\n got %v\nwant %s", input, err, want)
	}
}

func TestParseNamesTheMistake(t *testing.T) {
	for typed, want := range map[string]string{
		`note=Hi limt=3`:                      "There is no argument “limt”: did you mean limit?",
		`{"contact":{"names":1}}`:             "did you mean contact.name?",
		`note=solve x=3`:                      "put quotes around a value",
		`limit=three`:                         "“three” won't do for limit: it needs a whole number, such as 3.",
		`limit=1.000`:                         "a whole number",
		`amount=$1,500`:                       "without a currency sign or unit",
		`amount=1.5k`:                         "written in full",
		`id=20 EUR`:                           "without a currency sign or unit",
		`amount=1.500`:                        "write 1500 or 1.5.",
		`amount=-12.000.`:                     "write -12000 or -12.",
		`extra.a=1.500`:                       "two ways",
		`limit=101`:                           "it needs to be at most 100.",
		`amount=1,234`:                        "write 1234 or 1.2340.",
		`due_date=2030-02-30`:                 "it needs a date",
		`stage=late`:                          "it needs to be seed or term_sheet.",
		`note=a note=b`:                       "You gave note twice",
		`{"id":1,"id":2}`:                     "You gave id twice",
		`note="Met on`:                        "never closed",
		`{"note":"a"`:                         "not complete JSON",
		`Kestrel`:                             "could be for investor or note",
		`people=age=3`:                        "people.name is missing",
		`{"extra":` + strings.Repeat("[", 99): "levels deep",
		`extra` + strings.Repeat(".a", 40) + "=1": "levels deep",
		`note=` + strings.Repeat("a", MaxTyped):   "longer than",
		strings.Repeat("tags=a ", maxPairs+1):     "more than 200 arguments",
	} {
		_, err := Parse(deal, typed, locale.English)
		expectRefusal(t, typed, err, want)
	}
}

func TestValidate(t *testing.T) {
	for _, c := range []struct{ schema, arguments, want string }{
		{string(deal), `{"investor":"a","note":"b","amount":19.99,"other":1}`, ""},
		{string(deal), `{"investor":"a","note":"b","amount":0.1}`, ""},
		{string(deal), `{"investor":"a"}`, "note is missing"},
		{string(search), `{"query":"a","limit":"3"}`, "a whole number"},
		{string(search), `[]`, "one JSON object"},
		{`{"properties":{"name":{}},"additionalProperties":false}`, `{"nam":1}`, "did you mean name?"},
		{`{"not":{"required":["a","b"]}}`, `{"a":1,"b":2}`, "together"},
		{`{"$schema":"http://json-schema.org/draft-04/schema#","required":["a"]}`, `{}`, "a is missing"},
		{`{"properties":{"a":{"$ref":"https://schemas.invalid/a"}}}`, `{"a":1}`, ""},
		{`{"properties":{"a":{"pattern":"(?!x)"}}}`, `{"a":"b"}`, ""},
		{`{"$ref":"#"}`, `{"a":1}`, ""},
		{`nonsense`, ``, ""},
	} {
		if err := Validate([]byte(c.schema), []byte(c.arguments)); c.want != "" {
			expectRefusal(t, c.arguments, err, c.want)
		} else if err != nil {
			t.Errorf("%s: %v", c.arguments, err)
		}
	}
}

func TestSetAndUsage(t *testing.T) {
	got, err := Set(deal, []byte(`{"investor":"Sam","id":12345678901234567890}`), "Investor", "Ortiz.")
	if want := `{"investor":"Ortiz.","id":12345678901234567890}`; err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
	_, err = Set(deal, nil, "limit", "0")
	expectRefusal(t, "limit=0", err, "at least 1")
	if got := Usage([]byte(`{"properties":{"stage":{},"query":{}},"required":["query"]}`)); got != "query=… [stage=…]" {
		t.Errorf("got %q", got)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`note="a b" tags=x,'y' contact.age=3`, "Note: a\nlimit: 3", `{“people”:[{"name":1}]}`, `extra="a.b=[1]"`} {
		f.Add(string(deal), seed)
		f.Add(string(payment), seed)
		f.Add(`{"items":{"$ref":"#"},"required":["a"],"properties":{"a":{"$ref":"#"}}}`, seed)
	}
	f.Fuzz(func(t *testing.T, schema, typed string) {
		form, err := Parse([]byte(schema), typed, locale.English)
		if err == nil && form.Next() != nil {
			err = form.Answer(typed)
		}
		if err == nil {
			var arguments json.RawMessage
			if arguments, err = form.Arguments(); err == nil && !json.Valid(arguments) {
				t.Fatalf("not JSON: %s", arguments)
			}
		}
		if _, ok := errors.AsType[phrase.Refusal](err); err != nil && (!ok || strings.ContainsFunc(err.Error(), unicode.IsControl)) {
			t.Fatalf("not fit to show: %q", err)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for name, typed := range map[string]string{"small": "query=fintech limit=3", "largest": "limit=3 query=" + strings.Repeat("a: ", MaxTyped/4)} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				f, err := Parse(search, typed, locale.English)
				if err != nil || f.Next() != nil {
					b.Fatal(err)
				}
				if _, err := f.Arguments(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestAServersNamesAreMadeSafeInARefusal(t *testing.T) {
	schema := []byte(`{"required":["✋a\nb"],"properties":{"✋a\nb":{"type":"integer"},"🔑c":{}}}`)
	_, err := Parse(schema, "unheard=1", locale.English)
	expectRefusal(t, "an unknown key", err, "use a b or c,")
	expectRefusal(t, "nothing", Validate(schema, nil), "The argument a b is missing")
}
