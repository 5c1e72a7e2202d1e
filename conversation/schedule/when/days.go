package when

import (
	"slices"
	"time"

	"valet/conversation/phrase"
)

// monthly reads "month on the 1st" or "last day of the month".
func (p *parser) monthly() bool {
	if p.try(func() bool { p.skip(p.words.At, p.words.On, p.words.The); return p.take(p.words.EndOf) && p.ofMonth() }) {
		p.rule.Date = lastDate
		return true
	}
	led := p.take(p.words.Monthly)
	p.skip(comma, p.words.On, p.words.The, p.words.Daily)
	date, found, ordinal := 0, true, false
	switch {
	case p.take(p.words.Last):
		date = lastDate
	case p.take(p.words.First):
		date = 1
	default:
		announced := led || p.follows(p.words.BeforeDate, 0) // "Todo dia 5".
		date, found = p.number()
		ordinal = found && p.take(p.words.Ordinal)
		isHour := p.sees(p.words.AM, p.words.PM, p.words.HourMark) ||
			!led && (p.sees(p.words.Plus) || p.ahead(func() bool { return readInDayPart(p.reader) != anyPart }))
		found = ordinal || found && (announced && !isHour || p.ahead(p.ofMonth))
	}
	if !found {
		if led {
			p.fail(phrase.DateMissing)
		}
		return led
	}
	named := len(p.days()) > 0
	if named && !p.follows(p.words.Daily, 0) || p.take(p.words.And) {
		return p.reject() // "First Monday", "1st and 15th".
	}
	if !p.try(p.ofMonth) && !led && named && ordinal && date > 1 {
		return p.reject() // "Every 2nd day".
	}
	p.rule.Date = date
	if date < 1 || date > lastDate {
		p.fail(phrase.NoSuchDate(date))
	}
	return true
}

func (p *parser) ofMonth() bool {
	p.skip(comma, p.words.Of, p.words.The, p.words.Every)
	return p.take(p.words.Monthly)
}

func (p *parser) weekly() bool {
	p.skip(comma)
	led := p.take(p.words.Weekly)
	for more := true; more && !p.sees(p.words.Workdays, p.words.Daily); { // "Entre semana" begins as "entre" does.
		more = p.take(comma, p.words.On, p.words.Every, p.words.From)
	}
	days := p.days()
	if led && len(days) == 0 {
		p.fail(phrase.WeekdayMissing)
	}
	if len(days) == 0 {
		return false
	}
	var except []time.Weekday
	p.try(func() bool {
		if p.skip(comma); p.take(p.words.Except) {
			p.skip(p.words.On)
			except = p.days()
		}
		return len(except) > 0
	})
	for _, day := range append(weekdays(), time.Saturday, time.Sunday) {
		if slices.Contains(days, day) && !slices.Contains(except, day) {
			p.rule.Days = append(p.rule.Days, day)
		}
	}
	if len(p.rule.Days) == 0 {
		p.fail(phrase.NoDayLeft)
	} else if len(p.rule.Days) == 7 {
		p.rule.Days = nil
	}
	return true
}

// days reads a list such as "Mon-Wed, Fri and weekends".
func (p *parser) days() (days []time.Weekday) {
	item := func() bool {
		if len(days) > 0 {
			p.skip(comma, p.words.And, p.words.On, phrase.Words{"/", "+"})
		}
		switch {
		case p.take(p.words.Workdays):
			days = append(days, weekdays()...)
		case p.take(p.words.Weekend):
			days = append(days, time.Saturday, time.Sunday)
		case len(days) == 0 && p.take(p.words.Daily):
			days = append(weekdays(), time.Saturday, time.Sunday)
		default:
			first, found := p.weekday()
			if !found {
				return false
			}
			last := first
			if p.try(func() bool { return p.take(p.words.To) && p.sees(p.words.Weekdays[:]...) }) {
				last, _ = p.weekday()
			}
			for days = append(days, first); first != last; days = append(days, first) {
				first = (first + 1) % 7
			}
		}
		return true
	}
	for more := true; more; {
		more = p.try(item)
	}
	return days
}
