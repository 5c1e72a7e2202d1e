package action

import "valet/conversation/interpret"

// Account stays until doctor names interpret's.
type Account = interpret.Account
