package render

import (
	"bytes"
	"encoding/json"
	"strings"

	"valet/channel"
	"valet/internal/loose"
	"valet/mcpclient"
)

const (
	// maxRawText is the size in bytes up to which a raw result goes in the chat.
	maxRawText = 1200
	// Indenting makes JSON about as many times larger as it is deep.
	maxIndented, maxIndentedDepth = 256 << 10, 12
)

// Raw returns a result's text and JSON as they came, but for sign-in links: quoted if they are short, and otherwise in
// a file.
func Raw(r *mcpclient.Result, name string) (channel.Text, channel.File) {
	var blocks []string
	for _, content := range r.Content {
		if _, ok := loose.Document(content.Text); ok {
			blocks = append(blocks, string(withholdInJSON([]byte(content.Text))))
		} else if content.Text != "" {
			blocks = append(blocks, withhold(content.Text))
		}
	}
	raw := withholdInJSON(indented(r.Structured))
	if text := strings.Join(blocks, "\n"); len(raw) == 0 {
		raw = []byte(text)
	} else if text != "" {
		raw = append([]byte(text+"\n\n"), raw...)
	}
	if len(raw) > maxRawText {
		return nil, textFile(name, raw)
	}
	var lines []line
	for each := range strings.Lines(string(raw)) {
		code := channel.Text{}.Add(channel.Code, withhold(clean(strings.TrimRight(each, "\r\n"))))
		lines = append(lines, line{text: code, foreign: true})
	}
	return join(lines), channel.File{}
}

func indented(data json.RawMessage) []byte {
	var out bytes.Buffer
	if len(data) > maxIndented || loose.DeeperThan(maxIndentedDepth, data) || json.Indent(&out, data, "", "  ") != nil {
		return data
	}
	return out.Bytes()
}
