package interpret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"valet/conversation/phrase"
	"valet/internal/nearest"
)

// MayClaimChange guesses whether an answer could be read as saying that something was changed. A wrong yes costs
// one true line, so it says no only if the answer is plainly in a language that it knows, the request is a question
// or a request to read, in that language or in English, and neither side speaks of a change.
func MayClaimChange(request, answer string) Guess[bool] {
	if strings.ContainsAny(request+answer, "✅✓✔☑👍🧾") {
		return guess(true)
	}
	words, onlyReads := ordinaryWords(answer), false
	for _, l := range languages {
		if !l.isLanguageOf(words) {
			continue
		}
		if l.speaksOfChange(answer) || l.speaksOfChange(request) { // Of Spanish and Portuguese, both may fit.
			return guess(true)
		}
		onlyReads = onlyReads || l.asksToRead(request) || english.asksToRead(request) && !english.speaksOfChange(request)
	}
	return guess(!onlyReads)
}

// language is what MayClaimChange knows of one. Its patterns see words in lower case, with a space between them.
type language struct {
	common  []string // Words that are frequent in it, and rare in most others.
	asking  pattern  // How a question or a request to read opens. Without accents, as people type.
	verbs   pattern  // Those that change something. Likewise.
	reports pattern  // The tenses and phrases in which any other change is reported.
	reading pattern  // What reports would match, but only reads. It may be nil.
}

type pattern func() *regexp.Regexp

// anywhere matches any of the alternatives as whole words, and opening only at the start.
func anywhere(alternatives ...string) pattern { return after(" ", alternatives) }
func opening(alternatives ...string) pattern  { return after("^ ", alternatives) }

func after(prefix string, alternatives []string) pattern {
	return sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(prefix + "(?:" + strings.Join(alternatives, "|") + ") ")
	})
}

func (l *language) asksToRead(request string) bool {
	return l.asking().MatchString(phrase.Fold(string(nearest.WordsOf(request))))
}

func (l *language) speaksOfChange(text string) bool {
	words := string(nearest.WordsOf(text))
	if l.verbs().MatchString(phrase.Fold(words)) {
		return true
	}
	if l.reading != nil {
		words = l.reading().ReplaceAllString(words, " ")
	}
	return l.reports().MatchString(words)
}

func (l *language) isLanguageOf(words []string) bool {
	common := 0
	for _, word := range words {
		if slices.Contains(l.common, word) {
			common++
		}
	}
	return common > 0 && common*6 >= len(words)
}

// ordinaryWords leaves out capitalised words after the first, which are mostly names and titles.
// It returns none if any other is not in the Latin script.
func ordinaryWords(text string) (words []string) {
	for i, word := range strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }) {
		lower := strings.ToLower(word)
		if i > 0 && lower != word {
			continue
		}
		if strings.ContainsFunc(word, func(r rune) bool { return !unicode.Is(unicode.Latin, r) }) {
			return nil
		}
		words = append(words, lower)
	}
	return words
}
