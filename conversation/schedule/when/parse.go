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
	days := p.ending(func(p *parser) bool { return p.sees(p.repeating()...) && p.weekly() && p.rule.Days != nil })
	if days != "" && !p.dated {
		p.fail(unclear(days))
	}
	return p.result()
}

// GoesOn returns the words about when that what is left after a rule or its hours begins with, or "".
// "Morning" counts only after a day.
func GoesOn(rest string, afterDay bool, language locale.Language) string {
	return inEither(language, func(words *phrase.Calendar) (string, string) {
		p := parser{reader: newReader(rest, words)}
		more := p.seen(func() bool { return p.try(p.qualifier) || afterDay && readDayPart(p.reader) != anyPart })
		return more, rest[len(more):]
	})
}

// Repeats reports whether a text starts by saying that it repeats.
func Repeats(text string, language locale.Language) bool {
	return inEither(language, func(words *phrase.Calendar) (bool, string) {
		p := parser{reader: newReader(text, words)}
		if !p.skipToRule() {
			return false, text
		}
		p.every()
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

// every reads "every", or the "de 8 em" of "de 8 em 8 horas".
func (r *reader) every() bool {
	return r.take(r.words.Every) || r.try(func() bool {
		led := r.take(r.words.From)
		first, _ := r.number()
		return led && r.take(r.words.In) && r.ahead(func() bool { n, found := r.number(); return found && n == first })
	})
}

// skipToRule steps over "me to", and reports whether a rule begins. Its first word may be one of those: "de".
func (p *parser) skipToRule() bool {
	return p.sees(p.repeating()...) || p.ahead(p.every) || p.take(p.words.BeforeReminder) && p.skipToRule()
}

// ParseReminder is Parse for "me every Monday 8:00 to call Sam".
func ParseReminder(text string, language locale.Language) (rule Rule, request string, err error) {
	return parse(text, language, func(p *parser) {
		p.skipToRule()
		p.repetition()
		p.try(func() bool { p.skip(comma, p.words.BeforeReminder); return p.rest() != "" })
	}).result()
}

func (p *parser) repetition() {
	p.every()
	if !p.try(p.interval) {
		p.calendar()
	}
	if words := p.seen(p.qualifier); words != "" {
		p.try(p.qualifier) // So that this language is the one that got furthest.
		p.fail(phrase.CannotRepeatSo.Then(phrase.UnlessText(words)))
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
		rate := func(p *parser) bool { return p.rate() }
		if p.try(func() bool { p.every(); return p.interval() }) {
			p.refuseDescription()
		} else if words := cmp.Or(p.seen(p.rate), p.ending(rate)); words != "" {
			p.at = len(p.tokens) // So that this language is the one that got furthest.
			p.fail(unclear(words))
		}
	})
	return p.rule, p.restOfWatch(), p.mistake
}

// restOfWatch is rest, but keeps a colon at its start, so that nothing after that is read as when to look.
func (p *parser) restOfWatch() string {
	if p.peek() == ":" {
		return strings.TrimSpace(p.unread())
	}
	return p.rest()
}

// fail keeps the first mistake.
func (p *parser) fail(mistake phrase.Text) { p.mistake = cmp.Or(p.mistake, mistake.Err()) }

// qualifier finds more of a rule where the request should begin.
// To ignore it would run the request at other times than meant.
func (p *parser) qualifier() bool {
	if p.take(p.words.MoreOfRule) || p.try(p.rate) || p.rule.Minutes > 0 && p.try(p.limits) {
		return true
	}
	if p.rule.Minutes == 0 && p.try((&momentParser{reader: p.reader}).readZone) {
		return true
	} else if p.rule.Minutes == 0 && p.seesZones() != nil {
		p.at++
		return true
	}
	if p.take(dash) {
		next := p.peek()
		p.at++
		return strings.Contains(next, ":") && isDigit(next[0])
	}
	if p.try(func() bool { return p.take(p.words.BeforeTopic) && readAmounts(p.reader, new(distance)) }) {
		return true // "For 5 days", but not "for 5 teams".
	} else if !p.take(p.words.BeforeTime, p.words.And) {
		return false
	}
	if p.skip(comma, p.words.The, phrase.Words{":"}); p.seesDigit() {
		p.at++
		return true
	}
	return len(p.days()) > 0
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
	// "8h30" is a time of day. "1h30" is a length of time after "toutes les", and alone it may be either.
	if word := p.peek(); len(word) == len("1h30") && "1h" <= word[:2] && word[0] <= '4' && word[1] == 'h' {
		var d distance
		alone := p.at == 0
		found := readAmount(p.reader, &d)
		if p.rule.Minutes = int(d.elapsed.Minutes()); alone && found {
			daily := Rule{At: []int{p.rule.Minutes}}
			p.fail(phrase.WhichReading(phrase.Or([]phrase.Text{p.rule.Words(), daily.Words()})))
		}
		return found
	}
	count, counted := p.number()
	switch {
	case counted:
	case p.take(p.words.Other):
		count = 2
	case p.take(p.words.Half):
		p.rule.Minutes = 30
		return p.take(p.words.Hours) || p.reject()
	case !p.sees(p.words.Hourly) && p.try(p.fraction):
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
