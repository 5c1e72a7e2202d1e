package phrase

// What a role, the rule on accounts or a changed tool keeps a user from.
var (
	NotInRole = say1[string]("Your role doesn't allow that in {server}, so I did nothing. " +
		"/tools shows what it does allow, and the admin can change it.")

	AccountNotAllowed = say2[string, string]("Your {server} sign-in is in an account that the admin hasn't allowed " +
		"here: {account}.")
	AccountUnreadable = say1[string]("The admin allows only some {server} accounts, " +
		"and I couldn't tell which yours is.")
	UseAllowedAccount   = say1[string]("Switch to your work account there, then send /connect {name}.")
	UseAllowedWorkspace = say2[string, string]("To switch to {workspace}, which is allowed, send {command}")
	WorkspaceNotAllowed = say1[string]("The admin hasn't allowed the workspace {name} here, so I did nothing.")
	SignInDeleted       = say("I can't keep that sign-in, and have deleted it.")
	StatusRefused       = say1[string]("not in an account that the admin allows. Send /connect {name}")

	AlwaysLapsed = say2[string, string]("{server} has changed {tool} since you said “always”, so I'm asking again.")
	TrustLapsed  = say2[string, string]("{server} has changed {tool} since you said “always”, " +
		"so I'll ask before it gets your data.")
	ToolChanged = say("The server has just changed that tool, so I didn't call it.")
)
