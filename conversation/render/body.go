package render

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"iter"
	"strings"

	"valet/channel"
	"valet/conversation/phrase"
)

// Sizes in bytes.
const (
	minPage  = 1500
	maxPage  = 3000
	veryLong = 5 * maxPage

	maxDocument = 32 << 20
)

// Body is what a result says. It is rendered only as far as it is read.
type Body struct{ parts []part }

// part holds a result's text or its JSON as it came, since a copy could take megabytes.
type part struct {
	format   format
	markdown string
	json     []byte
	laidOut  iter.Seq[line]
}

func (p part) size() int { return len(p.markdown) + len(p.json) }

type format byte

// The formats. Their numbers are stored.
const (
	foreignMarkdown format = iota
	foreignJSON
	foreignSpans // A channel.Text as JSON, already safe.
	ownSpans     // The same, but not quoted.
	laidOut      // Never stored.
)

// TextBody holds the bot's own text, to be paged like a result but not quoted.
func TextBody(text channel.Text) Body {
	var b Body
	b.addSpans(ownSpans, text)
	return b
}

func (b *Body) addSpans(format format, text channel.Text) {
	if len(text) > 0 {
		data, _ := json.Marshal(text) // Strings and numbers always encode.
		b.parts = append(b.parts, part{format: format, json: data})
	}
}

func (p part) lines() iter.Seq[line] {
	switch p.format {
	case laidOut:
		return p.laidOut
	case foreignMarkdown:
		return markdownLines(chunks(p.markdown), true)
	case foreignJSON:
		return jsonLines(p.json, nil)
	}
	return func(yield func(line) bool) {
		var text channel.Text
		_ = json.Unmarshal(p.json, &text) // Written by addSpans.
		for _, words := range splitLines(text) {
			indented := len(words) > 0 && strings.HasPrefix(words[0].Text, " ")
			if !yield(line{words, !indented, p.format == foreignSpans}) {
				return
			}
		}
	}
}

// lines yields all parts, with one blank line between them and none at either end.
func (b Body) lines(yield func(line) bool) {
	begun, gap := false, false
	for _, p := range b.parts {
		for l := range p.lines() {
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
func (b Body) Empty() bool { return !b.longerThan(0) }

// VeryLong reports whether the body has so many pages that a document is worth offering.
func (b Body) VeryLong() bool { return b.longerThan(veryLong) }

func (b Body) longerThan(size int) bool {
	for l := range b.lines {
		size -= l.size()
		if size < 0 {
			return true
		}
	}
	return false
}

// Page renders page n, counted from 0, and reports whether another follows. Past the end it is empty.
func (b Body) Page(n int) (text channel.Text, more bool) {
	var page []line
	size := 0
	for l := range wrapped(b.lines) {
		page = append(page, l)
		for size += l.size(); size > maxPage && len(page) > 1; n-- {
			end := pageEnd(page)
			if n == 0 {
				return join(page[:end]), true
			}
			for _, passed := range page[:end] {
				size -= passed.size()
			}
			page = page[end:]
		}
	}
	if n != 0 {
		return nil, false
	}
	return join(page), false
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
	document.Grow(b.size())
	for l := range b.lines {
		if document.Len()+l.size() > maxDocument {
			document.WriteString(phrase.DocumentCut.String() + "\n")
			break
		}
		for _, span := range l.text {
			document.WriteString(span.Text)
		}
		document.WriteByte('\n')
	}
	name = strings.TrimSuffix(fileName(name, "result"), ".txt") + ".txt"
	return channel.File{MIME: "text/plain", Name: name, Data: document.Bytes()}
}

func (b Body) size() (size int) {
	for _, p := range b.parts {
		size += p.size()
	}
	return size
}

// MarshalBinary stores the body unrendered: each part's format, length and bytes.
func (b Body) MarshalBinary() ([]byte, error) {
	data := make([]byte, 0, b.size()+len(b.parts)*(1+binary.MaxVarintLen32))
	for _, p := range b.parts {
		data = binary.AppendUvarint(append(data, byte(p.format)), uint64(p.size()))
		data = append(append(data, p.markdown...), p.json...)
	}
	return data, nil
}

// UnmarshalBinary reads what MarshalBinary wrote.
func (b *Body) UnmarshalBinary(data []byte) error {
	var parts []part
	for len(data) > 0 {
		size, width := binary.Uvarint(data[1:])
		if format(data[0]) > ownSpans || width <= 0 || size > uint64(len(data)-1-width) {
			return errors.New("the stored result is damaged")
		}
		end := 1 + width + int(size)
		p := part{format: format(data[0])}
		if p.format == foreignMarkdown {
			p.markdown = string(data[1+width : end])
		} else {
			p.json = bytes.Clone(data[1+width : end])
		}
		parts, data = append(parts, p), data[end:]
	}
	b.parts = parts
	return nil
}
