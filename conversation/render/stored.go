package render

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"slices"

	"valet/channel"
	"valet/conversation/phrase"
	"valet/internal/loose"
)

// A stored body is a series of parts: a format, a length and so many bytes.
// Only the last format is still written.
const (
	foreignMarkdown byte = iota
	foreignJSON
	foreignSpans // A channel.Text as JSON, already safe.
	ownSpans     // The same, but not quoted.
	laidOut      // A []storedLine as JSON.
)

// maxEncoded is how many bytes of a body's text are stored.
const maxEncoded = 1 << 20

type storedLine struct {
	Text            channel.Text
	Starts, Foreign bool `json:",omitempty"`
}

// Encode lays out the whole body, to be paged later.
func (b Body) Encode() []byte {
	var lines []storedLine
	size := 0
	for l := range b.lines {
		if size += l.size(); size > maxEncoded {
			lines = append(lines, storedLine{Text: phrase.DocumentCut.Spans(b.language)})
			break
		}
		lines = append(lines, storedLine{l.text, l.starts, l.foreign})
	}
	encoded, _ := json.Marshal(lines) // Strings and numbers always encode.
	return append(binary.AppendUvarint([]byte{laidOut}, uint64(len(encoded))), encoded...)
}

// DecodeBody reads what Encode wrote.
func DecodeBody(data []byte) (b Body, err error) {
	for len(data) > 0 {
		size, width := binary.Uvarint(data[1:])
		if data[0] > laidOut || width <= 0 || size > uint64(len(data)-1-width) {
			return Body{}, errors.New("the stored result is damaged")
		}
		format, part := data[0], data[1+width:1+width+int(size)]
		switch data = data[1+width+len(part):]; format {
		case foreignMarkdown, foreignJSON:
			passage := loose.Passage{Text: string(part)}
			if format == foreignJSON && json.Valid(part) { // Format 1 took text for JSON by how it began.
				passage = loose.Passage{JSON: part}
			}
			b.addPassage(passage, Viewer{})
		case laidOut:
			var stored []storedLine
			_ = json.Unmarshal(part, &stored) // Written by Encode.
			lines := make([]line, len(stored))
			for i, l := range stored {
				lines[i] = line{text: l.Text, starts: l.Starts, foreign: l.Foreign}
			}
			b.parts = append(b.parts, slices.Values(lines))
		default:
			var text channel.Text
			_ = json.Unmarshal(part, &text) // The bot wrote it.
			b.parts = append(b.parts, textLines(text, format == foreignSpans))
		}
	}
	return b, nil
}
