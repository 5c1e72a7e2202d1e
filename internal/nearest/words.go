package nearest

import (
	"slices"
	"strings"
	"unicode"
)

// Words is a text reduced to its lower-case words, with a space on each side of each.
type Words string

// WordsOf drops a text's letter case and punctuation.
func WordsOf(text string) Words {
	isGap := func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }
	return Words(" " + strings.Join(strings.FieldsFunc(strings.ToLower(text), isGap), " ") + " ")
}

// Has reports whether one of some texts is among the words, as whole words.
func (w Words) Has(texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool {
		words := WordsOf(text)
		return words != "  " && strings.Contains(string(w), string(words))
	})
}
