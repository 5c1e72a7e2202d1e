package render

import (
	"bytes"
	"iter"
	"strings"

	"valet/channel"
	"valet/conversation/phrase"
	"valet/internal/locale"
)

// Sizes in bytes.
const (
	minPage  = 1500
	maxPage  = 3000
	veryLong = 5 * maxPage

	maxDocument = 32 << 20
)

// recordsInPage is the most records that one message lists.
const recordsInPage = 20

// Body is what a result says. It is rendered only as far as it is read.
type Body struct {
	parts   []iter.Seq[line]
	size    int // Of what the parts are made from, in bytes.
	records int // How many it lists.
	hides   bool

	language locale.Language
}

// TextBody holds the bot's own text, to be paged like a result but not quoted.
func TextBody(text channel.Text, language locale.Language) Body {
	return Body{language: language, parts: []iter.Seq[line]{textLines(text, false)}}
}

func textLines(text channel.Text, foreign bool) iter.Seq[line] {
	return func(yield func(line) bool) {
		for _, words := range splitLines(text) {
			indented := len(words) > 0 && strings.HasPrefix(words[0].Text, " ")
			if !yield(line{text: words, starts: !indented, foreign: foreign}) {
				return
			}
		}
	}
}

// Hides reports whether the body leaves out fields of the one record that it shows.
func (b Body) Hides() bool { return b.hides }

// lines yields all parts, with one blank line between them and none at either end.
func (b Body) lines(yield func(line) bool) {
	begun, gap := false, false
	for _, p := range b.parts {
		for l := range p {
			if len(l.text) == 0 {
				gap = true
				continue
			}
			if begun && gap && !yield(line{foreign: l.foreign}) || !yield(l) {
				return
			}
			begun, gap = true, false
		}
		gap = true
	}
}

// Empty reports whether there is nothing to show.
func (b Body) Empty() bool { return b.records == 0 && !b.longerThan(0) }

// VeryLong reports whether the body has so many pages that a document is worth offering.
func (b Body) VeryLong() bool {
	if b.records > 0 {
		return b.records > veryLong/maxPage*recordsInPage
	}
	return b.longerThan(veryLong)
}

func (b Body) longerThan(size int) bool {
	for l := range b.lines {
		size -= l.size()
		if size < 0 {
			return true
		}
	}
	return false
}

// Page is one message of a Body.
type Page struct {
	Text    channel.Text
	More    bool // Another follows.
	Records int  // How many have been listed up to its end.
}

// Page renders page n, counted from 0. Past the end it is empty.
func (b Body) Page(n int) Page {
	var page []line
	size, listed := 0, 0 // Of this page, and on those before.
	for l := range wrapped(b.lines) {
		page = append(page, l)
		for size += l.size(); (size > maxPage || l.record > listed+recordsInPage) && len(page) > 1; n-- {
			end := pageEnd(page)
			for _, passed := range page[:end] {
				size, listed = size-passed.size(), max(listed, passed.record)
			}
			if n == 0 {
				return Page{join(page[:end]), true, listed}
			}
			page = page[end:]
		}
	}
	if n != 0 {
		return Page{}
	}
	return Page{Text: join(page), Records: b.records}
}

// pageEnd says where to end a page that its last line overfills: before an item, if that leaves enough.
func pageEnd(page []line) int {
	end, size := len(page)-1, 0
	for i, l := range page {
		if l.starts && size >= minPage {
			end = i
		}
		size += l.size()
	}
	return end
}

// Document renders the whole body as a text file.
func (b Body) Document(name string) channel.File {
	var document bytes.Buffer
	document.Grow(b.size)
	for l := range b.lines {
		if document.Len()+l.size() > maxDocument {
			document.WriteString(phrase.DocumentCut.In(b.language) + "\n")
			break
		}
		for _, span := range l.text {
			document.WriteString(phrase.TranslateWithheld(span.Text, b.language))
		}
		document.WriteByte('\n')
	}
	return textFile(name, document.Bytes())
}

func textFile(name string, data []byte) channel.File {
	name = strings.TrimSuffix(fileName(name, "result"), ".txt") + ".txt"
	return channel.File{MIME: "text/plain", Name: name, Data: data}
}
