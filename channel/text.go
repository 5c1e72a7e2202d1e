package channel

import "strings"

// Text is styled text. Styles travel beside the words and not inside them,
// so nothing that a user or a server wrote is ever parsed as our markup.
type Text []Span

// Span is a run of text in one style.
type Span struct {
	Text  string `json:"t"`
	Style Style  `json:"s,omitempty"`
}

// Style is how a span looks.
type Style uint8

// The styles. Their numbers are stored.
const (
	Plain  Style = iota
	Bold         // Within one line, as are Italic, Strike and Code.
	Italic       //
	Strike       //
	Code         // Shown character for character.
	Block        // Whole lines, shown character for character.
	Link         // An address: never formatted, split or previewed.
)

// Add appends text in a style.
func (t Text) Add(style Style, text string) Text {
	if text == "" {
		return t
	}
	return append(t, Span{text, style})
}

// Builder gathers words into as few spans as their styles allow.
type Builder struct {
	text  Text
	style Style
	words strings.Builder
}

// Add appends words, to the last span if that has their style.
func (b *Builder) Add(style Style, words string) {
	if style != b.style {
		b.Append(nil)
		b.style = style
	}
	b.words.WriteString(words)
}

// Append ends the last span, and adds those of text as they are.
func (b *Builder) Append(text Text) {
	b.text = append(b.text.Add(b.style, b.words.String()), text...)
	b.words.Reset()
}

// Text returns all that was added.
func (b *Builder) Text() Text {
	b.Append(nil)
	return b.text
}

// String returns the words without their styles.
func (t Text) String() string {
	var words strings.Builder
	for _, span := range t {
		words.WriteString(span.Text)
	}
	return words.String()
}
