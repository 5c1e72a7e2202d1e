package mcpclient

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"sync/atomic"

	"valet/internal/config"
)

// Catalog is what a server offers one user. Users share the lists that they have in common.
type Catalog struct {
	Instructions string
	Tools        []Tool // Only those that the admin offers.
	Resources    []Resource
	Templates    []Template
	Prompts      []Prompt
	// Gaps names the lists besides tools that the server refused or that passed a limit, such as "resources/list".
	Gaps []string
	// Version changes when any of the above does, or when the server says that a resource did.
	Version string
	// ToolsVersion changes only when Tools does.
	ToolsVersion string

	positions map[string]int
}

// Tool is one tool, as marked by the server and the admin.
type Tool struct {
	Name, Title, Description string
	Schema                   json.RawMessage // As the server wrote it.
	ReadOnly, Destructive    bool
	OpenWorld                bool // The server says that it reaches beyond the user's account, as a web search does.
}

// Resource is something that Client.Read can fetch.
type Resource struct{ URI, Name, Description, MIME string }

// Template is a family of resources.
type Template struct{ URITemplate, Name, Description string }

// Prompt is something that Client.Prompt can fetch.
type Prompt struct {
	Name, Description string
	Arguments         []PromptArgument
}

// PromptArgument is one blank in a Prompt.
type PromptArgument struct {
	Name, Description string
	Required          bool
}

// Tool finds a tool by its exact name.
func (c *Catalog) Tool(name string) (Tool, bool) {
	i, found := c.positions[name]
	if c.positions == nil { // A Catalog that was written as a literal.
		i = slices.IndexFunc(c.Tools, func(tool Tool) bool { return tool.Name == name })
		found = i >= 0
	}
	if !found {
		return Tool{}, false
	}
	return c.Tools[i], true
}

// listing is a server's catalog before the admin's patterns, which a reload may change, are applied.
type listing struct {
	*toolList
	instructions string
	resources    *entries[Resource]
	templates    *entries[Template]
	prompts      *entries[Prompt]
	gaps         []string
	digest       digest
	last         atomic.Pointer[view]
}

// entries are all pages of one list. Sessions that are offered the same list share it, whatever their others hold.
type entries[T any] struct{ all []T }

// toolList is shared in the same way.
type toolList struct {
	entries[Tool]
	paramHeaders map[string]paramHeaders // By tool.
	digest       digest
	lastOffered  atomic.Pointer[view]
}

// view is what one configuration makes of a listing or of its tools.
type view struct {
	server  *config.Server
	catalog *Catalog
}

// viewFor returns the catalog that last holds for server, after making it if need be.
func viewFor(server *config.Server, last *atomic.Pointer[view], build func(*config.Server) *Catalog) *Catalog {
	if v := last.Load(); v != nil && v.server == server {
		return v.catalog
	}
	c := build(server)
	last.Store(&view{server, c})
	return c
}

func (l *listing) catalog(server *config.Server) *Catalog {
	return viewFor(server, &l.last, l.assemble)
}

func (l *listing) assemble(server *config.Server) *Catalog {
	c := *viewFor(server, &l.lastOffered, l.offered)
	c.Instructions, c.Gaps, c.Version = l.instructions, l.gaps, l.digest.version(server)
	c.Resources, c.Templates, c.Prompts = l.resources.all, l.templates.all, l.prompts.all
	return &c
}

// offered returns a catalog of only the tools, as the admin's patterns select and mark them.
func (l *toolList) offered(server *config.Server) *Catalog {
	c := &Catalog{Tools: make([]Tool, 0, len(l.all)), positions: make(map[string]int, len(l.all))}
	for _, tool := range l.all {
		if _, repeated := c.positions[tool.Name]; repeated || !server.Tools.Offers(tool.Name) {
			continue
		}
		if server.Tools.ReadOnly.Matches(tool.Name) {
			tool.ReadOnly, tool.Destructive = true, false
		}
		c.positions[tool.Name] = len(c.Tools)
		c.Tools = append(c.Tools, tool)
	}
	c.ToolsVersion = l.digest.version(server)
	return c
}

func (d digest) version(server *config.Server) string {
	version := sha256.Sum256(fmt.Appendf(nil, "%x %q", d, server.Tools))
	return hex.EncodeToString(version[:16])
}
