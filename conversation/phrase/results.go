package phrase

// What follows a result.
var (
	NumberOpens   = say("Reply with a number to open one.")
	ServerHasMore = say("Send /more for the next ones.")
	RawHasAll     = say("Send /raw for every field.")

	RawInFile    = say("It is too long for a message, so here it is as a file.")
	ListGone     = say("I no longer have that list. Ask for it again.")
	NoResultHeld = say("I have no result to show. /raw follows a /call.")
	HelpRaw      = say("show the last result as it came")
)
