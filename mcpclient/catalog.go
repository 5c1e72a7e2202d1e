package mcpclient

import (
	"encoding/json"
	"hash/maphash"
	"slices"
	"strconv"
	"time"
)

// Catalog is what a server offers one user. Users share the lists that they have in common.
type Catalog struct {
	Instructions string
	Tools        []Tool

	// Each of these is nil unless its List was asked for.
	Resources []Resource
	Templates []Template
	Prompts   []Prompt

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
	OpenWorld                bool   // The server says that it reaches beyond the user's account, as a web search does.
	Unmarked                 bool   // The server says neither that it only reads nor whether it destroys.
	Hints                    string // Its annotations as the server gave them, only to tell when they change.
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

// List is one of the lists that a server may have.
type List int

// The lists. Every catalog has the tools.
const (
	tools List = iota
	Resources
	Templates
	Prompts
)

func (l List) method() string {
	return [...]string{"tools/list", "resources/list", "resources/templates/list", "prompts/list"}[l]
}

// entries are one list's, in the field for its kind. Sessions that are offered the same share them.
type entries struct {
	version string // A digest.

	tools        []Tool
	positions    map[string]int
	paramHeaders map[string]paramHeaders // By tool.

	resources []Resource
	templates []Template
	prompts   []Prompt
}

// listing is what a session has listed so far, by List.
type listing [Prompts + 1]struct {
	*entries
	expires time.Time
}

// need is what a request must have listed first. That always includes the tools, in every new session.
type need struct {
	extras []List
	fresh  bool // An expired list does not do.
}

func (l listing) lacks(n need) (missing []List) {
	for i, held := range l {
		wanted := List(i) == tools || slices.Contains(n.extras, List(i))
		if wanted && (held.entries == nil || n.fresh && !time.Now().Before(held.expires)) {
			missing = append(missing, List(i))
		}
	}
	return missing
}

func (l *listing) expire() {
	for i := range l {
		l[i].expires = time.Time{}
	}
}

var versionSeed = maphash.MakeSeed()

func (l listing) catalog(instructions string, extras []List) *Catalog {
	c := &Catalog{
		Instructions: instructions, Tools: l[tools].tools, positions: l[tools].positions, ToolsVersion: l[tools].version,
		Version: l[tools].version + strconv.FormatUint(maphash.String(versionSeed, instructions), 36),
	}
	for _, list := range extras {
		c.Version += l[list].version
		switch list {
		case Resources:
			c.Resources = l[list].resources
		case Templates:
			c.Templates = l[list].templates
		case Prompts:
			c.Prompts = l[list].prompts
		}
	}
	return c
}
