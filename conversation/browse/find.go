package browse

import (
	"context"
	"errors"
	"slices"
	"strings"

	"valet/conversation/action"
	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/conversation/tools"
	"valet/conversation/turn"
	"valet/internal/config"
	"valet/internal/contain"
	"valet/internal/nearest"
	"valet/mcpclient"
)

// Found is a server's catalog and, once located, the thing in it that the user named.
type Found struct {
	Connection *action.Connection
	Catalog    *mcpclient.Catalog
	Name, Rest string // Rest is the text after the name.
}

// Find uses the tool, resource or prompt that the user named.
func Find(ctx context.Context, t *turn.Turn, find turn.Find) (turn.Step, error) {
	at := func(server, text string) turn.Intent { return turn.Find{Kind: find.Kind, Server: server, Text: text} }
	return Locate(ctx, t, find, at, func(f Found) (turn.Step, error) {
		switch find.Kind {
		case turn.Resources:
			return startResource(ctx, t, f, find.Guided)
		case turn.Prompts:
			return fillBlanks(ctx, t, f, turn.ForPrompt, promptNamed(f.Catalog, f.Name).Arguments, find.Guided)
		}
		tool, _ := f.Catalog.Tool(f.Name)
		return tools.Start(ctx, t, f.Connection.Server.Name, tool, f.Rest, find.Guided)
	})
}

// Locate passes what find names to use. If several servers have it, it offers them, each as the intent that at returns.
func Locate(
	ctx context.Context, t *turn.Turn, find turn.Find,
	at func(server, text string) turn.Intent, use func(Found) (turn.Step, error),
) (turn.Step, error) {
	servers, typed, err := scope(ctx, t, find.Server, find.Text)
	if err != nil {
		return unscoped(t, at("", find.Text), err)
	}
	if typed == "" {
		return turn.Do{Intent: turn.List{Kind: find.Kind, Text: find.Text}}, nil
	}
	answered := catalogs(ctx, t, servers, find.Kind)
	var matches []Found
	var holders []*config.Server
	for _, f := range answered.found {
		if f.locate(find.Kind, typed, len(servers) == 1) {
			matches, holders = append(matches, f), append(holders, f.Connection.Server)
		}
	}
	switch len(matches) {
	case 0:
		return nil, answered.unserved(ctx, t, find.Kind, typed)
	case 1:
		return use(matches[0])
	}
	heading := phrase.SeveralServers(render.Name(matches[0].Name))
	return t.OfferServers(heading, holders, func(server string) turn.Intent { return at(server, typed) })
}

// scope returns the servers that text is about: the one that was chosen or that it starts with, or else all connected.
func scope(ctx context.Context, t *turn.Turn, chosen, text string) (servers []*config.Server, rest string, err error) {
	if chosen != "" {
		server, err := t.Servers.Get(chosen)
		return []*config.Server{server}, text, err
	}
	first, rest := phrase.FirstWord(text)
	if server := t.Servers.Named(first); server != nil {
		return []*config.Server{server}, rest, nil
	}
	if servers = t.Servers.All(); len(servers) == 1 {
		return servers, text, nil
	}
	if servers, err = t.Servers.Connected(ctx); err == nil && len(servers) == 0 {
		err = errNothingConnected
	}
	return servers, text, err
}

var errNothingConnected = errors.New("no server is connected")

// unscoped keeps a request for the sign-in that it needs, if that is why scope failed.
func unscoped(t *turn.Turn, request turn.Intent, err error) (turn.Step, error) {
	if !errors.Is(err, errNothingConnected) {
		return nil, err
	}
	t.Say(t.Servers.HowToConnect(phrase.ConnectFirst))
	return turn.Offer{Menu: turn.Menu{Waiting: turn.StoredIntent{Intent: request}}}, nil
}

// answers is what came of asking servers for their catalogs.
type answers struct {
	found     []Found
	failures  []error
	unreached []unreached
}

var extraLists = map[turn.Kind][]mcpclient.List{
	turn.Resources: {mcpclient.Resources, mcpclient.Templates}, turn.Prompts: {mcpclient.Prompts},
}

// catalogs asks servers side by side.
func catalogs(ctx context.Context, t *turn.Turn, servers []*config.Server, kind turn.Kind) (a answers) {
	asking := ctx
	if len(servers) > 1 {
		var cancel context.CancelFunc
		asking, cancel = context.WithTimeout(ctx, turn.ServerWait)
		defer cancel()
	}
	found, unopened := make([]Found, len(servers)), make([]error, len(servers))
	for i, server := range servers {
		found[i].Connection, unopened[i] = t.Servers.Open(asking, server.Name)
	}
	errs := contain.SideBySide(len(servers), func(i int) (err error) {
		if unopened[i] != nil {
			return unopened[i]
		}
		found[i].Catalog, err = found[i].Connection.Catalog(asking, extraLists[kind]...)
		return err
	})

	for i, err := range errs {
		if c := found[i].Connection; c != nil && err != nil {
			a.unreached = append(a.unreached, unreached{c, err})
		}
		switch {
		case ctx.Err() != nil:
			return answers{failures: []error{context.Cause(ctx)}}
		case err == nil:
			a.found = append(a.found, found[i])
		case asking.Err() != nil && !turn.NeedsSignIn(err):
			a.failures = append(a.failures, phrase.ServerLeftOut(servers[i].Title).Err())
		default:
			a.failures = append(a.failures, err)
		}
	}
	return a
}

// maxNameWords is how many words a name may be typed as: "search investors" for search_investors.
const maxNameWords = 6

// locate looks for a name at the start of typed, and sets Name as the catalog spells it.
func (f *Found) locate(kind turn.Kind, typed string, onlyServer bool) bool {
	var words []string
	for f.Rest = typed; f.Rest != "" && f.Name == "" && len(words) < maxNameWords; {
		var word string
		word, f.Rest = phrase.FirstWord(f.Rest)
		words = append(words, word)
		switch name := strings.Join(words, " "); kind {
		case turn.Resources:
			f.Name = resourceNamed(f.Catalog, name, onlyServer)
		case turn.Prompts:
			f.Name = promptNamed(f.Catalog, name).Name
		default:
			f.Name = toolNamed(f.Catalog, name)
		}
	}
	return f.Name != ""
}

func toolNamed(catalog *mcpclient.Catalog, typed string) string {
	if _, ok := catalog.Tool(typed); ok {
		return typed
	}
	named := func(tool mcpclient.Tool) bool { return phrase.SameName(typed, tool.Name) }
	if i := slices.IndexFunc(catalog.Tools, named); i >= 0 {
		return catalog.Tools[i].Name
	}
	return ""
}

func (a answers) noSuch(t *turn.Turn, kind turn.Kind, typed string) error {
	if i := slices.IndexFunc(a.failures, turn.NeedsSignIn); i >= 0 { // That server may be the one that has it.
		return a.failures[i]
	}
	entries, err := a.entries(t, kind)
	if err != nil {
		return err
	}
	name, _ := phrase.FirstWord(typed)
	var names []string
	for _, e := range entries {
		names = append(names, e.Title)
	}
	if meant, ok := nearest.Name(name, names); ok {
		return wording[kind].Near(render.Name(name), render.Name(meant)).Suggesting(name, meant)
	}
	return wording[kind].NoSuch(render.Name(name)).Err()
}
