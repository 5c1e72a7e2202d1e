package tools

import (
	"cmp"
	"context"
	"slices"

	"valet/conversation/action"
	"valet/conversation/interpret"
	"valet/conversation/phrase"
	"valet/conversation/record"
	"valet/conversation/render"
	"valet/conversation/turn"
)

const (
	firstActions = 6 // Under the record. /more lists the rest.
	maxActions   = 40
)

// actionsOn returns the menu of the tools that can act on a record.
func actionsOn(ctx context.Context, t *turn.Turn, held turn.Held, rec record.Record) (turn.Menu, error) {
	menu := turn.Menu{Record: &turn.OpenRecord{Title: render.Line(rec.Title(), 80), Result: held.Open(0).Result}}
	c, err := t.Servers.Open(ctx, held.Call.Server)
	if err != nil {
		return menu, err
	}
	catalog, err := c.Catalog(ctx)
	if err != nil {
		return menu, err
	}
	actions := interpret.ReadTools(catalog.Tools).Actions(listing(held), rec).Likely
	for _, a := range actions[:min(len(actions), maxActions)] {
		act := turn.Act{
			Server: held.Call.Server, Tool: a.Tool.Name, Connection: c.Key(), Arguments: a.Arguments,
			Writes: !a.Tool.ReadOnly,
		}
		menu.Picks = append(menu.Picks, turn.Pick{Title: a.Tool.Name, Then: turn.StoredIntent{Intent: act}})
	}
	return menu, nil
}

// Open shows a record that was picked from a list, and the tools that can act on it.
func Open(ctx context.Context, t *turn.Turn, open turn.Open, list turn.Menu) (turn.Step, error) {
	held, rec, err := t.Results.Opened(ctx, open)
	if err != nil {
		return nil, err
	}
	t.Reply.ShowBody(phrase.Text{}, "record", render.Record(rec, t.Reply.Viewer(ctx)))
	menu, err := actionsOn(ctx, t, held, rec)
	if err != nil {
		return nil, err
	}
	if menu.Picks == nil {
		t.Say(phrase.NumberOpensAnother)
		t.Results.More = cmp.Or(t.Results.More, list.More)
		return turn.Offer{Menu: list}, nil
	}
	menu.Record.List, menu.More = list.Picks, list.More
	return ListActions(t, menu, firstActions)
}

// offerActions follows a read that returned one record with the tools that can act on it, if there are any.
func offerActions(ctx context.Context, t *turn.Turn, held turn.Held) (turn.Step, error) {
	menu, err := actionsOn(ctx, t, held, held.Records[0])
	if err != nil || menu.Picks == nil {
		return turn.Done{}, err
	}
	return ListActions(t, menu, firstActions)
}

// ListActions shows more of an open record's tools, until so many have been shown.
func ListActions(t *turn.Turn, menu turn.Menu, upTo int) (turn.Step, error) {
	open := *menu.Record
	var rows []phrase.Text
	for ; open.Shown < min(upTo, len(menu.Picks)); open.Shown++ {
		act := menu.Picks[open.Shown].Then.Intent.(turn.Act)
		title := t.Servers.Label(act.Server, act.Tool)
		if act.Writes {
			title += " ✎"
		}
		rows = append(rows, phrase.Numbered(open.Shown+1, phrase.Verbatim(title)))
	}
	closing := phrase.NumberOrWords
	if rest := len(menu.Picks) - open.Shown; rest > 0 {
		closing = closing.Then(phrase.MoreActions(rest))
	}
	if open.List != nil {
		closing = closing.Then(phrase.BackShowsList)
	}
	t.Say(phrase.Rows(rows))
	t.Say(closing)
	menu.Record = &open
	return turn.Offer{Menu: menu}, nil
}

// BackToRecord says that a record is still the open one, once a tool has acted on it in the same workspace.
func BackToRecord(t *turn.Turn, menu turn.Menu) (turn.Step, error) {
	if menu.Record.Result <= t.Results.Index.Moved {
		return turn.Done{}, nil
	}
	t.Say(phrase.StillOnRecord(menu.Record.Title))
	return turn.Offer{Menu: menu}, nil
}

// BackToList offers the records that an open one was picked from.
func BackToList(t *turn.Turn, menu turn.Menu) (turn.Step, error) {
	const most = 30
	open := menu.Record
	if open.List == nil {
		return t.Finish(phrase.NothingToGoBackTo)
	}
	first := max(0, len(open.List)-most)
	var entries []turn.Entry
	for _, pick := range open.List[first:] {
		entries = append(entries, turn.Entry{Title: pick.Title, Then: pick.Then.Intent})
	}
	t.Reply.Foreign, t.Results.More = true, menu.More
	return t.Offer(phrase.Text{}, entries, turn.Menu{Picks: slices.Clone(open.List[:first]), More: menu.More})
}

// Act starts a tool on the open record.
func Act(ctx context.Context, t *turn.Turn, act turn.Act) (turn.Step, error) {
	c, tool, err := t.Servers.Tool(ctx, action.Call{Server: act.Server, Tool: act.Tool})
	if err != nil {
		return nil, err
	}
	if c.Key() != act.Connection {
		t.Say(phrase.ListGone)
		return turn.Offer{}, nil // This closes the record.
	}
	f, err := formFor(act.Server, tool, act.Arguments)
	if err != nil {
		return nil, err
	}
	f.Connection, f.Filled[0].Place = act.Connection, slices.Clone(f.Filled[1:])
	askEvident(f)
	if !f.Form.Reads && f.Form.Next() == nil { // The record is all that it needs, so what it changes must be optional.
		f.Form.Extras = true
	}
	introduce(t, f, tool)
	return Fill(ctx, t, f)
}
