package record

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"valet/internal/loose"
	"valet/internal/nearest"
)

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
				parts[i].Text = withoutListing(part.Text, titles, len(list.Records) > len(titles))
			}
			if len(parts) == 1 && addsNoWord(part.Text, structured) {
				parts[i].Text = ""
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
// others says that there are more records than titles.
func withoutListing(text string, titles []string, others bool) string {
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
	if others && named == len(titles) && len(after) > maxName { // It goes on with the records past those compared.
		after = ""
	}
	return strings.TrimSpace(text[:start] + "\n" + after)
}

// addsNoWord reports whether a text has only the keys and values of some JSON, as when it is the same in YAML.
func addsNoWord(text string, data json.RawMessage) bool {
	if len(text) > maxRead || len(data) > maxRead {
		return false
	}
	known := map[string]bool{"none": true, "yes": true, "no": bytes.Contains(data, []byte("false"))}
	pieces := slices.Concat(loose.Leaves(data, maxDepth), loose.SplitKey(string(data)), []string{string(data)})
	for _, piece := range pieces {
		for word := range strings.FieldsSeq(string(nearest.WordsOf(piece))) {
			known[word] = true
		}
	}
	all := strings.Fields(string(nearest.WordsOf(text)))
	return len(all) > 1 && !slices.ContainsFunc(all, func(word string) bool { return !known[word] })
}
