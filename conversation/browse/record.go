package browse

import (
	"context"
	"slices"
	"strings"

	"valet/conversation/turn"
	"valet/internal/config"
	"valet/internal/nearest"
)

// closeEnough is the share of the best score at which a likelier tool for the record is preferred.
const closeEnough = 0.75

// SuggestFor starts the tool of an open record that a few words mean, unless they name another tool.
func SuggestFor(ctx context.Context, t *turn.Turn, menu turn.Menu) (turn.Step, error) {
	server, err := t.Servers.Get(menu.Picks[0].Then.Intent.(turn.Act).Server)
	if err != nil {
		return nil, err
	}
	tools, err := catalogs(ctx, t, []*config.Server{server}, turn.Tools).entries(t, turn.Tools)
	if err != nil {
		return nil, err
	}
	found := nearest.Rank(tools, t.Message.Text, searchable)
	best, top := len(menu.Picks), 0.0
	for _, match := range found {
		if i := slices.IndexFunc(menu.Picks, func(p turn.Pick) bool { return p.Title == match.Item.Title }); i >= 0 {
			if top = max(top, match.Score); match.Score >= top*closeEnough {
				best = min(best, i)
			}
		}
	}
	if best == len(menu.Picks) {
		return Suggest(ctx, t)
	}
	for word := range nearest.Split(t.Message.Text) {
		if inName(found[0].Item.Title, word) && !inName(menu.Picks[best].Title, word) {
			return Suggest(ctx, t)
		}
	}
	return turn.Do{Intent: menu.Picks[best].Then.Intent}, nil
}

// inName reports whether a tool's name has a word that is more than a particle, in the singular or the plural.
func inName(name, word string) bool {
	const shortest = 4
	stem := func(word string) string { return strings.TrimSuffix(strings.ToLower(word), "s") }
	same := func(other string) bool { return stem(other) == stem(word) }
	return len(word) >= shortest && slices.ContainsFunc(slices.Collect(nearest.Split(name)), same)
}
