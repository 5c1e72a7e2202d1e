package phrase

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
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

// answerWord is a word or phrase of [answers], in whichever languages have it.
type answerWord struct {
	meaning Answer
	plain   bool // It is the very word for yes or no.
	tags    []string
}

// longestAnswer is the most words in a phrase of [answers].
const longestAnswer = 4

// answerTable holds the answers of all languages. Those that are neither yes nor no keep their accents.
var answerTable = sync.OnceValue(func() map[string]answerWord {
	table, neither := map[string]answerWord{}, []string{}
	for _, tag := range vocabularyTags() {
		v, _ := readVocabulary(tag) // A malformed file fails a test, never a turn.
		add := func(words Words, meaning Answer, plain bool) {
			for _, word := range words {
				table[word] = answerWord{meaning, plain || table[word].plain, append(table[word].tags, tag)}
			}
		}
		add(v.Answers.Yes, Yes, true)
		add(v.Answers.No, No, true)
		add(v.Answers.Approve, Yes, false)
		add(v.Answers.Refuse, No, false)
		add(v.Answers.Always, Always, false)
		add(v.Answers.Courtesy, courtesy, false)
		neither = append(neither, v.Answers.neither()...)
	}
	for _, word := range neither {
		if table[word].meaning != courtesy {
			table[word] = answerWord{}
		}
	}
	return table
})

func (a answerWords) neither() (phrases []string) {
	for entry := range strings.SplitSeq(a.Neither, ",") {
		phrases = append(phrases, strings.Join(shortWords(entry), " "))
	}
	return phrases
}

// cutAnswerWord takes the longest phrase that words begin with. An unknown word is Unclear.
func cutAnswerWord(words []string) (found answerWord, rest []string) {
	for size := min(len(words), longestAnswer); size > 0; size-- {
		said := norm.NFC.String(strings.Join(words[:size], " "))
		for _, spelling := range []string{said, Fold(said)} {
			if found, ok := answerTable()[spelling]; ok {
				return found, words[size:]
			}
		}
	}
	return answerWord{}, words[1:]
}

// readAnswer sums up a reply. Its tags are the languages that have all of its words.
func readAnswer(text string) answerWord {
	if len(text) > 2*maxReply || strings.ContainsAny(text, "?¿؟") {
		return answerWord{}
	}
	sum := answerWord{tags: vocabularyTags()}
	for words := shortWords(text); len(words) > 0; {
		var word answerWord
		word, words = cutAnswerWord(words)
		sum.tags = slices.DeleteFunc(sum.tags, func(tag string) bool { return !slices.Contains(word.tags, tag) })
		switch {
		case word.meaning == courtesy:
		case word.meaning == Unclear || sum.meaning != Unclear && sum.meaning != word.meaning:
			return answerWord{}
		default:
			sum.meaning, sum.plain = word.meaning, sum.plain || word.plain
		}
	}
	return sum
}

// ReadAnswer takes a reply in any language, if it says nothing else but courtesies: "yes but Thursday" is unclear.
func ReadAnswer(text string) Answer { return readAnswer(text).meaning }

// ReadPlainAnswer takes only the very words for yes and no, so that "sure" or "Dale" can still be a value.
func ReadPlainAnswer(text string) Answer {
	if said := readAnswer(text); said.plain {
		return said.meaning
	}
	return Unclear
}

// LanguageOfAnswer guesses the language of a yes or a no: "es" for "sí" and "no, gracias", but "" for "no", "ok" and
// "👍". The bot need not speak it.
func LanguageOfAnswer(text string) (tag string) {
	said := readAnswer(text)
	if said.meaning == Unclear || len(said.tags) != 1 || !strings.ContainsFunc(text, unicode.IsLetter) {
		return ""
	}
	return said.tags[0]
}

// withoutCourtesies leaves "2" of "2 por favor".
func withoutCourtesies(words []string) (left []string) {
	for len(words) > 0 {
		word, rest := cutAnswerWord(words)
		if word.meaning != courtesy {
			left = append(left, words[:len(words)-len(rest)]...)
		}
		words = rest
	}
	return left
}
