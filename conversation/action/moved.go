package action

import "valet/conversation/interpret"

// These stay until their users name interpret's.
type (
	Account   = interpret.Account
	Workspace = interpret.Workspace
)
