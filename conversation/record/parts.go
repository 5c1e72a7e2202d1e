package record

import (
	"bytes"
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
}

// Find returns the records of a result. An error has none.
func Find(result *mcpclient.Result) List {
	_, list := Split(result)
	return list
}

// Split returns what a result says, less what it says twice, and its records.
func Split(result *mcpclient.Result) (parts []Part, list List) {
	if result == nil {
		return nil, List{}
	}
	var documents []json.RawMessage
	for _, content := range result.Content {
		if content.Text == "" || content.Type == "resource_link" {
			continue
		}
		for _, passage := range loose.Passages(content.Text) {
			if parts = append(parts, Part{Passage: passage}); passage.JSON != nil {
				documents = append(documents, passage.JSON)
			}
		}
	}
	if len(result.Structured) > 0 {
		if !result.IsError {
			list = findIn(result.Structured, 0)
		}
		whole := Part{loose.Passage{JSON: result.Structured}, list.Records != nil}
		return append(withoutRepeats(parts, result.Structured, list), whole), list
	}
	if result.IsError {
		return parts, List{}
	}
	if len(documents) > 1 && !slices.ContainsFunc(documents, isNoRecord) { // One block for each, as Python servers give.
		first := slices.IndexFunc(parts, Part.isJSON)
		parts[first].Records = true
		return slices.DeleteFunc(parts, func(p Part) bool { return p.isJSON() && !p.Records }), List{Records: records(documents)}
	}
	for i, part := range parts {
		if list = findIn(part.JSON, 0); list.Records != nil {
			parts[i].Records = true
			return parts, list
		}
	}
	if len(parts) == 1 && parts[0].JSON == nil {
		if before, list, after := findInText(parts[0].Text); list.Records != nil {
			return []Part{{Passage: loose.Passage{Text: before}}, {Records: true}, {Passage: loose.Passage{Text: after}}}, list
		}
	}
	return parts, List{}
}

func (p Part) isJSON() bool { return p.JSON != nil }

func isNoRecord(document json.RawMessage) bool { return !membersOf(document).isRecord() }

// withoutRepeats drops what text blocks say that the structured content says too.
func withoutRepeats(parts []Part, structured json.RawMessage, list List) []Part {
	const maxParts, maxTitles = 100, 20
	if len(parts) == 0 || len(parts) > maxParts {
		return parts
	}
	var canonical []byte
	if len(structured) <= maxRead && slices.ContainsFunc(parts, Part.isJSON) {
		canonical = WithoutVolatile(structured)
	}
	var titles []string
	for _, r := range list.Records[:min(len(list.Records), maxTitles)] {
		titles = append(titles, r.Title())
	}
	for i, part := range parts {
		switch {
		case part.JSON == nil:
			if !list.Single {
				parts[i].Text = withoutListing(part.Text, titles)
			}
		case len(part.JSON) <= maxRead && bytes.Contains(canonical, WithoutVolatile(part.JSON)),
			sameRecords(findIn(part.JSON, 0), list):
			parts[i].JSON = nil
		}
	}
	return slices.DeleteFunc(parts, func(p Part) bool { return p.JSON == nil && p.Text == "" })
}

func sameRecords(a, b List) bool {
	return len(a.Records) > 0 && len(a.Records) == len(b.Records) && a.Records[0].Key() == b.Records[0].Key()
}

// withoutListing cuts from a text the lines that go through the records again, if it names them one to a line.
func withoutListing(text string, titles []string) string {
	const enough = 3 // A text may list only the first few.
	start, end, named := -1, 0, 0
	for _, title := range titles {
		at := strings.Index(text[end:], title)
		if title == "" || at < 0 {
			break
		}
		if at += end; start < 0 {
			start = strings.LastIndexByte(text[:at], '\n') + 1
		}
		line, _, _ := strings.Cut(text[at:], "\n")
		end, named = at+len(line), named+1
	}
	if isSentence := start == 0 && named == 1; named == 0 || named < min(enough, len(titles)) || isSentence {
		return text
	}
	_, after, _ := strings.Cut(text[end:], "\n\n")
	if named == len(titles) && len(after) > maxName { // It goes on with the records past those compared.
		after = ""
	}
	return strings.TrimSpace(text[:start] + "\n" + after)
}
