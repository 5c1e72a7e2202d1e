package render

import (
	"iter"
	"strings"

	"valet/channel"
)

// maxLine is the length in bytes at which a line is wrapped, so that no network has to split it.
const maxLine = 1400

// line is one line of output, safe to show. Everything is rendered as a lazy sequence of them.
type line struct {
	text    channel.Text
	starts  bool // It starts an item or a paragraph: a good place for a page to begin.
	foreign bool // It is shown quoted.
	record  int  // If it starts a record of a list: which, counted from 1.
}

func plain(words string) channel.Text { return channel.Text(nil).Add(channel.Plain, words) }

func (l line) size() int {
	size := len("> \n")
	for _, span := range l.text {
		size += len(span.Text)
	}
	return size
}

// wrapped breaks long lines, so that each piece gets its own quote mark.
func wrapped(lines iter.Seq[line]) iter.Seq[line] {
	return func(yield func(line) bool) {
		for l := range lines {
			pieces := []channel.Text{l.text}
			if l.size() > maxLine {
				var linked channel.Text // Also in code, an address must stay whole.
				for _, span := range l.text {
					linked = addLinked(linked, span.Style, span.Text)
				}
				pieces = channel.Split(linked, maxLine, func(s string) int { return len(s) })
			}
			for i, piece := range pieces {
				if !yield(line{piece, l.starts && i == 0, l.foreign, l.record}) {
					return
				}
			}
		}
	}
}

func concat(parts ...iter.Seq[line]) iter.Seq[line] {
	return func(yield func(line) bool) {
		for _, part := range parts {
			for l := range part {
				if !yield(l) {
					return
				}
			}
		}
	}
}

// join makes one text of lines, without blank lines at its ends.
func join(lines []line) channel.Text {
	for len(lines) > 0 && len(lines[0].text) == 0 {
		lines = lines[1:]
	}
	for len(lines) > 0 && len(lines[len(lines)-1].text) == 0 {
		lines = lines[:len(lines)-1]
	}
	var text channel.Builder
	last := channel.Plain // The style of the last span.
	for i, l := range lines {
		if i > 0 {
			between := channel.Plain
			if !l.foreign && last == channel.Block && len(l.text) > 0 && l.text[0].Style == channel.Block {
				between = channel.Block
			}
			text.Add(between, "\n")
			last = between
		}
		if l.foreign {
			text.Add(channel.Plain, "> ")
		}
		for _, span := range l.text {
			if l.foreign && span.Style == channel.Block {
				span.Style = channel.Code // A block cannot stand inside a quote.
			}
			text.Add(span.Style, span.Text)
			last = span.Style
		}
	}
	return text.Text()
}

// splitLines breaks styled text at its line breaks.
func splitLines(text channel.Text) []channel.Text {
	lines := []channel.Text{nil}
	for _, span := range text {
		for i, words := range strings.Split(span.Text, "\n") {
			if i > 0 {
				lines = append(lines, nil)
			}
			if words != "" || span.Style == channel.Block {
				lines[len(lines)-1] = append(lines[len(lines)-1], channel.Span{Text: words, Style: span.Style})
			}
		}
	}
	return lines
}
