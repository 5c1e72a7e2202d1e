package storage

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A term's first byte says what it is. A search is a prefix of a term, so it reads one stretch of the index.
const (
	orderTerm    = "o" // Each person has one.
	wordsTerm    = "w"
	reversedTerm = "r" // A number from its end.

	maxWords     = 5
	maxTermBytes = 64
)

// termsOf returns what orders and finds a person. Any word of a name may come first, and any other second.
func termsOf(person User) []string {
	var given string
	if person.Member != nil {
		given = person.Member.Name
	}
	terms := []string{orderOf(person)}
	for _, name := range []string{given, person.Name} {
		words := wordsOf(name)
		words = words[:min(len(words), maxWords)]
		if len(words) == 1 {
			terms = append(terms, term(wordsTerm, words...))
		}
		for i, first := range words {
			others := slices.Delete(slices.Clone(words), i, i+1)
			for j := range others {
				terms = append(terms, term(wordsTerm, append([]string{first}, others[j:]...)...))
			}
		}
	}
	for _, address := range []string{person.Address, person.Alias} {
		if words := wordsOf(withoutChannel(address)); len(words) > 0 {
			terms = append(terms, term(wordsTerm, words...))
			if isNumber(words) {
				terms = append(terms, term(reversedTerm, reverse(strings.Join(words, ""))))
			}
		}
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}

// orderOf sorts people by the name that is shown, and after them those without one.
func orderOf(person User) string {
	name := person.Name
	if person.Member != nil {
		name = cmp.Or(person.Member.Name, name)
	}
	if words := wordsOf(name); len(words) > 0 {
		return term(orderTerm, words...)
	}
	return term(orderTerm, "\xff"+cmp.Or(person.Alias, person.Address))
}

// prefixesOf returns how the terms begin that a search finds.
func prefixesOf(search string) []string {
	words := wordsOf(withoutChannel(search))
	if len(words) == 0 {
		return nil
	}
	prefixes := []string{term(wordsTerm, words[:min(len(words), maxWords)]...)}
	if isNumber(words) {
		digits := strings.Join(words, "")
		const shortestNumber = 7
		if significant := strings.TrimLeft(digits, "0"); len(significant) >= shortestNumber {
			digits = significant // Without the 0 or 00 that is dialled before it.
		}
		prefixes = append(prefixes, term(wordsTerm, digits), term(reversedTerm, reverse(digits)))
	}
	return slices.Compact(prefixes)
}

// Finder returns a test of whether a search would find someone who is not in the database.
func Finder(search string) func(User) bool {
	prefixes := prefixesOf(search)
	return func(person User) bool {
		return slices.ContainsFunc(termsOf(person), func(term string) bool {
			return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(term, prefix) })
		})
	}
}

func term(kind string, words ...string) string {
	whole := kind + strings.Join(words, " ")
	return whole[:min(len(whole), maxTermBytes)]
}

func withoutChannel(address string) string {
	if name, rest, found := strings.Cut(address, ":"); found && !strings.Contains(name, " ") {
		return rest
	}
	return address
}

// plainLetters has those that Unicode does not decompose.
var plainLetters = strings.NewReplacer(
	"ß", "ss", "æ", "ae", "œ", "oe", "ø", "o", "ł", "l", "đ", "d", "ı", "i", "ς", "σ")

// wordsOf splits text into words without case, accents or apostrophes. Each Han character is a word.
func wordsOf(text string) []string {
	var plain strings.Builder
	for _, c := range plainLetters.Replace(strings.ToLower(norm.NFKD.String(text))) {
		switch {
		case c == '\'', c == '’':
		case unicode.In(c, unicode.Inherited, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point):
		case unicode.Is(unicode.Han, c):
			plain.WriteString(" " + string(c) + " ")
		case unicode.In(c, unicode.L, unicode.N, unicode.M):
			plain.WriteRune(c)
		default:
			plain.WriteByte(' ')
		}
	}
	return strings.Fields(plain.String())
}

func isNumber(words []string) bool { return strings.Trim(strings.Join(words, ""), "0123456789") == "" }

func reverse(digits string) string {
	reversed := []byte(digits)
	slices.Reverse(reversed)
	return string(reversed)
}
