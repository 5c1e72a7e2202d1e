package assistant

import (
	"cmp"
	"slices"
	"strings"

	"valet/conversation/assistant/llm"
	"valet/internal/nearest"
)

// Tools are offered directly up to these totals, the smallest catalogs first. The rest are searched for.
const (
	maxDirectTools = 40
	maxDirectBytes = 64 << 10
	maxMatches     = 8
)

// The loop's own tools. No alias is one of these.
const (
	searchTools   = "search_tools"
	callTool      = "call_tool"
	readMore      = "read_more"
	readReference = "read_reference"
	offerSignIn   = "offer_sign_in"
)

var (
	searchTool = ownTool(searchTools,
		"Find the tools of servers with large catalogs, by name or by English keywords. Returns their definitions.",
		`{"query":{"type":"string"}}`, "query")
	callFoundTool = ownTool(callTool, "Call a tool that "+searchTools+" found.",
		`{"name":{"type":"string"},"arguments":{"type":"string","description":"A JSON object"}}`, "name", "arguments")
	readMoreTool = ownTool(readMore, "Read another page of a result that was cut.",
		`{"result":{"type":"integer"},"page":{"type":"integer"}}`, "result", "page")
	readReferenceTool = ownTool(readReference, "Read a server's resource, such as a reference that its skill links to.",
		`{"server":{"type":"string"},"uri":{"type":"string"}}`, "server", "uri")
	offerSignInTool = ownTool(offerSignIn,
		"Have the bot send the user a sign-in link for a server that is not connected. You continue once they are in.",
		`{"server":{"type":"string"}}`, "server")
)

func ownTool(name, description, properties string, required ...string) llm.Tool {
	schema := `{"type":"object","properties":` + properties + `,"required":["` + strings.Join(required, `","`) + `"]}`
	return llm.Tool{Name: name, Description: description, Parameters: []byte(schema)}
}

// toolbox is what one user's model can call in one run.
type toolbox struct {
	servers  []serverTools // Sorted by name.
	readOnly bool
	refused  []string // The aliases of tools that have to be searched for, however small their catalog.
}

// serverTools is a server with its tools made ready.
type serverTools struct {
	Server
	*toolSet
	searched bool // Its tools are found through searchTools, not offered directly.
}

func (a *Assistant) toolbox(servers []Server, readOnly bool) toolbox {
	box := toolbox{servers: make([]serverTools, len(servers)), readOnly: readOnly}
	for i, server := range servers {
		box.servers[i] = serverTools{Server: server, toolSet: &toolSet{}}
		if server.Catalog != nil {
			box.servers[i].toolSet = a.toolSet(server, readOnly)
		}
	}
	byName := func(a, b serverTools) int { return cmp.Compare(a.Name, b.Name) }
	slices.SortFunc(box.servers, func(a, b serverTools) int { return cmp.Or(len(a.tools)-len(b.tools), byName(a, b)) })
	count, size := 0, 0
	for i, s := range box.servers {
		if count+len(s.tools) > maxDirectTools || size+s.bytes > maxDirectBytes {
			box.servers[i].searched = true
			continue
		}
		count, size = count+len(s.tools), size+s.bytes
	}
	slices.SortFunc(box.servers, byName)
	return box
}

// toSearch lists the tools of a server that are not offered directly.
func (b toolbox) toSearch(s serverTools) (list []tool) {
	if s.searched {
		return s.tools
	}
	for _, t := range s.tools {
		if slices.Contains(b.refused, t.definition.Name) {
			list = append(list, t)
		}
	}
	return list
}

// direct lists the servers' tools that are offered directly.
func (b toolbox) direct() (list []llm.Tool) {
	for _, s := range b.servers {
		for i := 0; i < len(s.tools) && !s.searched; i++ {
			if t := s.tools[i].definition; !slices.Contains(b.refused, t.Name) {
				list = append(list, t)
			}
		}
	}
	return list
}

// definitions lists the tools on offer: the direct ones, then the loop's own.
func (b toolbox) definitions() []llm.Tool {
	var search, read, reference, signIn bool
	for _, s := range b.servers {
		search, read = search || len(b.toSearch(s)) > 0, read || s.Catalog != nil
		reference = reference || s.Catalog != nil && (s.Skill != "" || len(s.Catalog.Resources) > 0)
		signIn = signIn || !s.Connected && !b.readOnly
	}
	list := b.direct()
	offer := func(useful bool, tools ...llm.Tool) {
		if useful {
			list = append(list, tools...)
		}
	}
	offer(search, searchTool, callFoundTool)
	offer(read, readMoreTool)
	offer(reference, readReferenceTool)
	offer(signIn, offerSignInTool)
	return list
}

// server finds a server by what a model would call it.
func (b toolbox) server(name string) *serverTools {
	for i, s := range b.servers {
		if strings.EqualFold(s.Name, name) {
			return &b.servers[i]
		}
	}
	for i, s := range b.servers {
		if name != "" && strings.EqualFold(s.Title, name) {
			return &b.servers[i]
		}
	}
	return nil
}

// find returns the tool with this alias or else, if there is just one, with this name of its own.
func (b toolbox) find(name string) *tool {
	var namesakes []*tool
	for _, s := range b.servers {
		for i := range s.tools {
			if t := &s.tools[i]; t.definition.Name == name {
				return t
			} else if t.name == name {
				namesakes = append(namesakes, t)
			}
		}
	}
	if len(namesakes) != 1 {
		return nil
	}
	return namesakes[0]
}

// search returns the definitions that fit the query best, and of equals those with the shortest names.
func (b toolbox) search(query string) string {
	var all []tool
	for _, s := range b.servers {
		all = append(all, s.tools...)
	}
	slices.SortStableFunc(all, func(a, b tool) int { return len(a.definition.Name) - len(b.definition.Name) })
	found := nearest.Search(all, query, func(t tool) (name, about string) { return t.definition.Name, t.about })
	var lines []string
	for _, t := range found[:min(len(found), maxMatches)] {
		lines = append(lines, string(encode(t.definition)))
	}
	return cmp.Or(strings.Join(lines, "\n"), "No tool matches. Try other words.")
}
