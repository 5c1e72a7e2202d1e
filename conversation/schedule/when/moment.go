package when

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"valet/conversation/phrase"
	"valet/internal/locale"
)

// Moment is a date, a time of day, or both.
type Moment struct {
	Time      time.Time // Without a time of day, the start of the first day.
	End       time.Time // Without a time of day, the last second of the last day: "next week" has seven.
	HasDate   bool
	HasClock  bool
	Universal bool // It is the same instant wherever it is said, as "in 2 hours" and "5 Jan 2031 9:00 UTC" are.
	FixedDate bool // It names its day in full, so that the day is the same whenever it is said.

	words string
}

// Lean says which of the days that "Friday" or "5 Jan" fits is meant.
type Lean int

// The ways to lean.
const (
	Near   Lean = iota // The coming weekday, today for a time, and a date from three months ago on.
	Ahead              // The first that has not passed.
	Behind             // The last that has begun.
)

// Context is what a moment is read against.
type Context struct {
	Now      time.Time // In the user's zone.
	Lean     Lean
	After    time.Time       // If set, a moment with no day is the first from then on, as an event's end is.
	Language locale.Language // English counts too.
	DayOnly  bool            // A date is expected, so "15.03" is not a time.
}

// ErrNoMoment is the error for a text that is no date or time at all.
var ErrNoMoment = phrase.NoMoment.Err()

// ErrImpossible is in the error for a date or a time that no calendar or clock has, such as "30 Feb".
var ErrImpossible = errors.New("no such date or time")

type impossibleError struct{ error }

func (e impossibleError) Unwrap() []error { return []error{e.error, ErrImpossible} }

// AmbiguousError is the error for "3/4" or "at 9". It wraps a phrase.Refusal.
type AmbiguousError struct {
	Readings []string // Read takes each of them.
	HasDate  bool
	NoClock  bool // No time of day was understood, so the Readings are only suggestions.
}

func (e *AmbiguousError) Error() string { return e.Unwrap().Error() }
func (e *AmbiguousError) Unwrap() error { return phrase.WhichReading(phrase.Or(e.Readings)).Err() }

// maxMoment is more bytes than any moment takes.
const maxMoment = 120

// Read reads a text that is a moment and nothing else. The error is, or wraps, a phrase.Refusal.
func Read(text string, c Context) (Moment, error) {
	if len(text) > maxMoment {
		return Moment{}, ErrNoMoment
	}
	p := inEither(c.Language, func(words *phrase.Calendar) (*momentParser, string) {
		p := &momentParser{reader: newReader(text, words), Context: c, whole: true}
		if !p.read() || !p.ended() || !p.saysWhen() {
			return nil, text
		}
		return p, ""
	})
	if p == nil {
		return Moment{}, ErrNoMoment
	}
	all, err := p.readings()
	if err != nil {
		return Moment{}, err
	} else if len(all) > 1 {
		return Moment{}, &AmbiguousError{Readings: wordsOf(all), HasDate: all[0].HasDate}
	}
	return all[0], nil
}

func wordsOf(readings []Moment) (words []string) {
	for _, m := range readings {
		words = append(words, m.words)
	}
	return words
}

// said is the parts of a moment, each of which is said at most once and in any order.
type said struct {
	elapsed *time.Duration // From now.
	orClock string         // What the date could be instead, if no time is said.
	dates   []date         // Several if it is ambiguous.
	span    *span
	day     *time.Weekday
	step    int // -1 for "last Friday", 1 for "next Friday".
	time    *clock
	part    dayPart
	zone    *time.Location // Nil for the user's.

	more    string           // What follows and may go on about when.
	orZones []*time.Location // What the words after the time may name, or they are part of the text.
}

func (s said) hasDate() bool  { return s.dates != nil || s.span != nil || s.day != nil }
func (s said) hasClock() bool { return s.time != nil || s.elapsed != nil }
func (s said) saysWhen() bool { return s.hasDate() || s.hasClock() }
func (s said) complete() bool { return s.hasDate() && s.time != nil || s.elapsed != nil }

type momentParser struct {
	*reader
	Context
	said
	whole    bool   // Nothing but the moment is there, so a bare number is an hour. Otherwise it is a reminder's.
	dateLast bool   // The part that was read last is a day.
	atEnd    bool   // Other words came first.
	left     string // What is no part of the moment.
}

func (p *momentParser) read() (found bool) {
	for p.elapsed == nil && p.try(p.readPart) {
		found = true
	}
	if found && !p.whole && p.hasClock() {
		p.more = cmp.Or(p.more, p.seen(p.goesOn))
	}
	return found
}

func (p *momentParser) readPart() bool {
	p.skip(punctuation)
	if p.try(p.readDayPart) {
		return true
	} else if p.dateLast = p.try(p.readDate); p.dateLast {
		return true
	}
	if p.time != nil {
		return p.readZone()
	}
	if p.dates != nil {
		p.take(phrase.Words{"t", "-"}) // As in ISO 8601.
	}
	c, found := readClock(p.reader, false)
	if p.atEnd && c.part == anyPart && isNumber(c.typed, 3, 4) {
		return false // "Meet at 1200 Main St".
	} else if found && !p.whole {
		p.try(func() bool { return readRange(p.reader, &c) })
	}
	if !found || !c.evident() && (!p.whole || c.hour > 23 || p.DayOnly) {
		return false
	}
	p.time = &c
	if !p.try(p.readZone) {
		p.orZones = p.seesZones()
	}
	return true
}

// readDayPart reads "in the morning", or the "morning" after a day. It goes first, since "mañana" is also tomorrow.
func (p *momentParser) readDayPart() bool {
	if p.part != anyPart || p.time != nil && (p.time.part != anyPart || !p.whole && p.time.hour > 12) {
		return false
	}
	open := p.time == nil || p.dateLast && !strings.Contains(p.time.typed, ":") // As in "at 8 tomorrow evening".
	if p.part = readInDayPart(p.reader); p.part == anyPart && p.hasDate() && open {
		p.part = readDayPart(p.reader)
	}
	return p.part != anyPart
}

// readZone reads "UTC", "+02:00", "JST" or, at the very end, any place.
func (p *momentParser) readZone() bool {
	if p.zone != nil {
		return false
	}
	rest := strings.TrimLeftFunc(p.unread(), phrase.IsBlank)
	name, _ := phrase.FirstWord(rest)
	name = strings.TrimRight(name, ",.")
	for _, months := range []int{0, 4, 8} {
		if own, _ := p.Now.AddDate(0, months, 0).Zone(); name != "UTC" && name == own {
			p.zone = p.Now.Location()
			return p.passBytes(len(name))
		}
	}
	if p.whole {
		if zone, err := ZoneIn(strings.Trim(rest, "()."), p.Language); err == nil {
			p.zone = zone
			return p.passBytes(len(rest))
		}
	}
	folded := strings.ToLower(name)
	named := strings.HasPrefix(folded, "utc") || strings.HasPrefix(folded, "gmt") || strings.HasPrefix(name, "+")
	abbreviated := (len(name) == 3 || len(name) == 4) && strings.HasSuffix(name, "T") && name == strings.ToUpper(name)
	if named || abbreviated || name == "Z" {
		if zone, err := Zone(name); err == nil {
			p.zone = zone
			return p.passBytes(len(name))
		}
	}
	return false
}

// readings returns every moment that the words may mean.
func (p *momentParser) readings() (all []Moment, err error) {
	if p.elapsed != nil {
		at := p.Now.Add(*p.elapsed).Truncate(time.Second)
		m := Moment{Time: at, HasDate: true, HasClock: true, Universal: true}
		m.words = p.spell(m)
		return []Moment{m}, nil
	}
	if p.orClock != "" && p.time == nil && p.dates != nil {
		d := p.dates[0]
		return []Moment{{HasDate: true, words: fmt.Sprintf("%d.%d.", d.day, d.month)}, {words: p.orClock}}, nil
	}
	times, err := p.timesOfDay()
	if err != nil {
		return nil, err
	}
	zone := cmp.Or(p.zone, p.Now.Location())
	dates := p.dates
	if dates == nil {
		dates = []date{{}}
	}
	for _, named := range dates {
		for _, at := range times {
			days, mistake := p.days(named, at, zone)
			if mistake != nil {
				err = cmp.Or(err, mistake)
				continue
			}
			m := Moment{HasDate: p.hasDate(), HasClock: p.time != nil || !p.whole, FixedDate: named.year != 0}
			m.Time = instant(days.first.Add(at), zone)
			m.End = instant(days.last.AddDate(0, 0, 1), zone).Add(-time.Second)
			m.Universal, m.words = m.FixedDate && p.zone != nil, p.spell(m)
			all = append(all, m)
		}
	}
	if !p.whole && len(times) == 2 && len(all) == 2 {
		return p.waking(all[0], all[1]), nil
	} else if len(all) == 0 {
		return nil, err
	}
	return all, nil
}

// firstWakingHour is the earliest hour that is taken for the morning when it could be either.
const firstWakingHour = 7

func (p *momentParser) timesOfDay() ([]time.Duration, error) {
	usual := []time.Duration{morning: 9 * time.Hour, 14 * time.Hour, 18 * time.Hour, 20 * time.Hour}
	switch {
	case p.time == nil && p.whole:
		return []time.Duration{0}, nil
	case p.time == nil && p.part == anyPart:
		return usual[morning:night], nil
	case p.time == nil:
		return usual[p.part : p.part+1], nil
	}
	times, err := p.time.readings(p.part)
	switch c := p.time; {
	case err != nil:
		return nil, err
	case cmp.Or(c.part, p.part) >= evening && times[0] < 6*time.Hour && p.hasDate():
		// Friday's midnight is at its end, but in the small hours "tonight" has begun.
		today := midnight(p.Now)
		if p.span == nil || *p.span != *oneDay(today) || !instant(today.Add(times[0]), p.Now.Location()).After(p.Now) {
			times[0] += 24 * time.Hour
		}
	case len(times) == 1 && cmp.Or(c.part, p.part) == anyPart && c.hour < firstWakingHour && c.typed[0] != '0':
		times = append(times, times[0]+12*time.Hour) // Few who type "3:30" mean the night.
	}
	return times, nil
}

// waking chooses between an hour's am and its pm, unless words that are left speak for the other.
func (p *momentParser) waking(am, pm Moment) []Moment {
	likely, against := am, []phrase.Words{p.words.Afternoon, p.words.Evening, p.words.Night}
	if am.Time.Hour() < firstWakingHour || am.Time.Before(p.Now) || pm.Time.Before(am.Time) {
		likely, against = pm, []phrase.Words{p.words.Morning}
	}
	early := !p.hasDate() && am.Time.Hour() < firstWakingHour && am.Time.Before(pm.Time) // "At 6", said at bedtime.
	if early || p.leaves(func(r *reader) bool { return r.take(against...) }) {
		return []Moment{am, pm}
	}
	return []Moment{likely}
}

// spell writes a moment so that it has one reading.
func (p *momentParser) spell(m Moment) string {
	var parts []string
	if m.HasDate || !p.whole { // A reminder's other words could give it a day.
		parts = append(parts, phrase.Date(m.Time).In(p.Language))
	}
	if m.HasClock {
		parts = append(parts, m.Time.Format("15:04"))
	}
	if p.zone != nil {
		parts = append(parts, m.Time.Format("UTC-07:00"))
	}
	return strings.Join(parts, " ")
}
