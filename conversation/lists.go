package conversation

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"valet/channel"
	"valet/conversation/render"
	"valet/internal/config"
	"valet/mcpclient"
)

// entry is one line of a numbered list. Its title and description may be foreign text.
type entry struct {
	title, description string
	note               string // Our own words after the title.
	command            string // What picking it runs.
	typed              bool   // The user wrote that command, and only chooses its server.
}

const listPage = 15

// offer shows entries to be picked by number, counting on from those already offered.
func (t *turn) offer(heading channel.Text, entries []entry) {
	list := []channel.Text{heading}
	for _, e := range entries {
		t.state.Picks = append(t.state.Picks, pick{e.title, e.command, e.typed})
		line := plain("%d. %s%s", len(t.state.Picks), safeName(e.title), e.note)
		if e.description != "" {
			line = line.Add(channel.Plain, ": "+render.Line(e.description, 70))
		}
		list = append(list, line)
	}
	t.paragraph(list...)
	if t.state.More != nil {
		t.say("Reply with a number, or /more for the next ones.")
	} else {
		t.say("Reply with a number.")
	}
	t.sayHowToAnswer()
}

// shelf is one of the lists in a server's catalog.
type shelf struct {
	thing   string
	entries func(*config.Server, *mcpclient.Catalog) []entry
}

var (
	toolShelf = shelf{"tool", func(server *config.Server, catalog *mcpclient.Catalog) (entries []entry) {
		for _, tool := range catalog.Tools {
			e := entry{title: tool.Name, description: cmp.Or(tool.Description, tool.Title), command: "/call " + server.Name + " " + tool.Name}
			if !tool.ReadOnly {
				e.note = " ✎"
			}
			entries = append(entries, e)
		}
		return entries
	}}
	resourceShelf = shelf{"resource", func(server *config.Server, catalog *mcpclient.Catalog) (entries []entry) {
		for _, r := range catalog.Resources {
			entries = append(entries, entry{title: cmp.Or(r.Name, r.URI), description: cmp.Or(r.Description, r.URI), command: "/read " + server.Name + " " + r.URI})
		}
		for _, r := range catalog.Templates {
			entries = append(entries, entry{title: cmp.Or(r.Name, r.URITemplate), description: r.Description, command: "/read " + server.Name + " " + r.URITemplate})
		}
		return entries
	}}
	promptShelf = shelf{"prompt", func(server *config.Server, catalog *mcpclient.Catalog) (entries []entry) {
		for _, p := range catalog.Prompts {
			entries = append(entries, entry{title: p.Name, description: p.Description, command: "/prompt " + server.Name + " " + p.Name})
		}
		return entries
	}}
)

func (t *turn) listTools(ctx context.Context, arguments string) error {
	return t.browse(ctx, toolShelf, arguments)
}

func (t *turn) listResources(ctx context.Context, arguments string) error {
	return t.browse(ctx, resourceShelf, arguments)
}

func (t *turn) listPrompts(ctx context.Context, arguments string) error {
	return t.browse(ctx, promptShelf, arguments)
}

// browse shows the next page of a shelf: the first, unless /more has kept the earlier picks.
func (t *turn) browse(ctx context.Context, s shelf, arguments string) error {
	servers, words, err := t.scope(ctx, arguments)
	if err != nil {
		return err
	}
	all, err := t.gather(ctx, s, servers)
	if err != nil {
		return err
	}
	found, heading := all, count(len(all), s.thing)
	if words != "" {
		found = search(all, words)
		heading = count(len(found), s.thing) + " for" + excerpt(words)
	}
	switch {
	case len(all) == 0:
		return refuse("There are no %ss to list.", s.thing)
	case len(found) == 0:
		return refuse("No %s matches%s. Send /%ss for all %d.", s.thing, excerpt(words), s.thing, len(all))
	}

	page := found[min(len(t.state.Picks), len(found)):]
	t.state.More = nil
	if len(page) > listPage {
		page, t.state.More = page[:listPage], &more{Command: "/" + s.thing + "s " + arguments}
	}
	t.offer(bold(heading).Add(channel.Plain, legend(page)), page)
	return nil
}

func legend(entries []entry) string {
	if slices.ContainsFunc(entries, func(e entry) bool { return strings.Contains(e.note, "✎") }) {
		return " (✎ may make changes)"
	}
	return ""
}

// gather lists a shelf of each server.
func (t *turn) gather(ctx context.Context, s shelf, servers []*config.Server) ([]entry, error) {
	answered, failures := t.catalogs(ctx, servers)
	return t.shelve(s, answered, failures)
}

// shelve lists a shelf of the servers that answered, and names those that did not.
func (t *turn) shelve(s shelf, answered []target, failures []error) (all []entry, err error) {
	for i, err := range failures {
		text := describe(err)
		if text == nil || len(answered) == 0 && i == len(failures)-1 {
			return nil, err
		}
		t.paragraph(text)
	}
	for _, a := range answered {
		entries := s.entries(a.connection.Server, a.catalog)
		if len(answered) > 1 {
			for i := range entries {
				entries[i].note += " (" + a.connection.Server.Title + ")"
			}
		}
		all = append(all, entries...)
	}
	return all, nil
}
