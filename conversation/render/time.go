package render

import (
	"iter"
	"regexp"
	"strconv"
	"strings"
	"time"

	"valet/channel"
)

// Zone returns the user's time zone, or nil if that is unknown. It is called only when there is a time to show,
// since it may have to load their profile. A nil Zone is unknown too.
type Zone func() *time.Location

// In returns a Zone that is at hand.
func In(location *time.Location) Zone { return func() *time.Location { return location } }

const (
	dayLayout    = "2 Jan 2006"
	minuteLayout = dayLayout + ", 15:04"
)

var (
	zonedLayouts = []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04Z07:00",
		"2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05Z07", "2006-01-02 15:04:05 -0700"}
	mailLayouts = []string{"Mon, 2 Jan 2006 15:04:05 -0700", "Mon, 2 Jan 2006 15:04:05 -0700 (MST)",
		"Mon, 2 Jan 2006 15:04:05 GMT"}

	timeInProse = regexp.MustCompile(`(^|[ (])\d{4}-\d\d-\d\dT\d\d:\d\d[\d:.]*(Z|[+-]\d\d:?\d\d)\b`)

	timeLabel = regexp.MustCompile(`(?i)timestamp$|^(ts|created|updated|date)$|^(due|start|end) (date|time)$|` +
		`^date (created|updated)$|\b(created|updated|modified|edited|deleted|expires|sent|received) (at|time)$`)
)

// text rewrites a string that is a date and time, and leaves any other alone.
func (z Zone) text(label, words string) string {
	if shown, ok := z.time(label, words, true); ok {
		return shown
	}
	return words
}

// number keeps every digit. Where both the label and the size suggest a Unix time, that reading follows them.
func (z Zone) number(label, digits string) string {
	if shown, ok := z.time(label, digits, true); ok {
		return digits + " (" + shown + ")"
	}
	return digits
}

// brief words a date, or a time to the minute, and leaves any other text alone.
func (z Zone) brief(words string) string {
	if shown, ok := z.time("", words, false); ok {
		return shown
	}
	if len(words) == len(time.DateOnly) {
		if day, err := time.Parse(time.DateOnly, words); err == nil {
			return day.Format(dayLayout)
		}
	}
	return words
}

// inProse rewrites the times that stand as words of their own in a text, if the user's zone is known.
func (z Zone) inProse(words string) string {
	if z == nil || !strings.Contains(words, ":") || !strings.Contains(words, "T") {
		return words
	}
	return timeInProse.ReplaceAllStringFunc(words, func(found string) string {
		stamp := strings.TrimLeft(found, " (")
		if z() == nil {
			return found
		}
		return found[:len(found)-len(stamp)] + z.text("", stamp)
	})
}

// inLines is inProse for all but the links and code in some lines.
func (z Zone) inLines(lines iter.Seq[line]) iter.Seq[line] {
	return func(yield func(line) bool) {
		for l := range lines {
			for i, span := range l.text {
				if span.Style != channel.Link && span.Style != channel.Code && span.Style != channel.Block {
					l.text[i].Text = z.inProse(span.Text)
				}
			}
			if !yield(l) {
				return
			}
		}
	}
}

// time words a moment: in the user's zone or, if that is unknown, with its own offset.
// One that has no offset is not moved.
func (z Zone) time(label, words string, seconds bool) (shown string, ok bool) {
	t, zoned, ok := parseTime(label, words)
	if !ok {
		return "", false
	}
	offset := ""
	if zoned {
		var location *time.Location
		if z != nil {
			location = z()
		}
		if location != nil {
			t = t.In(location)
		} else {
			offset = strings.TrimSuffix(" UTC"+t.Format("-07:00"), "+00:00")
		}
	}
	if seconds && t.Second() != 0 {
		return t.Format(minuteLayout+":05") + offset, true
	}
	return t.Format(minuteLayout) + offset, true
}

func parseTime(label, words string) (t time.Time, zoned, ok bool) {
	const shortest, longest = len("1000000000"), 40
	var layouts []string
	switch {
	case len(words) < shortest || len(words) > longest:
	case words[4] == '-' && words[7] == '-':
		if t, err := time.Parse("2006-01-02T15:04:05", words); err == nil {
			return t, false, true
		}
		layouts = zonedLayouts
	case words[3] == ',':
		layouts = mailLayouts
	case words[0] >= '1' && words[0] <= '3' && timeLabel.MatchString(label):
		value, _ := strconv.ParseFloat(words, 64)
		for _, seconds := range []float64{value, value / 1000} {
			if seconds > 1e9 && seconds < 4e9 {
				return time.Unix(int64(seconds), 0).UTC(), true, true
			}
		}
	}
	for _, layout := range layouts {
		if t, err := time.Parse(layout, words); err == nil {
			return t, true, true
		}
	}
	return time.Time{}, false, false
}
