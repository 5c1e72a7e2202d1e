package mcpclient

import "time"

// What one answer may cost. docs/mcp.md lists these.
const (
	// A 10 MB result often comes twice, as structured content and again as escaped text.
	maxAnswerBytes = 32 << 20
	maxPages       = 1000
	maxDetailRunes = 300
	maxStoredBytes = 128 << 10 // Of a handshake, with its instructions and cookies.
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
	readHeadStart   = 50 * time.Millisecond // Of the listening stream over a call, unless it opens sooner.
	writeHeadStart  = time.Second / 2
	noticeTimeout   = 2 * time.Second // For a message whose answer nobody needs.
)

// How long things are kept.
const (
	maxSessionlessAge  = 24 * time.Hour     // Of a stored handshake that its server has no way to end.
	legacyLife         = 7 * 24 * time.Hour // A server may have learned a newer protocol by then.
	doubtfulLegacyLife = time.Hour          // If asking for the newer one met what may have been an outage.
	storeInterval      = time.Minute
	maxCatalogAge      = 5 * time.Minute
	maxIdleTime        = 15 * time.Minute
	maxSessions        = 10_000
	listenerIdle       = 30 * time.Second
	// A session has one stream, and another replica may need it for the user's next message.
	sharedListenerIdle = time.Second
)
