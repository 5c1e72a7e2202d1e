package render

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	strike "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"

	"valet/channel"
	"valet/conversation/phrase"
	"valet/internal/oauthlink"
)

// inline appends the words under a Markdown node. They are not yet safe to show.
func (p *layout) inline(text channel.Text, parent ast.Node, style channel.Style) channel.Text {
	for node := range children(parent) {
		switch node := node.(type) {
		case *ast.Text:
			text = text.Add(style, p.words(node))
		case *ast.String:
			text = text.Add(style, string(node.Value))
		case *ast.CodeSpan:
			text = p.inline(text, node, channel.Code)
		case *ast.Emphasis:
			inner := channel.Italic
			if node.Level > 1 {
				inner = channel.Bold
			}
			text = p.emphasis(text, node, node.Level, style, inner)
		case *strike.Strikethrough:
			text = p.emphasis(text, node, len("~~"), style, channel.Strike)
		case *ast.Link:
			text = p.link(text, node, style, node.Destination)
		case *ast.Image:
			text = p.link(text, node, style, node.Destination)
		case *ast.AutoLink:
			text = text.Add(channel.Plain, string(node.Label(p.source)))
		case *ast.RawHTML: // More often List<String> or <name> than markup.
			text = text.Add(style, string(node.Segments.Value(p.source)))
		default:
			text = p.inline(text, node, style)
		}
	}
	return text
}

func (p *layout) words(node *ast.Text) string {
	words := node.Value(p.source)
	if !node.IsRaw() && !bytes.Contains(words, []byte(`:\`)) { // The backslashes of a Windows path escape nothing.
		words = decode(words)
	}
	if node.SoftLineBreak() || node.HardLineBreak() {
		return string(words) + "\n"
	}
	return string(words)
}

func decode(markdown []byte) []byte {
	return util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(markdown)))
}

// emphasis keeps markers that are inside a word, as in 2*3*4 and __init__.py: the author meant them.
// They are width bytes long, and would turn the outer style into the inner one.
func (p *layout) emphasis(text channel.Text, node ast.Node, width int, outer, inner channel.Style) channel.Text {
	first, startsPlain := node.FirstChild().(*ast.Text)
	last, endsPlain := node.LastChild().(*ast.Text)
	if !startsPlain || !endsPlain || first.Segment.Start < width {
		return p.inline(text, node, inner)
	}
	start, end := first.Segment.Start-width, min(last.Segment.Stop+width, len(p.source))
	marker := string(p.source[start:first.Segment.Start])
	before, _ := utf8.DecodeLastRune(p.source[:start])
	after, _ := utf8.DecodeRune(bytes.TrimPrefix(p.source[end:], []byte(".")))
	inWord := unicode.In(before, unicode.Latin, unicode.Digit) || marker[0] == '_' && unicode.IsLower(after)
	inNumber := unicode.IsDigit(after) && util.IsNumeric(p.source[max(last.Segment.Stop-1, 0)])
	if strings.Trim(marker, "*_~") == "" && (inWord || inNumber) {
		return p.inline(text.Add(outer, marker), node, outer).Add(outer, marker)
	}
	return p.inline(text, node, inner)
}

// link shows where a link leads, whatever its words claim.
func (p *layout) link(text channel.Text, node ast.Node, style channel.Style, destination []byte) channel.Text {
	address := strings.ReplaceAll(string(decode(destination)), " ", "%20")
	words := p.inline(nil, node, style)
	switch {
	case address == "":
		return append(text, words...)
	case len(words) == 0 || words.String() == address:
		return text.Add(channel.Plain, address)
	case oauthlink.IsRequest(clean(address)):
		return append(text, words...).Add(channel.Plain, " "+phrase.LinkWithheld)
	}
	return append(text, words...).Add(channel.Plain, " ("+address+")")
}
