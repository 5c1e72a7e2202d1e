package phrase

// Lists and quotations.
var (
	Quoted   = say1[string](" “{text}”")
	Detail   = say1[Text](" ({detail})")
	Bullet   = say1[Text]("• {item}")
	Numbered = say2[int, Text]("{number}. {item}")
	Labelled = say2[string, Text]("{label}: {value}")
	Heading  = say1[string]("*{title}*")
)

// Commands, as /help lists them.
var (
	HelpIntro      = say1[string]("I'm {bot}. I work in your own accounts, and ask before I change anything.")
	HelpWithModel  = say("Ask in your own words, or use a command:")
	HelpShortcut   = say2[string, string]("/{name}: short for {command}")
	HelpConnect    = say("sign in to a server")
	HelpTools      = say("list or search what you can do")
	HelpCall       = say("run a tool; I ask for what is missing")
	HelpMore       = say("show the next page")
	HelpCancel     = say("stop what is running or open")
	HelpStatus     = say("show your connections")
	HelpServers    = say("list the servers")
	HelpResources  = say("list documents")
	HelpRead       = say("show a document")
	HelpPrompts    = say("list prepared prompts")
	HelpPrompt     = say("show a prompt")
	HelpEvery      = say("list or add schedules")
	HelpAlways     = say("list or end your standing approvals")
	HelpFeedback   = say("report a problem to a server's makers")
	HelpNew        = say("start a fresh conversation")
	HelpDisconnect = say("sign out of a server")
	HelpForget     = say("sign out everywhere and delete your data")
	HelpHelp       = say("show this list")
	TakesServer    = say("[server]")
	TakesWords     = say("[words]")
	TakesTool      = say("tool [name=value]")
	TakesAddress   = say("address")
	TakesName      = say("name")
	TakesSchedule  = say("[when what]")
	TakesOff       = say("[off]")
	NoSuchCommand  = say1[string]("I don't know /{name}. Send /help for the commands.")
	NearCommand    = say2[string, string]("I don't know /{name}. Did you mean /{meant}?")
)

// Open questions.
var (
	ReplyYesOrNo     = say("Reply yes or no.")
	NeedYesOrNo      = say("I need a plain yes or no. To change something, say no and ask again.")
	NoQuestionOpen   = say("I have no question open, so I did nothing.")
	QuestionClosed   = say("That question is closed, so I did nothing.")
	QuestionOpen     = say("My last question is still open. Answer it, or send /cancel.")
	AnsweredEarly    = say("You wrote that before my question reached you, so I haven't used it. Please answer again.")
	QuestionOld      = say1[int]("That question is more than {minutes} minutes old, so here it is again.")
	QuestionOverrun  = say("Other messages have come since I asked, so here is my question again.")
	RepliedElsewhere = say("You replied to another message, so here is my open question again.")
	Withdrawn        = say("I withdrew my earlier question.")
	WithdrawnWrite   = say("I withdrew my earlier question; nothing was written.")
	WithdrawnByCrash = say("I was restarted while that question was open, so it is withdrawn.")
	AnswerInSelfChat = say1[string]("To answer in this chat, reply to this message or start with “{bot},”.")
	ShortAnswerWorks = say("A yes, no or number also works alone, as your very next message.")
)

// Cancelling.
var (
	Cancelled        = say1[Text]("Cancelled{request}.")
	CancelledEarly   = say1[Text]("Cancelled{request} before it started.")
	CancelledWrite   = say("Cancelled; nothing was written.")
	CancelledSignIn  = say("Cancelled the sign-in; its link no longer works.")
	CancelledWaiting = say("Cancelled the request that was waiting for a sign-in.")
	NothingToCancel  = say("There is nothing to cancel.")
)

// Messages that the bot does not act on.
var (
	NoEdits     = say("I don't act on edits. Send it as a new message.")
	NoForwards  = say("I don't act on forwarded messages. Write what you want in a message of your own.")
	NoContacts  = say("I do nothing with a contact by itself.")
	NoStickers  = say("I can't use a sticker. Please write instead.")
	NoLocations = say("I do nothing with a location by itself.")
	NoSuchKind  = say("I can't use that kind of message. Please write instead.")
	TooLate     = say1[Text]("Your message{text} reached me more than an hour late, so I did not act on it. " +
		"Send it again if you still want it.")
	TooLong = say1[int]("That message is over {kilobytes} KB, so I didn't read it. Send something shorter.")
	TooFast = say1[int]("That is more than {limit} messages in a minute, " +
		"so I'm skipping this one and any right after it. " +
		"Wait a moment, then send them again.")
	TooManyWaiting = say1[int]("{limit} of your messages are waiting already, so I skipped this one. " +
		"Wait for my answers, or send /cancel.")
)

// Files.
var (
	FileTooLarge    = say1[int]("That file is over {megabytes} MB, which is more than I take.")
	FileGone        = say("I no longer have that file. Please send it again.")
	FileUnavailable = say("I couldn't download your file. Please send it again.")
	FileNeedsTool   = say("To give a file to a tool, pick the tool from /tools first, " +
		"or send the file with /call as its caption.")
	CannotListen = say("I can't listen to voice notes here. Please write instead.")
	HeardNothing = say("I couldn't make out any words in that. Please try again, or write.")
	Heard        = say("I heard:")
)

// News of the bot itself.
var (
	Welcome     = say1[string]("Welcome. I'm {bot}, and I work in your own accounts when you ask me to.")
	Hello       = say1[string]("Hello, I'm {bot}.")
	NewIdentity = say("This number has a new security code, as after a new phone or a new owner. " +
		"To be safe, I locked its connections, history and schedules. " +
		"Sign in again with /connect: the same account gets its history and schedules back.")
	Restored = say("I was restored from a backup, so what we had open is void. " +
		"If you had approved a change, its outcome is unknown: check before you ask for it again.")
	SetAside          = say("I couldn't handle your last request because of a fault on my side, and have set it aside.")
	SetAsideStateLost = say("What we had open is lost. If you had approved a change, " +
		"check before you ask for it again.")
	SetAsideWrite     = say("Whether its change was made is unknown: check before you ask for it again.")
	SetAsideReference = say1[string]("If this repeats, give the admin the reference {reference}.")
)

// Damaged is what is said of something stored that cannot be opened. A document goes by the first word of its name.
var Damaged = map[string]Text{
	"history":  say("The history that I had stored for you was damaged, so I go on without it."),
	"profile":  say("The profile that I had stored for you was damaged, so I go on without it."),
	"result":   say("The result that I had stored for you was damaged, so I go on without it."),
	"shared":   say("What you sent just before was damaged in storage, so I go on without it."),
	"commands": say("The commands that you had saved were damaged, so I go on without them."),
	"schedule": say("One of your schedules, reminders or watches was damaged in storage, so I removed it. " +
		"/every, /remind and /watch list the others."),
	"watch": say("What a watch had seen was damaged, so it starts afresh."),
	"file":  say("The file that I had stored for you was damaged, so I go on without it."),
}
