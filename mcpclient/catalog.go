package mcpclient

import (
	"encoding/hex"
	"encoding/json"
	"slices"
	"sync/atomic"
)

// Catalog is what a server offers one user. Users share the lists that they have in common.
type Catalog struct {
	Instructions string
	Tools        []Tool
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

// Tool is one tool, as the server marks it.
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
	if c.positions == nil { // It is not as the server listed it.
		i = slices.IndexFunc(c.Tools, func(tool Tool) bool { return tool.Name == name })
		found = i >= 0
	}
	if !found {
		return Tool{}, false
	}
	return c.Tools[i], true
}

// WithTools returns the catalog with other tools, and versions that also follow what selected them.
func (c Catalog) WithTools(tools []Tool, selector string) *Catalog {
	c.Tools, c.positions, c.Version, c.ToolsVersion = tools, nil, c.Version+selector, c.ToolsVersion+selector
	return &c
}

// listing is all that a session has listed.
type listing struct {
	*toolList
	instructions string
	resources    *entries[Resource]
	templates    *entries[Template]
	prompts      *entries[Prompt]
	gaps         []string
	digest       digest
	assembled    atomic.Pointer[Catalog]
}

// entries are all pages of one list. Sessions that are offered the same list share it, whatever their others hold.
type entries[T any] struct{ all []T }

// toolList is shared in the same way.
type toolList struct {
	entries[Tool]
	positions    map[string]int
	paramHeaders map[string]paramHeaders // By tool.
	digest       digest
}

func (l *listing) catalog() *Catalog {
	if l.assembled.Load() == nil {
		l.assembled.Store(&Catalog{
			Instructions: l.instructions, Tools: l.all, positions: l.positions, Gaps: l.gaps,
			Resources: l.resources.all, Templates: l.templates.all, Prompts: l.prompts.all,
			Version: hex.EncodeToString(l.digest[:16]), ToolsVersion: hex.EncodeToString(l.toolList.digest[:16]),
		})
	}
	return l.assembled.Load()
}
