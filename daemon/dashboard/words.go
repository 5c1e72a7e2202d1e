package dashboard

import (
	"strconv"
	"time"

	"valet/conversation/action"
	"valet/conversation/interpret"
)

const day = 24 * time.Hour

// relative words a time as "5 min ago" or "in 3 days", rounded down.
func relative(t, now time.Time) string {
	var amount string
	switch gap := t.Sub(now).Abs(); {
	case gap < time.Minute && t.After(now):
		amount = "under a minute"
	case gap < time.Minute:
		return "just now"
	case gap < 2*time.Hour:
		amount = strconv.Itoa(int(gap/time.Minute)) + " min"
	case gap < 2*day:
		amount = strconv.Itoa(int(gap/time.Hour)) + " hours"
	default:
		amount = strconv.Itoa(int(gap/day)) + " days"
	}
	if t.After(now) {
		return "in " + amount
	}
	return amount + " ago"
}

// Failed reports whether a call with this audit outcome counts as an Error.
func Failed(outcome string) bool {
	return outcome == interpret.Failed.String() || outcome == action.OutcomeError || outcome == action.OutcomeUnknown
}

func toneOf(outcome string) tone {
	switch {
	case Failed(outcome):
		return bad
	case outcome == interpret.Applied.String():
		return good
	case outcome == interpret.Returned.String():
		return neutral
	default:
		return warn
	}
}
