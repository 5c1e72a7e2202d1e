package phrase

import (
	"reflect"
	"strings"
	"testing"

	"valet/channel"
	"valet/internal/locale"
)

func TestEverySentenceNamesAllOfItsArguments(t *testing.T) {
	for _, d := range declared {
		template, arity := d.template, int(d.arity)
		names := map[string]bool{}
		for _, match := range blank.FindAllStringSubmatch(template, -1) {
			names[match[1]] = true
		}
		rest := blank.ReplaceAllString(template, "")
		if len(names) != arity || strings.ContainsAny(rest, "{}") || strings.Count(rest, "*")%2 != 0 {
			t.Errorf("%q does not fit its %d arguments", template, arity)
		}
	}
}

func TestAnArgumentIsNeverParsed(t *testing.T) {
	sentence := Text{template: "*{tool}: done.* {n|# row|# rows} for {tool}", arguments: []any{"a*{b}", 2}}
	link := channel.Text{{Text: "https://x.test", Style: channel.Link}}

	got := Lines(sentence, Text{}, channel.Text(nil), link).Spans(locale.English)

	want := channel.Text{{Text: "a*{b}: done.", Style: channel.Bold}, {Text: " 2 rows for a*{b}\n"}, link[0]}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}
