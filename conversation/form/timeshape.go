package form

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"valet/conversation/schedule/when"
	"valet/internal/jsontree"
)

// timeShape is how a field wants a date or a time written, and what a day alone means there.
type timeShape struct {
	Date  string        `json:"date,omitempty"`  // The layout of a day, if one will do.
	Time  string        `json:"time,omitempty"`  // The layout of a time, if it takes one.
	UTC   bool          `json:"utc,omitempty"`   // It takes no other offset.
	Epoch time.Duration `json:"epoch,omitempty"` // The unit, if it is a count since 1970.
	Text  bool          `json:"text,omitempty"`  // That count is a string.

	Edge  edge      `json:"edge,omitempty"`
	Range bool      `json:"range,omitempty"` // The edge is a range's for certain, and not an event's.
	Lean  when.Lean `json:"lean,omitempty"`

	evidence evidence
}

// edge says which end of a stretch of time a field holds.
type edge int

const (
	noEdge edge = iota
	startEdge
	endEdge
)

// evidence is how well it is known that a field takes a time.
type evidence int

const (
	hinted    evidence = iota // By its name or its description alone. What is no time passes.
	described                 // By both. What is no time is asked about, and passes in quotes.
	declared                  // By its format or its type.
)

const (
	localLayout = "2006-01-02T15:04:05"
	// maxExplained is how much of a description is searched, which keeps the cost of a value constant.
	maxExplained = 600
)

// What servers write in descriptions. They write English, whatever the user's language.
var (
	saysStandard = lazyPattern(`(?i)\b(iso[- ]?8601|rfc[- ]?3339|iso[- ](format|date|time|string))`)
	saysExample  = lazyPattern(`\b\d{4}-\d\d-\d\d([T ]\d\d:\d\d)?`)
	saysEpoch    = lazyPattern(`(?i)\b(epoch|unix|posix)\b|"1\d{9}(\.\d+)?"`)
	saysTime     = lazyPattern(`(?i)\b(date[- /]?time|timestamp|time)\b`)
	saysDate     = lazyPattern(`(?i)\b(date|day)s?\b`)
	saysUTC      = lazyPattern(`\bUTC\b|(?i:ss|:\d\d|\.[\dsf]+)'?Z\b`)
	saysOffset   = lazyPattern(`(?i)offset|[-+±](\d\d|hh):(\d\d|mm)`)
	saysLocal    = lazyPattern(`(?i)\b(without|no) (a |any )?(time ?zone|offset)|\blocal (date|time)|\bnaive\b`)
	saysRange    = lazyPattern(`(?i)\b(range|filter|search|query|period|window|bound)`)
	saysLength   = lazyPattern(`(?i)\bduration\b|\bPT?\d+[YMWDHS]\b`)
	saysWords    = lazyPattern(`(?i)natural[- ]language|human[- ](readable|defined)|plain english|free[- ]form|` +
		`['"“(, ](tomorrow (at )?\d|(next|last|every) (week|month|\w+day)['"”,)]|(in \d+ \w+|\d+ \w+ ago)['"”])`)
	// saysOther finds what is no moment, such as '7d', or is one in a layout that was not understood.
	saysOther = lazyPattern(`(?i)\bin (milli)?(seconds|minutes|hours|days)\b|\b(number|name|index|timestamp|id) of\b|` +
		`\b(sort|threshold|cursor|weekday|days? of (the )?(week|month))\b|yy|\b(19|20)\d\d\b|\d ?[ap]m\b|` +
		`['"\x60]\d+[smhdw]['"\x60]`)
	// saysStamp finds a time so exact that it tells one record from another.
	saysStamp = lazyPattern(`\b1\d{9}\.\d{6}\b`)
	saysClock = lazyPattern(`(?i)\btime of day\b|(^|[ '"(])\d\d:\d\d($|[ '",.)])`)
	saysUnit  = lazyPattern(`(?i)\b(nano|micro|milli|ms\b|second)`)
)

// lazyPattern keeps a pattern out of an idle bot's memory.
func lazyPattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

var epochUnits = map[string]time.Duration{
	"nano": time.Nanosecond, "micro": time.Microsecond, "milli": time.Millisecond, "ms": time.Millisecond,
}

// timeShapeOf returns nil for a field that takes no time, or whose server reads people's own words for one.
func timeShapeOf(f *field, at path) *timeShape {
	if len(at) == 0 || len(f.Choices) > 0 || !f.TakesText() && !f.Takes("integer") && !f.Takes("number") {
		return nil
	}
	about := explanation(f)
	s := declaredShape(f)
	if s == nil {
		s = guessedShape(f, at, about)
	}
	if s == nil {
		return nil
	}
	s.UTC = s.UTC || s.Time == time.RFC3339 && saysUTC().MatchString(about) && !saysOffset().MatchString(about)
	s.fitPattern(f)
	s.readName(at, about)
	if s.Epoch != 0 && s.Text && s.Edge == noEdge && saysStamp().MatchString(about) {
		return nil // It is a message's id, which no typed time would hit.
	}
	return s
}

// explanation is the start of a field's description, and its first example.
func explanation(f *field) string {
	about := f.Keyword("description").String()
	about = about[:min(len(about), maxExplained)]
	if examples := f.Keyword("examples").Items(); len(examples) > 0 && len(examples[0].Text) < maxTitle {
		about += ` "` + examples[0].Text + `"`
	}
	return about
}

func declaredShape(f *field) *timeShape {
	s := timeShape{evidence: declared}
	for _, each := range append([]*field{f}, f.Variants[:min(len(f.Variants), maxNamed)]...) {
		switch each.Keyword("format").String() {
		case "date":
			s.Date = time.DateOnly
		case "date-time":
			// Zod, which writes this draft, refuses an offset by default, and nothing in its schema says so.
			s.Time, s.UTC = time.RFC3339, strings.Contains(f.Schema.Document.Get("$schema").String(), "draft-07")
		case "time":
			s.Time = cmp.Or(s.Time, time.TimeOnly)
		case "unix-time":
			s.Epoch, s.Text = time.Second, f.Only("string")
		}
	}
	if s.Date == "" && s.Time == "" && s.Epoch == 0 {
		return nil
	}
	if _, formatted := formatOf(f); !formatted && s.Epoch == 0 {
		s.evidence = hinted // Another of its alternatives may take anything.
	}
	return &s
}

func guessedShape(f *field, at path, about string) *timeShape {
	name := at.words()
	timely := namesTime(name)
	if _, formatted := formatOf(f); formatted || !timely && at.endsIn(timelessNames) {
		return nil
	}
	if first, _, _ := strings.Cut(about, ". "); !timely && !saysDate().MatchString(first) {
		about = first // Further on it may speak of other fields.
	}
	s := describedShape(f, name, about)
	switch {
	case f.TakesText() && saysWords().MatchString(about):
		return nil
	case saysLength().MatchString(about) && !saysDate().MatchString(about):
		return nil
	case s != nil && !f.TakesText():
		s.evidence = declared
	case s != nil && timely:
		s.evidence = described
	case s != nil, !f.TakesText(), saysOther().MatchString(about):
	case timely && saysClock().MatchString(about) && !hasAny(name, dateNames...) && !strings.Contains(about, "date"):
		s = &timeShape{Time: "15:04"}
	case at.endsIn(dateNames) || timely && saysDate().MatchString(about) || about == "" && namesBound(name):
		s = &timeShape{Date: time.DateOnly, Time: time.RFC3339}
	case timely && !at.endsIn([]string{"ts"}) && (at.endsIn(momentNames) || saysTime().MatchString(about)):
		s = &timeShape{Time: time.RFC3339}
	}
	return s
}

func namesTime(name []string) bool {
	last := name[len(name)-1]
	return slices.ContainsFunc([][]string{dateNames, momentNames, startNames, endNames, vagueTimeNames},
		func(names []string) bool { return slices.Contains(names, last) }) ||
		len(name) > 1 && hasAny(name, "date", "time", "timestamp") && hasAny(name[len(name)-1:], timeUnitNames...) ||
		strings.HasSuffix(last, "3339")
}

// namesBound reports whether a name alone says that it limits a time, as "since" and "created_after" do.
func namesBound(name []string) bool {
	return hasAny(name, "since", "until") ||
		hasAny(name, "after", "before") && (hasAny(name, pastNames...) || hasAny(name, futureNames...))
}

// describedShape returns the shape that a description spells out, or nil.
func describedShape(f *field, name []string, about string) *timeShape {
	s, standard := timeShape{}, saysStandard().MatchString(about+" "+strings.Join(name, " "))
	for _, t := range templatesIn(about) {
		switch {
		case t.clock == "":
			s.Date = cmp.Or(s.Date, t.date)
		case strings.Contains(t.layout, "-02T") && (standard || !strings.HasSuffix(t.offset, "0700") && saysOffset().MatchString(about)):
			s.Time = time.RFC3339
		case t.offset != "" && (s.Time == "" || s.clockOnly()):
			s.Time, s.UTC = t.layout+t.offset, t.utc
		case t.utc:
			s.UTC = true
		case s.Time == "" && (s.Date == "" || t.date != ""):
			s.Time, s.UTC = t.layout, strings.Contains(about, "UTC") || strings.Contains(about, "GMT")
		}
	}
	for _, example := range saysExample().FindAllString(about, maxNamed) {
		switch {
		case len(example) == len(time.DateOnly):
			s.Date = cmp.Or(s.Date, time.DateOnly)
		case strings.Contains(example, "T"):
			s.Time = cmp.Or(s.Time, time.RFC3339)
		}
	}
	if standard && s.Time == "" && s.Date == "" {
		isTime := saysTime().MatchString(about) || hasAny(name, momentNames...)
		if isTime || !saysDate().MatchString(about) && !hasAny(name, dateNames...) || strings.Contains(about, "3339") {
			s.Time = time.RFC3339
		} else {
			s.Date, s.Time = time.DateOnly, time.RFC3339
		}
	}
	if s.Time == time.RFC3339 && saysLocal().MatchString(about) && !saysUTC().MatchString(about) {
		s.Time = localLayout
	}
	if f.TakesText() && (s.Date != "" || s.Time != "") {
		return &s
	}
	return epochShape(f, name, about)
}

func epochShape(f *field, name []string, about string) *timeShape {
	said := about + " " + strings.Join(name, " ")
	unit := strings.ToLower(saysUnit().FindString(said))
	stamp := strings.Contains(strings.ToLower(said), "timestamp") && unit != "" && namesTime(name)
	timely := unit != "" || namesTime(name) || saysTime().MatchString(said) || saysDate().MatchString(said)
	if !stamp && (!timely || !saysEpoch().MatchString(said)) {
		return nil
	}
	return &timeShape{Epoch: cmp.Or(epochUnits[unit], time.Second), Text: !f.Takes("integer") && !f.Takes("number")}
}

// fitPattern keeps to the layouts that the field's pattern allows, if it allows any.
func (s *timeShape) fitPattern(f *field) {
	pattern := f.Keyword("pattern")
	if pattern == nil || s.Epoch != 0 {
		return
	}
	sample := time.Date(2030, 12, 31, 14, 30, 0, 0, time.FixedZone("", 3600))
	fits := func(layout string, t time.Time) bool {
		return layout != "" && !f.Schema.RefusesAlone("pattern", pattern, jsontree.NewString(t.Format(layout)))
	}
	var fitted timeShape
	if dates := []string{s.Date, time.DateOnly}; s.Date != "" || s.evidence != declared {
		if i := slices.IndexFunc(dates, func(layout string) bool { return fits(layout, sample) }); i >= 0 {
			fitted.Date = dates[i]
		}
	}
	for _, layout := range []string{
		s.Time, time.RFC3339, "2006-01-02T15:04:05.000Z07:00", localLayout, time.DateTime, time.TimeOnly, "15:04",
	} {
		if own := fits(layout, sample); (own || fits(layout, sample.UTC())) && (s.Time != "" || fitted.Date == "") {
			fitted.Time, fitted.UTC = layout, !own || layout == s.Time && s.UTC
			break
		}
	}
	if fitted.Date != "" || fitted.Time != "" {
		s.Date, s.Time, s.UTC = fitted.Date, fitted.Time, fitted.UTC
	}
}

// readName finds which way the field looks, and which end of a stretch of time it is. "start.dateTime" says so
// in its parent's name.
func (s *timeShape) readName(at path, about string) {
	name := at.words()
	if len(at) > 1 && !hasAny(name, slices.Concat(startNames, endNames)...) {
		name = append(at[:len(at)-1].words(), name...)
	}
	switch {
	case hasAny(name, endNames...):
		s.Edge = endEdge
	case hasAny(name, startNames...):
		s.Edge = startEdge
	}
	s.Range = s.Edge != noEdge && (hasAny(name, boundNames...) || saysRange().MatchString(about))
	switch {
	case hasAny(name, pastNames...):
		s.Lean = when.Behind
	case hasAny(name, futureNames...) && !s.Range:
		s.Lean = when.Ahead
	}
}

func (s *timeShape) dayOnly() bool   { return s.Time == "" && s.Epoch == 0 }
func (s *timeShape) clockOnly() bool { return s.Time != "" && !strings.Contains(s.Time, "06") }
