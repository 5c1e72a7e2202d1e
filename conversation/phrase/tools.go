package phrase

import "time"

// A running call.
var (
	CancelToStop      = say("Send /cancel to stop.")
	StillWorking      = say1[string]("{server} is still working. /cancel stops it.")
	StillWorkingShare = say2[string, int]("{server} is still working ({percent}%). /cancel stops it.")
	ServerAsks        = say1[string]("{server} asks:")
	UnsafePage        = say("It wants you to open an address that isn't safe to show, so I declined.")
	OpenPage          = say1[string]("It wants you to open this page on {host}. " +
		"That is its request, not a sign-in of mine: paste nothing from there into this chat.")
	YesWhenFinished = say("Reply yes when you have finished there, or no to refuse.")
	DeclineToRefuse = say("Reply decline to refuse.")
	NoFileHere      = say("I can't use a file here.")
	WithdrewThat    = say("I withdrew that question.")
)

// Approvals.
var (
	ApprovalHeading = say3[string, string, Text]("✋ *{tool}* in {server}{account}")
	TooLargeToShow  = say1[Text]("I can't show that call in full ({reason}), so I can't ask for your approval. " +
		"Try it in smaller parts.")
	YesToAll         = say1[int]("Reply yes to make these {count} changes, or no.")
	NumberSwitches   = say("A number switches workspace first.")
	ChooseWorkspace  = say("Reply with the number of the workspace that you mean, or no.")
	NoSuchWorkspace  = say1[int]("There are only {count} workspaces. Reply with one of their numbers, or no.")
	WorkspaceUnknown = say("I can't tell which workspace is active. Reply with the number of the one that you mean.")
	Switched         = say1[string]("{workspace} is now your active workspace.")
	SwitchAnswered   = say2[string, string]("I haven't sent it yet. I asked {server} to switch to {workspace}, " +
		"and it answered:")
	SwitchUnproven = say1[string]("⚠️ Say yes only if the answer above means that {workspace} is now " +
		"the active workspace. I can't confirm that.")
	SentBefore     = say1[time.Time]("⚠️ I sent this same change on {time}, and its outcome is unknown.")
	ThereAlready   = say("It seems to be there already, so a yes may make it twice.")
	NotThereYet    = say("I looked just now and didn't find it, but a yes could still make it twice.")
	CannotLook     = say("I can't tell whether it went through, so a yes could make it twice.")
	AccountChanged = say1[Text]("The {topics} changed after I asked, so I haven't sent it. Please check it again.")
	Declined       = say("All right, nothing was written.")
)

// Standing approvals.
var (
	AlwaysOffered = say("Reply always to stop being asked about this tool.")
	AlwaysRefused = say("I have to ask about this each time. Reply yes or no.")
	AlwaysAdded   = say1[string]("I won't ask about {tool} in this account again. /always off undoes that.")
	AlwaysList    = say("I don't ask before these, as long as the account stays the same:")
	AlwaysEntry   = say2[string, string]("• {tool} on {server}")
	AlwaysUndo    = say("Send /always off to be asked again.")
	AlwaysNone    = say("I ask before every change.")
)

// Receipts.
var (
	WriteDone      = say2[string, string]("🧾 *{tool}: done.* {server} reports that it is saved.")
	WriteDiffers   = say2[string, string]("🧾 *{tool}: sent.* {server} reports that it is saved.")
	WriteSent      = say2[string, string]("🧾 *{tool}: sent.* {server} answered as below.")
	WriteSentEmpty = say2[string, string]("🧾 *{tool}: sent.* {server} answered with nothing.")
	WriteMixed     = say2[string, string]("🧾 *{tool}: sent.* {server}'s answer mentions failures. " +
		"Read it before you ask for this again.")
	WriteFailed   = say2[string, string]("🧾 *{tool}: failed.* {server} reports an error.")
	WriteProposed = say2[string, string]("🧾 *{tool}: proposed.* It awaits review in {server}, " +
		"and changes nothing until then.")
	WriteAmbiguous = say2[string, string]("🧾 *{tool}: nothing was written.* {server} needs to know more first.")
	WriteIgnored   = say2[string, string]("🧾 *{tool}: nothing was written.* {server} chose not to record it.")
	WriteExcluded  = say2[string, string]("🧾 *{tool}: excluded.* A rule in {server} keeps this out, " +
		"so nothing was written.")
	WriteUnchanged = say2[string, string]("🧾 *{tool}: unchanged.* {server} had this already.")
	WriteOddStatus = say3[string, string, Text]("🧾 *{tool}: outcome unknown.* {server} answered with the " +
		"status{status}, which I don't know.")
	WriteUnknown = say2[string, Text]("🧾 *{tool}: outcome unknown.* {cause} It may or may not have gone through, " +
		"and I won't send it again by myself.")
	WasInterrupted     = say("I was interrupted.")
	CancelledAfterSend = say("You cancelled after I had sent it.")
	ServerBrokeOff     = say1[string]("{server} had trouble while it ran.")
	WriteNotDone       = say1[string]("{tool} was not done; nothing was written.")
	WriteSkipped       = say1[string]("I didn't send the next one, {tool}.")
)

// Reading a write back.
var (
	NotChecked     = say("I haven't checked that.")
	CheckFailed    = say("I tried to read it back, and couldn't.")
	CheckMissed    = say1[Text]("I looked for it in {place}, and didn't find it.")
	CheckDiffers   = say1[Text]("What I read back differs from what I sent in {arguments}.")
	ItsLink        = say("its link")
	ReadBack       = say("I read it back, and it now stands like this:")
	FoundAlike     = say1[Text]("I found a record with these values in {place}:")
	FoundSeveral   = say2[int, Text]("I found {count} records with these values in {place}.")
	CheckWithTool  = say1[string]("Before you ask for it again, check with /call {tool}")
	CheckInServer  = say1[string]("Before you ask for it again, check in {server}, or with one of the /tools.")
	CheckElsewhere = say("Check on the server before you ask for it again.")
)

// A server's doubt about an argument.
var (
	NeedsToKnowMore = say1[string]("{server} needs to know more first.")
	NumberOrValue   = say1[string]("Reply with a number, or with what {argument} should be.")
	NumberOrName    = say("Reply with a number or a name, or /cancel.")
	ReplyWithValue  = say1[string]("Reply with what {argument} should be, or /cancel.")
	ReplyOrAssign   = say("Reply with your answer, or with name=value for what should change, or /cancel.")
	NeedAssignment  = say("I can't tell what to change from that. Reply with name=value, or /cancel.")
	WhichArgument   = say("Which of these should that replace?")
	NoSuchArgument  = say1[int]("Reply with a number from 1 to {last}, or /cancel.")
	NoSuchCandidate = say1[int]("The list goes up to {last}. Reply with one of its numbers, or /cancel.")
	FitsSeveral     = say("That fits more than one. Reply with its number, or /cancel.")
)

// Feedback to a server's makers.
var (
	TitleObserved = say("Observed")
	TitleExpected = say("Expected")
	TitleSteps    = say("Steps")
	AskObserved   = say("What happened?")
	AskExpected   = say("What did you expect instead?")
	AskSteps      = say("Which steps lead to it? Leave out anything private.")
	FeedbackIntro = say1[string]("Found a bug or a gap in {server}? " +
		"I'll ask three things, and show you the report before it goes to its developers.")
	FeedbackIntroTwo = say1[string]("Found a bug or a gap in {server}? " +
		"I'll ask two more things, and show you the report before it goes to its developers.")
	NoFeedbackAtAll = say("None of your servers takes feedback through me.")
	NoFeedbackThere = say1[string]("{server} doesn't take feedback through me.")
	FeedbackUnheard = say("I never heard whether your last report arrived. " +
		"I can send it again under the same key, so it can't arrive twice.")
	FeedbackRetry = say("Send /feedback to try it again; it can't arrive twice.")
	ReceiptKept   = say("I kept the receipt, which shows that the report is stored, not that anyone has read it. " +
		"See /feedback receipts.")
	Receipts    = say("Your reports, to read back:")
	ReceiptTime = say1[time.Time](", {time}")
	NoReceipts  = say("You haven't sent any feedback.")
)
