package channel

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"valet/internal/costtest"
)

func TestSplit(t *testing.T) {
	const family, flag = "👨‍👩‍👧", "🇳🇴"
	plain := func(parts ...string) (texts []Text) {
		for _, part := range parts {
			texts = append(texts, Text{{part, Plain}})
		}
		return texts
	}
	for name, c := range map[string]struct {
		text  Text
		limit int
		want  []Text
	}{
		"exact fit":   {Text{{"abcde", Plain}}, 5, plain("abcde")},
		"blank":       {Text{{" \n", Plain}}, 5, nil},
		"words":       {Text{{"one two three", Plain}}, 10, plain("one two ", "three")},
		"paragraphs":  {Text{{"abcdef\n\ng\nh ijkl", Plain}}, 12, plain("abcdef\n\n", "g\nh ijkl")},
		"early seam":  {Text{{"a\nbcdefghijk", Plain}}, 10, plain("a\nbcdefghi", "jk")},
		"emoji":       {Text{{family + family, Plain}}, 8, plain(family, family)},
		"flags":       {Text{{flag + flag + flag, Plain}}, 5, plain(flag+flag, flag)},
		"a long link": {Text{{"go ", Plain}, {"https://a.test/b", Link}, {" now", Plain}}, 8, []Text{{{"go ", Plain}}, {{"https://a.test/b", Link}}, {{" now", Plain}}}},
		"an address":  {Text{{"go https://a.test/b now", Plain}}, 17, plain("go ", "https://a.test/b ", "now")},
		"block":       {Text{{"line one\nline two\n", Block}}, 20, []Text{{{"line one\n", Block}}, {{"line two\n", Block}}}},
	} {
		if got := Split(c.text, c.limit, utf8.RuneCountInString); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func FuzzSplit(f *testing.F) {
	f.Add("Open |https://a.test/_x_| and *then* |a\n```\nb`", []byte{0, 6, 1, 5}, uint8(0))
	f.Add(strings.Repeat("👍🏽", 500)+"|e"+strings.Repeat("\u0301", 300), []byte{0, 4}, uint8(40))
	f.Fuzz(func(t *testing.T, words string, styles []byte, extra uint8) {
		if !utf8.ValidString(words) || len(styles) == 0 {
			return
		}
		var text Text
		for i, piece := range strings.Split(words, "|") {
			text = text.Add(Style(styles[i%len(styles)])%(Link+1), piece)
		}
		limit := 16 + int(extra)
		var joined Text
		for _, part := range Split(text, limit, func(s string) int { return len(s) }) {
			markup := WhatsAppMarkup(part)
			if loneLink := len(part) == 1 && part[0].Style == Link; len(markup) > limit && !loneLink {
				t.Errorf("%q passes %d", markup, limit)
			}
			if !utf8.ValidString(markup) || strings.TrimSpace(markup) == "" {
				t.Errorf("%q cannot be sent", markup)
			}
			joined = append(joined, part...)
		}
		if visible(joined) != visible(text) {
			t.Errorf("%+v became %+v", text, joined)
		}
		for _, span := range text {
			if span.Style == Link && !(Text{span}).blank() && !slices.Contains(joined, span) {
				t.Errorf("the link %q was cut", span.Text)
			}
		}
	})
}

// FuzzSplitCost repeats its input, so that work which grows faster than the text shows.
func FuzzSplitCost(f *testing.F) {
	for _, seed := range []string{"a", " ", "\u0301", "*", "_a ", "`", "http://", " http://a", "a|b", "🇳", "\n"} {
		f.Add(seed, uint8(Plain), uint16(0))
		f.Add(seed, uint8(Code), uint16(4000))
	}
	f.Fuzz(func(t *testing.T, piece string, style uint8, extra uint16) {
		const size = 32 << 10
		var text Text
		for i, words := range strings.Split(strings.Repeat(piece, size/(len(piece)+1)), "|") {
			text = text.Add(Style(int(style)+i)%(Link+1), words)
		}
		measured := 0
		costtest.Within(t, 256*size, func() {
			for _, part := range Split(text, 16+int(extra), func(s string) int { measured += len(s); return len(s) }) {
				WhatsAppMarkup(part)
			}
			WhatsAppMarkup(text)
		})
		if measured > 64*size {
			t.Errorf("measured %d bytes of %d", measured, size)
		}
	})
}

func visible(text Text) string { return strings.Join(strings.Fields(text.String()), "") }

func BenchmarkSplit(b *testing.B) {
	text := Text{{strings.Repeat("Some words, and an emoji 👍🏽.\n", 30_000), Plain}}
	b.SetBytes(int64(len(text[0].Text)))
	for b.Loop() {
		Split(text, 4096, utf8.RuneCountInString)
	}
}
