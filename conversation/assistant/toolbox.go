package assistant

import (
	"cmp"
	"slices"
	"strings"

	"valet/conversation/assistant/llm"
)

// Tools are offered directly up to these totals, the smallest catalogs first. The rest are searched for.
const (
	maxDirectBytes = 12 << 10 // Past this, a search costs less than definitions in every request.
	maxDirectTools = 100      // Providers take 128.
)

// The loop's own tools. No alias is one of these.
const (
	searchTools   = "search_tools"
	callTool      = "call_tool"
	readMore      = "read_more"
	readReference = "read_reference"
	offerSignIn   = "offer_sign_in"
)

var ownNames = []string{searchTools, callTool, readMore, readReference, offerSignIn, proposeSchedule}

var (
	searchTool = ownTool(searchTools,
		"Get the definitions of further tools, by name or by a few English words.",
		`{"query":{"type":"string"}}`, "query")
	callFoundTool = ownTool(callTool, "Call a tool that "+searchTools+" found.",
		`{"name":{"type":"string"},"arguments":{"type":"string","description":"A JSON object"}}`, "name", "arguments")
	readMoreTool = ownTool(readMore, "Read a page of a result that was cut or shortened.",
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
	slices.SortFunc(box.servers, func(a, b serverTools) int { return cmp.Or(a.bytes-b.bytes, byName(a, b)) })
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

// toSearch is the index of a server's tools that are not offered directly.
func (b toolbox) toSearch(s serverTools) string {
	if s.searched {
		return s.index
	}
	var refused []tool
	for _, t := range s.tools {
		if slices.Contains(b.refused, t.definition.Name) {
			refused = append(refused, t)
		}
	}
	return toolIndex(refused)
}

// direct lists the servers' tools that are offered directly.
func (b toolbox) direct(refused []string) (list []llm.Tool) {
	for _, s := range b.servers {
		for i := 0; i < len(s.tools) && !s.searched; i++ {
			if t := s.tools[i].definition; !slices.Contains(refused, t.Name) {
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
		search, read = search || b.toSearch(s) != "", read || s.Catalog != nil
		reference = reference || s.Catalog != nil && (s.Skill != "" || len(s.Catalog.Resources) > 0)
		signIn = signIn || !s.Connected && !b.readOnly
	}
	list := b.direct(b.refused)
	offer := func(useful bool, tools ...llm.Tool) {
		if useful {
			list = append(list, tools...)
		}
	}
	offer(search, searchTool, callFoundTool)
	offer(read, readMoreTool)
	offer(reference, readReferenceTool)
	offer(!b.readOnly, proposeScheduleTool)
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
