package when

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"valet/conversation/phrase"
	"valet/internal/locale"
)

const minInterval = 15 // Minutes.

type parser struct {
	*reader
	rule    Rule
	limit   Hours
	part    dayPart
	late    int  // How many of the times are a night's, after its midnight.
	dated   bool // The rule names its days, or a part of each.
	mistake error
}

// parse returns the parser with which read got furthest.
func parse(text string, language locale.Language, read func(*parser)) *parser {
	return inEither(language, func(words *phrase.Calendar) (*parser, string) {
		p := &parser{reader: newReader(text, words)}
		read(p)
		return p, p.rest()
	})
}

// Parse splits what follows /every into the rule and the request, which is returned as it was typed.
// The error is a phrase.Refusal.
func Parse(text string, language locale.Language) (rule Rule, request string, err error) {
	p := parse(text, language, (*parser).repetition)
	// "9am my tasks on Mondays" would run every day.
	if r := p.rest(); !p.dated && !strings.HasPrefix(r, "/") && endsInDays(r, p.words) {
		p.reject()
	}
	return p.result()
}

func endsInDays(text string, words *phrase.Calendar) bool {
	text = text[max(0, len(text)-maxMoment):]
	for i := range wordStarts(text) {
		p := parser{reader: newReader(text[i:], words)}
		if p.sees(p.repeating()...) && p.weekly() && p.rule.Days != nil && p.ended() {
			return true
		}
	}
	return false
}

// GoesOn reports whether what is left after a rule or its hours begins with more about when.
// "Morning" does only after a day.
func GoesOn(rest string, afterDay bool, language locale.Language) bool {
	return inEither(language, func(words *phrase.Calendar) (bool, string) {
		p := parser{reader: newReader(rest, words)}
		if p.try(p.qualifier) || afterDay && readDayPart(p.reader) != anyPart {
			return true, p.rest()
		}
		return false, rest
	})
}

// Repeats reports whether a text starts by saying that it repeats.
func Repeats(text string, language locale.Language) bool {
	return inEither(language, func(words *phrase.Calendar) (bool, string) {
		p := parser{reader: newReader(text, words)}
		if p.skip(words.BeforeReminder); !p.sees(p.repeating()...) {
			return false, text
		}
		p.take(words.Every)
		start := p.at
		if p.repetition(); p.at == start {
			return false, text // "Todos los pedidos nuevos".
		}
		return true, ""
	})
}

func (r *reader) repeating() []phrase.Words {
	return []phrase.Words{r.words.Every, r.words.Hourly, r.words.Repeating}
}

// ParseReminder is Parse for "me every Monday 8:00 to call Sam".
func ParseReminder(text string, language locale.Language) (rule Rule, request string, err error) {
	return parse(text, language, func(p *parser) {
		p.skip(p.words.BeforeReminder)
		p.repetition()
		p.try(func() bool { p.skip(comma, p.words.BeforeReminder); return p.rest() != "" })
	}).result()
}

func (p *parser) repetition() {
	p.take(p.words.Every)
	if !p.try(p.interval) {
		p.calendar()
	}
	if p.try(p.qualifier) {
		p.fail(phrase.CannotRepeatSo)
	}
}

func (p *parser) result() (rule Rule, request string, err error) {
	request = p.rest()
	if request == "" {
		p.fail(phrase.RequestMissing)
	}
	if p.mistake != nil {
		return Rule{}, "", p.mistake
	}
	return p.rule, request, nil
}

// CutInterval reads how often, as in "every 30 minutes" or "hourly", at the start of a text, and returns the rest as
// it was typed. If the text does not say, the Rule is zero. The error is a phrase.Refusal.
func CutInterval(text string, language locale.Language) (rule Rule, rest string, err error) {
	p := parse(text, language, func(p *parser) {
		p.try(func() bool { p.take(p.words.Every); return p.interval() })
	})
	return p.rule, p.rest(), p.mistake
}

// fail keeps the first mistake.
func (p *parser) fail(mistake phrase.Text) { p.mistake = cmp.Or(p.mistake, mistake.Err()) }

// qualifier finds more of a rule where the request should begin.
// To ignore it would run the request at other times than meant.
func (p *parser) qualifier() bool {
	if p.take(p.words.MoreOfRule) || p.try((&momentParser{reader: p.reader}).readZone) || p.rule.At != nil && p.seesZones() != nil {
		return true
	}
	if p.rule.Minutes > 0 && p.ahead(p.limits) {
		return true
	}
	if p.take(dash) {
		return strings.Contains(p.peek(), ":") && isDigit(p.peek()[0])
	}
	if !p.take(p.words.BeforeTime, p.words.And) {
		return false
	}
	p.skip(comma, p.words.The, phrase.Words{":"})
	return p.seesDigit() || len(p.days()) > 0
}

// limits finds the "weekdays" or "9-17" that only a watch can have after its interval.
func (p *parser) limits() bool {
	other := parser{reader: p.reader}
	return other.try(other.hours) || !p.sees(p.words.Daily) && len(p.days()) > 1
}

func (p *parser) interval() bool {
	if p.take(p.words.QuarterHour) {
		p.rule.Minutes = 15
		return true
	}
	// "1h30" is a length of time, and "8h30" a time of day.
	if word := p.peek(); len(word) == len("1h30") && "1h" <= word[:2] && word[0] <= '4' && word[1] == 'h' {
		var d distance
		found := p.amount(&d)
		p.rule.Minutes = int(d.elapsed.Minutes())
		return found
	}
	p.try(func() bool { // "De 2 em 2 horas".
		led := p.take(p.words.From)
		first, _ := p.number()
		return led && p.take(p.words.In) && p.ahead(func() bool { n, found := p.number(); return found && n == first })
	})
	count, counted := p.number()
	switch {
	case counted:
	case p.take(p.words.Other):
		count = 2
	case p.take(p.words.Half):
		p.rule.Minutes = 30
		return p.take(p.words.Hours) || p.reject()
	case p.try(p.fraction):
		p.fail(phrase.IntervalNotWhole)
		return true
	default:
		count = 1
	}
	switch {
	case p.take(p.words.Hours, p.words.Hourly):
		if p.rule.Minutes = count * 60; p.take(p.words.AndAHalf) {
			p.rule.Minutes += 30
		}
		p.try(func() bool {
			p.take(p.words.And)
			minutes, found := p.number()
			if found = found && p.take(p.words.Minutes); found {
				p.rule.Minutes += minutes
			}
			return found
		})
	case p.take(p.words.Minutes):
		p.rule.Minutes = count
	case p.take(p.words.Seconds):
		p.rule.Minutes = count / 60
		if !counted && len(p.days()) > 0 {
			return p.reject() // "Second Tuesday".
		}
	case count != 1 && (p.take(p.words.Day, p.words.Week, p.words.Month) || !counted):
		return p.reject()
	default:
		return false
	}
	if p.rule.Minutes < minInterval {
		p.fail(phrase.TooOften(minInterval))
	} else if p.rule.Minutes > minutesPerDay {
		p.fail(phrase.TooSeldom)
	}
	return true
}

// fraction finds "1.5 hours" or "few minutes", but not the time in "8:30 h".
func (p *parser) fraction() bool {
	p.at++
	return len(p.peek()) > 1 && p.take(p.words.Hours, p.words.Minutes)
}

func (p *parser) reject() bool {
	p.fail(phrase.CannotRepeatSo)
	return true
}

// calendar reads days and times, in either order.
func (p *parser) calendar() {
	dated := p.try(p.monthly) || p.try(p.weekly)
	p.part = readDayPart(p.reader)
	timed := p.try(p.clock)
	for timed && p.try(func() bool { return p.take(comma, p.words.And) && p.clock() }) {
		slices.Sort(p.rule.At)
	}
	if timed && !dated {
		dated = p.sees(p.words.On) && p.try(p.monthly) || !p.seesOrdinary() && p.try(p.weekly)
	}
	if timed && p.rule.Days != nil {
		p.try(func() bool { return p.take(p.words.Every) && p.take(p.words.Weekly) })
	}
	switch p.dated = dated || p.part != anyPart; {
	case !timed && !p.dated:
		p.fail(phrase.WhenMissing)
	case !timed:
		p.fail(phrase.TimeMissing)
	}
	p.rule.At = slices.Compact(p.rule.At)
	p.moveNights()
	for i, at := range p.rule.At {
		if gap := (p.rule.At[(i+1)%len(p.rule.At)] - at + minutesPerDay) % minutesPerDay; 0 < gap && gap < minInterval {
			p.fail(phrase.TooOften(minInterval))
		}
	}
}

// moveNights puts Friday's midnight at its end, as it is for a moment.
func (p *parser) moveNights() {
	if p.late == 0 || p.rule.Days == nil {
		return
	} else if p.late < len(p.rule.At) {
		p.reject()
	}
	for i, day := range p.rule.Days {
		p.rule.Days[i] = (day + 1) % 7
	}
	slices.SortFunc(p.rule.Days, func(a, b time.Weekday) int { return sinceMonday(a) - sinceMonday(b) })
}
