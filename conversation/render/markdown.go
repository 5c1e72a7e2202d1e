package render

import (
	"bytes"
	"iter"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	table "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	"valet/channel"
)

// Prose renders Markdown. Tables become lines, and links show their real address.
func Prose(markdown string) channel.Text {
	return join(slices.Collect(markdownLines(chunks(markdown), false)))
}

// Quote is Prose with every line starting "> ", so that the text cannot pose as the bot's own.
func Quote(markdown string) channel.Text {
	return join(slices.Collect(wrapped(markdownLines(chunks(markdown), true))))
}

// markdownLines parses each chunk by itself, after the opening of a block that the one before left unfinished.
func markdownLines(markdown iter.Seq[string], foreign bool) iter.Seq[line] {
	return func(yield func(line) bool) {
		var reopen []byte
		for chunk := range markdown {
			page := layout{source: append(slices.Clip(reopen), chunk...)}
			document := markdownParser().Parse(text.NewReader(page.source))
			page.blocks(document, "")
			reopen = page.unfinished(document.LastChild())
			if reopen == nil && strings.HasSuffix(chunk, "\n\n") {
				page.lines = append(page.lines, line{})
			}
			for _, l := range page.lines {
				l.foreign = foreign
				if !yield(l) {
					return
				}
			}
		}
	}
}

// layout lays out the blocks of one chunk.
type layout struct {
	source []byte
	lines  []line
	marker string // Replaces the next line's indent: the bullet or number of a list item.
}

// unfinished returns the opening of a code block or table that runs to the end of the chunk.
func (p *layout) unfinished(last ast.Node) []byte {
	switch block := last.(type) {
	case *ast.FencedCodeBlock:
		if n := block.Lines().Len(); n > 0 && block.Lines().At(n-1).Stop == len(p.source) {
			before := p.source[:block.Lines().At(0).Start]
			return opening(p.source, bytes.LastIndexAny(before, "`~"), 1)
		}
	case *table.Table:
		cell := block.FirstChild().FirstChild()
		if cell != nil && cell.Lines().Len() > 0 && !bytes.HasSuffix(p.source, []byte("\n\n")) {
			return opening(p.source, cell.Lines().At(0).Start, 2)
		}
	}
	return nil
}

// opening returns count short lines, starting with the one that holds the offset.
func opening(source []byte, offset, count int) []byte {
	source = source[bytes.LastIndexByte(source[:max(offset, 0)], '\n')+1:]
	lines := bytes.SplitAfterN(source, []byte("\n"), count+1)
	if size := len(source) - len(lines[len(lines)-1]); len(lines) > count && size < maxLine {
		return source[:size]
	}
	return nil
}

func (p *layout) blocks(parent ast.Node, indent string) {
	for block := range children(parent) {
		if parent.Kind() == ast.KindDocument && len(p.lines) > 0 {
			p.lines = append(p.lines, line{})
		}
		switch block := block.(type) {
		case *ast.Heading:
			p.add(indent, p.inline(nil, block, channel.Bold))
		case *ast.List:
			p.list(block, indent)
		case *ast.Blockquote:
			p.blocks(block, indent+"│ ")
		case *ast.FencedCodeBlock, *ast.CodeBlock:
			p.code(block)
		case *ast.HTMLBlock:
			html := string(block.Lines().Value(p.source))
			if block.HasClosure() {
				html += string(block.ClosureLine.Value(p.source))
			}
			p.add(indent, plain(strings.TrimRight(html, "\n")))
		case *ast.ThematicBreak:
			p.add(indent, plain("———"))
		case *table.Table:
			p.table(block, indent)
		default:
			p.add(indent, p.inline(nil, block, channel.Plain))
		}
	}
}

func (p *layout) add(indent string, foreign channel.Text) {
	for i, words := range splitLines(foreign) {
		lead := indent
		if p.marker != "" {
			lead, p.marker = p.marker, ""
		}
		p.lines = append(p.lines, line{text: append(plain(lead), safeLine(words)...), starts: i == 0})
	}
}

func (p *layout) code(block ast.Node) {
	if p.marker != "" {
		p.add("", nil)
	}
	for code := range strings.Lines(string(block.Lines().Value(p.source))) {
		code = strings.ReplaceAll(strings.TrimRight(code, "\r\n"), "\t", "    ")
		p.lines = append(p.lines, line{text: channel.Text{{Text: withhold(clean(code)), Style: channel.Block}}})
	}
}

func (p *layout) list(list *ast.List, indent string) {
	for item := range children(list) {
		if p.marker == "" {
			p.marker = indent
		}
		if list.IsOrdered() {
			number, _ := item.AttributeString(writtenNumber)
			p.marker += number.(string) + ". "
		} else {
			p.marker += "• "
		}
		if p.blocks(item, deeper(indent)); p.marker != "" {
			p.add(indent, nil)
		}
	}
}

// deeper indents one more step, as far as a phone has room for.
func deeper(indent string) string {
	const step, widest = "   ", 12
	if len(indent) >= widest {
		return indent
	}
	return indent + step
}

func children(parent ast.Node) iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) {
		for child := parent.FirstChild(); child != nil && yield(child); {
			child = child.NextSibling()
		}
	}
}
