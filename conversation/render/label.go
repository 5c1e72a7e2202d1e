package render

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxLabel = 120

// Label turns the name of a tool or a field into words: "add_note" and "addNote" become "Add note".
func Label(name string) string {
	name = Line(name, maxLabel)
	words := splitName(name)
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

func splitName(name string) []string {
	var spaced strings.Builder
	letters := []rune(name)
	for i, r := range letters {
		inNumber := i > 0 && i+1 < len(letters) && unicode.IsDigit(letters[i-1]) && unicode.IsDigit(letters[i+1])
		if r == '_' || (r == '-' || r == '.') && !inNumber {
			r = ' '
		}
		if i > 0 && unicode.IsUpper(r) {
			endsAcronym := unicode.IsUpper(letters[i-1]) && i+2 < len(letters) &&
				unicode.IsLower(letters[i+1]) && unicode.IsLower(letters[i+2])
			if endsAcronym || unicode.IsLower(letters[i-1]) {
				spaced.WriteByte(' ')
			}
		}
		spaced.WriteRune(r)
	}
	return strings.Fields(spaced.String())
}

// keyLabel is Label, except for keys that are themselves data, such as ids, dates and addresses.
func keyLabel(key string) string {
	if strings.ContainsFunc(key, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) }) {
		return Line(key, maxLabel)
	}
	return Label(key)
}
