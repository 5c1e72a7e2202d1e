package phrase

// What the Cloud API's channel says by itself.
var (
	ReplyLost = say("⚠️ WhatsApp could not deliver an earlier message from me. If you are missing an answer, ask again. " +
		"If it was about a change that you approved, first check whether that was made.")
	FileRefused = say("A file is missing here: WhatsApp does not take its type or size.")
	// YourAnswer stands above the buttons when the question is too long to.
	YourAnswer = say("Your answer:")
	// OpenList labels the button that opens a list, in at most 20 characters.
	OpenList = say("Choose")
)

// What the terminal says by itself.
var (
	LineTooLong  = say1[int]("Not sent: the line is longer than {limit} MiB.")
	SavedTo      = say1[string]("Saved to {path}")
	FileNotSaved = say1[string]("The file could not be saved: {cause}")
)
