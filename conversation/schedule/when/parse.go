package when

import (
	"cmp"
	"slices"
	"strings"

	"valet/conversation/phrase"
)

const minInterval = 15 // Minutes.

type parser struct {
	*reader
	rule    Rule
	part    dayPart
	mistake error
}

// Parse splits what follows /every into the rule and the request, which is returned as it was typed.
// The error is a phrase.Refusal.
func Parse(text string) (rule Rule, request string, err error) {
	p := parser{reader: newReader(text)}
	p.take(words.Every...)
	if !p.try(p.interval) {
		p.calendar()
	}
	if p.try(p.qualifier) {
		p.fail(phrase.CannotRepeatSo)
	}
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
func CutInterval(text string) (rule Rule, rest string, err error) {
	p := parser{reader: newReader(text)}
	if !p.try(func() bool { p.take(words.Every...); return p.interval() }) {
		return Rule{}, p.rest(), nil
	}
	return p.rule, p.rest(), p.mistake
}

// fail keeps the first mistake.
func (p *parser) fail(mistake phrase.Text) { p.mistake = cmp.Or(p.mistake, mistake.Err()) }

// qualifier finds more of a rule where the request should begin.
// To ignore it would run the request at other times than meant.
func (p *parser) qualifier() bool {
	if p.take(words.MoreOfRule...) {
		return true
	}
	if p.take("-") {
		return strings.Contains(p.peek(), ":") && isDigit(p.peek()[0])
	}
	if !p.take(words.BeforeTime...) {
		return false
	}
	p.skipAny(words.The, phrase.Words{":"})
	return p.peek() != "" && isDigit(p.peek()[0]) || len(p.days()) > 0
}

func (p *parser) interval() bool {
	count, counted := p.number()
	switch {
	case counted:
	case p.take(words.Other...):
		count = 2
	case p.take(words.Half...):
		p.rule.Minutes = 30
		return p.take(words.Hours...) || p.reject()
	case p.try(p.fraction):
		p.fail(phrase.IntervalNotWhole)
		return true
	default:
		count = 1
	}
	switch {
	case p.take(words.Hours...), p.take(words.Hourly...):
		p.rule.Minutes = count * 60
	case p.take(words.Minutes...):
		p.rule.Minutes = count
	case p.take(words.Seconds...):
		p.rule.Minutes = count / 60
		if !counted && len(p.days()) > 0 {
			return p.reject() // "Second Tuesday".
		}
	case count != 1 && (p.takeAny([]phrase.Words{words.Day, words.Week, words.Month}) >= 0 || !counted):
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
	return len(p.peek()) > 1 && p.takeAny([]phrase.Words{words.Hours, words.Minutes}) >= 0
}

func (p *parser) reject() bool {
	p.fail(phrase.CannotRepeatSo)
	return true
}

// calendar reads days and times, in either order.
func (p *parser) calendar() {
	dated := p.try(p.monthly) || p.try(p.weekly)
	p.part = p.dayPart()
	timed := p.try(p.clock)
	for timed && p.try(func() bool { return (p.take(",") || p.take(words.And...)) && p.clock() }) {
		slices.Sort(p.rule.At)
	}
	if timed && !dated {
		dated = words.On.Has(p.peek()) && p.try(p.monthly) || p.try(p.weekly)
	}
	switch {
	case !timed && !dated && p.part == anyPart:
		p.fail(phrase.WhenMissing)
	case !timed:
		p.fail(phrase.TimeMissing)
	}
	p.rule.At = slices.Compact(p.rule.At)
	for i, at := range p.rule.At {
		if gap := (p.rule.At[(i+1)%len(p.rule.At)] - at + minutesPerDay) % minutesPerDay; 0 < gap && gap < minInterval {
			p.fail(phrase.TooOften(minInterval))
		}
	}
}
