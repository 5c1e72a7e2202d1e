// Package browse lists and searches what servers offer, and finds the tool, resource or prompt that a user names.
package browse

import (
	"cmp"
	"context"
	"slices"

	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/conversation/turn"
	"valet/internal/nearest"
)

const pageSize = 15

var wording = map[turn.Kind]*phrase.Catalog{
	turn.Tools: &phrase.Tools, turn.Resources: &phrase.Resources, turn.Prompts: &phrase.Prompts,
}

func searchable(e turn.Entry) (title, description string) { return e.Title, e.Description }

// List shows a page of tools, resources or prompts.
func List(ctx context.Context, t *turn.Turn, list turn.List) (turn.Step, error) {
	servers, words, err := scope(ctx, t, "", list.Text)
	if err != nil {
		return unscoped(t, list, err)
	}
	all, err := catalogs(ctx, t, servers, list.Kind).entries(t, list.Kind)
	if err != nil {
		return nil, err
	}
	say := wording[list.Kind]
	found, heading := all, say.All(len(all))
	if words != "" {
		found = nearest.Search(all, words, searchable)
		heading = say.Found(len(found), render.Excerpt(words))
	}
	switch {
	case len(all) == 0:
		return t.Finish(say.Empty)
	case len(found) == 0:
		return t.Finish(say.NoMatch(render.Excerpt(words), len(all)))
	}

	menu, page := turn.Menu{Picks: list.Earlier}, found[min(len(list.Earlier), len(found)):]
	if len(page) > pageSize {
		page, menu.Next = page[:pageSize], &turn.List{Kind: list.Kind, Text: list.Text}
	}
	return t.Offer(heading.Then(legend(page)), page, menu)
}

// Suggest answers plain text, when there is no model to read it, with the tools that may fit.
func Suggest(ctx context.Context, t *turn.Turn) (turn.Step, error) {
	servers, err := t.Servers.Connected(ctx)
	if err != nil {
		return nil, err
	}
	if len(servers) == 0 {
		t.Say(phrase.Hello(t.Settings.Name))
		return t.Finish(t.Servers.HowToConnect(phrase.HowToBegin))
	}
	tools, err := catalogs(ctx, t, servers, turn.Tools).entries(t, turn.Tools)
	if err != nil {
		return nil, err
	}
	found := nearest.Search(tools, t.Message.Text, searchable)
	if len(found) == 0 {
		return t.Finish(phrase.CommandsOnly)
	}
	found = found[:min(len(found), 5)]
	heading := phrase.ToolsThatMayFit
	if !legend(found).IsZero() {
		heading = phrase.ToolsThatMayWrite
	}
	return t.Offer(heading, found, turn.Menu{})
}

// Servers lists the servers.
func Servers(ctx context.Context, t *turn.Turn, _ string) (turn.Step, error) {
	var rows []phrase.Text
	for _, server := range t.Servers.All() {
		row := phrase.ServerNotSignedIn
		if _, connected, err := t.Servers.Connection(ctx, server); err != nil {
			return nil, err
		} else if connected {
			row = phrase.ServerSignedIn
		}
		rows = append(rows, row(server.Title, server.Name))
	}
	if rows == nil {
		return t.Finish(phrase.NoServers)
	}
	return t.Finish(phrase.Rows(rows))
}

func legend(entries []turn.Entry) phrase.Text {
	if slices.ContainsFunc(entries, func(e turn.Entry) bool { return e.Writes }) {
		return phrase.WritesLegend
	}
	return phrase.Text{}
}

// entries lists what the servers that answered offer, and names those that did not.
func (a answers) entries(t *turn.Turn, kind turn.Kind) (all []turn.Entry, err error) {
	for i, err := range a.failures {
		text := turn.Describe(err)
		if text.IsZero() || len(a.found) == 0 && i == len(a.failures)-1 {
			return nil, err
		}
		t.Say(text)
	}
	for _, f := range a.found {
		add := func(title, name, description string, writes bool) {
			pick := turn.Find{Kind: kind, Server: f.Connection.Server.Name, Text: name, Guided: true}
			entry := turn.Entry{Title: title, Description: description, Writes: writes, Then: pick}
			if len(a.found) > 1 {
				entry.Note = phrase.Verbatim(" (" + f.Connection.Server.Title + ")")
			}
			all = append(all, entry)
		}
		switch kind {
		case turn.Tools:
			for _, tool := range f.Catalog.Tools {
				add(tool.Name, tool.Name, cmp.Or(tool.Description, tool.Title), !tool.ReadOnly)
			}
		case turn.Resources:
			for _, r := range f.Catalog.Resources {
				add(cmp.Or(r.Name, r.URI), r.URI, cmp.Or(r.Description, r.URI), false)
			}
			for _, r := range f.Catalog.Templates {
				add(cmp.Or(r.Name, r.URITemplate), r.URITemplate, r.Description, false)
			}
		case turn.Prompts:
			for _, p := range f.Catalog.Prompts {
				add(p.Name, p.Name, p.Description, false)
			}
		}
	}
	return all, nil
}
