package record

import (
	"slices"
	"strings"
)

// maxKey is the length in bytes past which the words before a colon are a sentence.
const maxKey = 30

// inlineID is an id within a line, as in "Buy milk (ID: 7)".
var inlineID = pattern(
	"(?i)(?:^|[ •·|,–—-]* )[(\\[]?\\**(\\w*_id|g?id)\\** ?[:=]\\** ?`?([^\\s,`)\\]]*[\\w=])`?[)\\]]?")

var separators = strings.NewReplacer(" | ", " · ", " • ", " · ")

// marker returns a line without the mark that starts an item, if it has that.
type marker func(line string) (rest string, ok bool)

func (m marker) starts(line string) bool {
	_, ok := m(line)
	return ok
}

func cutHeading(line string) (string, bool) {
	rest, ok := strings.CutPrefix(strings.TrimLeft(line, "#"), " ")
	rest, _ = cutNumber(rest)
	return rest, ok && strings.HasPrefix(line, "##")
}

func cutNumber(line string) (string, bool) {
	rest := strings.TrimLeft(line, "0123456789")
	if rest != line && (strings.HasPrefix(rest, ". ") || strings.HasPrefix(rest, ") ")) {
		return rest[len(". "):], true
	}
	return line, false
}

func cutBullet(line string) (string, bool) {
	if mark, rest, _ := strings.Cut(line, " "); mark == "-" || mark == "*" || mark == "•" {
		return rest, true
	}
	return line, false
}

// pair reads a line such as "- **Status**: open". The key is empty for any other.
func pair(line string) (key, value string) {
	line, _ = cutBullet(strings.TrimSpace(line))
	key, value, found := strings.Cut(line, ":")
	if key = strings.Trim(key, "* "); strings.HasPrefix(value, "** ") {
		value = value[len("**"):]
	}
	isKey := key != "" && len(key) <= maxKey && !isNumber([]byte(key)) && !strings.ContainsAny(key, "*.,()")
	if !found || !isKey || value != "" && value[0] != ' ' {
		return "", ""
	}
	return key, strings.TrimSpace(value)
}

func isPair(line string) bool {
	key, _ := pair(line)
	return key != ""
}

// findItems finds a run of sections, list items or paragraphs that are alike enough to be records.
func findItems(lines []string) span {
	for _, mark := range []marker{cutHeading, cutNumber, cutBullet} {
		if found := itemsAt(lines, mark); alike(found.records) {
			return found
		}
	}
	if found := paragraphs(lines); alike(found.records) {
		return found
	}
	return span{}
}

// alike reports whether all have an id or, if there are several, the same two fields.
func alike(records []members) bool {
	if len(records) == 0 {
		return false
	}
	shared := 0
	for _, m := range records[0] {
		if !slices.ContainsFunc(records, func(r members) bool { return r.find(m.name) < 0 }) {
			if (idWords.has(m.last()) || m.name == "key") && len(records[0]) > 1 {
				return true
			} else if m.name != "title" && m.name != "description" && m.name != "url" {
				shared++
			}
		}
	}
	return shared >= 2 && len(records) > 1
}

// itemsAt reads the items that a marker starts. They end at a section of another kind, or at unindented prose.
func itemsAt(lines []string, mark marker) (found span) {
	found.start = slices.IndexFunc(lines, mark.starts)
	if found.start < 0 {
		return span{}
	}
	isSection := lines[found.start][0] == '#'
	for found.end = found.start; found.end < len(lines) && mark.starts(lines[found.end]); {
		body := lines[found.end+1:]
		next := slices.IndexFunc(body, mark.starts)
		if next >= 0 {
			body = body[:next]
		}
		if !isSection || next < 0 {
			body = untilProse(body)
		}
		heading, _ := mark(lines[found.end])
		item := readItem(heading, body)
		if isSection && found.records != nil && !alike([]members{found.records[0], item}) {
			break
		}
		found.records, found.end = append(found.records, item), found.end+1+len(body)
	}
	return found
}

// untilProse returns the lines before the first paragraph that is neither indented, a bullet nor bold.
func untilProse(lines []string) []string {
	for i, line := range lines {
		if i > 0 && lines[i-1] == "" && line != "" && !strings.ContainsAny(line[:1], " \t-*") {
			return lines[:i]
		}
	}
	return lines
}

// paragraphs reads a run of two or more that are made of fields.
func paragraphs(lines []string) (found span) {
	for start := 0; start < len(lines); {
		end := start
		for end < len(lines) && strings.Trim(lines[end], "-= \t") != "" {
			end++
		}
		if end-start > 1 && isPair(lines[start+1]) {
			if found.records == nil {
				found.start = start
			}
			found.records, found.end = append(found.records, readItem("", lines[start:end])), end
		} else if end > start && found.records != nil {
			break
		}
		start = end + 1
	}
	if len(found.records) < 2 { // One alone reads well as it is.
		return span{}
	}
	return found
}

// readItem makes fields of an item's heading, its pairs, and the words that are left.
func readItem(heading string, body []string) (item members) {
	var prose []string
	for _, line := range body {
		if key, value := pair(line); value != "" && len(item) < maxMembers {
			item = item.addText(key, value)
		} else if line = strings.TrimSpace(line); strings.Trim(line, "-=") != "" {
			prose = append(prose, line)
		}
	}
	heading, item = item.addInline(heading)
	if text, _ := cutLink(heading); text == strings.ToUpper(text) && reference().MatchString(unstyled(text)) {
		item, heading = item.addText("key", heading), ""
	}
	if name, _ := item.name(); heading == "" && name == "" && prose != nil {
		heading, prose = prose[0], prose[1:]
	}
	if heading != "" {
		item = slices.Concat(members(nil).addText("title", heading), item)
	}
	if prose != nil {
		item = item.addText("description", strings.Join(prose, "\n"))
	}
	return item
}

// addInline adds the fields within an item's first line, and returns the rest of it.
func (all members) addInline(line string) (string, members) {
	if strings.ContainsAny(line, ":=") {
		if id := inlineID().FindStringSubmatch(line); id != nil {
			line, all = strings.Replace(line, id[0], "", 1), all.addText(id[1], id[2])
		}
	}
	pieces := strings.SplitN(separators.Replace(line), " · ", maxMembers)
	if at := strings.LastIndex(pieces[0], " ("); at > 0 && strings.HasSuffix(pieces[0], ")") {
		inside := strings.Split(pieces[0][at+len(" ("):len(pieces[0])-1], ", ")
		if isPair(inside[0]) {
			pieces = slices.Concat([]string{pieces[0][:at]}, inside, pieces[1:])
		}
	}
	rest := pieces[:1]
	for _, piece := range pieces[1:] {
		if key, value := pair(piece); key != "" {
			all = all.addText(key, value)
		} else {
			rest = append(rest, piece)
		}
	}
	return strings.Trim(strings.Join(rest, " · "), " -–—:•·"), all
}
