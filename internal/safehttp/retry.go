package safehttp

import (
	"net/http"
	"time"
)

// RetryAfter returns the wait that a response asks for, in seconds or as a date, and whether it asks for one.
func RetryAfter(header http.Header, now time.Time) (wait time.Duration, asked bool) {
	value := header.Get("Retry-After")
	if wait, err := time.ParseDuration(value + "s"); err == nil {
		return max(wait, 0), true
	}
	if at, err := http.ParseTime(value); err == nil {
		return max(at.Sub(now), 0), true
	}
	return 0, false
}
