package when

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"valet/conversation/phrase"
)

// dayPart says which of its two meanings an hour has.
type dayPart int

const (
	anyPart dayPart = iota
	morning
	afternoon
	evening
	night
)

func (r *reader) dayPart() dayPart {
	return dayPart(1 + r.takeAny([]phrase.Words{words.Morning, words.Afternoon, words.Evening, words.Night}))
}

// clock is a time of day as it was typed.
type clock struct {
	typed      string
	hour       int
	rest       time.Duration // Past the hour.
	part       dayPart
	hasMinutes bool // As in "8:00" and "8h".
	announced  bool // By "at" or "o'clock".
	malformed  bool
}

// evident reports whether it is more than a number, which could begin a request.
func (c clock) evident() bool { return c.hasMinutes || c.announced || c.part != anyPart }

func (r *reader) clock() (c clock, found bool) {
	c.announced = r.take(words.At...)
	switch {
	case r.take(words.Noon...):
		return clock{hour: 12, part: afternoon}, true
	case r.take(words.Midnight...):
		return clock{hour: 12, part: night}, true
	}
	c.typed = r.peek()
	var hours, minutes, seconds string
	if mark := strings.IndexAny(c.typed, ":.h"); mark > 0 && isDigit(c.typed[0]) {
		hours, c.hasMinutes = c.typed[:mark], true
		minutes, seconds, _ = strings.Cut(c.typed[mark+1:], ":")
	} else {
		hours, minutes = c.typed, "00"
	}
	hour, err := strconv.ParseUint(hours, 10, 20)
	if err != nil {
		return c, false
	}
	r.at++
	minute, minuteErr := strconv.ParseUint(minutes, 10, 8)
	second, secondErr := time.ParseDuration(cmp.Or(seconds, "0") + "s")
	c.hour, c.rest = int(hour), time.Duration(minute)*time.Minute+second
	c.malformed = minuteErr != nil || secondErr != nil || len(minutes) != 2 || minute > 59 || second >= time.Minute
	c.hasMinutes = r.take(words.HourMark...) || c.hasMinutes
	c.announced = r.take(words.OClock...) || c.announced
	switch {
	case r.take(words.AM...):
		c.part = morning
	case r.take(words.PM...):
		c.part = afternoon
	default:
		// A single word, as in "8:00 morning report", begins the request.
		r.try(func() bool {
			start := r.at
			if part := r.dayPart(); r.at > start+1 {
				c.part = part
			}
			return c.part != anyPart
		})
	}
	return c, true
}

// readings returns the times since midnight that it may mean: two for an hour that could be am or pm.
// part is what the words around it say.
func (c clock) readings(part dayPart) ([]time.Duration, error) {
	part, hour := cmp.Or(c.part, part), c.hour
	twelve := 1 <= hour && hour <= 12
	switch {
	case c.malformed || hour > 23 || part == morning && hour > 12:
		return nil, impossibleError{phrase.NoSuchTime(fmt.Sprintf("%.12s", c.typed)).Err()}
	case twelve && (part == afternoon || part == evening || part == night && 6 <= hour && hour < 12):
		hour = hour%12 + 12
	case twelve && part != anyPart:
		hour %= 12
	case twelve && !c.hasMinutes && c.typed[0] != '0':
		early := time.Duration(hour%12) * time.Hour
		return []time.Duration{early, early + 12*time.Hour}, nil
	}
	return []time.Duration{time.Duration(hour)*time.Hour + c.rest}, nil
}

// clock adds a time of day to the rule. With minutes and no am or pm, it is on the 24-hour clock.
func (p *parser) clock() bool {
	p.skip(",")
	c, found := p.reader.clock()
	if !found || len(p.rule.At) > 0 && !c.evident() {
		return false
	}
	readings, err := c.readings(p.part)
	switch p.mistake = cmp.Or(p.mistake, err); len(readings) {
	case 1:
		p.rule.At = append(p.rule.At, int(readings[0].Minutes()))
	case 2:
		p.fail(phrase.MorningOrLater(c.hour))
	}
	return true
}
