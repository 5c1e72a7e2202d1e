package assistant

import (
	"cmp"
	"slices"
	"strings"

	"valet/conversation/assistant/llm"
	"valet/internal/jsontree"
	"valet/internal/nearest"
)

// What one search returns.
const (
	maxDefinitions     = 3       // Matches that come with their definitions,
	maxDefinitionBytes = 6 << 10 // unless these are so long,
	closeMatch         = 0.75    // or score less than this share of the best.
	maxMatches         = 8       // Up to here they are only named,
	farMatch           = 0.1     // and past the first three only with this share of the best score.
	maxSummaryBytes    = 100
)

// search returns the definitions of the few tools that fit the query best, and names the next best.
func (b toolbox) search(query string) string {
	if t := b.find(strings.TrimSpace(query)); t != nil && strings.ContainsAny(query, "_-.") {
		return t.encoded
	}
	var all []*tool
	for _, s := range b.servers {
		for i := range s.tools {
			all = append(all, &s.tools[i])
		}
	}
	found := nearest.Rank(all, query, func(t *tool) (name, about string) { return t.definition.Name, t.about })
	if len(found) == 0 {
		return "No tool matches. Try other words."
	}
	var definitions, others []string
	size := 0
	for i, match := range found[:min(len(found), maxMatches)] {
		if i >= maxDefinitions && match.Score < farMatch*found[0].Score {
			break
		}
		t := match.Item
		size += len(t.encoded)
		if i == 0 || i < maxDefinitions && size <= maxDefinitionBytes && match.Score >= closeMatch*found[0].Score {
			definitions = append(definitions, t.encoded)
			continue
		}
		opening := strings.ReplaceAll(clip(t.definition.Description, maxSummaryBytes), "\n", " ")
		summary, _, _ := strings.Cut(opening, ". ")
		others = append(others, t.definition.Name+": "+summary)
	}
	if others != nil {
		definitions = append(definitions, "Others, whose definitions a search for the name gives:")
	}
	return strings.Join(append(definitions, others...), "\n")
}

// toolIndex tells the model what it can search for: the tools' names or, of many, the commonest words in them.
func toolIndex(tools []tool) string {
	names := make([]string, len(tools))
	for i, t := range tools {
		names[i] = t.name
	}
	if list := strings.Join(names, " "); len(list) <= maxIndexBytes {
		return list
	}
	var words []string
	uses := map[string]int{}
	for _, name := range names {
		for word := range nearest.Split(name) {
			word = strings.ToLower(word)
			if uses[word]++; uses[word] == 1 && strings.Trim(word, "0123456789") != "" {
				words = append(words, word)
			}
		}
	}
	slices.SortStableFunc(words, func(a, b string) int { return cmp.Compare(uses[b], uses[a]) })
	return "Too many to list. Words in their names: " + clip(strings.Join(words, " "), maxIndexBytes)
}

const spentDefinitions = "(No longer shown. Search again if you need a definition.)"

// dropSpentDefinitions empties the results of the searches that a call has followed. It runs between turns, so that
// the requests of one turn share their prefix, and the cache is missed once, from that search on.
func (h *History) dropSpentDefinitions() {
	var searches []string // The ids of those that no call has followed yet.
	spent := map[string]bool{}
	for m := range h.messages {
		for _, call := range m.Calls {
			if call.Name == searchTools {
				searches = append(searches, call.ID)
			}
		}
		if searches != nil && m.From != "" {
			for _, id := range searches {
				spent[id] = true
			}
			searches = nil
		}
	}
	changed := false
	for m := range h.messages {
		if m.Role == llm.Result && spent[m.CallID] && m.Text != spentDefinitions {
			m.Text, changed = spentDefinitions, true
		}
		if changed {
			m.dropReasoning()
		}
	}
}

// argumentWords lists each word of a schema's argument names, choices and descriptions once. Where one tool serves many
// purposes, only its arguments say which: a "method" that may be "get_diff", or a "type" that may be "contacts".
func argumentWords(schema []byte) string {
	root, _ := jsontree.Decode(schema, maxSchemaDepth)
	var texts []string
	for node := range root.All {
		if properties := node.Get("properties"); properties != nil {
			texts = append(texts, properties.Keys...)
		}
		for _, choice := range node.Get("enum").Items() {
			texts = append(texts, choice.Text)
		}
		if description := node.Get("description"); description.Is('"') {
			texts = append(texts, description.Text)
		}
	}
	return strings.Join(slices.Compact(slices.Sorted(nearest.Split(strings.Join(texts, " ")))), " ")
}
