package render

import (
	"cmp"
	"errors"
	"io"
	"mime"
	"path"
	"strings"

	"valet/channel"
	"valet/conversation/phrase"
	"valet/mcpclient"
)

const (
	maxFileName = 80
	// notesInPart keeps a long list of links from being laid out, or decoded for a page, all at once.
	notesInPart = 200
)

// Result splits a result into what it says and the files that it carries.
func Result(r *mcpclient.Result) (Body, []channel.File) {
	var (
		body  Body
		files []channel.File
		notes []line // Of links, and of what cannot be shown.
		noted Body   // Those so far, which follow the rest.
	)
	for _, content := range r.Content {
		switch content.Type {
		case "text", "image", "audio", "resource":
			body.addText(content.Text)
			if len(content.Data) > 0 {
				files = append(files, file(content))
			}
		case "resource_link":
			notes = append(notes, resourceLink(content)...)
		default:
			notes = append(notes, line{text: phrase.PartNotShown(Line(content.Type, maxLabel)).Spans()})
			body.addText(content.Text)
		}
		if len(notes) >= notesInPart {
			noted.addSpans(foreignSpans, join(notes))
			notes = notes[:0]
		}
	}
	noted.addSpans(foreignSpans, join(notes))
	if len(r.Structured) > 0 {
		body.parts = append(body.parts, part{format: foreignJSON, json: r.Structured})
	}
	body.parts = append(body.parts, noted.parts...)
	return body, files
}

func (b *Body) addText(text string) {
	if startsAsJSON(text) {
		b.parts = append(b.parts, part{format: foreignJSON, json: []byte(text)})
	} else if text != "" {
		b.parts = append(b.parts, part{format: foreignMarkdown, markdown: text})
	}
}

// startsAsJSON reports whether the first chunk of text is an object or array, or the start of one.
func startsAsJSON(text string) bool {
	text = strings.TrimSpace(text)
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return false
	}
	value, err := newReader([]byte(text[:min(len(text), chunkSize)]), nil).ReadValue()
	return len(value) == len(text) || len(text) > chunkSize && errors.Is(err, io.ErrUnexpectedEOF)
}

func resourceLink(link mcpclient.Content) []line {
	name := Line(cmp.Or(link.Name, phrase.UnnamedResource.String()), maxLabel)
	if about := Line(link.Text, maxTitle); about != "" {
		name += ": " + about
	}
	command := safeLine(channel.Text{{Text: "/read " + link.URI, Style: channel.Code}})
	return []line{{text: plain("• " + name)}, {text: append(plain(deeper("")), command...)}}
}

func file(content mcpclient.Content) channel.File {
	mediaType, _, err := mime.ParseMediaType(content.MIME)
	if err != nil || !strings.Contains(mediaType, "/") {
		mediaType = "application/octet-stream"
	}
	address, _, _ := strings.Cut(content.URI, "?")
	name := fileName(cmp.Or(content.Name, address), content.Type)
	if path.Ext(name) == "" {
		name += extensionOf(mediaType)
	}
	return channel.File{MIME: mediaType, Name: name, Data: content.Data}
}

// extensionOf avoids package mime's table, which differs by machine and is slow to load.
func extensionOf(mediaType string) string {
	switch mediaType {
	case "text/plain":
		return ".txt"
	case "image/jpeg":
		return ".jpg"
	case "audio/mpeg":
		return ".mp3"
	}
	subtype, _, _ := strings.Cut(strings.TrimPrefix(path.Base(mediaType), "x-"), "+")
	if len(subtype) > len("webp") {
		return ""
	}
	return "." + subtype
}

// fileName keeps the last part of a foreign path, and nothing that could leave a folder.
func fileName(foreign, fallback string) string {
	name := Line(foreign[strings.LastIndexAny(foreign, `/\:`)+1:], maxFileName)
	return cmp.Or(strings.Trim(name, ". "), fallback)
}
