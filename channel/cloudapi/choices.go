package cloudapi

import (
	"valet/channel"
	"valet/channel/internal/hosted"
)

const (
	maxInteractiveBody = 1024
	maxButtons         = 3
	maxButtonTitle     = 20
	maxRows            = 10
	maxRowTitle        = 24
	maxRowDescription  = 72
)

// interactive is a message with reply buttons, or with a list behind one button.
type interactive struct {
	Type string `json:"type"`
	Body struct {
		Text string `json:"text"`
	} `json:"body"`
	Action struct {
		Buttons  []button  `json:"buttons,omitempty"`
		Opener   string    `json:"button,omitempty"`
		Sections []section `json:"sections,omitempty"`
	} `json:"action"`
}

type button struct {
	Type  string `json:"type"`
	Reply option `json:"reply"`
}

type section struct {
	Rows []option `json:"rows"`
}

type option struct {
	ID          string `json:"id"`
	Title       string `json:"title"`
	Description string `json:"description,omitempty"`
}

// interactiveFor returns nil when there are no choices, or more than a list holds.
// The body set here is for when the reply's own words are too long to be one.
func (c *Channel) interactiveFor(reply channel.Reply) *interactive {
	if len(reply.Choices) == 0 || len(reply.Choices) > maxRows {
		return nil
	}
	message := &interactive{Type: "button"}
	message.Body.Text = c.words(reply.Language).YourAnswer
	if fitButtons(reply.Choices) {
		for _, choice := range reply.Choices {
			message.Action.Buttons = append(message.Action.Buttons,
				button{"reply", option{ID: hosted.ButtonData(reply, choice), Title: choice.Label}})
		}
		return message
	}
	var rows []option
	for _, choice := range reply.Choices {
		row := option{ID: hosted.ButtonData(reply, choice), Title: hosted.Clip(choice.Label, maxRowTitle)}
		if row.Title != choice.Label {
			row.Description = hosted.Clip(choice.Label, maxRowDescription)
		}
		rows = append(rows, row)
	}
	message.Type, message.Action.Sections = "list", []section{{rows}}
	message.Action.Opener = c.words(reply.Language).OpenList
	return message
}

func fitButtons(choices []channel.Choice) bool {
	seen := map[string]bool{}
	for _, choice := range choices {
		if seen[choice.Label] || hosted.Units(choice.Label) > maxButtonTitle {
			return false
		}
		seen[choice.Label] = true
	}
	return len(choices) <= maxButtons
}
