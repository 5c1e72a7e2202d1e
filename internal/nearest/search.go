package nearest

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// What a word of the query counts for, by where it stands in an item.
const (
	inName    = 3.0
	inSummary = 1.5 // The description's first sentence.
	inDetails = 0.6

	// nameCovered is the gain of an item whose name has no word that the query lacks.
	nameCovered = 1.0
)

// Match is an item that a query found. Scores compare only within one search.
type Match[T any] struct {
	Item  T
	Score float64
}

// Search is Rank without the scores.
func Search[T any](items []T, query string, text func(T) (name, description string)) (found []T) {
	for _, m := range Rank(items, query, text) {
		found = append(found, m.Item)
	}
	return found
}

// Rank returns the items that have a whole word of the query, in any inflection, or an everyday synonym of it.
// The best come first, and equals in their order. A rare word counts for more than a common one, a word in the
// name for more than one in the description, and each word found multiplies the score. An item that
// the query names beats all others.
func Rank[T any](items []T, query string, text func(T) (name, description string)) (found []Match[T]) {
	q := parseQuery(query)
	hits := make([]hit, len(items))
	var mentions [maxKeywords]float64
	for i, item := range items {
		hits[i] = q.match(text(item))
		for k, weight := range hits[i].weights {
			mentions[k] += min(weight/inSummary, 1)
		}
	}
	var rarity [maxKeywords]float64
	for k := range q.keywords {
		rarity[k] = math.Log1p(float64(len(items)) / (mentions[k] + 1))
	}
	for i, h := range hits {
		score, named := 0.0, 0
		for k, word := range q.keywords {
			score += h.weights[k] * rarity[k]
			if h.weights[k] > 0 && !word.implied {
				named++
			}
		}
		if h.exact {
			score, named = score+maxKeywords*inName*math.Log1p(float64(len(items))), len(q.keywords)
		}
		if named > 0 {
			found = append(found, Match[T]{items[i], score * float64(named) * (1 + nameCovered*h.covered)})
		}
	}
	slices.SortStableFunc(found, func(a, b Match[T]) int { return cmp.Compare(b.Score, a.Score) })
	return found
}

// hit is how one item answers a query.
type hit struct {
	weights [maxKeywords]float64 // Of each keyword's best occurrence.
	covered float64              // The share of the name's words that the query has.
	exact   bool                 // The query is the name.
}

func (q *query) match(name, description string) (h hit) {
	note := func(word string, place float64) (known bool) {
		senses := q.lookUp(word)
		for _, sense := range senses {
			h.weights[sense.keyword] = max(h.weights[sense.keyword], place*sense.weight)
		}
		return senses != nil
	}
	nameWords := 0.0
	for word := range Split(name) {
		if note(word, inName) || !isFiller(word) {
			nameWords++
		}
	}
	for _, weight := range h.weights {
		h.covered = min(1, h.covered+weight/inName/max(nameWords, 1))
	}
	h.exact = h.covered > 0 && Fold(name) == q.folded

	summary, details := firstSentence(description)
	for word := range Split(summary) {
		note(word, inSummary)
	}
	for word := range Split(details) {
		note(word, inDetails)
	}
	return h
}

func firstSentence(text string) (first, rest string) {
	first, _, _ = strings.Cut(strings.TrimSpace(text), "\n")
	first, _, _ = strings.Cut(first, ". ")
	return first, strings.TrimSpace(text)[len(first):]
}
