package render

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"valet/channel"
	"valet/mcpclient"
)

// maxRawText is the size in bytes up to which a raw result goes in the chat.
const maxRawText = 1200

// Raw returns a result's text and JSON as they came: quoted if they are short, and otherwise in a file.
func Raw(r *mcpclient.Result, name string) (channel.Text, channel.File) {
	raw := []byte(r.Text())
	file := channel.File{MIME: "text/plain", Name: fileName(name, "result") + ".txt"}
	if len(raw) == 0 && len(r.Structured) > maxPage*maxPage/8 {
		raw = r.Structured // Indenting could take many times its size.
	} else if len(r.Structured) > 0 {
		if len(raw) > 0 {
			raw = append(raw, "\n\n"...)
		}
		indented := bytes.NewBuffer(raw)
		if json.Indent(indented, r.Structured, "", "  ") != nil {
			indented.Write(r.Structured)
		}
		raw = indented.Bytes()
	}
	if len(raw) > maxRawText {
		file.Data = raw
		return nil, file
	}
	var lines []line
	for each := range strings.Lines(string(raw)) {
		code := channel.Text{}.Add(channel.Code, withhold(clean(strings.TrimRight(each, "\r\n"))))
		lines = append(lines, line{text: code, foreign: true})
	}
	return join(slices.Clip(lines)), channel.File{}
}
