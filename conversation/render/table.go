package render

import (
	"bytes"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	table "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"valet/channel"
)

// maxTableGrowth is how many times its own size a table may take, once every row repeats the headings.
const maxTableGrowth = 16

// guardedTables leaves as text a table that would grow out of proportion or lose cells:
// the parser pads each row to the width of the header, and drops what goes beyond it.
type guardedTables struct{ parser.ParagraphTransformer }

func (g guardedTables) Transform(paragraph *ast.Paragraph, reader text.Reader, pc parser.Context) {
	lines, source := paragraph.Lines().Sliced(0, paragraph.Lines().Len()), reader.Source()
	widest := 0 // Of the lines below.
	for i := len(lines) - 1; i > 0; i-- {
		line := lines[i].Value(source)
		width, rows, size := cells(line), len(lines)-i, lines[len(lines)-1].Stop-lines[i-1].Start
		isRule := len(bytes.Trim(line, "-|: \t\r\n")) == 0
		if isRule && (widest > width || rows*width > 2*size || rows*lines[i-1].Len() > maxTableGrowth*size) {
			return
		}
		widest = max(widest, width)
	}
	g.ParagraphTransformer.Transform(paragraph, reader, pc)
}

func cells(row []byte) int {
	row = bytes.TrimSuffix(bytes.TrimPrefix(bytes.TrimSpace(row), []byte("|")), []byte("|"))
	return 1 + bytes.Count(row, []byte("|")) - bytes.Count(row, []byte(`\|`))
}

// table shows each row as an item, led by its first cell, with the others under their headings.
func (p *layout) table(grid *table.Table, indent string) {
	var headings []string
	for cell := range children(grid.FirstChild()) {
		headings = append(headings, p.inline(nil, cell, channel.Plain).String())
	}
	if grid.ChildCount() == 1 {
		p.add(indent, plain(strings.Join(headings, ", ")))
	}
	for row := grid.FirstChild().NextSibling(); row != nil; row = row.NextSibling() {
		lead, first := indent+"• ", len(p.lines)
		for i, cell := range slices.Collect(children(row)) {
			if !cell.HasChildren() {
				continue
			}
			var heading channel.Text
			if i < len(headings) && headings[i] != "" {
				heading = plain(headings[i] + ": ")
			}
			p.add(lead, p.inline(heading, cell, channel.Plain))
			p.lines[len(p.lines)-1].starts = len(p.lines)-1 == first
			lead = deeper(indent)
		}
	}
}
