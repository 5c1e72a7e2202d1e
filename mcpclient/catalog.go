package mcpclient

import (
	"encoding/json"
	"slices"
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

// listing is all that a session has listed. Sessions share the whole if it is the same, and else each list that is.
type listing struct {
	catalog Catalog

	// The catalog's lists stay on offer to other sessions for as long as these are held.
	tools     *toolList
	resources *[]Resource
	templates *[]Template
	prompts   *[]Prompt
}

type toolList struct {
	all          []Tool
	positions    map[string]int
	paramHeaders map[string]paramHeaders // By tool.
}
