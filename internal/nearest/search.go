package nearest

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
)

// fillers are words of a question that say nothing about what it looks for.
var fillers = strings.Fields(
	"the and for are can you who what which how with this that have has should please about from any all")

// Search returns the items that mention any word of the query, best first, and equals in their order.
// A rare word counts for more than a common one, and a word in the name for more than one in the description.
func Search[T any](items []T, query string, text func(T) (name, description string)) (found []T) {
	type match struct {
		index             int
		name, description string
		weight, score     float64 // For the word at hand, and for all.
	}
	matches := make([]match, len(items))
	for i, item := range items {
		name, description := text(item)
		matches[i] = match{index: i, name: strings.ToLower(name), description: strings.ToLower(description)}
	}
	for _, word := range keywords(query) {
		var hits []*match
		for i := range matches {
			if m := &matches[i]; strings.Contains(m.name, word) {
				m.weight, hits = 3, append(hits, m)
			} else if strings.Contains(m.description, word) {
				m.weight, hits = 1, append(hits, m)
			}
		}
		rarity := math.Log1p(float64(len(items)) / float64(len(hits)+1))
		for _, m := range hits {
			m.score += m.weight * rarity
		}
	}
	matches = slices.DeleteFunc(matches, func(m match) bool { return m.score == 0 })
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	for _, m := range matches {
		found = append(found, items[m.index])
	}
	return found
}

// keywords returns the first words of a query that tell something, without the ending of a plural.
func keywords(query string) []string {
	separates := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	words := strings.FieldsFunc(strings.ToLower(query), separates)
	if len(words) > 2 {
		words = slices.DeleteFunc(words, func(w string) bool { return len(w) < 3 || slices.Contains(fillers, w) })
	}
	words = words[:min(len(words), 12)]
	for i, word := range words {
		if stem, ok := strings.CutSuffix(word, "ies"); ok && len(stem) > 3 {
			words[i] = stem
		} else if len(word) > 3 {
			words[i] = strings.TrimSuffix(word, "s")
		}
	}
	return words
}
