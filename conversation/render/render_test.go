package render

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"valet/channel"
	"valet/conversation/phrase"
	"valet/internal/locale"
	"valet/mcpclient"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func textResult(text string) *mcpclient.Result {
	return &mcpclient.Result{Content: []mcpclient.Content{{Type: "text", Text: text}}}
}

func bodyOf(text string) Body {
	body, _ := Result(textResult(text), 1, Viewer{})
	return body
}

func firstPage(body Body) string {
	return body.Page(0).Text.String()
}

func expect(t *testing.T, input, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%q\n got %q\nwant %q", input, got, want)
	}
}

func TestResultsAsWhatsAppGetsThem(t *testing.T) {
	for _, name := range []string{"investors.json", "project.json", "report.md"} {
		source, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		page := Whole(textResult(string(source)), Viewer{}).Page(0).Text
		got, golden := channel.WhatsAppMarkup(page)+"\n", filepath.Join("testdata", name+".golden")
		if *update {
			if err := os.WriteFile(golden, []byte(got), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		want, err := os.ReadFile(golden)
		if err != nil {
			t.Fatal(err)
		}
		expect(t, name, got, string(want))
	}
}

func TestLine(t *testing.T) {
	for input, want := range map[string]string{
		" a\r\n\tb\u2028c ":                               "a b c",
		"\x1b[2Ja\u202eb\u200bc\U000e0041\u3164":          "[2Jabc",
		"✋\ufe0f Approve 🔑":                               "Approve",
		"👩\u200d💻 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3":           "👩\u200d💻 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3",
		"می\u200cخواهم pay\u200dpal":                      "می\u200cخواهم paypal",
		strings.Repeat("a", 27) + "👩\u200d💻bc":            strings.Repeat("a", 27) + "…",
		"go x.example/a?response_\u200btype=code":         "go " + phrase.LinkWithheld,
		"x.example/r?%=&u=%2Fauthorize%253Fclient_id%3Da": phrase.LinkWithheld,
		"crm.example/?client_id=7":                        "crm.example/?client_id=7",
	} {
		expect(t, input, Line(input, 30), want)
	}
}

func TestLabel(t *testing.T) {
	for input, want := range map[string]string{
		"add_note": "Add note", "addNote": "Add note", "crm.list-deals": "Crm list deals", "workspaceId": "Workspace ID",
		"getHTTPStatus": "Get HTTP status", "userIDs": "User IDs", "_": "_", "": "",
	} {
		expect(t, input, Label(input), want)
	}
}

func TestSummary(t *testing.T) {
	for input, want := range map[string]string{
		`{"id":1,"name":"Alice"}`: "Alice", `["read","write"]`: "read, write", `{"mode":"Act"}`: "mode: Act",
		`[{"name":"A"},{"title":"B"}]`: "A, B", `{"auto_save":true,"x":null,"b":{"c":1,"d":[]}}`: "auto save: yes, b: (c: 1, d: none)",
		`12345678901234567890`: "12345678901234567890", `null`: "", ``: "", `[1,`: "1",
	} {
		expect(t, input, Summary([]byte(input), 60, locale.English), want)
	}
}

func TestProse(t *testing.T) {
	want := channel.Text{
		{Text: "Hi", Style: channel.Bold}, {Text: " bank.example ("}, {Text: "https://other.example/a_b", Style: channel.Link},
		{Text: ")\n\n"}, {Text: "a\n\nb", Style: channel.Block},
	}
	if got := Prose("**Hi** [bank.example](https://other.example/a_b)\n```\na\n\nb\n```"); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	for input, want := range map[string]string{
		"&#x270B;&#x202E;a&#10;b":                     "> a\n> b",
		"x.example/a?response_**type**=code":          "> " + phrase.LinkWithheld,
		"`x.example/a?response_`type=code":            "> " + phrase.LinkWithheld,
		"[1]: https://a.example":                      "> [1]: https://a.example",
		`Saved in C:\Users\al\.config as __init__.py`: `> Saved in C:\Users\al\.config as __init__.py`,
	} {
		expect(t, input, Quote(input).String(), want)
	}
}

func TestSmallResults(t *testing.T) {
	for input, want := range map[string]string{
		`[]`: "> The list is empty.", `{"notes":[]}`: "> Notes: none", `{}`: "", `{"a":null}`: "", " ": "",
		`[draft] ready`: "> [draft] ready", `{"a":1} and more`: `> {"a":1} and more`,
		`{"result":"**Done**\n- a"}`: "> Done\n> \n> • a", `{"result":[{"name":"A"}]}`: "> 1. A",
		`{"result":"won","score":3}`: "> Result: won\n> Score: 3", `["none"]`: "> none",
		"{\n  \"result\": [\"a\"]\n}": "> a", `{"result":1,"result":2}`: "> Result: 1\n> Result: 2",
	} {
		expect(t, input, firstPage(bodyOf(input)), want)
		if bodyOf(input).Empty() != (want == "") {
			t.Errorf("%q: Empty is wrong", input)
		}
	}
	deep := strings.Repeat(`{"a":`, 50) + "1" + strings.Repeat("}", 50)
	if page := firstPage(bodyOf(deep)); !strings.HasSuffix(page, "(nested too deeply to show)") {
		t.Errorf("got %q", page)
	}
}

func TestFilesLinksAndUnknownContent(t *testing.T) {
	data := []byte{1}
	result := &mcpclient.Result{Content: []mcpclient.Content{
		{Type: "image", MIME: "image/png", Data: data},
		{Type: "resource", URI: "file:///../deck.pdf", MIME: "bad\r\ntype", Data: data},
		{Type: "hologram"},
		{Type: "resource_link", Name: "Deck", URI: "crm://decks/1"},
		{Type: "text", Text: "Here."},
	}}
	body, files := Whole(result, Viewer{}), Files(result)
	expect(t, "content", firstPage(body), "> Here.\n> \n> (A part of type “hologram” cannot be shown here.)\n> • Deck\n>    /read crm://decks/1")
	want := []channel.File{{MIME: "image/png", Name: "image.png", Data: data}, {MIME: "application/octet-stream", Name: "deck.pdf", Data: data}}
	if !reflect.DeepEqual(files, want) {
		t.Errorf("got %+v", files)
	}
}

func TestArguments(t *testing.T) {
	for input, want := range map[string]string{
		`{}`: "", `{"investor":"Kestrel","id":12345678901234567890}`: "• investor: Kestrel\n• id: 12345678901234567890",
		`{"a":"3","b":"","c":null,"d":"null","e":" x"}`: "• a: “3”\n• b: “”\n• c: null\n• d: “null”\n• e: “ x”",
		`{"a":{"b":[true,{"c":[]}],"d":{}}}`:            "• a:\n   • b:\n      1. true\n      2.\n         • c: (empty list)\n   • d: (no fields)",
		`{"a":"x\n• b: 1\r✋\u202e⟨"}`:                   "• a: x\n   │ • b: 1⟨U+000D⟩⟨U+270B⟩⟨U+202E⟩⟨U+27E8⟩",
		`{"a: 1\n• b":"x            y"}`:                "• “a: 1⟨U+000A⟩• b”: x⟨12 spaces⟩y",
		`{"u":"a.example/authorize?client_id=1"}`:       "• u: a.example⟨U+002F⟩authorize⟨U+003F⟩client_id=1",
		`{"a":1.500,"b":0.125}`:                         "• a: 1.500 (that is 1.5)\n• b: 0.125",
		`{"deal_id":"*big*","b":"a_b"}`:                 "• deal_id: `*big*`\n• b: a_b",
	} {
		text, err := Arguments([]byte(input), locale.English)
		if err != nil {
			t.Errorf("%s: %v", input, err)
		}
		expect(t, input, channel.WhatsAppMarkup(text), want)
	}
	for input, tooLong := range map[string]bool{
		`{"a":1,"a":2}`: false, `[1]`: false, `{"a":`: false, `{"a":1}{"b":2}`: false,
		`{"a":"` + strings.Repeat("x", MaxArguments) + `"}`: true, `{"a":` + strings.Repeat("[", 5000): true,
	} {
		if _, err := Arguments([]byte(input), locale.English); err == nil || errors.Is(err, ErrTooLong) != tooLong {
			t.Errorf("%.20s: got %v", input, err)
		}
	}
}
