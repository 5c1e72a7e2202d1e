package mcpclient

import "time"

// What one answer may cost. docs/mcp.md lists these.
const (
	// A 10 MB result often comes twice, as structured content and again as escaped text.
	maxAnswerBytes = 32 << 20
	maxPages       = 1000
	maxDetailRunes = 300
)

// How long and how often we try.
const (
	defaultSilence  = time.Minute
	maxCallTime     = 30 * time.Minute
	maxRetries      = 3
	firstBackoff    = 200 * time.Millisecond
	firstResumeWait = time.Second // Unless the stream names another.
	maxRedirects    = 5
	probeTime       = 5 * time.Second  // For a request that an older server may never answer.
	maxRetryWait    = 10 * time.Second // A longer Retry-After is reported instead of waited for.
	maxCooldown     = 10 * time.Minute
	maxInputRounds  = 10
	maxSlotWait     = 5 * time.Second
	noticeTimeout   = 2 * time.Second // For a message whose answer nobody needs.
)

// How long things are kept.
const (
	maxCatalogAge = 5 * time.Minute
	maxIdleTime   = 15 * time.Minute
	maxSessions   = 10_000
	listenerIdle  = 30 * time.Second
)
