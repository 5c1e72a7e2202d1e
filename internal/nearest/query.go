package nearest

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxKeywords is how many words of a query count.
const maxKeywords = 12

// What a word counts for that the query does not have as such.
const (
	byVerb        = 0.9
	bySynonym     = 0.7
	byImplication = 0.5
)

// query is what a search looks for.
type query struct {
	folded   string
	keywords []keyword
	senses   map[string][]sense // By stem.
	openings [1 << 10]bool      // Of those stems, which rule out most words quickly.
}

type keyword struct {
	stem    string
	implied bool // It orders the items that other words have found, and finds none itself.
}

// sense says that a word stands for a keyword.
type sense struct {
	keyword int
	weight  float64
}

func parseQuery(text string) *query {
	q := &query{folded: Fold(text), senses: map[string][]sense{}}
	var all []string
	for word := range Split(text) {
		if all = append(all, strings.ToLower(word)); len(all) == 8*maxKeywords {
			break
		}
	}
	all = strings.Fields(idioms.Replace(" " + strings.Join(all, " ") + " "))
	telling := slices.DeleteFunc(slices.Clone(all), isFiller)
	if len(telling) == 0 && len(all) == 1 {
		telling = all
	}
	isQuestion := len(all) > 1 && slices.Contains(questionWords, all[0])
	for i, word := range telling {
		root := stem(word)
		known := slices.ContainsFunc(q.keywords, func(k keyword) bool { return k.stem == root })
		if known || len(q.keywords) == maxKeywords-1 {
			continue
		}
		q.keywords = append(q.keywords, keyword{stem: root})
		q.addSenses(1, root)
		q.addSenses(bySynonym, synonyms()[root]...)
		q.addSenses(bySynonym, relatives(root)...)
		if i == 0 && !isQuestion {
			q.addSenses(byVerb, verbs()[root]...)
		}
	}
	if isQuestion {
		q.imply("show")
	} else if len(all) > 1 && slices.Contains(makingWords, all[0]) {
		q.imply("add")
	}
	return q
}

func (q *query) imply(verb string) {
	q.keywords = append(q.keywords, keyword{implied: true})
	q.addSenses(byImplication, verbs()[verb]...)
}

// addSenses lets stems stand for the last keyword.
func (q *query) addSenses(weight float64, stems ...string) {
	for _, root := range stems {
		q.senses[root] = append(q.senses[root], sense{len(q.keywords) - 1, weight})
		q.openings[opening(root)] = true
	}
}

func (q *query) lookUp(word string) []sense {
	if !q.openings[opening(word)] {
		return nil
	}
	return q.senses[stem(strings.ToLower(word))]
}

// opening hashes a word's first two letters, whatever their case. It is zero unless there are two, in ASCII.
func opening(word string) int {
	if len(word) < 2 || word[0]|word[1] >= utf8.RuneSelf {
		return 0
	}
	return int(word[0]&31)<<5 | int(word[1]&31)
}

// Split yields the words of a text. It splits at all but letters and digits, and within "camelCase". In scripts
// that do not show where a word ends, each character is one.
func Split(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, last := 0, gap
		for at, r := range text {
			kind := kindOf(r)
			if kind == gap || last == gap || kind == whole || last == whole || kind == upper && last == lower {
				if last != gap && !yield(text[start:at]) {
					return
				}
				start = at
			}
			last = kind
		}
		if last != gap {
			yield(text[start:])
		}
	}
}

type runeKind int

const (
	gap runeKind = iota
	lower
	upper
	whole
)

func kindOf(r rune) runeKind {
	switch {
	case 'a' <= r && r <= 'z', '0' <= r && r <= '9':
		return lower
	case 'A' <= r && r <= 'Z':
		return upper
	case r < utf8.RuneSelf, !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark):
		return gap
	case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
		return whole
	case unicode.IsUpper(r):
		return upper
	}
	return lower
}
