package render

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"valet/internal/costtest"
	"valet/internal/locale"
	"valet/mcpclient"
)

func TestAFirstPageCostsTheSameAtAnySize(t *testing.T) {
	for _, shape := range longResults {
		text, _ := long(shape.head, shape.item, shape.tail, 4<<20)
		result := &mcpclient.Result{Content: []mcpclient.Content{{Type: "text", Text: text}}}
		if json.Valid([]byte(text)) {
			result = &mcpclient.Result{Structured: json.RawMessage(text)}
		}
		t.Run(shape.name, func(t *testing.T) {
			limit := 2 << 20
			if shape.name == "records" { // Each has a place in the list.
				limit = len(text)
			}
			costtest.Within(t, limit, func() {
				body, _ := Result(result, 1, Viewer{})
				if !body.Page(0).More || body.Empty() {
					t.Error("no first page")
				}
			})
		})
	}
}

func TestALongStringIsDecodedWholeAcrossChunks(t *testing.T) {
	const escaped, decoded = `\ud83d\ude00é\\u0041\n\u00e9\"`, "😀é\\u0041\né\""
	for shift := range len(escaped) {
		lead := strings.Repeat("a", shift)
		got := slices.Collect(unquotedChunks([]byte(`"` + lead + strings.Repeat(escaped, 1000) + `"`)))
		if strings.Join(got, "") != lead+strings.Repeat(decoded, 1000) {
			t.Errorf("shifted by %d, the text changed", shift)
		}
	}
}

func TestMarkupPastTheLimitsStaysAsText(t *testing.T) {
	r := strings.Repeat
	for input, want := range map[string]string{
		r("> ", maxNesting+2) + "a":                     r("│ ", maxNesting) + "> > a",
		r("a|", 50) + "\n" + r("-|", 50) + r("\nx", 50): r("a|", 50) + "\n" + r("-|", 50) + r("\nx", 50),
		"|a|b|\n|-|-|\n|1|2|3|":                         "|a|b|\n|-|-|\n|1|2|3|",
		"|a|b|c|\n|-|-|-|\n|1|\n|2|x\\|y|":              "• a: 1\n• a: 2\n   b: x|y",
	} {
		expect(t, input, Prose(input).String(), want)
	}
}

// FuzzCost repeats two pieces of its input, which makes wide, deep and long shapes of short ones.
func FuzzCost(f *testing.F) {
	r := strings.Repeat
	f.Add(r("a|", 1000)+"\n"+r("-|", 1000)+"\n", "x\n", "", "")
	f.Add(r("a", 4000)+"|b\n-|-\n", "x\n", "", "")
	f.Add(r("a", 1300)+"|b\n-|-\n", "x\n", "", "")
	f.Add(`[{"name":"a","b":[`, `{"c":[{}]},`, "{}]}]", "")
	f.Add("id,name,b\n", "1,a,b\n", "", "")
	for _, pair := range [][2]string{
		{">", ""}, {"- ", ""}, {"1. ", ""}, {"*a ", "a* "}, {"*a_ ", ""}, {"[", "]"}, {"![", "](b)"}, {"[a](b", ""},
		{"a.b/**", ""}, {"http://(", ""}, {"%3f=", ""}, {"\n", ""}, {"\u0301", ""}, {`{"a":`, "}"}, {`[1,`, "]"},
		{"## a\n\nb\n\n", ""}, {"- a (ID: 1)\n", ""}, {"a: 1\nid: 2\n\n", ""}, {`{"id":1}` + "\n", ""},
	} {
		f.Add("", pair[0], "1", pair[1])
	}
	f.Fuzz(func(t *testing.T, head, opening, middle, closing string) {
		times := 2 * chunkSize / (len(opening) + len(closing) + 1)
		foreign := head + r(opening, times) + middle + r(closing, times)
		size := len(foreign) + chunkSize
		var document []byte
		costtest.Within(t, 2000*size, func() { document = bodyOf(foreign).Document("a").Data })
		if len(document) > 64*size {
			t.Errorf("%d bytes grew to %d", len(foreign), len(document))
		}
		costtest.Within(t, 2000*size, func() {
			bodyOf(foreign).Page(1)
			Line(foreign, maxTitle)
			Summary([]byte(foreign), maxTitle, locale.English)
			_, _ = Arguments([]byte(foreign), locale.English)
		})
	})
}
