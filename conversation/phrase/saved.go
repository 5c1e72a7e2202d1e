package phrase

// Repeating and saving a call.
var (
	HelpAgain        = say("repeat the last call")
	HelpSave         = say("make the last call a command of your own")
	TakesChanges     = say("[name=value]")
	TakesOwnName     = say("[name]")
	NoLastCall       = say("I have no call of yours from the last day. Make one with /call first.")
	ChangesNeedNames = say1[string]("Give each change as name=value. /tools {tool} shows the tool.")

	CommandSaved = say2[string, string]("Saved /{name}, short for {command}\n" +
		"Add name=value after it to change an argument.")
	CommandReplaced = say1[string]("It was short for {command}")
	CommandRemoved  = say2[string, string]("Removed /{name}, which was short for {command}")
	NoneSaved       = say("You have no commands of your own. Make a /call, then send /save NAME.")
	HowToUnsave     = say("Remove one with /save remove NAME.")
	WhichSaved      = say("Name one of your own commands, as in /save remove NAME, or all. /save lists them.")
	SavedHidden     = say("(another command has this name now)")
	BadSavedName    = say1[int]("A command's name is one word that starts with a letter, with at most {limit} " +
		"letters, digits, _ or -. For example: /save tasks")
	NameTaken      = say1[string]("/{name} is taken. Choose another name.")
	TooManySaved   = say1[int]("You have {limit} commands, which is the most. Remove one first; /save lists them.")
	TooLargeToSave = say1[int]("That call is too long to save: the most is {kilobytes} KB of arguments.")
	FileNotSaved   = say("That call holds a file, which I keep for only a day, so I can't save it.")
)
