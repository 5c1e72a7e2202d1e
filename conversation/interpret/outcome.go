package interpret

import "valet/mcpclient"

// These still live in mcpclient, until their users have moved here.
type (
	Result  = mcpclient.Result
	Outcome = mcpclient.Outcome
)

// The outcomes.
const (
	Returned        = mcpclient.Returned
	Failed          = mcpclient.Failed
	Applied         = mcpclient.Applied
	Proposed        = mcpclient.Proposed
	NeedsResolution = mcpclient.NeedsResolution
)
