package phrase

import "valet/channel"

// ChannelWords are what the Cloud API's channel and the terminal say by themselves.
var ChannelWords = channel.Words{
	ReplyLost: say("⚠️ WhatsApp could not deliver an earlier message from me. " +
		"If you are missing an answer, ask again. " +
		"If it was about a change that you approved, first check whether that was made.").String(),
	FileRefused: say("A file is missing here: WhatsApp does not take its type or size.").String(),
	YourAnswer:  say("Your answer:").String(),
	OpenList:    say("Choose").String(),

	LineTooLong:  spelled(say1[int]("Not sent: the line is longer than {limit} MiB.")),
	SavedTo:      spelled(say1[string]("Saved to {path}")),
	FileNotSaved: spelled(say1[string]("The file could not be saved: {cause}")),
}

func spelled[A argument](sentence func(A) Text) func(A) string {
	return func(a A) string { return sentence(a).String() }
}
