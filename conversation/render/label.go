package render

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"valet/internal/loose"
)

const maxLabel = 120

// Label turns the name of a tool or a field into words: "add_note" and "addNote" become "Add note".
func Label(name string) string {
	name = Line(name, maxLabel)
	words := loose.SplitKey(name)
	if len(words) == 0 {
		return name
	}
	for i, word := range words {
		switch lower := strings.ToLower(word); lower {
		case "id", "url", "uri", "api", "uuid", "usd", "eur", "gbp":
			words[i] = strings.ToUpper(word)
		case "ids", "urls":
			words[i] = strings.ToUpper(word[:len(word)-1]) + "s"
		default:
			if word != strings.ToUpper(word) {
				words[i] = lower
			}
		}
	}
	label := strings.Join(words, " ")
	first, size := utf8.DecodeRuneInString(label)
	return string(unicode.ToUpper(first)) + label[size:]
}

// keyLabel is Label, except for keys that are themselves data, such as ids, dates and addresses.
func keyLabel(key string) string {
	if strings.ContainsFunc(key, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) }) {
		return Line(key, maxLabel)
	}
	return Label(key)
}
