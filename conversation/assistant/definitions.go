package assistant

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"

	"valet/conversation/assistant/llm"
	"valet/mcpclient"
)

const (
	maxToolSets  = 64
	maxNameBytes = 64
)

// toolSet is a server's tools, made ready for a model. It is shared by all who have the same tools.
type toolSet struct {
	source   []mcpclient.Tool
	tools    []tool // Sorted by alias.
	bytes    int    // Of all definitions.
	index    string // Of all tools, for the system prompt.
	withheld string // Which tools cannot be offered, and why.
}

type tool struct {
	server, name        string
	readOnly, openWorld bool
	definition          llm.Tool // Under its alias.
	encoded             string   // The definition as JSON.
	schema              []byte   // The server's own.
	about               string   // To search in: its description, and the words of its arguments.
}

type toolSetKey struct {
	server, version string
	readOnly        bool
}

func (a *Assistant) toolSet(server Server, readOnly bool) *toolSet {
	key := toolSetKey{server.Name, server.Catalog.ToolsVersion, readOnly}
	a.mu.Lock()
	s := a.toolSets[key]
	a.mu.Unlock()
	// Which tools are writes hangs on this, so the version is not taken on trust.
	if s != nil && slices.EqualFunc(s.source, server.Catalog.Tools, sameTool) {
		return s
	}
	s = a.prepare(server, readOnly)
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.toolSets) >= maxToolSets {
		clear(a.toolSets)
	}
	a.toolSets[key] = s
	return s
}

func sameTool(a, b mcpclient.Tool) bool {
	return a.Name == b.Name && a.ReadOnly == b.ReadOnly && a.OpenWorld == b.OpenWorld &&
		a.Title == b.Title && a.Description == b.Description && bytes.Equal(a.Schema, b.Schema)
}

func (a *Assistant) prepare(server Server, readOnly bool) *toolSet {
	s := &toolSet{source: slices.Clone(server.Catalog.Tools)}
	var withheld []string
	for _, t := range s.source {
		if readOnly && !t.ReadOnly {
			continue
		}
		schema, note, err := adaptSchema(t.Schema)
		if err != nil {
			a.options.Log.Warn("tool withheld from the model", "server", server.Name, "tool", t.Name, "reason", err)
			withheld = append(withheld, t.Name+" ("+err.Error()+")")
			continue
		}
		description := scrub(squeeze(cmp.Or(t.Description, t.Title))) + note
		if !t.ReadOnly {
			description = "[write] " + description
		}
		definition := llm.Tool{Name: alias(server.Name, t.Name), Description: description}
		definition.Parameters = []byte(scrub(string(schema)))
		encoded := string(encode(definition))
		s.tools = append(s.tools, tool{
			server: server.Name, name: t.Name, readOnly: t.ReadOnly, openWorld: t.OpenWorld,
			definition: definition, encoded: encoded, schema: t.Schema,
			about: cmp.Or(t.Description, t.Title) + "\n" + argumentWords(schema),
		})
		s.bytes += len(encoded)
	}
	slices.SortStableFunc(s.tools, func(a, b tool) int { return cmp.Compare(a.definition.Name, b.definition.Name) })
	s.tools = slices.CompactFunc(s.tools, func(a, b tool) bool { return a.definition.Name == b.definition.Name })
	s.index, s.withheld = toolIndex(s.tools), clip(strings.Join(withheld, "; "), 1<<10)
	return s
}

// alias is a tool's name for the model: "crm__add_note". It depends on nothing but the two names.
// Where they have to be changed or shortened, a digest in front keeps tools apart.
func alias(server, name string) string {
	plain := server + "__" + name
	if safeName(plain) == plain && !strings.Contains(server, "_") && plain[0] >= 'A' {
		return plain
	}
	digest := sha256.Sum256([]byte(server + "\x00" + name))
	prefix, rest := "t"+hex.EncodeToString(digest[:4])+"_", safeName(plain)
	return prefix + rest[max(0, len(prefix)+len(rest)-maxNameBytes):]
}

var unsafeInName = regexp.MustCompile(`[^\w-]`)

// safeName is the end of name, in the characters and length that every provider takes.
func safeName(name string) string {
	name = unsafeInName.ReplaceAllLiteralString(name, "_")
	return cmp.Or(name[max(0, len(name)-maxNameBytes):], "_")
}

// encode marshals values that came as JSON or are this package's own, which cannot fail.
func encode[T any](value T) []byte {
	data, _ := jsonv2.Marshal(value, llm.Lenient, jsonv2.Deterministic(true))
	return data
}
