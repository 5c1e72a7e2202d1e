package phrase

// An open record.
var (
	NumberOrWords      = say("Reply with a number, or say what to do.")
	MoreActions        = say1[int]("/more lists {count|# other tool|# other tools}.")
	BackShowsList      = say("Back shows the list.")
	NumberOpensAnother = say("Another number from the list opens that one.")
	StillOnRecord      = say1[string]("You are still on *{record}*. Reply with a number from its tools, or say what to do.")
)

// NeedYesNoOrChange answers other text at an approval that can be amended.
var NeedYesNoOrChange = say("I need a plain yes or no. To change something, reply with name=value, or back.")

// A question for an id.
var (
	NameOrID              = say("Reply with its name, or its id.")
	NumberNameOrID        = say("Reply with a number from the list, a name, or an id.")
	NumberNameOrOwnNumber = say1[string]("Reply with a number from the list, a name, or its own number, such as #{number}.")
	NumberOrOtherName     = say("Reply with a number from the list, or type your answer.")
	PlacesDiffer          = say("Those are in different places, so they can't go in one call. Pick some from one place.")
	LookingUp             = say2[Text, string]("To find{name}, I need to run {tool}.")
	TakenAs               = say1[Text]("I take{name} to be this one:")
	SeveralCalled         = say2[int, Text]("I found {count} that fit{name}. Which one?")
	NoneCalled            = say1[Text]("I found none called{name}. If that is the id itself, send it in quotes.")
)
