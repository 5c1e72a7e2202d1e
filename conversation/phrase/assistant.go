package phrase

// Beside the model's words.
var (
	HistoryCleared = say("I've cleared our conversation. Your connections and schedules stay.")
	LinksDisabled  = say("I disabled the links with [.] in them: the model wrote them, not you or a server.")
	MovedOn        = say("We have talked of other things since, so I dropped your earlier request. " +
		"Ask again if you want it.")
	HistoryBarred = say("The admin has changed what you may use, so the language model has forgotten " +
		"our earlier messages.")
	ChangedNothing = say("🧾 I changed nothing for this request.")
)

// One server's data on its way to another.
var (
	DisclosureHeading  = say1[string]("✋ *Send this to {server}?*")
	DisclosureTooLarge = say1[Text]("I can't show what I would send in full ({reason}), so I sent nothing. " +
		"Ask for less.")
	MayHoldData       = say1[Text]("The model wrote this, so it may hold data from {servers}.")
	ReachesBeyond     = say1[string]("This tool can pass it on beyond {server}.")
	TrustOffered      = say("Reply yes or no. Reply always to let such data go there without asking.")
	NotDisclosed      = say("All right, I didn't send it.")
	DataFlow          = say2[string, string]("data from {source} goes to {recipient}")
	DataFlowBeyond    = say2[string, string]("data from {source} goes to {recipient}'s tools that reach beyond it")
	TrustAdded        = say1[Text]("From now on I won't ask before {flows}. /always off undoes that.")
	Trusted           = say1[Text]("I don't ask before {flow}.")
	TrustEnded        = say("I ask again before one server's data goes to another, unless the admin allows it.")
	NotSentUnattended = say2[string, string]("I didn't send {tool} to {server}.")
	HowToTrust        = say("A schedule can't ask you first. To allow it, make the same request here and reply always.")
)

// The model's failures.
var (
	CommandsStillWork = say("Commands such as /tools and /call still work.")
	ModelBusy         = say("The language model is busy. Try again in a minute.")
	ModelOutOfCredit  = say("The language model's credit has run out, which the admin needs to fix.")
	ModelRejects      = say("The language model's provider refused my request, which the admin needs to look into.")
	ModelDeclines     = say("The language model declined to answer that. Try putting it another way.")
	ModelCutOff       = say("The language model's answer was cut off. Try asking for less at once.")
	ModelMalformed    = say("The language model's answer made no sense. Please try again.")
	ModelTooManySteps = say("That took too many steps, so I stopped. Try a narrower question.")
	ModelOverBudget   = say("You have used today's share of the language model; it renews at midnight UTC.")
	ModelTurnedOff    = say("The admin has turned off the language model and voice notes for you.")
	ModelTooLong      = say("That is more than the language model can take. Send /new, or something shorter.")
	ModelDroppedPast  = say("The language model could not take our earlier messages, so it has forgotten them.")
	ModelUnreachable  = say("I can't reach the language model. Try again in a few minutes.")
)
