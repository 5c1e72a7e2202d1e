package form

import (
	"strings"
	"testing"
	"time"

	"valet/internal/locale"
)

func TestAFormReadsItsLanguageAndEnglish(t *testing.T) {
	schema := []byte(`{"required":["note","urgent"],"properties":{"note":{"type":"string"},"urgent":{"type":"boolean"},
		"count":{"type":"integer"},"sizes":{"type":"array","items":{"type":"number"}},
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
	_, err := Parse(schema, "sizes=1,5", locale.French)
	expectRefusal(t, "sizes=1,5", err, "1.5 or 1; 5")
}
