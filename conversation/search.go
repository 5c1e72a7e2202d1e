package conversation

import (
	"context"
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
		title, description, score := strings.ToLower(e.title), strings.ToLower(e.description), 0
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

// pointOnward answers plain text when there is no model to read it.
func (t *turn) pointOnward(ctx context.Context, text string) error {
	pending, err := t.flow.Pending(ctx, t.User.ID)
	if err != nil {
		return err
	}
	if len(pending) > 0 {
		return refuse("%s /cancel stops the sign-in.", t.awaited(pending[0]))
	}
	servers, err := t.connected(ctx)
	if err != nil {
		return err
	}
	if len(servers) == 0 {
		t.say("Hello, I'm %s.", t.settings.Name)
		return t.pointToConnect()
	}
	if _, isNumber := readNumber(text); isNumber && t.state.Picks != nil {
		return refuse("That number isn't on the list, which goes up to %d.", len(t.state.Picks))
	}
	tools, err := t.gather(ctx, toolShelf, servers)
	if err != nil {
		return err
	}
	found := search(tools, text)
	if len(found) == 0 {
		return refuse("I work by commands. Send /tools to see what you can do, or /help.")
	}
	t.newRequest()
	found = found[:min(len(found), 5)]
	t.offer(plain("These tools may fit%s:", legend(found)), found)
	return nil
}
