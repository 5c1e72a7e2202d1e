package phrase

// A question about one argument.
var (
	OptionalArgument = say1[string]("*{title}* (optional)")
	WhichKind        = say("Which kind?")
	MoreByName       = say1[int]("…and {count} more, which you can type by name.")
	TypeAnswer       = say("Type your answer.")
	TypeOrSendFile   = say("Type your answer, or send a file.")
	SendFile         = say("Send a photo or a file.")
	PickSeveral      = say("Pick one or more, with commas between them.")
	PickOne          = say("Reply with one of these.")
	ReplyWithRows    = say1[Text]("Reply with one item to a line, as {pairs}.")
	ReplyWithList    = say("Reply with a list, with commas or line breaks between the items.")
	ReplyWith        = say1[Text]("Reply with {kind}.")
	ReplyWithOrText  = say1[Text]("Reply with {kind}, or with text.")
	ReplyInRange     = say3[Text, string, string]("Reply with {kind} from {least} to {most}.")
	DefaultOffered   = say1[string]("Say default for “{value}”.")
	SkipOffered      = say("Say skip to leave it out.")
	AnythingElse     = say("*Anything else?*")
	NumberOrDone     = say("Reply with a number, or done.")
)

// Kinds of value. Each is the {kind} of another sentence.
var (
	// TypeKinds has one for each type of JSON Schema.
	TypeKinds = map[string]Text{
		"string": say("text"), "integer": say("a whole number"), "number": say("a number"),
		"boolean": say("yes or no"), "array": say("a list"), "object": say("key=value pairs"),
	}
	// FormatKinds has one for each format that is checked.
	FormatKinds = map[string]Text{
		"date":      say("a date, such as tomorrow, 5 Jan or 2030-12-31"),
		"date-time": say("a date and time, such as tomorrow 3pm, 5 Jan 14:30 or in 2 hours"),
		"time":      say("a time of day, such as 3pm or 14:30"),
		"duration":  say("a duration, such as PT1H30M"),
		"email":     say("a mail address, such as sam@example.com"),
		"uri":       say("a whole address, such as https://example.com/page"),
		"hostname":  say("a host name, such as example.com"),
		"ipv4":      say("an IPv4 address, such as 192.0.2.1"),
		"ipv6":      say("an IPv6 address, such as 2001:db8::1"),
		"uuid":      say("a UUID of 32 letters and digits"),
	}
	AnyValue     = say("a value")
	AnAttachment = say("a photo or a file, sent as an attachment")
	ANumber      = say("a number, such as 2.5")
	AWholeNumber = say("a whole number, such as 3")
	ABareNumber  = say("the number alone, written in full, without a currency sign or unit")
	AListOfLists = say("a JSON list of lists, such as [[1, 2], [3, 4]]")
	AFullDate    = say("a date with its year, such as 2030-12-31")
	AMoment      = say("a date, a time and a time zone, such as 2030-12-31 14:30 UTC or 2030-12-31 14:30 +02:00")
)

// A value that its argument does not take.
var (
	WrongKind     = say3[string, string, Text]("“{value}” won't do for {argument}: it needs {kind}.")
	WrongChoice   = say3[string, string, Text]("“{value}” won't do for {argument}: it needs to be {choices}.")
	NotAtLeast    = limit("“{value}” won't do for {argument}: it needs to be at least {limit}.")
	NotAtMost     = limit("“{value}” won't do for {argument}: it needs to be at most {limit}.")
	NotMoreThan   = limit("“{value}” won't do for {argument}: it needs to be more than {limit}.")
	NotLessThan   = limit("“{value}” won't do for {argument}: it needs to be less than {limit}.")
	NotAMultiple  = limit("“{value}” won't do for {argument}: it needs to be a multiple of {limit}.")
	ValueTooShort = limit("“{value}” won't do for {argument}: it needs a length of at least {limit}.")
	ValueTooLong  = limit("“{value}” won't do for {argument}: it needs a length of at most {limit}.")
	NotThePattern = limit("“{value}” won't do for {argument}: it needs to match the pattern {limit}.")
	ListTooShort  = limit("“{value}” won't do for {argument}: it needs {limit} or more items.")
	ListTooLong   = limit("“{value}” won't do for {argument}: it needs {limit} or fewer items.")
	ItemRepeated  = say2[string, string]("“{value}” won't do for {argument}: it needs each item only once.")
	TwoReadings   = say3[string, string, Text]("“{value}” for {argument} can be read two ways: write {readings}.")
	NotAChoice    = say2[string, int]("“{value}” is not one of the choices: reply with a number from 1 to {last}.")

	limit = say3[string, string, string]
)

// Arguments that cannot be read, or do not fit the tool.
var (
	KindMissing   = say2[string, Text]("The argument {argument} is missing: it needs {kind}.")
	ChoiceMissing = say2[string, Text]("The argument {argument} is missing: it needs to be {choices}.")
	GivenTwice    = say1[string]("You gave {argument} twice: give it once.")
	NearKey       = say2[string, string]("There is no argument “{key}”: did you mean {meant}?")
	NeedlessKey   = say1[string]("There is no argument “{key}”: leave it out.")
	UnknownKey    = say2[string, Text]("There is no argument “{key}”: use {keys}, " +
		"and put quotes around a value that has = in it.")
	NeedlessValue = say1[string]("There is no argument left for “{value}”: leave it out.")
	ValueNeedsKey = say1[string]("I can't tell which argument “{value}” is for: write it as key=value.")
	ValueFitsMany = say3[string, Text, string]("“{value}” could be for {keys}: say which, as in {first}=….")
	QuoteOpen     = say1[string]("The quote before “{value}” is never closed: add one at the end of the value.")
	BrokenJSON    = say1[string]("“{value}” is not complete JSON: check its quotes, commas and brackets, " +
		"or write key=value instead.")
	NotOneObject = say("The arguments must be one JSON object, with each key given once.")
	NotTogether  = say("The tool does not take these arguments together: " +
		"check its description, then change or drop one.")
	TooManyPairs = say1[int]("That is more than {limit} arguments: send fewer.")
	TooManyItems = say2[int, string]("That is more than {limit} items for {argument}: send fewer.")
	TooMuchTyped = say1[int]("That is longer than {limit} characters: send something shorter.")
	TooDeep      = say1[int]("That is nested more than {limit} levels deep: send something flatter.")
	TooIntricate = say("That takes too long to fit to this tool's schema: send fewer or simpler arguments.")
)

// Replies that do not answer a form's question.
var (
	AnswerNeeded     = say1[string]("{title} needs an answer: give one, or send /cancel.")
	NothingAsked     = say("No question is waiting for an answer.")
	NeedNumberOrDone = say("Reply with the number of what you want to add, or done to go on without.")
	NumberFirst      = say1[string]("I can't tell which argument “{value}” is for: reply with its number first.")
)

// Files that have no place among the arguments.
var (
	NoPlaceForFile = say("I have no place for a file there. Please write it instead.")
	NoPlaceForKind = say("I have no place for that kind of file there. Please write it instead, or send a text file.")
	FileFitsMany   = say1[Text]("That file could be for {keys}. Send it when I ask for the one that you mean.")
	TakesTextOnly  = say1[string]("The argument {argument} takes text, and that is not a text file.")
	TakesNoFile    = say1[string]("The argument {argument} takes no file.")
	FileNotText    = say("I can't read that file as text. Save it as UTF-8, and send it again.")
	FileRepeated   = say("The arguments hold the same file more than once: give it once.")
	TooManyFiles   = say1[int]("One call can carry at most {most} files. Send the others with another.")
)
