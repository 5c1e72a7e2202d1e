package interpret

import (
	"valet/internal/config"
	"valet/mcpclient"
)

// Outcome still lives in mcpclient, until its users have moved here.
type Outcome = mcpclient.Outcome

// Result is what a server answered, and what became of the call by that answer.
type Result struct {
	mcpclient.Result
	Outcome Outcome
	Status  string // The status as the server spelled it.
}

// Judge reads the outcome of a call.
func Judge(answer *mcpclient.Result, _ config.Status, _ bool) *Result {
	return &Result{*answer, answer.Outcome, answer.Status}
}

// The outcomes.
const (
	Returned        = mcpclient.Returned
	Failed          = mcpclient.Failed
	Applied         = mcpclient.Applied
	Proposed        = mcpclient.Proposed
	NoWrite         = mcpclient.NoWrite
	Excluded        = mcpclient.Excluded
	Unchanged       = mcpclient.Unchanged
	UnknownStatus   = mcpclient.UnknownStatus
	Mixed           = mcpclient.Mixed
	Unknown         = mcpclient.Unknown
	NeedsResolution = mcpclient.NeedsResolution
)
