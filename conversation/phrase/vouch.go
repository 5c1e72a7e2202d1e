package phrase

// A tool that its server has not marked, and that the user says only reads.
var (
	ReadOffered = say1[string]("{server} doesn't say whether this tool changes anything. If you know that it " +
		"only reads, reply always: I'll run it without asking, and you can schedule it.")
	ReadAdded  = say1[string]("From now on I take {tool} for a read, and won't ask about it. /always off undoes that.")
	WordLapsed = say2[string, string]("{server} has changed {tool} since you said “always”.")
	ReadList   = say("I take your word that these only read:")

	ScheduleNeedsWord = say2[string, string]("{server} doesn't say whether {tool} changes anything, and a schedule " +
		"only reads. If you know that it only reads, send /call {tool} and reply always.")
)
