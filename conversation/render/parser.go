package render

import (
	"bytes"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// maxNesting is how many levels of lists and quotations are laid out. Deeper markers stay in the text.
const maxNesting = 16

// markdownParser leaves link definitions as text, since their uses may be in another chunk.
var markdownParser = sync.OnceValue(func() parser.Parser {
	blocks := parser.DefaultBlockParsers()
	for i, block := range blocks {
		blocks[i].Value = guardedBlocks{block.Value.(parser.BlockParser)}
	}
	tables := guardedTables{extension.NewTableParagraphTransformer()}
	return parser.NewParser(
		parser.WithBlockParsers(blocks...),
		parser.WithInlineParsers(append(parser.DefaultInlineParsers(),
			util.Prioritized(doubleTildes{extension.NewStrikethroughParser()}, 500),
			util.Prioritized(addresses{}, 999))...),
		parser.WithParagraphTransformers(util.Prioritized(tables, 200)),
	)
})

// writtenNumber is an attribute of list items.
const writtenNumber = "number"

// guardedBlocks opens no list or quotation past maxNesting, nor one at the ">" of ">5" or ">=5".
// It notes each list item's number, which the parser would drop: it may be an id, a year or a rank.
type guardedBlocks struct{ parser.BlockParser }

func (g guardedBlocks) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for outer := parent; outer != nil; outer = outer.Parent() {
		if outer.Kind() == ast.KindListItem || outer.Kind() == ast.KindBlockquote {
			depth++
		}
	}
	line, _ := reader.PeekLine()
	bound, isSign := bytes.CutPrefix(bytes.TrimLeft(line, " "), []byte(">"))
	compares := isSign && len(bound) > 0 && (bound[0] == '=' || util.IsNumeric(bound[0]))
	if isParagraph := g.Trigger() == nil; !isParagraph && (compares || depth >= maxNesting) {
		return nil, parser.NoChildren
	}
	node, state := g.BlockParser.Open(parent, reader, pc)
	if item, ok := node.(*ast.ListItem); ok {
		number, _, _ := bytes.Cut(line, []byte{parent.(*ast.List).Marker})
		item.SetAttributeString(writtenNumber, string(bytes.TrimSpace(number)))
	}
	return node, state
}

// doubleTildes strikes out only between "~~". A single tilde is more often "about", or a range as in 10~20.
type doubleTildes struct{ parser.InlineParser }

func (d doubleTildes) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	if line, _ := block.PeekLine(); !bytes.HasPrefix(line, []byte("~~")) {
		return nil
	}
	return d.InlineParser.Parse(parent, block, pc)
}

// addresses takes an address as it is written, so that nothing in it is markup.
// It starts at the slash after the scheme or host.
type addresses struct{}

func (addresses) Trigger() []byte { return []byte{'/'} }

func (addresses) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, segment := block.PeekLine()
	before := block.Source()[:segment.Start]
	name := before[len(bytes.TrimRightFunc(before, inHostName)):]
	afterScheme := bytes.HasSuffix(name, []byte(":")) && bytes.HasPrefix(line, []byte("//"))
	if line[0] != '/' || !afterScheme && !bytes.ContainsRune(name, '.') {
		return nil
	}
	// Markers at its end may close what opened before it. If they do not, they stay beside it as text.
	address, _, _ := bytes.Cut(line, []byte("**"))
	address = bytes.TrimRight(address[:addressEnd(address)], "*_~.,!?")
	block.Advance(len(address))
	return ast.NewString(util.UnescapePunctuations(address))
}

func inHostName(r rune) bool {
	return r == '.' || r == '-' || r == ':' || r < 0x80 && util.IsAlphaNumeric(byte(r))
}
