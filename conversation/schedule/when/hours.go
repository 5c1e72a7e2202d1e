package when

import (
	"fmt"
	"slices"
	"time"

	"valet/conversation/phrase"
	"valet/internal/locale"
)

// Hours limits something to a part of each day, to some days, or both. The zero value is no limit.
type Hours struct {
	// From and Until are minutes after midnight. They are equal for the whole day, and Until is less over night.
	From  int            `json:"from,omitempty"`
	Until int            `json:"until,omitempty"`
	Days  []time.Weekday `json:"days,omitempty"` // On which the hours begin. None is every day.
}

// CutHours reads hours such as "9-17" or "weekdays 9am to 5pm" at the start of a text, and returns the rest as it
// was typed. If there are none, the Hours are zero. The error is a phrase.Refusal.
func CutHours(text string, language locale.Language) (h Hours, rest string, err error) {
	p := parse(text, language, func(p *parser) {
		dated := p.try(p.weekly)
		if p.try(p.hours) && !dated {
			p.try(p.weekly)
		}
		p.refuseDescription()
	})
	if p.mistake != nil {
		return Hours{}, "", p.mistake
	}
	p.limit.Days = p.rule.Days
	return p.limit, p.restOfWatch(), nil
}

// hours takes an hour that could be am or pm as a working day would have it: "9-5" ends in the afternoon.
func (p *parser) hours() bool {
	p.skip(comma)
	led := p.take(p.words.From)
	first, found := readClock(p.reader, true)
	if !found || !p.take(p.words.To) && (!led || !p.take(p.words.And)) {
		return false
	}
	last, found := readClock(p.reader, true)
	if !found {
		return false
	}
	if last.hour == 24 && last.rest == 0 {
		last.hour = 0
	}
	starts, startErr := first.readings(anyPart)
	ends, endErr := last.readings(anyPart)
	if startErr != nil || endErr != nil {
		p.fail(phrase.NoSuchHours)
		return true
	}
	from := starts[0]
	if pm := starts[len(starts)-1]; first.hour%12 < 6 && last.hour <= 12 && pm < ends[len(ends)-1] {
		from = pm // "1-5"
	}
	if len(ends) == 1 && last.part == anyPart && last.hour < 12 && from < 12*time.Hour && ends[0] < from {
		ends = append(ends, ends[0]+12*time.Hour) // "9:00-5:30"
	}
	until := ends[max(0, slices.IndexFunc(ends, func(end time.Duration) bool { return end > from }))]
	p.limit.From, p.limit.Until = int(from.Minutes()), int(until.Minutes())
	return true
}

// IsZero reports whether h limits nothing.
func (h Hours) IsZero() bool { return h.From == h.Until && len(h.Days) == 0 }

// Next returns t if it is within the hours, their last minute included, and otherwise when they next begin.
func (h Hours) Next(t time.Time, zone *time.Location) time.Time {
	length := time.Duration((h.Until-h.From+minutesPerDay)%minutesPerDay) * time.Minute
	if length == 0 {
		length = 24*time.Hour - time.Minute
	}
	for ahead := -1; ahead <= 7; ahead++ {
		begin := midnight(t.In(zone)).AddDate(0, 0, ahead).Add(time.Duration(h.From) * time.Minute)
		over := instant(begin.Add(length+time.Minute), zone)
		if len(h.Days) > 0 && !slices.Contains(h.Days, begin.Weekday()) || !t.Before(over) {
			continue
		}
		if start := instant(begin, zone); t.Before(start) {
			return start
		}
		break
	}
	return t
}

// Words is the hours as a user reads them. CutHours reads them back.
func (h Hours) Words() (text phrase.Text) {
	if h.From != h.Until {
		text = phrase.BetweenHours(clockOf(h.From), clockOf(h.Until))
	}
	if slices.Equal(h.Days, weekdays()) {
		return text.Then(phrase.OnWeekdays)
	} else if len(h.Days) > 0 {
		return text.Then(phrase.OnDays(phrase.And(h.Days)))
	}
	return text
}

func clockOf(minutes int) string { return fmt.Sprintf("%02d:%02d", minutes/60, minutes%60) }
