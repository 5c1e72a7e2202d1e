package when

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"valet/conversation/phrase"
)

// date is a day of the calendar as it was typed. What was left out is zero.
type date struct{ year, month, day int }

// span is one or more whole days. Each is a midnight in UTC, whose clock never changes.
type span struct{ first, last time.Time }

func oneDay(day time.Time) *span { return &span{day, day} }

// midnight is the day that t's clock shows.
func midnight(t time.Time) time.Time { return dayOf(t.Year(), int(t.Month()), t.Day()) }

func dayOf(year, month, day int) time.Time {
	return time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
}

func (p *momentParser) readDate() bool {
	if !p.hasDate() && p.sees(p.words.In) && p.try(p.readDistance) {
		return true // "En" is "in" before it is "on".
	}
	p.skip(comma, p.words.On, p.words.By)
	switch {
	case p.day == nil && p.try(p.readWeekday): // First, since "mar" is Tuesday before it is March.
		return true
	case p.try(p.readRestOfDate):
		return true
	case p.span != nil || p.dates != nil:
		return false
	case p.day != nil:
		p.take(p.words.Of)
	case p.try(p.readDistance):
		return true
	}
	p.take(p.words.The)
	return p.try(p.readNumericDate) || p.try(p.readNamedDate) || p.try(p.readSpan)
}

// readRestOfDate joins "the 20th" and "next month", in either order.
func (p *momentParser) readRestOfDate() bool {
	both := *p
	p.take(p.words.Of)
	p.take(p.words.The)
	if p.span == nil && p.dates != nil {
		both.readSpan()
	} else if p.span != nil && p.dates == nil {
		both.readNamedDate()
	}
	s := both.span
	if s == nil || len(both.dates) != 1 || both.dates[0].month != 0 || p.span != nil && p.dates != nil ||
		s.first.Day() != 1 || !s.last.Equal(s.first.AddDate(0, 1, -1)) {
		return false
	}
	p.said = both.said
	return true
}

// readWeekday reads "Friday", "next Friday" or "vendredi prochain".
func (p *momentParser) readWeekday() bool {
	p.take(p.words.The)
	step, stepped := p.readStep(p.words.Last, p.words.This, p.words.Next)
	if !p.whole && !stepped && (p.seesOrdinary() || p.atEnd && p.sees(p.words.Ordinary)) {
		return false // "Appeler Sam à 9h".
	}
	day, found := p.weekday()
	if !found {
		return false
	}
	p.day, p.step = &day, step
	p.try(func() bool {
		after, found := p.readStep(p.words.LastAfter, nil, p.words.NextAfter)
		if found = found && !p.sees(p.words.Week); found {
			p.step = after
		}
		return found
	})
	return true
}

// readStep returns -1, 0 or 1.
func (p *momentParser) readStep(last, this, next phrase.Words) (step int, found bool) {
	if i := p.which(last, this, next); i >= 0 {
		return i - 1, true
	}
	return 0, false
}

// readSpan reads "tomorrow", "tonight", "next week" or "end of the month".
func (p *momentParser) readSpan() bool {
	today := midnight(p.Now)
	if ahead, found := p.takeNumbered(p.words.Days); found {
		p.span = oneDay(today.AddDate(0, 0, ahead))
		return true
	}
	if p.take(p.words.Tonight) {
		p.span, p.part = oneDay(today), night
		return true
	}
	start := p.take(p.words.StartOf)
	end := !p.sees(p.words.Weekend) && p.take(p.words.EndOf)
	p.take(p.words.The)
	step, stepped := p.readStep(p.words.Last, p.words.This, p.words.Next)
	const weekend, week, month, year = 0, 1, 2, 3
	unit := p.which(p.words.Weekend, p.words.Week, p.words.Month, p.words.Year)
	if unit >= 0 && !stepped {
		step, stepped = p.readStep(p.words.LastAfter, nil, p.words.NextAfter)
	}
	monday := today.AddDate(0, 0, 7*step-sinceMonday(today.Weekday()))
	var s span
	switch {
	case unit == weekend:
		s = span{monday.AddDate(0, 0, 5), monday.AddDate(0, 0, 6)}
	case !stepped && !start && !end:
		return false
	case unit == week:
		s = span{monday, monday.AddDate(0, 0, 6)}
	case unit == month:
		first := dayOf(today.Year(), int(today.Month())+step, 1)
		s = span{first, first.AddDate(0, 1, -1)}
	case unit == year:
		s = span{dayOf(today.Year()+step, 1, 1), dayOf(today.Year()+step, 12, 31)}
	default:
		part := readDayPart(p.reader)
		if part == anyPart || step > 0 {
			return false
		}
		s, p.part = *oneDay(today.AddDate(0, 0, step)), part
	}
	if p.span = &s; start {
		s.last = s.first
	} else if end {
		s.first = s.last
	}
	return true
}

func sinceMonday(day time.Weekday) int { return (int(day) + 6) % 7 }

// readNumericDate reads "2031-03-04", "4/3/2031", "4.3.31" or "4/3". With its year last, either may be the month.
func (p *momentParser) readNumericDate() bool {
	parts := strings.Split(p.peek(), ".")
	p.at++
	if len(parts) == 2 && len(parts[1]) == 2 && !p.DayOnly && !p.mayBeDottedDate(parts[0], parts[1]) {
		return false // A time.
	}
	separator := p.peek()
	for len(parts) < 3 && (separator == "/" || separator == "-") && p.try(func() bool {
		return p.take(phrase.Words{separator}) && isNumber(p.peek(), 1, 4)
	}) {
		parts = append(parts, p.peek())
		p.at++
	}
	// "2031 03 04"
	for spaced := len(parts) == 1 && p.whole; spaced && len(parts) < 3 && isNumber(p.peek(), 1, 4); p.at++ {
		parts, separator = append(parts, p.peek()), "-"
	}
	var n [3]int
	for i, part := range parts {
		if i >= len(n) || !isNumber(part, 1, 4) {
			return false
		}
		n[i], _ = strconv.Atoi(part)
	}
	switch {
	case len(parts) < 2 || len(parts) == 2 && separator == "-" && !p.DayOnly && len(parts[0]) != 4:
		return false // "9-17" is hours.
	case len(parts[0]) == 4 && n[1] > 0 && (len(parts) == 2 || n[2] > 0):
		p.dates = []date{{n[0], n[1], n[2]}}
	case n[0] == 0 || n[1] == 0 || len(parts) == 3 && len(parts[2])%2 != 0:
		return false
	default:
		if len(parts) == 3 && len(parts[2]) == 2 {
			short, _ := time.Parse("06", parts[2])
			n[2] = short.Year()
		}
		p.dates = slices.Compact([]date{{n[2], n[1], n[0]}, {n[2], n[0], n[1]}})
		if p.words.DayFirst && n[1] <= 12 {
			p.dates = p.dates[:1]
		}
	}
	return true
}

// dotted reports whether the language writes "5." for the fifth, and thus "15.10." for a date.
func (r *reader) dotted() bool { return slices.Contains(r.words.Ordinal, ".") }

// mayBeDottedDate looks at what is around the "15.10" that was just read. If nothing decides, it sets orClock.
func (p *momentParser) mayBeDottedDate(day, month string) bool {
	if !p.dotted() || !isNumber(day, 1, 2) || month < "01" || month > "12" || p.sees(p.words.HourMark) {
		return false
	}
	if !p.follows(p.words.On, 1) && p.peek() != "." && (len(day) == 1 || day < "24") && strings.Trim(day, "0") != "" {
		p.orClock = strings.Repeat("0", 2-len(day)) + day + ":" + month
	}
	return true
}

func isNumber(word string, fewest, most int) bool {
	return fewest <= len(word) && len(word) <= most && strings.Trim(word, "0123456789") == ""
}

// readNamedDate reads "5 Jan", "January 5th, 2031", "4-Mar-2031", "March 2031" or "the 5th".
func (p *momentParser) readNamedDate() bool {
	var d date
	standsAlone := false // The day needs no month.
	readDay := func() bool {
		if p.try(func() bool { return p.take(p.words.First) && p.seesMonth() }) {
			d.day = 1
			return true
		} else if !isNumber(p.peek(), 1, 2) {
			return false
		}
		// Where a date needs no ordinal, it is known by what comes before it: "el 5", "lunes 5".
		led := p.follows(p.words.BeforeDate, 0) || p.day != nil && len(p.words.BeforeDate) > 0 && !p.ahead(p.isHour)
		article := p.follows(p.words.The, 0) || p.day != nil && p.dotted()
		day, _ := p.number()
		ordinal := p.take(p.words.Ordinal)
		if !ordinal && p.sees(p.words.AM, p.words.PM, p.words.HourMark) || day == 0 {
			return false
		}
		standsAlone = led || ordinal && (p.whole || article || !p.atEnd && p.sees(p.words.At))
		d.day = day
		return true
	}
	after := func(read func() bool) bool {
		return p.try(func() bool {
			p.skip(punctuation)
			p.take(phrase.Words{"-", "/"})
			p.take(p.words.Of)
			return read()
		})
	}
	readMonth := func() bool {
		d.month = 1 + p.which(p.words.Months[:]...)
		return d.month > 0
	}
	if p.try(readDay) {
		if !after(readMonth) && !standsAlone {
			return false
		}
	} else if !readMonth() || !after(func() bool { p.take(p.words.The); return readDay() }) && !p.whole {
		return false
	}
	after(func() bool {
		if year, _ := strconv.Atoi(p.peek()); d.month > 0 && isNumber(p.peek(), 4, 4) && (p.whole || year/100 == 20) {
			d.year = year
			p.at++
		}
		return d.year > 0
	})
	p.dates = []date{d}
	return true
}

func (r *reader) seesMonth() bool {
	return r.ahead(func() bool { r.take(r.words.Of); return r.sees(r.words.Months[:]...) })
}

// isHour reads the number in "lunes 9 de la mañana" or "lundi 9 et demie", but not in "lunes 11 por la mañana".
func (r *reader) isHour() bool {
	r.at++
	return r.sees(r.words.Of, r.words.Plus, r.words.Less, r.words.OClock)
}

// days returns the days that are meant by a date, or by the other words if it is zero. at is the time of day.
func (p *momentParser) days(named date, at time.Duration, zone *time.Location) (*span, error) {
	from, lean := p.Now.In(zone), p.Lean
	if !p.After.IsZero() {
		from, lean = p.After.In(zone), Ahead
	}
	today := midnight(from)
	var candidates []*span
	switch {
	case p.span != nil && named != date{}:
		return p.dated(date{p.span.first.Year(), int(p.span.first.Month()), named.day}, today, lean)
	case p.span != nil && p.day != nil:
		ahead := sinceMonday(*p.day) - sinceMonday(p.span.first.Weekday())
		if day := p.span.first.AddDate(0, 0, (ahead+7)%7); !day.After(p.span.last) {
			return oneDay(day), nil
		}
		return nil, otherWeekday(p.span.first)
	case p.span != nil:
		return p.span, nil
	case named != date{}:
		// "The 31st" comes round as a weekday does. A year on is too far to be meant by a time that has just passed.
		if named.month == 0 && p.day == nil && p.time != nil && lean == Ahead && instant(today.Add(at), zone).Before(from) {
			today = today.AddDate(0, 0, 1)
		}
		return p.dated(named, today, lean)
	case p.day != nil:
		if p.step != 0 {
			today = midnight(p.Now.In(zone)).AddDate(0, 0, p.step)
		}
		day := today.AddDate(0, 0, (int(*p.day)-int(today.Weekday())+7)%7)
		if (p.step < 0 || p.step == 0 && lean == Behind) && day.After(today) {
			day = day.AddDate(0, 0, -7)
		}
		candidates = []*span{oneDay(day), oneDay(day.AddDate(0, 0, 7)), oneDay(day.AddDate(0, 0, -7))}
	default:
		candidates = []*span{oneDay(today), oneDay(today.AddDate(0, 0, 1)), oneDay(today.AddDate(0, 0, -1))}
	}
	switch t := instant(candidates[0].first.Add(at), zone); {
	case p.step != 0 || p.time == nil && p.whole:
	case lean == Ahead && t.Before(from):
		return candidates[1], nil
	case lean == Behind && t.After(from):
		return candidates[2], nil
	}
	return candidates[0], nil
}

// dated gives a date the year or month that it lacks.
func (p *momentParser) dated(d date, today time.Time, lean Lean) (*span, error) {
	const reach = 4 // Years or months to each side: enough to find a 29 February.
	var candidates []*span
	for i := -reach; i <= reach; i++ {
		year, month := cmp.Or(d.year, today.Year()+i), d.month
		if d.month == 0 {
			year, month = today.Year(), int(today.Month())+i
		}
		first := dayOf(year, month, max(d.day, 1))
		if d.day == 0 && d.month <= 12 {
			candidates = append(candidates, &span{first, first.AddDate(0, 1, -1)})
		} else if first.Day() == d.day && d.month <= 12 {
			candidates = append(candidates, oneDay(first))
		}
	}
	if len(candidates) == 0 {
		return nil, impossibleError{phrase.NoSuchDay.Err()}
	}
	if lean == Near && d.month != 0 {
		today = today.AddDate(0, -3, 0)
	}
	if lean == Behind {
		slices.Reverse(candidates)
	}
	best := max(0, slices.IndexFunc(candidates, func(s *span) bool {
		return lean == Behind && !s.first.After(today) || lean != Behind && !s.last.Before(today)
	}))
	// The weekday in "Mon 4 Jan" settles which year is meant.
	for _, s := range []*span{candidates[best], candidates[max(best-1, 0)]} {
		if p.day == nil || *p.day == s.first.Weekday() {
			return s, nil
		}
	}
	return nil, otherWeekday(candidates[best].first)
}

func otherWeekday(day time.Time) error {
	return phrase.OtherWeekday(phrase.Date(day), day.Weekday()).Err()
}
