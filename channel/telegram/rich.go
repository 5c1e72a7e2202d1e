package telegram

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"valet/channel"
)

// rich is a rich message, or any part of one, reduced to the words that its sender sees and its first file.
type rich struct {
	text       string
	attachment *channel.Attachment
}

// richObject has the fields that carry content in RichMessage, RichBlock, RichText and their parts.
// Going by fields and not by type also reads the types that a later Bot API adds.
type richObject struct {
	Text       rich   `json:"text"`
	Emoji      string `json:"alternative_text"`
	Expression string `json:"expression"`

	Summary rich     `json:"summary"`
	Blocks  []rich   `json:"blocks"`
	Items   []rich   `json:"items"`
	Cells   [][]rich `json:"cells"`
	Caption rich     `json:"caption"`
	Credit  rich     `json:"credit"`

	Label       string `json:"label"` // A list item's bullet or number.
	HasCheckbox bool   `json:"has_checkbox"`
	IsChecked   bool   `json:"is_checked"`

	media
	VoiceNote *file `json:"voice_note"`
}

// UnmarshalJSON reads a string, a run of parts, or an object.
func (r *rich) UnmarshalJSON(data []byte) (err error) {
	switch data[0] {
	case '[':
		var parts []rich
		err = json.Unmarshal(data, &parts)
		*r = join(parts, "")
	case '{':
		var object richObject
		err = json.Unmarshal(data, &object)
		*r = object.flatten()
	default:
		err = json.Unmarshal(data, &r.text)
	}
	return err
}

// flatten gives each block and each table row a line.
func (o richObject) flatten() rich {
	o.Voice = o.VoiceNote
	own := rich{cmp.Or(o.Emoji, o.Expression), o.attachment()}
	lines := slices.Concat([]rich{own, o.Text, o.Summary}, o.Blocks, o.Items)
	for _, row := range o.Cells {
		lines = append(lines, join(row, " | "))
	}
	lines = slices.DeleteFunc(append(lines, o.Caption, o.Credit), func(line rich) bool { return line == rich{} })
	flat := join(lines, "\n")
	switch {
	case o.IsChecked:
		flat.text = "[x] " + flat.text
	case o.HasCheckbox:
		flat.text = "[ ] " + flat.text
	case o.Label != "":
		flat.text = o.Label + " " + flat.text
	}
	return flat
}

func join(parts []rich, separator string) (joined rich) {
	var texts []string
	for _, part := range parts {
		joined.attachment = cmp.Or(joined.attachment, part.attachment)
		if part.text != "" || part.attachment == nil {
			texts = append(texts, part.text)
		}
	}
	joined.text = strings.Join(texts, separator)
	return joined
}
