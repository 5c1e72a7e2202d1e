package when

import (
	"slices"
	"time"

	"valet/conversation/phrase"
)

// monthly reads "month on the 1st" or "last day of the month".
func (p *parser) monthly() bool {
	led := p.take(words.Monthly...)
	p.skipAny(words.On, words.The, words.Daily)
	date, found := 0, true
	switch {
	case p.take(words.Last...):
		date = lastDate
	case p.take(words.First...):
		date = 1
	default:
		date, found = p.number()
		found = found && (p.take(words.Ordinal...) || led && !words.AM.Has(p.peek()) && !words.PM.Has(p.peek()))
	}
	if !found {
		if led {
			p.fail(phrase.DateMissing)
		}
		return led
	}
	if len(p.days()) > 0 && !words.Daily.Has(p.words[p.at-1]) || p.take(words.And...) {
		return p.reject() // "First Monday", "1st and 15th".
	}
	p.try(func() bool { p.skipAny(words.Of, words.The, words.Every); return p.take(words.Monthly...) })
	p.rule.Date = date
	if date < 1 || date > lastDate {
		p.fail(phrase.NoSuchDate(date))
	}
	return true
}

func (p *parser) weekly() bool {
	led := p.take(words.Weekly...)
	p.skipAny(words.On, words.Every)
	days := p.days()
	if led && len(days) == 0 {
		p.fail(phrase.WeekdayMissing)
	}
	if len(days) == 0 {
		return false
	}
	var except []time.Weekday
	p.try(func() bool {
		if p.skip(","); p.take(words.Except...) {
			p.skip(words.On...)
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
			p.skipAny(words.And, phrase.Words{"/", "+"})
		}
		switch {
		case p.take(words.Workdays...):
			days = append(days, weekdays()...)
		case p.take(words.Weekend...):
			days = append(days, time.Saturday, time.Sunday)
		case len(days) == 0 && p.take(words.Daily...):
			days = append(weekdays(), time.Saturday, time.Sunday)
		default:
			first, found := p.weekday()
			if !found {
				return false
			}
			last := first
			p.try(func() bool {
				if !p.take(words.To...) {
					return false
				}
				day, found := p.weekday()
				if found {
					last = day
				}
				return found
			})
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
