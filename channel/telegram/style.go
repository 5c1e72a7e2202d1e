package telegram

import (
	"slices"

	"valet/channel"
	"valet/channel/internal/hosted"
)

// entity styles a range of a message. Unlike a parse mode, it leaves the words untouched.
type entity struct {
	Type   string `json:"type"`
	Offset int    `json:"offset"`
	Length int    `json:"length"`
}

var entityTypes = [...]string{
	channel.Bold: "bold", channel.Italic: "italic", channel.Strike: "strikethrough",
	channel.Code: "code", channel.Block: "pre", channel.Link: "url",
}

func entities(text channel.Text) []entity {
	var styled []entity
	offset := 0
	for _, span := range text {
		length := hosted.Units(span.Text)
		if span.Style != channel.Plain && int(span.Style) < len(entityTypes) {
			styled = append(styled, entity{entityTypes[span.Style], offset, length})
		}
		offset += length
	}
	return styled
}

type keyboard struct {
	Rows [][]button `json:"inline_keyboard"`
}

type button struct {
	Label string `json:"text"`
	Data  string `json:"callback_data"`
}

// keyboardFor sets a few short labels side by side, and any others in rows of their own,
// where a phone has room to show them.
func keyboardFor(reply channel.Reply) *keyboard {
	const rowWidth, mostInRow, mostButtons = 30, 3, 100
	if len(reply.Choices) == 0 || len(reply.Choices) > mostButtons {
		return nil
	}
	var buttons []button
	widest := 0
	for _, choice := range reply.Choices {
		buttons = append(buttons, button{choice.Label, hosted.ButtonData(reply, choice)})
		widest = max(widest, hosted.Units(choice.Label))
	}
	perRow := 1
	if len(buttons) <= mostInRow && widest*len(buttons) <= rowWidth {
		perRow = len(buttons)
	}
	return &keyboard{slices.Collect(slices.Chunk(buttons, perRow))}
}
