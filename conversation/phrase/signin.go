package phrase

import "time"

// Why a sign-in is needed.
var (
	NotConnected     = say1[string]("You aren't connected to {server}.")
	SignInEnded      = say1[string]("Your {server} sign-in has ended.")
	SignInRejected   = say1[string]("{server} doesn't accept your sign-in.")
	NeedsScope       = say1[string]("{server} needs more permission for that. What you have keeps working meanwhile.")
	SendConnect      = say1[string]("Send /connect {name}.")
	ConnectedAlready = say("You are connected already, and that stays so until this sign-in replaces it.")
)

// The link, and the steps that go with it. It lasts 15 minutes, but many issuers' codes only 60 s.
var (
	ConnectHeading   = say1[string]("🔑 *Connect {server}*")
	Approve          = say1[string]("Open the link below and approve. The consent page names me, {bot}.")
	ApproveWithLogin = say2[string, string]("Open the link below and approve. The consent page names me, {bot}, " +
		"and may first have you sign in through {login}.")
	CopyResponse = say("On the page that follows, copy the sign-in response.")
	TapButton    = say1[string]("On the page that follows, tap “{button}”.")
	CopyAddress  = say("Your browser then goes to a localhost page that fails to load. That is expected: " +
		"copy its whole address from the address bar.")
	PasteHere     = say("Paste it here, in this same private chat, straight away: it may expire within a minute.")
	PageShowsCode = say("The page that follows shows a short code.")
	SendCodeHere  = say("Send me that code here, in this same private chat, straight away: " +
		"it may expire within a minute.")
	WillFinish   = say("I'll wait, and finish connecting.")
	WillCheck    = say1[Text]("I'll wait, finish connecting, and check which {thing} I can access.")
	LinkLifetime = say1[int]("The link works for {minutes} minutes, and only the newest one counts, so close older " +
		"sign-in tabs. I will never ask for a password or a token.")
	WillResume        = say("Afterwards I'll pick up your request.")
	WillResumeEarlier = say("Afterwards I'll pick up your earlier request; /cancel drops it.")
	WillResumeThis    = say("Afterwards I'll pick up this request only, " +
		"so send your earlier one again if you still want it.")
	AwaitingCode = say("Your sign-in page has shown a code. Send it here straight away: " +
		"it may expire within a minute.")
	AwaitingApproval = say1[int]("Your sign-in link works for {minutes|# more minute|# more minutes}. " +
		"Once you approve, send me what the last page gives you straight away: it may expire within a minute.")
	CancelStopsSignIn = say("/cancel stops the sign-in.")
	NoScreenshots     = say("I can't read a sign-in response from a picture. " +
		"Copy the text and paste it here, or /cancel the sign-in.")
)

// Why there is no link.
var (
	TooManyLinks = say("That is too many sign-in links for one hour. " +
		"Try again later, unless /status shows a link that still works.")
	ScopeRefused = say1[string]("{server} still wants more permission after you signed in for it, " +
		"so another link won't help. Ask its owner for access.")
	NoLinkNow  = say2[string, Text]("I can't start a sign-in to {server} right now: {reason}.")
	NoLink     = say2[string, Text]("I can't sign you in to {server}: {reason}.")
	KeyRefused = say1[string]("{server} no longer accepts the admin's key.")
	BotRefused = say1[string]("{server} refuses me, and offers no sign-in.")
	Locked     = say1[string]("{server} is locked: this number may have a new owner, " +
		"and that server has no sign-in to show who you are.")
	AskToUnlock = say1[string]("Ask the admin to let you in again with: {command}")
	SignInOrAsk = say1[string]("Sign in to one of your earlier accounts with /connect, " +
		"or ask the admin to let you in again with: {command}")
)

// Why a response led to no sign-in.
var (
	ResponseIncomplete = say1[Text]("That is only part of a sign-in response{detail}.")
	ResponseSeveral    = say("That holds more than one sign-in response, so I used none.")
	ResponseIsLink     = say("That is the sign-in link itself.")
	ResponseDenied     = say("The sign-in was declined, so nothing was connected.")
	ResponseUnasked    = say("That looks like a sign-in response, but no sign-in of yours is waiting, " +
		"so I didn't use it.")
	ResponseOlder     = say("That response is from an older link, so I didn't use it.")
	ResponseCancelled = say("That response is from a sign-in that you cancelled, so I didn't use it.")
	ResponseEnded     = say("That response is from a sign-in that has ended, so I didn't use it.")
	ResponseUsed      = say("I have dealt with that response already, and each works only once.")
	LinkUsed          = say("That link was used already, with another approval, so I didn't use this one.")
	LinkExpired       = say("That link had expired.")
	CodeExpired       = say1[Text]("The sign-in service refused that code{detail}. It has probably expired: " +
		"some last only a minute.")
	WrongState  = say("That response doesn't belong to a link that I sent you, so I didn't use it.")
	WrongIssuer = say1[Text]("That response doesn't come from the sign-in service that I expected{detail}, " +
		"so I didn't use it.")
	WrongRedirect     = say("That response came back through another page than I expected, so I didn't use it.")
	WrongCode         = say1[Text]("That isn't the code that your sign-in page showed{detail}.")
	NoCodeYet         = say("That code isn't from the link that I sent you.")
	IssuerUnreachable = say1[Text]("I couldn't reach the sign-in service to finish{detail}, " +
		"and a response can be tried only once.")
	SignInInterrupted = say("I was restarted in the middle of your sign-in, and a response can be tried only once.")
	ResponseInGroup   = say("Your sign-in response was posted in a group, where others could see it, " +
		"so I cancelled that sign-in.")
	ResponseDiverted = say("The response to your sign-in link came from someone else's chat, " +
		"so I cancelled that sign-in.")
	ResponseForeign = say("That response belongs to someone else's sign-in link. " +
		"It is void, so nobody can get into your account with it.")
	ForeignUsed = say("That response belongs to someone else's sign-in link, and they have used it. " +
		"If you approved it with your own account, revoke my access in that account's settings now.")
	ForeignLink   = say("That is someone else's sign-in link. Don't approve it: it would connect them to your account.")
	IssuerRefused = say1[Text]("The sign-in service refused{detail}.")
	IssuerSays    = say("The sign-in service says:")
	SignInFault   = say("I couldn't finish that sign-in because of a fault on my side. Send /connect for a new link.")
)

// What to do then.
var (
	HereIsNewLink   = say("Here is a new link.")
	IfRepeated      = say1[string]("If that repeats, ask the admin to run “bot doctor {name}”.")
	AdminMustChange = say1[string]("The admin has to change a setting, and “bot doctor {name}” says which. " +
		"Then send /connect {name}.")
	SendNewestOnly = say("Send only the newest.")
	UseNewestLink  = say("Please use the newest link that I sent.")
	SeeStatus      = say("/status shows where you stand.")
	CopyAllOfIt    = say("Copy all of it and paste it again.")
	CheckCode      = say("Check it and send it again.")
	OpenThatLink   = say("Open that link, approve, and then send me what the last page gives you.")
	GetOwnLink     = say("Send /connect for a link of your own.")
	ConnectAgain   = say1[string]("Send /connect {name} to try again.")
)

// After a sign-in.
var (
	Connected   = say3[string, Text, int]("Connected to {server}{account}. {tools|# tool|# tools}: try /tools.")
	NotVerified = say1[string]("You signed in, but I couldn't confirm the connection to {server}. " +
		"/status checks again.")
	RequestNotRun = say("I haven't run your request, so send it again afterwards.")
	CanStillRead  = say("You can still read: try /tools.")
	Unlocked      = say("That is the same account as before, so your history and schedules are unlocked.")
	EndsSoon      = say3[string, time.Time, string]("Your {server} sign-in runs out on {time}. " +
		"Send /connect {name} before then to stay connected.")
	EndedUnused = say2[string, string]("I signed you out of {server}, since you haven't used it for a month. " +
		"Send /connect {name} when you want it again.")
	Ended = say2[string, string]("Your {server} sign-in has ended. Send /connect {name} to sign in again.")
)

// The lines of /status.
var (
	StatusLine          = say2[string, Text]("• {server}: {status}")
	StatusNotConnected  = say("not connected.")
	StatusOpen          = say("connected; it has no sign-in.")
	StatusOpenFailing   = say1[string]("connected, but it isn't answering me properly. /tools {name} says why.")
	StatusUnverified    = say1[string]("signed in, but not yet verified. /tools {name} says why.")
	StatusEnded         = say1[string]("your sign-in has ended. Send /connect {name}")
	StatusConnected     = say2[Text, Text]("connected{account}{until}.")
	StatusNotAnswering  = say2[Text, Text]("not answering now; last connected{account}{until}.")
	StatusUntil         = say1[time.Time](", until {time}")
	StatusNewerWaits    = say("I still can't verify your newer sign-in.")
	StatusUnknownClient = say1[string]("If the page says that it doesn't know this app, ask the admin to run: " +
		"bot servers reset {name}")
)

// Signing out.
var (
	NothingConnected = say("You aren't connected to anything.")
	Disconnected     = say1[string]("Disconnected from {server}.")
	Revoked          = say1[string]("Disconnected from {server}: my access is revoked and your tokens are deleted.")
	RevokeYourself   = say2[string, Text]("Disconnected from {server}, and your tokens are deleted. " +
		"Only you can revoke my access there: do that in {place}.")
	RevokeUnconfirmed = say2[string, Text]("Disconnected from {server}, and your tokens are deleted. " +
		"It didn't confirm that my access is revoked, so do that in {place}.")
	AccountSettings   = say1[string]("your {server} account settings")
	WorkspaceSettings = say1[string]("your {server} workspace settings")
	ForgetHeading     = say("✋ *Forget you?*")
	ForgetWould       = say("I would sign you out everywhere, and delete your history, schedules and settings. " +
		"This can't be undone.")
	ForgetDeclined = say("All right, I deleted nothing.")
	Forgotten      = say("I have deleted your history, schedules and settings.")
	AuditStays     = say1[int]("What stays is your permission to write to me and, for up to {days|# day|# days}, " +
		"the admin's record of any changes that you made, and of the sign-ins beside them: " +
		"your number or address, the time, the account, the tool and the outcome, but not the content.")
	KeyNoteStays = say("So does a sealed note by which I would notice a new owner of your number.")
	UsageStays   = say("How much you have used the assistant today stays counted until midnight UTC.")
)
