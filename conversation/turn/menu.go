package turn

import (
	"cmp"
	"slices"
	"strings"

	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/internal/config"
)

// Pick is an entry of a Menu.
type Pick struct {
	Title string
	Then  StoredIntent
}

// OpenRecord is the record that a Menu's tools act on.
type OpenRecord struct {
	Title  string // Safe to show.
	Result int    // The number of the held result that it is in.
	Shown  int    // How many of the tools have been listed.
	List   []Pick `json:",omitempty"` // What it was picked from.
}

// Picked returns what the entry does that text gives the number or the title of, or nil.
func (m Menu) Picked(text string) Intent {
	if n, isNumber := phrase.ReadNumber(text); isNumber && n > m.Numbered() {
		return nil
	}
	if n := phrase.Choose(text, m.Picks, func(p Pick) string { return p.Title }); n > 0 {
		return m.Picks[n-1].Then.Intent
	}
	return nil
}

// Numbered returns how many entries have been shown with a number.
func (m Menu) Numbered() int {
	if m.Record != nil {
		return m.Record.Shown
	}
	return len(m.Picks)
}

// Entry is one line of a numbered list. Its title and description may be foreign text.
type Entry struct {
	Title, Description string
	Writes             bool        // It may make changes, and is marked so.
	Note               phrase.Text // After the title.
	Then               Intent
}

// Offer shows entries to be picked by number, counting on from those that menu has.
func (t *Turn) Offer(heading phrase.Text, entries []Entry, menu Menu) (Step, error) {
	rows := []phrase.Text{heading}
	menu.Picks = slices.Clip(menu.Picks)
	for _, e := range entries {
		menu.Picks = append(menu.Picks, Pick{e.Title, StoredIntent{e.Then}})
		title := render.Name(e.Title)
		if e.Writes {
			title += " ✎"
		}
		row := phrase.ListEntry(len(menu.Picks), title, e.Note)
		if e.Description != "" {
			row = phrase.DescribedEntry(row, render.Line(e.Description, 70))
		}
		rows = append(rows, row)
	}
	t.Say(phrase.Rows(rows))
	if menu.Next != nil || menu.More != nil {
		t.Say(phrase.NumberOrMore)
	} else {
		t.Say(phrase.ReplyWithNumber)
	}
	return Offer{menu}, nil
}

// OfferServers lets the user pick the server for something.
func (t *Turn) OfferServers(heading phrase.Text, servers []*config.Server, at func(string) Intent) (Step, error) {
	var entries []Entry
	for _, server := range servers {
		entries = append(entries, Entry{Title: server.Title, Then: at(server.Name)})
	}
	return t.Offer(heading, entries, Menu{})
}

// ChooseServer goes on at the server that typed names or, if it is empty, at the only one that fits, or asks which.
func (t *Turn) ChooseServer(typed string, fitting []*config.Server, at func(server string) Intent) (Step, error) {
	server := t.Servers.Named(typed)
	if words := strings.Fields(typed); server == nil && len(words) <= 4 { // "to Wiki please"
		for _, word := range words {
			server = cmp.Or(server, t.Servers.Named(word))
		}
	}
	switch {
	case server != nil:
		return Do{at(server.Name)}, nil
	case typed != "":
		return nil, phrase.NoSuchServer(render.Line(typed, 40)).Err()
	case len(fitting) == 1:
		return Do{at(fitting[0].Name)}, nil
	case len(fitting) == 0:
		return nil, phrase.NoServers.Err()
	}
	return t.OfferServers(phrase.WhichServer, fitting, at)
}
