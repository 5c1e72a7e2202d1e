package when

import (
	"errors"
	"iter"
	"slices"
	"strings"
	"time"
	"unicode"

	"valet/conversation/phrase"
	"valet/internal/locale"
)

const (
	longestDay  = 25 * time.Hour // That on which the clocks go back.
	maxSearched = 4000           // Bytes. No reminder that is kept has more.
	maxOthers   = 4
	maxOffered  = 9
)

// Cut finds the coming moment in a text, and returns the other words as they were typed.
// now is in the user's zone. "Evening" means 18:00, and an hour that could be am or pm the one in waking hours, so
// the caller must show the result. A day alone is ambiguous: the other words may say when, as "after lunch" does.
// So is a day or a time that may be what the reminder is about. A text that begins with both is never in doubt for
// what comes later, so a reading can be put before it. The error is, or wraps, a phrase.Refusal.
func Cut(text string, now time.Time, language locale.Language) (at time.Time, rest string, err error) {
	c := Context{Now: now, Lean: Ahead, Language: language}
	doubted := false
	r := inEither(language, func(words *phrase.Calendar) (*reminder, string) {
		r := &reminder{momentParser: momentParser{reader: newReader(text, words), Context: c}}
		// English must not settle a doubt by passing over the word that raised it.
		if r.cut(); !r.saysWhen() && r.others == nil || doubted && !r.complete() {
			return nil, text
		}
		doubted = r.others != nil
		return r, r.left
	})
	if r == nil || r.leavesDay() {
		return time.Time{}, "", ErrNoMoment
	} else if r.more != "" {
		return time.Time{}, r.left, unclear(r.more).Err()
	} else if doubt := r.doubt(); doubt != nil {
		return time.Time{}, r.lead.left, doubt
	} else if !r.saysWhen() {
		return time.Time{}, "", ErrNoMoment
	}
	all, err := r.readings()
	switch {
	case err != nil:
		return time.Time{}, r.left, err
	case all[0].End.Sub(all[0].Time) > longestDay:
		return time.Time{}, "", phrase.RemindWhichDay.Err()
	case r.lacksHour() && r.orClock == "":
		if all = r.coming(); len(all) == 0 {
			return time.Time{}, "", phrase.RemindWhen.Err()
		}
		return time.Time{}, r.left, &AmbiguousError{Readings: wordsOf(all), NoClock: true}
	case len(all) == 1 && all[0].Time.Before(now):
		return time.Time{}, r.left, phrase.MomentPassed(all[0].Time.In(now.Location())).Err()
	case len(all) == 1:
		return all[0].Time.In(now.Location()), r.left, nil
	}
	return time.Time{}, r.left, &AmbiguousError{Readings: wordsOf(all)}
}

// reminder is the moment that a text names, and what else its words could mean.
type reminder struct {
	momentParser
	lead   momentParser // What the text begins with.
	others []momentParser
}

func (r *reminder) cut() {
	r.skip(r.words.BeforeReminder)
	text := r.rest()
	r.left = text
	blank := r.momentParser
	if r.try(r.read) {
		r.skip(r.words.BeforeReminder)
		r.left = r.rest()
	}
	if r.lead = r.momentParser; r.complete() {
		return
	}
	// "Tomorrow call Sam at 9" has a part at each end, but "Sun cream tomorrow at 9" has not.
	end := blank
	if end.readEnd(text); !end.complete() {
		r.readEnd(r.left)
	} else if r.momentParser = end; r.lead.day != nil && len(text)-len(r.lead.left) <= len("Sun ") {
		r.lead = blank
	} else if r.lead.saysWhen() {
		r.others = append(r.others, r.lead)
	}
	r.readMiddle(blank)
	// "10 min tea" may lack its "in". In English, so may "2h oven", which other languages write for two o'clock.
	var d distance
	if !r.saysWhen() || r.Language == locale.English && r.lead.time != nil && !r.hasDate() {
		if readAmounts(newReader(text, r.words), &d) && d.days == 0 && d.months == 0 {
			blank.elapsed = &d.elapsed
			r.others = append(r.others, blank)
		}
	}
}

// readMiddle looks at the days and times among the other words. It takes a time that is plainly the one that was
// missing, and keeps the rest to ask about.
func (r *reminder) readMiddle(blank momentParser) {
	text, read, plain := r.left, 0, false
	var found momentParser
	for i := range wordStarts(text) {
		if i < read {
			continue
		}
		alone, ok := blank.with(text[i:])
		read = len(text) - len(alone.unread())
		if !ok || !alone.saysWhen() || alone.elapsed != nil && *alone.elapsed <= 0 {
			continue
		}
		sure := alone.plainClock() && !alone.isTopic(text[:i], text[i:])
		if !sure && (r.complete() && alone.hasClock() || r.hasClock() && !alone.hasDate() && alone.elapsed == nil) {
			continue // "At 9 ask about the 3pm train".
		}
		var meant []momentParser
		for _, base := range slices.Concat([]momentParser{r.momentParser, r.lead}, r.others) {
			if joined, ok := base.with(text[i:]); ok && joined.at == alone.at && (joined.complete() || !r.complete()) {
				meant = append(meant, joined)
			}
		}
		if meant == nil && alone.complete() {
			meant, sure = append(meant, alone), false
		}
		if meant == nil {
			continue
		}
		if plain = r.others == nil && sure && !r.hasClock() && meant[0].complete(); plain {
			found = meant[0]
			found.left = without(text, i, read)
		}
		if r.others = append(r.others, meant...); len(r.others) >= maxOthers {
			break
		}
	}
	if plain {
		r.momentParser, r.others = found, nil
	}
}

// with returns what p says together with the moment that a text begins with.
func (p momentParser) with(text string) (momentParser, bool) {
	p.reader, p.atEnd = newReader(text, p.words), true
	found := p.read()
	return p, found
}

// plainClock reports whether the time is more than a number that looks like one, as in "look at 3 flats",
// "pay 3.50" and "the 3pm train". The reader stands after it.
func (p *momentParser) plainClock() bool {
	if p.time == nil {
		return p.elapsed != nil
	}
	last := !strings.ContainsFunc(p.unread(), unicode.IsLetter)
	return p.time.announced && (p.hasDate() || p.time.hasMinutes || p.time.part != anyPart) || last && p.hasDate()
}

// isTopic reports whether a moment comes after a word such as "for" or "before", or begins with one.
func (p *momentParser) isTopic(before, moment string) bool {
	words := strings.Fields(before[max(0, len(before)-maxMoment):])
	for n := 1; n <= min(2, len(words)); n++ {
		if r := newReader(strings.Join(words[len(words)-n:], " "), p.words); r.take(r.words.BeforeTopic) && r.unread() == "" {
			return true
		}
	}
	return newReader(moment, p.words).sees(p.words.BeforeTopic)
}

// doubt returns the question to ask, if the other words could change when the reminder is due.
func (r *reminder) doubt() *AmbiguousError {
	var timed, suggested, offered []string
	for _, p := range slices.Concat([]momentParser{r.momentParser}, r.others) {
		if p.hasClock() {
			timed = slices.Concat(timed, wordsOf(p.coming()), p.elsewhere())
		} else if p.hasDate() && (!r.hasClock() || p.reader == r.lead.reader) {
			suggested = append(suggested, wordsOf(p.coming())...)
		}
	}
	for _, words := range slices.Concat(timed, r.asRule(), suggested) {
		if !slices.Contains(offered, words) && len(offered) < maxOffered {
			offered = append(offered, words)
		}
	}
	if r.saysWhen() && len(offered) <= len(r.coming()) || offered == nil {
		return nil
	}
	return &AmbiguousError{Readings: offered, NoClock: !r.hasClock() || len(offered) == 1}
}

// elsewhere returns the words for the moment in each zone that it may be meant in, if that makes a difference.
func (p *momentParser) elsewhere() (words []string) {
	for _, zone := range p.orZones {
		there := *p
		there.zone = zone
		for _, m := range there.coming() {
			if offset(m.Time) != offset(m.Time.In(p.Now.Location())) {
				words = append(words, m.words)
			}
		}
	}
	return words
}

// asRule returns the words for the rule that "at 8am take pills every day" may be.
func (r *reminder) asRule() (rules []string) {
	if r.time == nil || r.lead.complete() {
		return nil
	}
	for i := range wordStarts(r.left) {
		p := parser{reader: newReader(r.left[i:], r.words)}
		every := p.sees(p.words.Every) // "Daily" within the words is more likely "the daily report".
		if !p.sees(p.repeating()...) || !p.try(p.monthly) && !p.try(p.weekly) || p.mistake != nil {
			continue
		} else if !every && i > 0 && !p.ended() {
			continue
		}
		for _, m := range r.coming() {
			at := m.Time.In(r.Now.Location())
			p.rule.At = []int{at.Hour()*60 + at.Minute()}
			rules = append(rules, p.rule.Words().In(r.Language))
		}
		break
	}
	return rules
}

// coming returns the readings that are one moment each, and have not passed.
func (p *momentParser) coming() []Moment {
	all, _ := p.readings() // Words that name no moment offer none.
	return slices.DeleteFunc(all, func(m Moment) bool {
		return !m.Time.IsZero() && m.Time.Before(p.Now) || m.End.Sub(m.Time) > longestDay
	})
}

// leavesDay reports whether what is left moves a weekday, as "in einer Woche" does. To pass over it would set the
// wrong day.
func (p *momentParser) leavesDay() bool {
	r := newReader(p.left, p.words)
	return p.day != nil && (r.take(p.words.MoreOfDay) || r.take(p.words.In) && readAmounts(r, new(distance)))
}

// lacksHour reports whether neither a time nor a part of the day settles the hour. A part does not if a number is
// left that could be the hour, as in "tomorrow evening maybe 8".
func (p *momentParser) lacksHour() bool {
	if p.hasClock() || p.part == anyPart {
		return !p.hasClock()
	}
	return p.leaves(func(r *reader) bool { c, found := readClock(r, false); return found && c.hour < 24 })
}

// leaves reports whether read finds something anywhere in what is left.
func (p *momentParser) leaves(read func(*reader) bool) bool {
	for r := newReader(p.left, p.words); r.peek() != ""; r.at++ {
		if r.ahead(func() bool { return read(r) }) {
			return true
		}
	}
	return false
}

// readEnd adds the longest moment that text ends with, and leaves the words before it.
func (p *momentParser) readEnd(text string) {
	for i := range wordStarts(text) {
		if len(text)-i <= maxMoment && p.endsWith(text[:i], text[i:]) {
			return
		}
	}
}

// endsWith reports whether last is about time and nothing else. It adds what that says, if it says when.
func (p *momentParser) endsWith(before, last string) bool {
	end := *p
	end.reader, end.atEnd = newReader(last, p.words), before != ""
	if !end.read() || !end.ended() {
		return false
	}
	// In "at 9 ask about trains at night" the time is said already.
	onlyPart := end.part != p.part && end.hasDate() == p.hasDate()
	if (!onlyPart || p.time == nil) && !p.isTopic(before, last) {
		end.left = strings.TrimRightFunc(before, separates)
		*p = end
	}
	return true
}

// FindRule reads a reminder that says how it repeats after other words, as "pills every day at 8am" and
// "at 8am every day pills" do. If it does not, the Rule is zero. The error is a phrase.Refusal.
func FindRule(text string, language locale.Language) (rule Rule, request string, err error) {
	found := inEither(language, func(words *phrase.Calendar) (*parser, string) {
		lead := newReader(text, words)
		lead.skip(words.BeforeReminder)
		rest := lead.rest()
		for i := range wordStarts(rest) {
			if p := (&parser{reader: newReader(rest[i:], words)}); p.isRule() {
				p.skip(words.BeforeReminder)
				p.reader = newReader(without(rest, i, len(rest)-len(p.unread())), words)
				return p, p.rest()
			}
		}
		return nil, text
	})
	if found == nil {
		return Rule{}, "", nil
	}
	// In "tomorrow tell Sam that we meet every Monday 8:00", the rule is what the reminder is about.
	if _, _, err := Cut(found.rest(), time.Time{}, language); !errors.Is(err, ErrNoMoment) {
		return Rule{}, "", nil
	}
	return found.result()
}

// isRule reads a rule with a word that says that it repeats. "Daily" counts only at the end: "the daily 9am standup"
// names a thing.
func (p *parser) isRule() bool {
	led := p.ahead(p.every)
	if p.repetition(); !p.dated && p.rule.Minutes == 0 || p.mistake != nil && !led {
		return false
	}
	last := p.ahead(p.ended)
	for word := (reader{words: p.words, tokens: p.tokens}); word.at < p.at; word.at++ {
		if word.ahead(word.every) || last && word.sees(p.repeating()...) {
			return true
		}
	}
	return false
}

// wordStarts yields where each word begins.
func wordStarts(text string) iter.Seq[int] {
	return func(yield func(int) bool) {
		afterSpace := true
		for i, r := range text {
			searched := i < maxSearched || len(text)-i <= maxMoment
			if afterSpace && searched && !unicode.IsSpace(r) && !yield(i) {
				return
			}
			afterSpace = unicode.IsSpace(r)
		}
	}
}

// without closes the gap that some words leave in a text.
func without(text string, from, to int) string {
	return strings.TrimSpace(strings.TrimRightFunc(text[:from], separates) + " " + strings.TrimLeftFunc(text[to:], separates))
}
