package channel

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	markers = "*_~`"
	fence   = "```"

	// WhatsApp has no escape character, but a marker followed by a space opens nothing.
	hairSpace = "\u200a"
)

// WhatsAppMarkup writes text in WhatsApp's notation. Links pass through untouched, a style that
// WhatsApp could not show is dropped, and markers among the words are kept from acting as markup.
func WhatsAppMarkup(text Text) string {
	words := text.String()
	var out strings.Builder
	out.Grow(len(words))
	start := 0
	for _, span := range text {
		end := start + len(span.Text)
		switch {
		case span.Style == Link:
			out.WriteString(span.Text)
		case span.Style == Block:
			writeBlock(&out, span.Text)
		case canStyle(span, words[:start], words[end:]):
			writeStyled(&out, span)
		default:
			writeLiteral(&out, words, start, end)
		}
		start = end
	}
	return out.String()
}

func (s Style) marker() string {
	switch s {
	case Bold:
		return "*"
	case Italic:
		return "_"
	case Strike:
		return "~"
	case Code:
		return "`"
	case Block:
		return fence
	default:
		return ""
	}
}

// canStyle reports whether WhatsApp would honour markers around span, given its neighbours.
func canStyle(span Span, before, after string) bool {
	marker, core := span.Style.marker(), strings.TrimSpace(span.Text)
	if marker == "" || core == "" || strings.Contains(core, marker) || strings.Contains(core, "\n") {
		return false
	}
	touchesBefore := inWord(lastRune(before)) && !unicode.IsSpace(firstRune(span.Text))
	touchesAfter := inWord(firstRune(after)) && !unicode.IsSpace(lastRune(span.Text))
	return !touchesBefore && !touchesAfter
}

// writeStyled leaves surrounding spaces outside the markers, which must touch the words.
func writeStyled(out *strings.Builder, span Span) {
	core := strings.TrimSpace(span.Text)
	before, after, _ := strings.Cut(span.Text, core)
	out.WriteString(before + span.Style.marker())
	if span.Style == Code {
		out.WriteString(core)
	} else {
		writeLiteral(out, core, 0, len(core))
	}
	out.WriteString(span.Style.marker() + after)
}

func writeBlock(out *strings.Builder, lines string) {
	core := strings.TrimRight(lines, "\n")
	if strings.TrimSpace(core) == "" {
		out.WriteString(lines)
		return
	}
	out.WriteString(fence)
	for i := range len(core) {
		if core[i] == '`' && (i == 0 || core[i-1] == '`') {
			out.WriteString(hairSpace)
		}
		out.WriteByte(core[i])
	}
	if strings.HasSuffix(core, "`") {
		out.WriteString(hairSpace)
	}
	out.WriteString(fence + lines[len(core):])
}

// writeLiteral writes words[start:end], disarming each marker that could open a style.
// Markers inside a word or an address, and those that nothing closes, stay as they are.
func writeLiteral(out *strings.Builder, words string, start, end int) {
	dotted, inAddress := false, false
	for i := start; i < end; i++ {
		out.WriteByte(words[i])
		switch c := words[i]; {
		case c == ' ' || c == '\n':
			dotted, inAddress = false, false
		case c == '.':
			dotted = true
		case c == '/' && dotted, strings.HasPrefix(words[i:], "://"): // A phone also links "a.example/b".
			inAddress = true
		case !inAddress && strings.IndexByte(markers, c) >= 0 && opens(words, i):
			out.WriteString(hairSpace)
		}
	}
}

func opens(words string, at int) bool {
	rest := words[at+1:]
	if strings.HasPrefix(rest, "`") && words[at] == '`' {
		return true // Part of a fence, which reaches across lines.
	}
	if inWord(lastRune(words[:at])) || unicode.IsSpace(firstRune(rest)) {
		return false
	}
	next := strings.IndexAny(rest, words[at:at+1]+"\n")
	return next >= 0 && rest[next] != '\n'
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func firstRune(s string) rune {
	r, _ := utf8.DecodeRuneInString(s)
	return r
}

func lastRune(s string) rune {
	r, _ := utf8.DecodeLastRuneInString(s)
	return r
}
