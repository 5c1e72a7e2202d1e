package render

import (
	"cmp"
	"encoding/json"
	"mime"
	"path"
	"slices"
	"strings"

	"valet/channel"
	"valet/conversation/phrase"
	"valet/conversation/record"
	"valet/internal/locale"
	"valet/internal/loose"
	"valet/mcpclient"
)

const (
	maxFileName = 80
	// maxViewed is the size in bytes up to which one record is cut down to what a person would read.
	maxViewed = 256 << 10
	// maxShownWhole is the size up to which an answer with no name, such as a write's, is shown whole.
	maxShownWhole = 600
)

// Result lays out what a person would read of a result, and returns its records.
// A list is numbered from first or, if that is 0, bulleted.
func Result(r *mcpclient.Result, first int, viewer Viewer) (Body, record.List) {
	parts, list := record.Split(r)
	body := Body{language: viewer.Language}
	for _, p := range parts {
		if p.Records {
			body.addRecords(p.JSON, list, first, viewer)
		} else {
			body.addPassage(p.Passage, viewer)
		}
	}
	body.addNotes(r)
	return body, list
}

// Whole lays out all of a result.
func Whole(r *mcpclient.Result, viewer Viewer) Body {
	body := Body{language: viewer.Language}
	for _, p := range record.PartsOf(r.Content) {
		body.addPassage(p.Passage, viewer)
	}
	body.addPassage(loose.Passage{JSON: r.Structured}, viewer)
	body.addNotes(r)
	return body
}

// Files returns the files that a result carries.
func Files(r *mcpclient.Result) (files []channel.File) {
	for _, content := range r.Content {
		if len(content.Data) > 0 {
			files = append(files, file(content))
		}
	}
	return files
}

func (b *Body) addPassage(p loose.Passage, viewer Viewer) {
	if len(p.JSON) > 0 {
		b.parts = append(b.parts, jsonLines(p.JSON, viewer))
	} else if p.Text != "" {
		b.parts = append(b.parts, viewer.inLines(markdownLines(chunks(p.Text), true)))
	}
	b.size += len(p.JSON) + len(p.Text)
}

func (b *Body) addRecords(whole json.RawMessage, list record.List, first int, viewer Viewer) {
	around := list.About()
	about := viewLines(around, viewer)
	switch {
	case list.Single:
		view := list.Records[0].View()
		if len(whole) > maxViewed || !view.Named && len(whole) <= maxShownWhole {
			b.addPassage(loose.Passage{JSON: whole}, viewer)
			return
		}
		b.parts, b.hides = append(b.parts, concat(about, viewLines(view, viewer))), view.Hides || around.Hides
	case len(list.Records) == 0:
		empty := line{text: phrase.ListIsEmpty.Spans(b.language), foreign: true}
		b.parts = append(b.parts, concat(about, slices.Values([]line{empty})))
	default:
		b.parts = append(b.parts, concat(about, listLines(list, first, viewer)))
		b.records = len(list.Records)
	}
}

// addNotes adds a result's links, and says what cannot be shown.
func (b *Body) addNotes(r *mcpclient.Result) {
	b.parts = append(b.parts, func(yield func(line) bool) {
		for _, content := range r.Content {
			var notes []line
			switch content.Type {
			case "text", "image", "audio", "resource":
			case "resource_link":
				notes = resourceLink(content, b.language)
			default:
				notes = []line{{text: phrase.PartNotShown(Line(content.Type, maxLabel)).Spans(b.language)}}
			}
			for i, note := range notes {
				if note.starts, note.foreign = i == 0, true; !yield(note) {
					return
				}
			}
		}
	})
}

func resourceLink(link mcpclient.Content, language locale.Language) []line {
	name := Line(cmp.Or(link.Name, phrase.UnnamedResource.In(language)), maxLabel)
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
