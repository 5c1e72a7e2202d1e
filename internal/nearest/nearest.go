// Package nearest matches names that are spelt in another way, or mistyped, and ranks things by a query.
package nearest

import (
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// Name returns the first of the names closest to typed, whatever the letter case,
// and reports whether it is close enough to be what was meant.
func Name(typed string, names []string) (best string, likely bool) {
	const longest, mostEdits = 128, 3
	word := strings.ToLower(typed[:min(len(typed), longest)])
	fewest := 0
	for i, name := range names {
		edits := levenshtein.ComputeDistance(word, strings.ToLower(name[:min(len(name), longest)]))
		if i == 0 || edits < fewest {
			best, fewest = name, edits
		}
	}
	// Two swapped letters count as two edits, which a word of four letters is allowed.
	return best, best != "" && fewest <= min(mostEdits, len(word)/4+1)
}

// Fold makes "needs_resolution", "Needs resolution" and "needsResolution" the same.
// It also drops the invisible marks that phones put around words.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}
