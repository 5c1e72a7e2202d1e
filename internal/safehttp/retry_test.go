package safehttp

import (
	"net/http"
	"testing"
	"time"
)

func TestRetryAfter(t *testing.T) {
	now := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	for value, want := range map[string]time.Duration{
		"0": 0, "120": 2 * time.Minute, "1.5": 1500 * time.Millisecond, "-3": 0,
		now.Add(time.Hour).Format(http.TimeFormat):  time.Hour,
		now.Add(-time.Hour).Format(http.TimeFormat): 0,
	} {
		if got, asked := RetryAfter(http.Header{"Retry-After": {value}}, now); got != want || !asked {
			t.Errorf("%q gave %v, %v; want %v", value, got, asked, want)
		}
	}
	for _, value := range []string{"", "soon"} {
		if _, asked := RetryAfter(http.Header{"Retry-After": {value}}, now); asked {
			t.Errorf("%q asks for a wait", value)
		}
	}
}
