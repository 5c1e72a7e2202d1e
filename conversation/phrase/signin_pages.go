package phrase

// The page on which a sign-in returns, when it has something to take to the chat.
var (
	PageOneMoreStep = say("One more step")
	PageSendCode    = say2[string, string]("Send this code to {bot} to finish connecting {server}.")
	PageHurry       = say("Do it straight away: it may expire within a minute.") // Many issuers give a code 60 s.
	PageCopyCode    = say("Copy the code")
	PageThenPaste   = say("Then paste it into the chat that gave you the link.")
	PageOpenChat    = say("Open the chat")
	PageJustSend    = say("“Open the chat” types the code in for you: just tap send.")
	PageCopied      = say("Copied. Now go back to the chat and paste it.")
	PageCopyBlocked = say("Your browser blocked copying. Copy the selected text, and paste it into the chat.")
	PageForwarded   = say("Did someone else send you the sign-in link?")
	PageKeepCode    = say("Close this page. If you give them this code or this page’s address, " +
		"they get into your account.")
)

// Why that page has no code: its headings, and then its texts.
var (
	PageFault        = say("Something went wrong here")
	PageCodeArrived  = say("Your code has arrived")
	PageCodeUsed     = say("This code has been used")
	PageNotConnected = say("Nothing was connected")
	PageIncomplete   = say("The sign-in did not finish")
	PageLinkUsed     = say("This link was used already")
	PageSuperseded   = say("A newer link replaced this one")
	PageCancelled    = say("This sign-in was cancelled")
	PageExpired      = say("This link has expired")
	PageFailed       = say("This sign-in did not finish")
	PageUnknownLink  = say("This link is not known")

	PageReload          = say("Your sign-in is not lost. Reload this page in a moment.")
	PageChecking        = say2[string, string]("{bot} is checking it with {server}, and will answer in the chat.")
	PageChatSaysWhether = say1[string]("The chat says whether {server} is connected.")
	PageDeclined        = say("Access was declined.")
	PageRefused         = say1[string]("The sign-in service refused ({code}).")
	PageNoCode          = say("The sign-in service sent no code. Open the link in the chat again.")
	PageWorksOnce       = say1[string]("It works once, so what you just did changed nothing. " +
		"To connect your own account, ask {bot} for a link of your own with /connect.")
	PageOldLink = say("It is old, or incomplete. Open the newest link in the chat. " +
		"If none is waiting, send /connect.")
	PageGetNewLink   = say1[string]("Send /connect {name} in the chat for a new link.")
	PageOpenNewest   = say("Close this tab, and open the newest link in the chat.")
	PageNewerUsed    = say("A newer link has been used since. /status in the chat shows where you stand.")
	PageChatSaysMore = say("The chat says more, and what to do next.")
)

// The page that `bot return-page` prints.
var (
	PageFinish        = say("Finish signing in")
	PageCopyAddress   = say("Copy this page’s whole address, and paste it into the chat.")
	PageNothingToCopy = say("Nothing to copy")
	PageNoSignIn      = say("A sign-in ends on this page, but none led here. " +
		"Open the newest sign-in link in your chat.")
	PageCopyFailure  = say("The sign-in was declined or failed. Copy the response into the chat to hear what to do.")
	PageCopyAndPaste = say("Copy the response, and paste it into the private chat that gave you the link.")
	PageCopyResponse = say("Copy sign-in response")
	PageSendsNothing = say("This page sends nothing anywhere.")
	PageKeepResponse = say("Close this page. If you give them this response, they get into your account.")
)
