package browse

import (
	"slices"
	"strings"
	"unicode"
)

// fillers are words of a question that say nothing about which tool it needs.
var fillers = strings.Fields("the and for are can you who what which how with this that have has should please about from any all")

// search returns the entries that mention any of the words, best first. A title counts for more.
func search(entries []entry, query string) []entry {
	words := strings.FieldsFunc(strings.ToLower(query), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if len(words) > 2 {
		words = slices.DeleteFunc(words, func(word string) bool { return len(word) < 3 || slices.Contains(fillers, word) })
	}
	words = words[:min(len(words), 12)]
	type hit struct {
		entry
		score int
	}
	var hits []hit
	for _, e := range entries {
		title, description, score := strings.ToLower(e.Title), strings.ToLower(e.Description), 0
		for _, word := range words {
			if len(word) > 3 {
				word = strings.TrimSuffix(word, "s")
			}
			if strings.Contains(title, word) {
				score += 3
			} else if strings.Contains(description, word) {
				score++
			}
		}
		if score > 0 {
			hits = append(hits, hit{e, score})
		}
	}
	slices.SortStableFunc(hits, func(a, b hit) int { return b.score - a.score })
	found := make([]entry, len(hits))
	for i, h := range hits {
		found[i] = h.entry
	}
	return found
}
