package phrase

// What a question takes.
var (
	AnyPairs     = say("key=value pairs, such as colour=red size=2")
	EachIs       = say1[Text]("Each is {kind}.")
	ReplyAtLeast = say2[Text, string]("Reply with {kind} from {least} up.")
	MustMatch    = say1[string]("The pattern to match is {pattern}")
)

// A shared contact or location that does not answer the question.
var (
	CardLacks      = say1[string]("That has nothing for {argument}. Type the answer instead.")
	NoCardHere     = say("A contact or a location does not answer this question. Type the answer instead.")
	CardHasSeveral = say2[string, Text]("That has more than one for {argument}. Reply with {values}.")
)

// NothingToGoBackTo answers "back" at a form's first question.
var NothingToGoBackTo = say("This is the first question. Answer it, or send /cancel.")
