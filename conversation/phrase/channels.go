package phrase

import (
	"valet/channel"
	"valet/internal/locale"
)

var (
	replyLost = say("⚠️ WhatsApp could not deliver an earlier message from me. " +
		"If you are missing an answer, ask again. " +
		"If it was about a change that you approved, first check whether that was made.")
	fileRefused = say("A file is missing here: WhatsApp does not take its type or size.")
	yourAnswer  = say("Your answer:")
	openList    = say("Choose")

	lineTooLong = say1[int]("Not sent: the line is longer than {limit} MiB.")
	savedTo     = say1[string]("Saved to {path}")
	saveFailed  = say1[string]("The file could not be saved: {cause}")
)

// ChannelWords are what the Cloud API's channel and the terminal say by themselves.
func ChannelWords(l locale.Language) channel.Words {
	return channel.Words{
		ReplyLost: replyLost.In(l), FileRefused: fileRefused.In(l),
		YourAnswer: yourAnswer.In(l), OpenList: openList.In(l),
		LineTooLong: spelled(lineTooLong, l), SavedTo: spelled(savedTo, l), FileNotSaved: spelled(saveFailed, l),
	}
}

func spelled[A argument](sentence func(A) Text, language locale.Language) func(A) string {
	return func(a A) string { return sentence(a).In(language) }
}
