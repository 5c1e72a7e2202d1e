package render

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"valet/channel"
	"valet/internal/locale"
)

// shapes of long results. Each repeats an item that holds its own number.
var longResults = []struct{ name, head, item, tail string }{
	{"records", `{"investors":[`, `{"id":"n%dn","name":"Kestrel Capital","stage":"seed","tags":["a","b"],"met_at":"2026-11-03T14:30:00Z"},`, `{}]}`},
	{"prose", "", "Paragraph n%dn says **something** at length.\n\n", ""},
	{"table", "| ID | Name |\n|---|---|\n", "| n%dn | Kestrel |\n", ""},
	{"code", "```\n", "# *n%dn*\n", "```"},
	{"line", "", "n%dn é ", ""},
	{"string", `{"log":"`, `n%dn é `, `"}`},
}

func long(head, item, tail string, size int) (result string, items int) {
	var text strings.Builder
	for text.WriteString(head); text.Len() < size; items++ {
		fmt.Fprintf(&text, item, items)
	}
	return text.String() + tail, items
}

func TestPagesAndDocumentHoldEverythingOnce(t *testing.T) {
	numbers := regexp.MustCompile(`n\d+n`)
	for _, shape := range longResults {
		original, items := long(shape.head, shape.item, shape.tail, 3*chunkSize)
		stored := Whole(textResult(original), Viewer{}).Encode()
		body, err := DecodeBody(stored)
		if err != nil || !body.VeryLong() {
			t.Fatalf("%s: %v, very long: %v", shape.name, err, body.VeryLong())
		}
		var pages []string
		for n, more := 0, true; more; n++ {
			p := body.Page(n)
			page := p.Text.String()
			more = p.More
			if len(page) > maxPage || more && len(page) < minPage-100 {
				t.Errorf("%s: page %d has %d bytes", shape.name, n, len(page))
			}
			if shape.name == "records" && n > 0 && !strings.HasSuffix(strings.SplitN(page, "\n", 2)[0], "Kestrel Capital") {
				t.Errorf("page %d starts inside a record: %.40q", n, page)
			}
			checkSafe(t, page, true)
			pages = append(pages, page)
		}
		paged := strings.Join(pages, "\n")
		if strings.Contains(paged, "|") || shape.name == "code" && strings.Count(paged, "# *") != items {
			t.Errorf("%s: its form is lost between chunks", shape.name)
		}
		for _, whole := range []string{paged, string(body.Document("a").Data)} {
			found := numbers.FindAllString(whole, -1)
			if len(found) != items || found[items-1] != fmt.Sprintf("n%dn", items-1) {
				t.Errorf("%s: %d of %d items", shape.name, len(found), items)
			}
		}
		if _, err := DecodeBody(stored[:len(stored)-1]); err == nil {
			t.Error("a truncated body was read")
		}
	}
}

func TestOwnTextKeepsItsStylesAndIsNotQuoted(t *testing.T) {
	body := TextBody(channel.Text{}.Add(channel.Bold, "Tools").Add(channel.Plain, strings.Repeat("\nadd_note", 400)), locale.English)
	first, more := body.Page(0).Text, body.Page(0).More
	if !more || !strings.HasPrefix(channel.WhatsAppMarkup(first), "*Tools*\nadd_note") {
		t.Errorf("got %.30q, %v", first, more)
	}
	if past := body.Page(2); past.Text != nil || past.More || body.VeryLong() {
		t.Errorf("past the end: %+v", past)
	}
}

const signInLink = "a.example/authorize?client_id="

func checkSafe(t *testing.T, shown string, quoted bool) {
	t.Helper()
	unsafe := func(r rune) bool {
		return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
	}
	if !utf8.ValidString(shown) || strings.ContainsFunc(shown, unsafe) || strings.ContainsAny(shown, "✋🔑🧾") ||
		strings.Contains(shown, signInLink) {
		t.Fatalf("unsafe: %q", shown)
	}
	for each := range strings.Lines(shown) {
		if quoted && !strings.HasPrefix(each, "> ") {
			t.Fatalf("unquoted line %q in %q", each, shown)
		}
	}
}

func FuzzForeignText(f *testing.F) {
	for _, seed := range []string{
		"✋ a\r\n\u202e🔑\x1b", "- a\n  ```\n  b\n  ```\n> c &#x202e;", "|a|b|\n|-|-|\n|[x](" + signInLink + ")|<b>|",
		`{"a\n":["\u270b",{"name":"x\ny"}],"` + signInLink + `":"\r"}`, "http://" + signInLink,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, foreign string) {
		checkSafe(t, Prose(foreign).String(), false)
		checkSafe(t, Quote(foreign).String(), true)
		checkSafe(t, firstPage(bodyOf(foreign)), true)
		for _, short := range []string{Line(foreign, maxLabel), Summary([]byte(foreign), maxLabel, locale.English), Label(foreign)} {
			checkSafe(t, "> "+short, true)
		}
		arguments, _ := Arguments([]byte(foreign), locale.English)
		checkSafe(t, arguments.String(), false)
	})
}

func BenchmarkResult(b *testing.B) {
	for _, shape := range longResults {
		for _, size := range []int{200, 1 << 20, 10 << 20} {
			result, _ := long(shape.head, shape.item, shape.tail, size)
			body := bodyOf(result)
			for name, work := range map[string]func(){"page": func() { body.Page(0) }, "document": func() { body.Document("a") }} {
				b.Run(fmt.Sprintf("%s/%s/%d", name, shape.name, size), func(b *testing.B) {
					b.ReportAllocs()
					for b.Loop() {
						work()
					}
				})
			}
		}
	}
}

func TestAResultThatFormat1HeldStillPages(t *testing.T) {
	records := "[" + strings.Repeat(`{"name":"Kestrel","id":"k"},`, 199) + `{"name":"Last"}]`
	stored := binary.AppendUvarint([]byte("\x00\x05*Two*\x01"), uint64(len(records)))
	body, err := DecodeBody(append(stored, records...))
	if second := body.Page(1).Text.String(); err != nil || !strings.HasSuffix(second, ">    ID: k\n> 200. Last") {
		t.Errorf("got %q, %v", second, err)
	}
	if first := firstPage(body); !strings.HasPrefix(first, "> Two\n> \n> 1. Kestrel\n") {
		t.Errorf("got %.40q", first)
	}
}
