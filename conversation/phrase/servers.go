package phrase

import "valet/channel"

// Choosing a server.
var (
	WhichServer  = say("Which server?")
	NoServers    = say("No server is set up for you yet. Please ask the admin.")
	NoSuchServer = say1[string]("I have no server called {name}. Send /servers for the list.")
	ServerGone   = say1[string]("The server {name} is no longer available to you here, so I did nothing. " +
		"See /servers.")
	ConnectFirst      = say1[Text]("You aren't connected to anything yet. Send {commands} first.")
	HowToBegin        = say1[Text]("To begin, send {commands}. /help lists what I can do.")
	ServerSignedIn    = say2[string, string]("• {server}: signed in. See /tools {name}")
	ServerNotSignedIn = say2[string, string]("• {server}: not connected. Send /connect {name}")
	ServerLeftOut     = say1[string]("{server} isn't answering, so I left it out.")
)

// Whose account a connection acts in. Each follows a server's name.
var (
	AsPerson            = say1[string](" as {person}")
	AsPersonFor         = say2[string, string](" as {person}, for {account}")
	AsPersonInWorkspace = say2[string, string](" as {person}, workspace {workspace}")
	ForAccount          = say1[string](", for {account}")
	InWorkspace         = say1[string](", workspace {workspace}")
	Workspaces          = say("Your workspaces:")
	ActiveWorkspace     = say1[string]("{workspace} (active)")
)

// A server's failures, each as a cause and a next step.
var (
	AtStep         = say2[int, string]("HTTP {status} at {step}")
	Forbidden      = say2[string, Text]("{server} says that your account may not do that ({step}).")
	AskForAccess   = say("Ask its owner for access, or switch to a workspace where you have it.")
	CannotRenew    = say1[string]("I couldn't reach {server}'s sign-in service to renew your access.")
	StillSignedIn  = say("You are still signed in, so try again in a few minutes.")
	NotAnswering   = say2[string, Text]("{server} isn't answering ({step}).")
	TryLater       = say("Try again in a few minutes.")
	TookTooLong    = say2[string, Text]("{server} took too long ({step}).")
	TryOrAskLess   = say("Try again, or ask for less.")
	ServerBusy     = say1[string]("{server} has too many requests right now.")
	TryIn          = say1[int]("Try again in {minutes|# minute|# minutes}.")
	AnswerTooLarge = say2[string, Text]("{server}'s answer is more than I can take ({step}).")
	AskForLess     = say("Ask for less.")
	AddressBlocked = say1[string]("{server} leads to an address that I may not use.")
	CallCancelled  = say("The call was cancelled.")
	SendAgain      = say("Send it again if you want it.")
	OldTransport   = say1[string]("{server} speaks only HTTP+SSE at this address, the MCP transport of 2024, " +
		"which I don't support.")
	NeedsNewAddress = say("The admin needs to give me its Streamable HTTP address, which often ends in /mcp.")
	AnswerUnusable  = say2[string, Text]("{server} gave an answer that I can't use ({step}).")
	RunDoctor       = say1[string]("The admin can find out why with: bot doctor {name}")
	ToolGone        = say2[string, string]("{server} no longer offers that tool. See /tools {name}.")
	NoLongerARead   = say("That tool can change things now, so it needs your approval. Ask for it with /call.")
	NoContext       = say2[string, string]("I couldn't read your {server} context ({tool}), " +
		"and I change nothing without it.")
	NoContextTool = say1[string]("The server has no tool that fits. The admin can correct {setting}.")
	CheckAccount  = say2[string, string]("Check your account and team in {server}. " +
		"If they are right, the admin can correct {setting}.")
	NotSwitched = say2[string, string]("{server} didn't switch to {workspace}. Switch there yourself, then ask again.")
)

// Numbered lists.
var (
	ListEntry         = say3[int, string, Text]("{number}. {title}{note}")
	DescribedEntry    = say2[Text, string]("{entry}: {description}")
	WritesLegend      = say("(✎ may make changes)")
	ReplyWithNumber   = say("Reply with a number.")
	NumberOrMore      = say("Reply with a number, or /more for the next ones.")
	NotOnList         = say1[int]("That number isn't on the list, which goes up to {last}.")
	SeveralServers    = say1[string]("Several servers have {name}. Which one?")
	ToolsThatMayFit   = say("These tools may fit:")
	ToolsThatMayWrite = say("These tools may fit (✎ may make changes):")
	CommandsOnly      = say("I work by commands. Send /tools to see what you can do, or /help.")
	NotAnAddress      = say("Those values don't make an address. Send /resources to start again.")
)

// Catalog is the sentences about one of the lists in a server's catalog.
type Catalog struct {
	Empty   Text
	All     func(count int) Text
	Found   func(count int, words Text) Text
	NoMatch func(words Text, count int) Text
	NoSuch  func(name string) Text
	Near    func(name, meant string) Text
}

// The lists.
var (
	Tools = Catalog{
		Empty:   say("There are no tools to list."),
		All:     say1[int]("*{count|# tool|# tools}*"),
		Found:   say2[int, Text]("*{count|# tool|# tools} for{words}*"),
		NoMatch: say2[Text, int]("No tool matches{words}. Send /tools for all {count}."),
		NoSuch:  say1[string]("There is no tool called {name}. Send /tools to see them."),
		Near:    say2[string, string]("There is no tool called {name}. Did you mean {meant}?"),
	}
	Resources = Catalog{
		Empty:   say("There are no resources to list."),
		All:     say1[int]("*{count|# resource|# resources}*"),
		Found:   say2[int, Text]("*{count|# resource|# resources} for{words}*"),
		NoMatch: say2[Text, int]("No resource matches{words}. Send /resources for all {count}."),
		NoSuch:  say1[string]("There is no resource called {name}. Send /resources to see them."),
		Near:    say2[string, string]("There is no resource called {name}. Did you mean {meant}?"),
	}
	Prompts = Catalog{
		Empty:   say("There are no prompts to list."),
		All:     say1[int]("*{count|# prompt|# prompts}*"),
		Found:   say2[int, Text]("*{count|# prompt|# prompts} for{words}*"),
		NoMatch: say2[Text, int]("No prompt matches{words}. Send /prompts for all {count}."),
		NoSuch:  say1[string]("There is no prompt called {name}. Send /prompts to see them."),
		Near:    say2[string, string]("There is no prompt called {name}. Did you mean {meant}?"),
	}
)

// Results.
var (
	ReadFailed      = say1[string]("{server} couldn't do that:")
	AnsweredNothing = say1[string]("{server} answered with nothing.")
	AnswerEmpty     = say("The answer is empty.")
	FirstFiles      = say2[int, int]("Here are the first {shown} of {all} files.")
	MoreFollows     = say("Send /more for the rest.")
	MuchMoreFollows = say("There is much more. Send /more for the next page, or /more all for a document.")
	NothingMore     = say("There is nothing more to show.")
)

// Link is an address, which no formatting may touch.
func Link(address string) channel.Text { return channel.Text{}.Add(channel.Link, address) }
