package render

import "valet/conversation/phrase"

// Name makes the name that a server gives a tool, an argument or a resource safe to show.
func Name(name string) string { return Line(name, 128) }

// Excerpt quotes the start of a message within a sentence, with a space before it.
func Excerpt(text string) phrase.Text {
	if text == "" {
		return phrase.Text{}
	}
	return phrase.Quoted(Line(text, 40))
}
