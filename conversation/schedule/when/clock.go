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

// readDayPart reads "morning" or "in the morning".
func readDayPart(r *reader) dayPart {
	if part := readInDayPart(r); part != anyPart {
		return part
	}
	return dayPart(1 + r.which(r.words.Morning, r.words.Afternoon, r.words.Evening, r.words.Night))
}

// readInDayPart leaves a noun alone: in "8:00 morning report" it begins the request, and "mañana" is tomorrow.
func readInDayPart(r *reader) dayPart {
	w := r.words
	return dayPart(1 + r.which(w.InMorning, w.InAfternoon, w.InEvening, w.AtNight))
}

// clock is a time of day as it was typed.
type clock struct {
	typed      string
	hour       int
	rest       time.Duration // Past the hour.
	part       dayPart
	am         bool
	hasMinutes bool // As in "8:00" and "8h".
	announced  bool // By "at", "o'clock" or "half past".
	orTwo      bool // "A las 9 y 17" could be two times.
	malformed  bool
}

// evident reports whether it is more than a number, which could begin a request.
func (c clock) evident() bool { return c.hasMinutes || c.announced || c.part != anyPart }

// readClock reads a time of day. In a range such as "entre 9 y 17", a number that follows is not its minutes.
func readClock(r *reader, inRange bool) (c clock, found bool) {
	start := r.at
	atOne := r.seesAccented(r.words.AtOne)
	c.announced = r.take(r.words.At)
	shortAt := r.at == start+1 && !atOne
	shift := readMinutesBefore(r)
	noon, article, spelt := r.sees(r.words.Noon), r.sees(r.words.One, r.words.Ordinary), !r.seesDigit()
	switch c.typed = r.peek(); {
	case r.take(r.words.Noon):
		c.hour, c.part = 12, afternoon
	case r.take(r.words.Midnight):
		c.hour, c.part = 12, night
	case spelt:
		if c.hour, found = r.number(); !found {
			return c, false
		}
	case !readDigits(r, &c):
		return c, false
	}
	exact := c.hasMinutes
	marked := r.take(r.words.HourMark)
	if exact && r.touches() {
		r.take(r.words.Minutes) // "9h30min"
	} else if !exact && shift == 0 {
		secondHour := r.ahead(func() bool { return readAndHour(r) })
		if !inRange || !secondHour {
			shift = readMinutesAfter(r, marked || spelt && c.part == anyPart)
		}
		c.orTwo = secondHour && shift != 0
	}
	oclock := r.take(r.words.OClock)
	c.hasMinutes, c.announced = exact || marked, c.announced || oclock || shift != 0
	if c.part == anyPart {
		readPartAfter(r, &c)
	}
	// A word alone is no hour, nor is the article in "à une réunion".
	if spelt && c.part == anyPart && !marked && !oclock && shift == 0 && (!c.announced || article && shortAt) {
		return c, false
	}
	if c.move(shift, noon); c.part == anyPart && r.take(r.words.AtNoon) {
		if c.part = afternoon; 6 < c.hour && c.hour < 12 {
			c.part = morning
		}
	}
	return c, true
}

// readAndHour reads the "y 17" that may be either minutes or another hour.
func readAndHour(r *reader) bool {
	if !r.take(r.words.Plus) || !r.seesDigit() {
		return false
	}
	n, found := r.number()
	return found && n <= 24
}

// readDigits reads "8", "8:30", "8.30", "8h30" or, where it is plainly a time, "830pm" and "at 1730".
func readDigits(r *reader, c *clock) bool {
	hours, minutes, seconds := c.typed, "00", ""
	if mark := strings.IndexAny(c.typed, ":.h"); mark > 0 {
		hours, c.hasMinutes = c.typed[:mark], true
		minutes, seconds, _ = strings.Cut(c.typed[mark+1:], ":")
	}
	if isNumber(hours, 3, 4) && !c.hasMinutes && r.ahead(func() bool {
		r.at++
		return r.sees(r.words.PM) || r.sees(r.words.AM) && r.touches() || c.announced && len(hours) == 4 && (hours[3] == '0' || hours[3] == '5')
	}) {
		hours, minutes, c.hasMinutes = hours[:len(hours)-2], hours[len(hours)-2:], true
	}
	hour, err := strconv.ParseUint(hours, 10, 20)
	if err != nil {
		return false
	}
	r.at++
	minute, minuteErr := strconv.ParseUint(minutes, 10, 8)
	second, secondErr := time.ParseDuration(cmp.Or(seconds, "0") + "s")
	c.hour, c.rest = int(hour), time.Duration(minute)*time.Minute+second
	c.malformed = minuteErr != nil || secondErr != nil || len(minutes) != 2 || minute > 59 || second >= time.Minute
	return true
}

// readPartAfter reads "pm" or "in the evening".
func readPartAfter(r *reader, c *clock) {
	ordinary := r.sees(r.words.Ordinary) && !r.touches() // "Um 3 am Bahnhof".
	switch c.part = readInDayPart(r); {
	case c.part != anyPart:
	case r.try(func() bool { return r.take(r.words.AM) && (!ordinary || r.ahead(r.ended)) }):
		c.part, c.am = morning, true
	case r.take(r.words.PM):
		c.part = afternoon
	case r.touches() && r.take(r.words.ShortAM):
		c.part, c.am = morning, true
	case r.touches() && r.take(r.words.ShortPM):
		c.part = afternoon
	}
}

// readRange gives the start of "8-9pm" the part of the day that only its end names.
func readRange(r *reader, c *clock) bool {
	minutes := c.announced && !c.hasMinutes && c.hour%5 == 0 && !r.sees(dash) // "At 10 to 5pm".
	if c.part != anyPart || c.hour > 12 || minutes || !r.take(r.words.To) {
		return false
	}
	end, found := readClock(r, true)
	if !found || end.part == anyPart || end.hour > 12 {
		return false
	}
	switch c.part, c.am = end.part, end.am; {
	case c.hour%12 <= end.hour%12:
	case end.part == afternoon:
		c.part, c.am = morning, true
	default:
		c.part = evening
	}
	return true
}

// move adds minutes. Those before an hour belong to the hour before, which decides between am and pm.
func (c *clock) move(by time.Duration, noon bool) {
	if c.rest += by; c.rest >= 0 {
		return
	}
	c.rest += time.Hour
	switch c.hour--; {
	case noon:
		c.part = morning
	case c.hour == 0:
		c.hour = 12
	case c.hour < 0:
		c.hour = 23
	}
}

// readMinutesBefore reads "quarter past", "10 vor", "halb" or "5 vor halb", which come before their hour.
func readMinutesBefore(r *reader) (shift time.Duration) {
	r.try(func() bool {
		n, found := readMinutes(r)
		if !found || n%(5*time.Minute) != 0 || n > 30*time.Minute {
			return false
		}
		if r.take(r.words.Minutes); r.take(r.words.Past) {
			shift = n
		} else if r.take(r.words.Before) {
			shift = -n
		}
		return shift != 0
	})
	if r.take(r.words.HalfTo) {
		shift -= 30 * time.Minute
	} else if r.take(r.words.QuarterTo) {
		shift -= 15 * time.Minute
	}
	return shift
}

// readMinutesAfter reads "y media", "moins le quart" or, if they may be bare, the minutes in "9 Uhr 30".
func readMinutesAfter(r *reader, bare bool) (shift time.Duration) {
	r.try(func() bool {
		less := r.take(r.words.Less)
		joined := less || r.take(r.words.Plus)
		spelt, twoDigits, w := !r.seesDigit(), isNumber(r.peek(), 2, 2), r.words
		n, found := readMinutes(r)
		likely := joined && (!spelt || n >= 5*time.Minute) || bare && (twoDigits || spelt && n >= 15*time.Minute) ||
			twoDigits && r.sees(w.AM, w.PM) && !r.sees(w.Ordinary) // "8 30 pm"
		if !found || !likely || r.seesMonth() || r.peek() == "/" ||
			r.sees(w.HourMark, w.Hours, w.Seconds, w.Day, w.Week) || r.sees(w.Ordinal) && !r.ahead(r.ended) {
			return false // The number begins something else.
		}
		if r.take(w.Minutes); less {
			n = -n
		}
		shift = n
		return true
	})
	return shift
}

func readMinutes(r *reader) (time.Duration, bool) {
	if i := r.which(r.words.Quarter, r.words.Half); i >= 0 {
		return time.Duration(i+1) * 15 * time.Minute, true
	}
	n, found := r.number()
	return time.Duration(n) * time.Minute, found && n < 60
}

// readings returns the times since midnight that it may mean: two for an hour that could be am or pm.
// part is what the words around it say.
func (c clock) readings(part dayPart) ([]time.Duration, error) {
	part, hour := cmp.Or(c.part, part), c.hour
	twelve := 1 <= hour && hour <= 12
	switch {
	case c.malformed || hour > 23 || part == morning && hour > 12:
		return nil, impossibleError{phrase.NoSuchTime(fmt.Sprintf("%.12s", c.typed)).Err()}
	case twelve && part == anyPart && !c.hasMinutes && c.typed[0] != '0',
		hour == 12 && part == morning && !c.am: // "Las 12 de la mañana" is noon to most.
		early := time.Duration(hour%12)*time.Hour + c.rest
		return []time.Duration{early, early + 12*time.Hour}, nil
	case twelve && (part == afternoon || hour < 12 && (part == evening || part == night && hour >= 6)):
		hour = hour%12 + 12
	case twelve && part != anyPart:
		hour %= 12
	}
	return []time.Duration{time.Duration(hour)*time.Hour + c.rest}, nil
}

// clock adds a time of day to the rule. With minutes and no am or pm, it is on the 24-hour clock.
func (p *parser) clock() bool {
	p.skip(comma)
	c, found := readClock(p.reader, false)
	if !found || len(p.rule.At) > 0 && !c.evident() {
		return false
	}
	readings, err := c.readings(p.part)
	switch p.mistake = cmp.Or(p.mistake, err); {
	// To ask "morning or later?" about "las 12 de la mañana" would offer the same words again.
	case c.orTwo || len(readings) == 2 && (c.rest != 0 || cmp.Or(c.part, p.part) == morning):
		p.fail(phrase.TimeMissing)
	case len(readings) == 1:
		p.rule.At = append(p.rule.At, int(readings[0].Minutes()))
		if cmp.Or(c.part, p.part) >= evening && readings[0] < 6*time.Hour {
			p.late++
		}
	case len(readings) == 2:
		p.fail(phrase.MorningOrLater(c.hour))
	}
	return true
}
