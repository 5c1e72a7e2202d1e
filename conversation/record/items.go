package record

import (
	"slices"
	"strings"

	"valet/internal/loose"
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
	if before, _, isWide := strings.Cut(key, "："); isWide { // As Chinese and Japanese write it, with no space after.
		key, value, found = before, " "+line[len(before+"："):], true
	}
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
	if found := itemsAt(numbered(lines), cutNumber); alike(found.records) {
		return found
	}
	return span{}
}

// numbered puts a number before each line that has no mark of its own, and fields bulleted or indented below it.
func numbered(lines []string) []string {
	isBelow := func(line string) bool { return strings.HasPrefix(line, " ") || marker(cutBullet).starts(line) }
	lines = slices.Clone(lines)
	for i, line := range lines[:len(lines)-1] {
		if line != "" && !isBelow(line) && !strings.HasSuffix(line, ":") && isBelow(lines[i+1]) && isPair(lines[i+1]) {
			lines[i] = "1. " + line
		}
	}
	return lines
}

// alike reports whether all have an id or, if there are several, nearly all the same two fields.
func alike(records []members) bool {
	if len(records) == 0 {
		return false
	}
	shared := 0
	for _, m := range records[0] {
		lacking := 0
		for _, r := range records {
			if r.find(m.name) < 0 {
				lacking++
			}
		}
		if lacking == 0 && (idWords.has(m.last()) || m.name == "key") && len(records[0]) > 1 {
			return true
		} else if lacking <= len(records)/4 && m.name != "title" && m.name != "description" && m.name != "url" {
			shared++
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
	leads := false // The words stand before the fields.
	for _, line := range body {
		if _, value := pair(line); value != "" && len(item) < maxMembers {
			item = item.addPairs(line)
		} else if line = strings.TrimSpace(line); strings.Trim(line, "-=") != "" {
			prose, leads = append(prose, line), leads || item == nil
		}
	}
	heading, item = item.addInline(heading)
	if text, _ := cutLink(heading); text == strings.ToUpper(text) && reference().MatchString(unstyled(text)) {
		item, heading = item.addText("key", heading), ""
	}
	switch name, _ := item.name(); {
	case heading != "" || name != "":
	case leads:
		heading, prose = prose[0], prose[1:]
	case item.find(bodyKeys...) < 0: // As in "Invoice: 2031/7".
		if i := slices.IndexFunc(item, func(m member) bool { return !idWords.has(m.last()) }); i >= 0 && item[i].role() == Detail {
			heading = loose.Text(item[i].value)
		}
	}
	if heading != "" {
		item = slices.Concat(members(nil).addText("title", heading), item)
	}
	if prose != nil {
		item = item.addText("description", strings.Join(prose, "\n"))
	}
	return item
}

// addPairs adds a line that is a pair or, as in "Points: 2 | By: ana", several.
func (all members) addPairs(line string) members {
	pieces := strings.SplitN(separators.Replace(line), " · ", maxMembers)
	if slices.ContainsFunc(pieces, func(piece string) bool { return !isPair(piece) }) {
		pieces = []string{line}
	}
	for _, piece := range pieces {
		all = all.addText(pair(piece))
	}
	return all
}

// addInline adds the fields within an item's first line, and returns the rest of it.
func (all members) addInline(line string) (string, members) {
	if at := strings.LastIndex(line, " ("); at > 0 { // As in "Lunch (Starts: 12, Room: B)".
		if inside, after, closed := strings.Cut(line[at+len(" ("):], ")"); closed && isPair(inside) {
			line = line[:at] + " · " + strings.ReplaceAll(inside, ", ", " · ") + " ·" + after
		}
	}
	if strings.ContainsAny(line, ":=") {
		if id := inlineID().FindStringSubmatch(line); id != nil {
			line, all = strings.Replace(line, id[0], "", 1), all.addText(id[1], id[2])
		}
	}
	var rest []string
	for i, piece := range strings.SplitN(separators.Replace(line)+" ", " · ", maxMembers) {
		if key, value := pair(piece); key != "" && (i > 0 || nameKeys.has(strings.ToLower(key))) {
			all = all.addText(key, value)
		} else {
			rest = append(rest, piece)
		}
	}
	return strings.Trim(strings.Join(rest, " · "), " -–—:•·"), all
}
