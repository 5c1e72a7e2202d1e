package phrase

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"valet/internal/locale"
)

// Answer is a reply to a yes-or-no question.
type Answer int

// The answers.
const (
	Unclear Answer = iota
	Yes
	No
	Always

	courtesy
)

// answerWords is the [answers] of a language's file. They are not folded, since "já" is not "ja".
type answerWords struct{ Yes, No, Approve, Refuse, Always, Courtesy, FalseFriends string }

// answerWord is a word or phrase of [answers], in whichever languages have it.
type answerWord struct {
	meaning  Answer
	plain    bool // It is the very word for yes or no.
	accented bool
	tags     []string
}

// longestAnswer is the most words in a phrase of [answers].
const longestAnswer = 4

// answerTable holds the answers of all languages, folded. An emoji belongs to every language.
var answerTable = sync.OnceValue(func() map[string]answerWord {
	table := map[string]answerWord{}
	for _, tag := range vocabularyTags() {
		v, _ := readVocabulary(tag) // A malformed file fails a test, never a turn.
		add := func(list string, meaning Answer, plain bool) {
			for entry := range strings.SplitSeq(list, ",") {
				for _, word := range splitWords(entry) {
					w := table[word]
					if w.tags = append(w.tags, tag); !hasLetter(word) {
						w.tags = vocabularyTags()
					}
					table[word] = answerWord{meaning, plain || w.plain, hasAccent(entry) || w.accented, w.tags}
				}
			}
		}
		add(v.Answers.Yes, Yes, true)
		add(v.Answers.No, No, true)
		add(v.Answers.Approve, Yes, false)
		add(v.Answers.Refuse, No, false)
		add(v.Answers.Always, Always, false)
		add(v.Answers.Courtesy, courtesy, false)
	}
	return table
})

func hasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }

func hasAccent(text string) bool {
	return strings.ContainsFunc(norm.NFD.String(text), func(r rune) bool { return '\u0300' <= r && r <= '\u036f' })
}

// cutAnswerWord takes the longest phrase that words begin with. Accents may be left out, but not added.
// An unknown word is Unclear.
func cutAnswerWord(words []string) (found answerWord, typed string, rest []string) {
	for size := min(len(words), longestAnswer); size > 0; size-- {
		typed = strings.Join(words[:size], " ")
		if found, ok := answerTable()[Fold(typed)]; ok && (found.accented || !hasAccent(typed)) {
			return found, typed, words[size:]
		}
	}
	return answerWord{}, typed, words[1:]
}

// sumUp reads a reply whose words are all of one language and, courtesies aside, of one meaning. It also returns
// those words, as they were typed. A question, a trailing off and a repeated yes ("ja ja") are Unclear.
// Always must stand alone: "immer gern" and "gracias siempre" are only polite.
func sumUp(text string) (sum answerWord, said []string) {
	if len(text) > 2*maxReply || strings.ContainsAny(text, "?¿؟") || strings.Contains(text, "..") {
		return answerWord{}, nil
	}
	sum.tags = vocabularyTags()
	all := shortWords(text)
	for words := all; len(words) > 0; {
		word, typed, rest := cutAnswerWord(words)
		sum.tags = slices.DeleteFunc(sum.tags, func(tag string) bool { return !slices.Contains(word.tags, tag) })
		repeated := word.meaning == Yes && hasLetter(typed) && slices.Contains(said, typed)
		switch words = rest; {
		case len(sum.tags) > 0 && word.meaning == courtesy:
		case len(sum.tags) == 0, repeated, sum.meaning != Unclear && sum.meaning != word.meaning,
			word.meaning == Always && typed != strings.Join(all, " "):
			return answerWord{}, nil
		default:
			sum.meaning, sum.plain, said = word.meaning, sum.plain || word.plain, append(said, typed)
		}
	}
	return sum, said
}

// readAnswer takes any no. A yes needs the very word, or one of the user's language or of English, and none that
// means something else in the user's language.
func readAnswer(text string, language locale.Language) answerWord {
	sum, said := sumUp(text)
	isFamiliar := func(word string) bool {
		tags := answerTable()[Fold(word)].tags
		return slices.Contains(tags, tagOf(language)) || slices.Contains(tags, tagOf(locale.English))
	}
	isSafe := (sum.plain || slices.ContainsFunc(said, isFamiliar)) && !hasFalseFriend(said, language)
	if sum.meaning != No && !isSafe {
		return answerWord{}
	}
	return sum
}

func hasFalseFriend(said []string, language locale.Language) bool {
	friends := shortWords(VocabularyOf(language).Answers.FalseFriends)
	return slices.ContainsFunc(said, func(word string) bool { return slices.Contains(friends, word) })
}

// ReadAnswer takes a user's reply if it says nothing else but courtesies: "yes but Thursday" is unclear.
func ReadAnswer(text string, language locale.Language) Answer {
	return readAnswer(text, language).meaning
}

// ReadPlainAnswer takes only the very words for yes and no, so that "sure" or "Dale" can still be a value.
func ReadPlainAnswer(text string, language locale.Language) Answer {
	if said := readAnswer(text, language); said.plain {
		return said.meaning
	}
	return Unclear
}

// LanguageOfAnswer guesses the language of a yes or a no: "es" for "sí" and "no, gracias", but "" for "no", "ok" and
// "👍". The bot need not speak it. A word of the user's own language, such as the Spanish "ja", suggests no other.
func LanguageOfAnswer(text string, own locale.Language) (tag string) {
	if sum, said := sumUp(text); sum.meaning != Unclear && len(sum.tags) == 1 && !hasFalseFriend(said, own) {
		return sum.tags[0]
	}
	return ""
}

// withoutCourtesies leaves "2" of "2 por favor".
func withoutCourtesies(words []string) (left []string) {
	for len(words) > 0 {
		word, typed, rest := cutAnswerWord(words)
		if words = rest; word.meaning != courtesy {
			left = append(left, typed)
		}
	}
	return left
}
