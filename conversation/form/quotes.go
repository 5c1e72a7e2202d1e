package form

import (
	"errors"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"valet/conversation/phrase"
	"valet/internal/jsontree"
)

const (
	doubleQuotes = `"“”„‟«»＂「」『』`
	singleQuotes = `'‘’‚‹›`
	fullStops    = ".。"
)

// blank reports whether r is a space, or one of the invisible marks that phones put around words.
func blank(r rune) bool {
	return unicode.IsSpace(r) || unicode.Is(unicode.Bidi_Control, r) || r == '\u200b' || r == '\u2060' || r == '\ufeff'
}

func trim(text string) string { return strings.TrimFunc(text, blank) }

// trimStop removes one full stop from the end of text.
func trimStop(text string) string {
	if last, size := utf8.DecodeLastRuneInString(text); strings.ContainsRune(fullStops, last) {
		return text[:len(text)-size]
	}
	return text
}

func trimLeadingStop(text string) string {
	return strings.TrimPrefix(strings.TrimPrefix(text, "."), "。")
}

// abbreviation matches a word whose full stop is its own, as in "S.A." and "Inc.", or that ends in no letter or digit.
var abbreviation = regexp.MustCompile(`(?i)^((\pL\.){2,}|(inc|ltd|co|corp|jr|sr|dr|mr|mrs|ms|st|etc)\.)$|` +
	`(^|[^\pL\pM\pN)/=_-])\.$`)

// unstopped removes the full stop that a keyboard puts after a single word. That of a sentence stays.
func unstopped(text string) string {
	if word := trimStop(text); word != text && !strings.ContainsFunc(text, blank) && !abbreviation.MatchString(text) {
		return word
	}
	return text
}

var straightQuotes = strings.NewReplacer("“", `"`, "”", `"`, "„", `"`, "‘", "'", "’", "'")

// opening returns the quotes that can close the one that text starts with, and that one's size.
func opening(text string) (family string, size int) {
	first, size := utf8.DecodeRuneInString(text)
	for _, family := range []string{doubleQuotes, singleQuotes} {
		if strings.ContainsRune(family, first) {
			return family, size
		}
	}
	return "", 0
}

// closing returns where quoted text ends: after the first quote that ends accepts. It is 0 if there is none.
func closing(text string, ends func(rest string) bool) int {
	family, start := opening(text)
	if family == "" {
		return 0
	}
	for i, r := range text[start:] {
		if end := start + i + utf8.RuneLen(r); strings.ContainsRune(family, r) {
			escaped := text[start+i-1] == '\\' && strings.ContainsAny(text[end:], family)
			if !escaped && ends(text[end:]) {
				return end
			}
		}
	}
	return 0
}

// unquote removes quotes that enclose all of text, and a full stop after them. Those of `"a" and "b"` do not.
func unquote(text string) (string, bool) {
	family, start := opening(text)
	enclosed := trimStop(text[start:])
	last, size := utf8.DecodeLastRuneInString(enclosed)
	if size == 0 || !strings.ContainsRune(family, last) {
		return text, false
	}
	inner := enclosed[:len(enclosed)-size]
	at := strings.IndexAny(inner, family)
	if family == doubleQuotes && at > 0 && !strings.ContainsAny(inner[at-1:at], " \n\\([{=:") {
		return text, false
	}
	if last == '»' {
		inner = trim(inner) // French keyboards put spaces inside.
	}
	return strings.ReplaceAll(inner, `\"`, `"`), true
}

// splitList cuts text at its line breaks or, if it has none, at the commas outside quotes.
func splitList(text string) []string {
	separator := ","
	if strings.Contains(text, "\n") {
		separator = "\n"
	}
	var items []string
	unclosed := map[string]bool{"": true} // Quotes for which one search of the rest has failed.
	for text = trim(text); text != "" && len(items) <= maxItems; {
		end := 0
		if family, _ := opening(text); !unclosed[family] {
			end = closing(text, func(rest string) bool {
				rest = trimLeadingStop(rest)
				return rest == "" || strings.HasPrefix(strings.TrimLeft(rest, " \r"), separator)
			})
			unclosed[family] = end == 0
		}
		tail, rest, _ := strings.Cut(text[end:], separator)
		if item := trim(text[:end] + tail); item != "" {
			items = append(items, item)
		}
		text = trim(rest)
	}
	return items
}

// unfence removes the backticks around pasted code.
func unfence(text string) string {
	if inner := strings.Trim(text, "`"); strings.HasPrefix(text, "`") && strings.HasSuffix(text, "`") {
		code := trim(strings.TrimPrefix(inner, "json"))
		if strings.HasPrefix(code, "{") || strings.HasPrefix(code, "[") {
			return code
		}
		return trim(inner)
	}
	return text
}

// readJSON reads JSON as a phone leaves it.
func readJSON(at path, text string) (*value, error) {
	text = trimStop(text)
	v, err := jsontree.Decode([]byte(text), MaxDepth-len(at))
	if err != nil {
		v, err = jsontree.Decode([]byte(straighten(text)), MaxDepth-len(at))
	}
	var syntax *jsontext.SyntacticError
	switch {
	case err == nil:
		return v, nil
	case errors.Is(err, jsontree.ErrTooDeep):
		return nil, errTooDeep
	case errors.Is(err, jsontext.ErrDuplicateName) && errors.As(err, &syntax):
		return nil, givenTwice(at.child(syntax.JSONPointer.LastToken()))
	}
	return nil, phrase.BrokenJSON(excerpt(text)).Err()
}

// straighten restores the quotes that delimit JSON strings, and leaves those inside them curly.
func straighten(text string) string {
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if end := stringEnd(text); end > 0 {
			_, last := utf8.DecodeLastRuneInString(text[:end])
			inner := strings.ReplaceAll(text[size:end-last], "\n", `\n`)
			if r != '"' {
				inner = strings.ReplaceAll(strings.ReplaceAll(inner, `\"`, `"`), `"`, `\"`)
			}
			out.WriteString(`"` + inner + `"`)
			size = end
		} else if strings.ContainsRune(doubleQuotes+singleQuotes, r) {
			return out.String() + text
		} else if !blank(r) || r == ' ' {
			out.WriteRune(r)
		}
		text = text[size:]
	}
	return out.String()
}

// stringEnd finds the end of the JSON string that text starts with: a quote that JSON can go on from.
func stringEnd(text string) int {
	return closing(text, func(rest string) bool {
		rest = strings.TrimLeftFunc(rest, blank)
		if next, comma := strings.CutPrefix(rest, ","); comma {
			first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(next, blank))
			return !unicode.IsLetter(first)
		}
		return rest == "" || strings.ContainsAny(rest[:1], ":}]")
	})
}
