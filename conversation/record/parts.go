package record

import (
	"encoding/json"
	"slices"
	"strings"

	"valet/internal/loose"
	"valet/mcpclient"
)

// Part is a stretch of what a result says: Markdown, JSON, or the place of its records.
type Part struct {
	loose.Passage
	Records bool // The List stands for it.

	inFile bool
}

func (p Part) isJSON() bool { return p.JSON != nil }

// Find returns the records of a result. An error has none.
func Find(result *mcpclient.Result) List {
	_, list := Split(result)
	return list
}

// Split returns what a result says, less what it says twice, and its records.
func Split(result *mcpclient.Result) ([]Part, List) {
	if result == nil {
		return nil, List{}
	}
	var list List
	switch parts := PartsOf(result.Content); {
	case len(result.Structured) > 0:
		if !result.IsError {
			list = findIn(result.Structured, 0)
		}
		whole := Part{Passage: loose.Passage{JSON: result.Structured}, Records: list.Records != nil}
		return append(withoutRepeats(parts, result.Structured, list), whole), list
	case result.IsError:
		return parts, list
	case !slices.ContainsFunc(parts, Part.isJSON):
		return splitText(parts)
	default:
		return splitDocuments(parts)
	}
}

// PartsOf returns the words and the JSON in some blocks.
func PartsOf(blocks []mcpclient.Content) (parts []Part) {
	for _, block := range blocks {
		if block.Text == "" || block.Type == "resource_link" {
			continue
		}
		for _, passage := range loose.Passages(block.Text) {
			parts = append(parts, Part{Passage: passage, inFile: block.Type == "resource"})
		}
	}
	return parts
}

// splitText reads several blocks as the paragraphs of one text, since a server may give each record its own.
func splitText(parts []Part) ([]Part, List) {
	var texts []string
	size := 0
	for _, part := range parts {
		if texts, size = append(texts, part.Text), size+len(part.Text); size > maxRead {
			return parts, List{}
		}
	}
	before, list, after := findInText(strings.Join(texts, "\n\n"))
	if list.Records == nil {
		return parts, list
	}
	return []Part{{Passage: loose.Passage{Text: before}}, {Records: true}, {Passage: loose.Passage{Text: after}}}, list
}

// splitDocuments takes each document for a record, as Python servers give a list, or else the first that has some.
func splitDocuments(parts []Part) ([]Part, List) {
	var documents []json.RawMessage
	for _, part := range parts {
		if part.isJSON() {
			documents = append(documents, part.JSON)
		}
	}
	first := membersOf(documents[0])
	isOther := func(document json.RawMessage) bool {
		all := membersOf(document)
		isRow := len(all) > 1 && len(first) > 1 && all[0].key == first[0].key
		return !all.isRecord() && (!isRow || slices.ContainsFunc(all, member.holdsObjects))
	}
	if len(documents) > 1 && !slices.ContainsFunc(documents, isOther) {
		parts[slices.IndexFunc(parts, Part.isJSON)].Records = true
		parts = slices.DeleteFunc(parts, func(p Part) bool { return p.isJSON() && !p.Records })
		return parts, List{Records: records(documents)}
	}
	for i, part := range parts {
		// A file that happens to have a name in it is still to be read whole.
		if list := findIn(part.JSON, 0); list.Records != nil && (!list.Single || !part.inFile) {
			parts[i].Records = true
			return parts, list
		}
	}
	return parts, List{}
}
