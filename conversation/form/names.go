package form

import (
	"slices"
	"strings"

	"valet/conversation/render"
)

// What an argument's name suggests that it holds. Each list has the last words of such names.
var (
	contentNames = []string{
		"content", "contents", "text", "body", "markdown", "html", "csv", "document", "transcript", "script",
	}
	proseNames = slices.Concat(contentNames, []string{
		"note", "notes", "message", "comment", "description", "summary", "prompt",
	})
	queryNames = []string{"query", "q", "filter", "jql", "cql", "sql", "soql", "expression", "formula"}
	// detailNames never hold a file.
	detailNames = []string{
		"id", "ids", "gid", "key", "name", "filename", "title", "path", "owner", "repo", "branch",
		"cursor", "token", "sha", "hash", "checksum", "signature", "encoding", "format", "type", "mime", "mimetype",
	}
	// addressNames can hold one as a data URL, but never as text.
	addressNames = []string{"url", "uri"}
)

// endsIn reports whether the last word of the argument's name is one of these.
func (p path) endsIn(words []string) bool {
	if len(p) == 0 {
		return false
	}
	label := strings.ToLower(render.Label(p[len(p)-1]))
	return slices.Contains(words, label[strings.LastIndexByte(label, ' ')+1:])
}
