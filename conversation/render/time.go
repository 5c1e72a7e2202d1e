package render

import (
	"iter"
	"regexp"
	"strconv"
	"strings"
	"time"

	"valet/channel"
	"valet/conversation/phrase"
	"valet/internal/locale"
)

// Viewer is whom a result is laid out for. The zero value reads English, in an unknown time zone.
type Viewer struct {
	Language locale.Language
	// Zone returns nil if their time zone is unknown. It is called only when there is a time to show,
	// since it may have to load their profile.
	Zone func() *time.Location
}

func (v Viewer) location() *time.Location {
	if v.Zone == nil {
		return nil
	}
	return v.Zone()
}

var (
	zonedLayouts = []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04Z07:00",
		"2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05Z07", "2006-01-02 15:04:05 -0700"}
	mailLayouts = []string{"Mon, 2 Jan 2006 15:04:05 -0700", "Mon, 2 Jan 2006 15:04:05 -0700 (MST)",
		"Mon, 2 Jan 2006 15:04:05 GMT"}

	timeInProse = regexp.MustCompile(`(^|[ (])\d{4}-\d\d-\d\dT\d\d:\d\d[\d:.]*(Z|[+-]\d\d:?\d\d)\b`)

	timeLabel = regexp.MustCompile(`(?i)timestamp$|^(ts|created|updated|date)$|^(due|start|end) (date|time)$|` +
		`^date (created|updated)$|\b(created|updated|modified|edited|deleted|expires|sent|received) (at|time)$`)
)

// brief words a date, or a time to the minute, and leaves any other text alone.
func (v Viewer) brief(words string) string {
	if shown, ok := v.time("", words, false); ok {
		return shown
	}
	if len(words) == len(time.DateOnly) {
		if day, err := time.Parse(time.DateOnly, words); err == nil {
			return phrase.Date(day).In(v.Language)
		}
	}
	return words
}

// inProse rewrites the times that stand as words of their own in a text, if the user's zone is known.
func (v Viewer) inProse(words string) string {
	if v.Zone == nil || !strings.Contains(words, ":") || !strings.Contains(words, "T") {
		return words
	}
	return timeInProse.ReplaceAllStringFunc(words, func(found string) string {
		stamp := strings.TrimLeft(found, " (")
		if shown, ok := v.time("", stamp, true); ok && v.Zone() != nil {
			return found[:len(found)-len(stamp)] + shown
		}
		return found
	})
}

// inLines is inProse for all but the links and code in some lines.
func (v Viewer) inLines(lines iter.Seq[line]) iter.Seq[line] {
	return func(yield func(line) bool) {
		for l := range lines {
			for i, span := range l.text {
				if span.Style != channel.Link && span.Style != channel.Code && span.Style != channel.Block {
					l.text[i].Text = v.inProse(span.Text)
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
func (v Viewer) time(label, words string, seconds bool) (shown string, ok bool) {
	t, zoned, ok := parseTime(label, words)
	if !ok {
		return "", false
	}
	offset := ""
	if zoned {
		if location := v.location(); location != nil {
			t = t.In(location)
		} else {
			offset = strings.TrimSuffix(" UTC"+t.Format("-07:00"), "+00:00")
		}
	}
	clock := "15:04"
	if seconds && t.Second() != 0 {
		clock = time.TimeOnly
	}
	return phrase.WithClock(phrase.Date(t), t.Format(clock)+offset).In(v.Language), true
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
