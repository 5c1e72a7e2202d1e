package dashboard

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"valet/conversation/interpret"
	"valet/storage"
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

// spaced words a code such as "needs_resolution".
func spaced(code string) string { return strings.ReplaceAll(code, "_", " ") }

// legible returns a name, or "" if nothing of it would show.
func legible(name string) string {
	const blankBraille = '\u2800'
	shows := func(c rune) bool {
		return unicode.In(c, unicode.L, unicode.N, unicode.P, unicode.S) &&
			!unicode.Is(unicode.Other_Default_Ignorable_Code_Point, c) && c != blankBraille
	}
	if strings.ContainsFunc(name, shows) {
		return name
	}
	return ""
}

// failures are the audit's outcomes that count as an Error.
var failures = []string{storage.OutcomeError, interpret.Failed.String(), interpret.Unknown.String()}

// Failed reports whether a call with this audit outcome counts as an Error.
func Failed(outcome string) bool { return slices.Contains(failures, outcome) }

func toneOf(outcome string) tone {
	switch {
	case Failed(outcome):
		return bad
	case outcome == interpret.Applied.String():
		return good
	case outcome == interpret.Returned.String(), outcome == storage.OutcomeDone:
		return neutral
	default:
		return warn
	}
}
