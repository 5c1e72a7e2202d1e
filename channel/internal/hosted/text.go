package hosted

import (
	"cmp"
	"mime"
	"slices"
	"unicode/utf16"

	"github.com/rivo/uniseg"

	"valet/channel"
)

// Both networks have these limits. Telegram counts UTF-16 units; Meta says "characters", of which
// a text never has more than it has units.
const (
	MaxText    = 4096
	MaxCaption = 1024
)

// Units counts UTF-16 code units.
func Units(text string) int {
	units := 0
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}

// Split cuts text into messages. A link that none could hold is cut like words, or the network would refuse the reply.
func Split(text channel.Text) []channel.Text {
	text = slices.Clone(text)
	for i, span := range text {
		if span.Style == channel.Link && Units(span.Text) > MaxText {
			text[i].Style = channel.Plain
		}
	}
	return channel.Split(text, MaxText, Units)
}

// MediaType is a MIME type without its parameters, and safe to put in a header.
func MediaType(declared string) string {
	mediaType, _, _ := mime.ParseMediaType(declared)
	return cmp.Or(mediaType, "application/octet-stream")
}

// FileName is never empty, since a form would then carry the file as text.
func FileName(file channel.File) string { return cmp.Or(file.Name, "file") }

// Clip shortens a label to at most limit units, between characters.
func Clip(label string, limit int) string {
	if Units(label) <= limit {
		return label
	}
	end := 0
	for { // uniseg's iterator would link 240 KB of tables for words and lines.
		character, _, _, _ := uniseg.FirstGraphemeClusterInString(label[end:], -1)
		if limit -= Units(character); limit < 1 {
			break
		}
		end += len(character)
	}
	return label[:end] + "…"
}
