package channel

import (
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Split cuts text into parts of at most limit, with room left for what WhatsAppMarkup adds.
// size measures a string in the network's unit, and must add up over the string's pieces.
//
// A cut falls between paragraphs, else lines, else words, and never inside a character or a link;
// a link that is longer than limit is a part of its own. An address in another style stays whole if it fits.
// A long Block becomes several Blocks. Parts that would be blank are left out.
func Split(text Text, limit int, size func(string) int) []Text {
	s := splitter{text: text, limit: limit, size: size}
	var parts []Text
	for from := (position{}); from.span < len(text); {
		to := s.cut(from)
		if part := s.between(from, to); !part.blank() {
			parts = append(parts, part)
		}
		from = to
	}
	return parts
}

type splitter struct {
	text  Text
	limit int
	size  func(string) int
}

type position struct{ span, offset int }

// A seam is a place to cut. Later ones are better.
type seam int

const (
	afterCharacter seam = iota
	afterWord
	afterLine
	afterParagraph
)

// cut returns the end of the part that starts at from.
func (s splitter) cut(from position) position {
	best, bestSeam := from, afterCharacter
	used, previous := 0, ""
	for at := from; at.span < len(s.text); at = (position{span: at.span + 1}) {
		span := s.text[at.span]
		used += s.frameCost(span.Style)
		if s.fitsWhole(span, at.offset, used) {
			used += s.cost(span.Style, span.Text[at.offset:])
			at.offset, previous = len(span.Text), ""
			best = at
		}
		for at.offset < len(span.Text) {
			atom := s.atom(span, at.offset)
			used += s.cost(span.Style, atom)
			if used > s.limit && best != from {
				return best
			}
			at.offset += len(atom)
			// A good seam early in the part is not worth the short message that it would leave.
			if here := seamAfter(previous, atom); used <= s.limit/2 {
				best = at
			} else if here >= bestSeam {
				best, bestSeam = at, here
			}
			previous = atom
		}
	}
	return position{span: len(s.text)}
}

// fitsWhole spots the usual span, which ends in the first half of its part and needs no search for seams.
func (s splitter) fitsWhole(span Span, offset, used int) bool {
	rest := span.Text[offset:]
	return rest != "" && len(rest) <= s.limit && used+s.cost(span.Style, rest) <= s.limit/2
}

// atom returns what must stay together at an offset of a span.
func (s splitter) atom(span Span, offset int) string {
	style, rest := span.Style, span.Text[offset:]
	if style == Link {
		return rest
	}
	if offset == 0 || strings.IndexByte(gaps, span.Text[offset-1]) >= 0 {
		word := rest[:min(len(rest), utf8.UTFMax*(s.limit+1))]
		if end := strings.IndexAny(word, gaps); end >= 0 {
			word = word[:end]
		}
		if strings.Contains(word, "://") && s.frameCost(style)+s.cost(style, word) <= s.limit {
			return word
		}
	}
	// The window keeps an endless run of combining marks from being read again for each of them.
	window := rest[:min(len(rest), longestCharacter)]
	character, _, _, _ := uniseg.FirstGraphemeClusterInString(window, -1)
	if len(character) > longestCharacter-utf8.UTFMax || s.frameCost(style)+s.cost(style, character) > s.limit {
		_, width := utf8.DecodeRuneInString(rest)
		return rest[:width]
	}
	return character
}

// gaps are what ends a word.
const gaps = " \n"

// longestCharacter is, in bytes, well above the longest emoji sequence.
const longestCharacter = 128

func (s splitter) frameCost(style Style) int {
	cost := 2 * s.size(style.marker())
	if style == Block {
		cost += s.size(hairSpace)
	}
	return cost
}

func (s splitter) cost(style Style, piece string) int {
	cost := s.size(piece)
	if style == Link {
		return cost
	}
	for i := range len(piece) {
		if strings.IndexByte(markers, piece[i]) >= 0 {
			cost += s.size(hairSpace)
		}
	}
	return cost
}

func seamAfter(previous, atom string) seam {
	switch {
	case strings.HasSuffix(atom, "\n") && strings.HasSuffix(previous, "\n"):
		return afterParagraph
	case strings.HasSuffix(atom, "\n"):
		return afterLine
	case atom == " ":
		return afterWord
	default:
		return afterCharacter
	}
}

func (s splitter) between(from, to position) Text {
	var part Text
	for i := from.span; i <= to.span && i < len(s.text); i++ {
		words := s.text[i].Text
		if i == to.span {
			words = words[:to.offset]
		}
		if i == from.span {
			words = words[from.offset:]
		}
		part = part.Add(s.text[i].Style, words)
	}
	return part
}

func (t Text) blank() bool {
	for _, span := range t {
		if strings.TrimSpace(span.Text) != "" {
			return false
		}
	}
	return true
}
