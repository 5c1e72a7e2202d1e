package phrase

import (
	"valet/channel"
	"valet/internal/locale"
)

// Button is a channel.Choice whose label is not yet spelled out.
type Button struct {
	Label Text
	Value string
}

// The bot's own buttons. What they send is English, which counts in every language.
var (
	YesButton     = Button{say("Yes"), "yes"}
	NoButton      = Button{say("No"), "no"}
	SkipButton    = Button{say("Skip"), "skip"}
	DefaultButton = Button{say("Default"), "default"}
	DoneButton    = Button{say("Done"), "done"}
	YesOrNo       = []Button{YesButton, NoButton}
)

// Choices spells buttons out.
func Choices(buttons []Button, language locale.Language) (choices []channel.Choice) {
	for _, button := range buttons {
		choices = append(choices, channel.Choice{Label: button.Label.In(language), Value: button.Value})
	}
	return choices
}
