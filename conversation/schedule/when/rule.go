// Package when reads when people want something done, and finds the next such time in their zone.
package when

import (
	"slices"
	"time"

	"github.com/robfig/cron/v3"

	"valet/conversation/phrase"
)

const (
	minutesPerDay = 24 * 60
	lastDate      = 31 // Like any date that a month lacks, it stands for that month's last day.
)

// Rule says when something repeats: at an interval, or at times of day.
type Rule struct {
	Minutes int            `json:"minutes,omitempty"` // The interval.
	At      []int          `json:"at,omitempty"`      // Minutes after midnight, in order.
	Days    []time.Weekday `json:"days,omitempty"`    // From Monday on. None is every day.
	Date    int            `json:"date,omitempty"`    // The day of the month.
}

func weekdays() []time.Weekday {
	return []time.Weekday{time.Monday, time.Tuesday, time.Wednesday, time.Thursday, time.Friday}
}

// Words is the rule as a user reads it. Parse reads it back.
func (r Rule) Words() phrase.Text {
	var clocks []string
	for _, at := range r.At {
		clocks = append(clocks, clockOf(at))
	}
	switch times := phrase.And(clocks); {
	case r.Minutes%60 != 0:
		return phrase.EveryMinutes(r.Minutes)
	case r.Minutes > 0:
		return phrase.EveryHours(r.Minutes / 60)
	case r.Date == lastDate:
		return phrase.EveryMonthEnd(times)
	case r.Date > 0:
		return phrase.EveryMonth(phrase.Ordinal(r.Date), times)
	case slices.Equal(r.Days, weekdays()):
		return phrase.EveryWeekday(times)
	case len(r.Days) > 0:
		return phrase.EveryWeek(phrase.And(r.Days), times)
	default:
		return phrase.EveryDay(times)
	}
}

// Next is the first run that is later than after, or the zero time for the zero Rule. A time of day
// that the clocks skip runs as the gap ends, and one that they repeat runs the first time only.
func (r Rule) Next(after time.Time, zone *time.Location) time.Time {
	times := r.At
	if r.Minutes > 0 {
		if r.Minutes <= 60 || minutesPerDay%r.Minutes != 0 {
			return r.nextElapsed(after.In(zone))
		}
		for at := 0; at < minutesPerDay; at += r.Minutes {
			times = append(times, at)
		}
	}
	// cron misses skipped times and doubles repeated ones, so it finds only the days, on a clock that never changes.
	days, today := r.days(), midnight(after.In(zone))
	for day := days.Next(today.Add(-time.Second)); len(times) > 0 && !day.IsZero(); day = days.Next(day) {
		for _, at := range times {
			if run := instant(day.Add(time.Duration(at)*time.Minute), zone); r.onDate(day) && run.After(after) {
				return run
			}
		}
	}
	return time.Time{}
}

// nextElapsed counts real time, from a full hour of the zone.
func (r Rule) nextElapsed(after time.Time) time.Time {
	interval, shift := time.Duration(r.Minutes)*time.Minute, offset(after)%time.Hour
	return after.Add(shift).Truncate(interval).Add(interval - shift)
}

func (r Rule) days() *cron.SpecSchedule {
	const all = 1<<63 - 1
	spec := &cron.SpecSchedule{Second: 1, Minute: 1, Hour: 1, Dom: all, Month: all, Location: time.UTC}
	// Without the top bit, cron takes a day that fits either the date or the weekday.
	spec.Dow = 1 << 63
	if len(r.Days) == 0 {
		spec.Dow |= all
	}
	for _, day := range r.Days {
		spec.Dow |= 1 << day
	}
	return spec
}

func (r Rule) onDate(day time.Time) bool {
	return r.Date == 0 || day.Day() == min(r.Date, dayOf(day.Year(), int(day.Month())+1, 0).Day())
}

// instant is when zone's clocks first show wall, or jump past it.
func instant(wall time.Time, zone *time.Location) time.Time {
	before, later := offset(wall.Add(-24*time.Hour).In(zone)), offset(wall.Add(24*time.Hour).In(zone))
	for _, assumed := range []time.Duration{before, later} {
		if t := wall.Add(-assumed).In(zone); offset(t) == assumed {
			return t
		}
	}
	gapEnd, _ := wall.Add(-before).In(zone).ZoneBounds()
	return gapEnd
}

func offset(t time.Time) time.Duration {
	_, seconds := t.Zone()
	return time.Duration(seconds) * time.Second
}
