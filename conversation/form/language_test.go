package form

import (
	"strings"
	"testing"
	"time"

	"valet/internal/locale"
)

func TestAFormReadsItsLanguageAndEnglish(t *testing.T) {
	schema := []byte(`{"required":["note","urgent"],"properties":{"note":{"type":"string"},"urgent":{"type":"boolean"},
		"count":{"type":"integer"},"ids":{"type":"array","items":{"type":"integer"}},
		"sizes":{"type":"array","items":{"type":"number"}},
		"due":{"type":"string","format":"date"}}}`)
	const given = "note=A urgent=no "
	for _, c := range []struct {
		language             locale.Language
		typed, replies, want string
	}{
		{locale.Spanish, "", "B|atras|A|Sí|listo", `{"note":"A","urgent":true}`},
		{locale.German, "", "B|back|A|falsch|Nein danke", `{"note":"A","urgent":false}`},
		{locale.English, "", "zurück|oui|done", `{"note":"zurück","urgent":true}`},
		{locale.French, "", "pular|vrai|terminé", `{"note":"pular","urgent":true}`},
		{locale.German, given + "count=1.500", "fertig", `"count":1500`},
		{locale.Portuguese, given + "sizes=1,5; 2", "pronto", `"sizes":[1.5,2]`},
		{locale.Portuguese, given + "sizes=1,2,3", "pronto", `"sizes":[1,2,3]`},
		{locale.English, given + "sizes=1,5", "done", `"sizes":[1,5]`},
		{locale.English, given + "sizes=1,5; 2", "done", `"sizes":[1.5,2]`},
		{locale.English, given + "ids=1,500; 2", "done", `"ids":[1500,2]`},
		{locale.English, given + "ids=1,2, 3", "done", `"ids":[1,2,3]`},
		{locale.German, given + "ids=101,102", "fertig", `"ids":[101,102]`},
		{locale.Portuguese, given + "due=3/4", "pronto", `"due":"2031-04-03"`},
		{locale.Spanish, given + "due=pasado mañana", "listo", `"due":"2031-01-10"`},
	} {
		f, err := Parse(schema, c.typed, c.language)
		if err != nil {
			t.Fatalf("%q: %v", c.typed, err)
		}
		f.Extras = true
		f.At(time.Date(2031, 1, 8, 10, 0, 0, 0, time.UTC), "UTC")
		for reply := range strings.SplitSeq(c.replies, "|") {
			if err := f.Answer(reply); err != nil {
				t.Fatalf("%s %q: %v", c.language, reply, err)
			}
		}
		if got, err := f.Arguments(); f.Next() != nil || !strings.Contains(string(got), c.want) {
			t.Errorf("%s %q %q gave %s, %v", c.language, c.typed, c.replies, got, err)
		}
	}
	for language, cases := range map[locale.Language]map[string]string{
		locale.French: {
			"sizes=1,5": "1.5 or 1; 5", "sizes=1,5.": "1.5 or 1; 5", "sizes=−1,5": "-1.5 or",
			"sizes=1 500,25": "1500.25 or", "count=2,000": "2000 or 2",
		},
		locale.English: {"sizes=1,5, 2,5": "1.5; 2.5 or 1; 5; 2; 5", "ids=1,500, 2,000": "1500; 2000 or", "ids=2,000": "2000 or"},
	} {
		for typed, want := range cases {
			_, err := Parse(schema, typed, language)
			expectRefusal(t, typed, err, want)
		}
	}
}
