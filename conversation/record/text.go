package record

import (
	"encoding/csv"
	"encoding/json"
	"slices"
	"strings"

	"valet/internal/loose"
)

// Many servers answer in text, for a model to read. Its records become JSON objects, so that the rest is the same.

// maxAround is the most bytes of words before or after the records. With more, they are part of a document.
const maxAround = 1000

// span is the records of a text, and the lines that they take.
type span struct {
	start, end int
	records    []members
}

// findInText returns the records of a table, CSV or a list whose items have ids or fields, and the words around.
func findInText(text string) (before string, list List, after string) {
	if !strings.ContainsAny(text, ":：=\n") {
		return "", List{}, ""
	}
	lines := strings.Split(strings.ReplaceAll(strings.TrimSpace(text), "\r\n", "\n"), "\n")
	for _, find := range []func([]string) span{findTable, findCSV, findColumns, findItems} {
		found := find(lines)
		if found.records == nil {
			continue
		}
		before, after = strings.Join(lines[:found.start], "\n"), strings.Join(lines[found.end:], "\n")
		if len(before) > maxAround || len(after) > maxAround {
			continue
		}
		for _, r := range found.records {
			list.Records = append(list.Records, Record{r.encode()})
		}
		return before, list, list.takeCursor(after)
	}
	return "", List{}, ""
}

var cursorLine = pattern("(?im)^.*\\b(?:cursor|page ?token)\\**(?:[:=]\\** *[`\"']?| [`\"'])([\\w+/=:.~-]*[\\w=]).*$")

// takeCursor returns the words after a list, less the line that gives the next page's cursor.
func (l *List) takeCursor(after string) string {
	found := cursorLine().FindStringSubmatch(after)
	if found == nil {
		return after
	}
	l.around = members{newMember("next_cursor", loose.Quote(found[1]))}
	return strings.Replace(after, found[0], "", 1)
}

var (
	markdownLink = pattern(`\[([^\]]*)\]\((https?://[^\s)]+)\)`)
	emphasis     = pattern("https?://\\S*[^\\s*`]|\\*\\*|`")
)

// unstyled drops the marks of bold and code, except within a web address.
func unstyled(markdown string) string {
	if !strings.ContainsAny(markdown, "*`") {
		return strings.TrimSpace(markdown)
	}
	return strings.TrimSpace(emphasis().ReplaceAllStringFunc(markdown, func(found string) string {
		return strings.TrimLeft(found, "*`")
	}))
}

// cutLink splits Markdown that is just one link. Anything else is all text.
func cutLink(markdown string) (text, address string) {
	if strings.HasPrefix(markdown, "[") {
		if link := markdownLink().FindStringSubmatch(markdown); link != nil && link[0] == markdown {
			return link[1], link[2]
		}
	}
	return markdown, ""
}

// addText adds a field from Markdown. A link in it becomes the record's, since its words could hide its address.
func (all members) addText(key, markdown string) members {
	if text, address := cutLink(markdown); address != "" && all.find("url") < 0 {
		markdown, all = text, append(all, newMember("url", loose.Quote(address)))
	} else if strings.Contains(markdown, "](") {
		markdown = markdownLink().ReplaceAllString(markdown, "$1 ($2)")
	}
	text := unstyled(markdown)
	if len(text) > 2 && text[0] == '"' && strings.Index(text[1:], `"`) == len(text)-2 {
		text = text[1 : len(text)-1]
	}
	value := loose.Quote(text)
	if text == "true" || text == "false" {
		value = json.RawMessage(text)
	}
	return append(all, newMember(unstyled(key), value))
}

// rows makes records of a grid whose first row is its headings, if one of those says what each row is.
func rows(grid [][]string) (records []members) {
	identifies := func(heading string) bool {
		m := newMember(unstyled(heading), nil)
		return idWords.has(m.last()) || nameKeys.has(m.last()) || references.has(m.name) && len(grid[0]) > 2
	}
	if len(grid) < 2 || len(grid[0]) < 2 || len(grid[0]) > maxMembers || !slices.ContainsFunc(grid[0], identifies) ||
		slices.ContainsFunc(grid[0], func(heading string) bool { return len(heading) > maxKey }) {
		return nil
	}
	for _, cells := range grid[1:] {
		if len(cells) != len(grid[0]) {
			return nil
		}
		var row members
		for i, cell := range cells {
			if cell = strings.TrimSpace(cell); cell != "" && !placeholders.has(cell) {
				row = row.addText(grid[0][i], cell)
			}
		}
		records = append(records, row)
	}
	return records
}

func findTable(lines []string) span {
	rule := slices.IndexFunc(lines, func(line string) bool {
		return strings.Contains(line, "|") && strings.Contains(line, "-") && strings.Trim(line, "-|: \t") == ""
	})
	if rule < 1 {
		return span{}
	}
	cells := func(line string) []string {
		line = strings.ReplaceAll(strings.TrimSpace(line), `\|`, "\n") // Which no line holds.
		row := strings.Split(strings.TrimSuffix(strings.TrimPrefix(line, "|"), "|"), "|")
		for i, cell := range row {
			row[i] = strings.ReplaceAll(cell, "\n", "|")
		}
		return row
	}
	grid, end := [][]string{cells(lines[rule-1])}, rule+1
	for ; end < len(lines) && strings.Contains(lines[end], "|"); end++ {
		grid = append(grid, cells(lines[end]))
	}
	return span{rule - 1, end, rows(grid)}
}

var csvHeadings = pattern(`^"?\pL[\pL\w ]*"?(?:([,;\t])"?\pL[\pL\w ]*"?){2,}$`)

func findCSV(lines []string) span {
	headings := csvHeadings().FindStringSubmatch(lines[0])
	if headings == nil {
		return span{}
	}
	reader := csv.NewReader(strings.NewReader(strings.Join(lines, "\n")))
	reader.Comma = rune(headings[1][0])
	grid, _ := reader.ReadAll() // Nil if it is no CSV.
	return span{0, len(lines), rows(grid)}
}

var gap = pattern(`  +`)

// findColumns reads a table as command-line tools print it: lined up with spaces, under headings in capitals.
func findColumns(lines []string) span {
	if lines[0] != strings.ToUpper(lines[0]) || !strings.Contains(lines[0], "  ") {
		return span{}
	}
	var grid [][]string
	for _, line := range lines {
		grid = append(grid, gap().Split(strings.TrimSpace(line), maxMembers))
	}
	grid[0] = gap().Split(strings.ToLower(strings.TrimSpace(lines[0])), maxMembers)
	return span{0, len(lines), rows(grid)}
}
