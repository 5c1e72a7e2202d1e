package form

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"valet/conversation/phrase"
	"valet/conversation/schedule/when"
	"valet/internal/jsontree"
	"valet/internal/locale"
	"valet/internal/nearest"
)

// typedTime is a date or time in the user's words. It stands among the values, as a string, until it is settled:
// that takes the clock, and perhaps a question.
type typedTime struct {
	Words    string          `json:"words"`
	Was      string          `json:"was,omitempty"` // The value that it replaces, whose day a time alone keeps.
	Language locale.Language `json:"language,omitempty"`
	timeShape
}

const typedTimeMark = "\x00time "

func (t typedTime) value() *value {
	encoded, _ := json.Marshal(t) // It holds only strings, numbers and booleans.
	return jsontree.NewString(typedTimeMark + string(encoded))
}

func asTypedTime(v *value) (t typedTime, ok bool) {
	encoded, marked := strings.CutPrefix(v.Text, typedTimeMark)
	return t, marked && json.Unmarshal([]byte(encoded), &t) == nil
}

var (
	startsAsISO = regexp.MustCompile(`^\d{4}-\d\d`)
	plainNumber = regexp.MustCompile(`^[-+]?\d+(\.\d{3,})?$`)
	// serverSyntax is the like of "7d", "now-1h" or "2024-01-01..2024-02-01".
	serverSyntax = regexp.MustCompile(`^\S*\d\S*$`)
)

// readTime reads text for a field that takes a time. It returns neither a value nor an error for text that is to be
// read as any other would be, such as a time that is written as the server wants it. Exact text came in quotes.
func readTime(f *field, at path, text string, exact bool) (*value, error) {
	words := trimStop(trim(text))
	s := timeShapeOf(f, at)
	if s == nil || words == "" || s.wrote(words) {
		return nil, nil
	}
	context := when.Context{DayOnly: s.dayOnly(), Language: f.Schema.Language}
	readable := isMoment(words, context)
	if s.evidence != declared {
		inDigits := timeOfDay.MatchString(words) || exact && !strings.ContainsFunc(words, unicode.IsLetter)
		meantAsISO := exact || strings.Contains(words, "T") && s.Time == time.RFC3339
		switch {
		case f.Schema.Exact, offersWord(explanation(f), words), plainNumber.MatchString(words) && !s.clockOnly():
			return nil, nil
		case s.evidence == hinted && inDigits:
			return nil, nil // Nothing says that this is not the server's own layout.
		case unfence(words) != words:
			return jsontree.NewString(unfence(words)), nil
		case startsAsISO.MatchString(words) && s.Epoch == 0 && meantAsISO:
			return nil, nil
		case !readable && (exact || s.evidence == hinted || serverSyntax.MatchString(words)):
			return nil, nil
		case !readable:
			return nil, phrase.WrongKind(excerpt(text), at.safe(), s.kind()).Then(phrase.QuoteToSend).Err()
		}
	}
	if _, err := when.Read(words, context); !readable || errors.Is(err, when.ErrImpossible) {
		return nil, wrongKind(at, text, s.kind())
	}
	return typedTime{Words: words, Language: context.Language, timeShape: *s}.value(), nil
}

// rejoinTimes undoes the cut of a list at the commas in "March 4, 2031, 15:00".
func rejoinTimes(texts []string, language locale.Language) (joined []string) {
	context := when.Context{Language: language}
	for _, text := range texts {
		if last := len(joined) - 1; last >= 0 && text[0] <= '9' && isMoment(joined[last]+", "+text, context) {
			joined[last] += ", " + text
		} else {
			joined = append(joined, text)
		}
	}
	return joined
}

// wrote reports whether text is in the shape already.
func (s *timeShape) wrote(text string) bool {
	if s.Epoch != 0 {
		_, err := readNumber(nil, text, false)
		return err == nil && strings.Count(text, ".") < 2
	}
	for _, layout := range []string{s.Date, s.Time} {
		if t, err := time.Parse(layout, text); err == nil && (layout == time.RFC3339 || t.Format(layout) == text) {
			return true
		}
	}
	if _, err := time.Parse(time.RFC3339, text); err == nil {
		return strings.Contains(s.Time, "T")
	}
	return s.Time == time.TimeOnly && timeOfDay.MatchString(text)
}

// offersWord reports whether a description offers a word of its own, as in "Use 'now' to …" or "a date or null".
func offersWord(description, word string) bool {
	for _, quote := range []string{`'`, `"`, "`"} {
		if strings.Contains(description, quote+word+quote) {
			return !startsAsISO.MatchString(word)
		}
	}
	return word == "null" && nearest.WordsOf(description).Has(word)
}

// kind words what may be typed.
func (s *timeShape) kind() phrase.Text {
	switch {
	case s.clockOnly():
		return phrase.FormatKinds["time"]
	case s.dayOnly():
		return phrase.FormatKinds["date"]
	}
	return phrase.FormatKinds["date-time"]
}

// At gives the form the present, and the name of the user's time zone if that is known.
// Call it whenever a message has been taken, before Next or Arguments.
func (f *Form) At(now time.Time, zone string) {
	if f.Now = now; zone != "" {
		f.Zone = zone
	}
}

// HasTypedTimes reports whether the arguments that were just parsed hold words such as "today", and may thus be
// others when they are parsed on another day.
func (f *Form) HasTypedTimes() bool { return bytes.Contains(f.Values, []byte(`"\u0000time `)) }

// ReadAfresh returns the arguments that a read's Values mean at a time, in a zone.
func ReadAfresh(typed json.RawMessage, now time.Time, zone string) (json.RawMessage, error) {
	return (&Form{Values: typed, Reads: true, Now: now, Zone: zone}).Arguments()
}

// Understood says what each typed time was taken for, where the value that is sent would not show it: a count since
// 1970, or a time that was moved to UTC.
func (f *Form) Understood() (lines []phrase.Text) {
	f.eachTime(valuesOf(f.Values), func(q *timeQuestion, object *value) bool {
		settled := q.settle(f, object) == nil
		if q.disguised {
			meant := phrase.WithClock(phrase.Day(q.meant), phrase.Clock(q.meant))
			lines = append(lines, phrase.TimeTakenAs(excerpt(q.typed.Words), meant))
		}
		return settled && len(lines) < maxNamed
	})
	return lines
}

// settle writes each typed time as its field wants it, and returns the question about the first that it cannot.
func (f *Form) settle(values *value) (open *timeQuestion) {
	f.eachTime(values, func(q *timeQuestion, object *value) bool {
		open = q.settle(f, object)
		return open == nil
	})
	return open
}

// eachTime visits the typed times, each with the object that holds it, until visit returns false.
// An end comes after its start, on which it may depend.
func (f *Form) eachTime(values *value, visit func(q *timeQuestion, object *value) bool) {
	var descend func(at path, v, object *value) bool
	descend = func(at path, v, object *value) bool {
		if typed, ok := asTypedTime(v); ok {
			return visit(&timeQuestion{at: at, typed: typed, slot: v}, object)
		}
		for _, ends := range []bool{false, true} {
			for i, member := range v.Members {
				inner, holder := at, object
				if v.Is('{') {
					inner, holder = at.child(v.Keys[i]), v
				}
				isEnd := v.Is('{') && hasAny(inner.words(), endNames...)
				if isEnd == ends && !descend(inner, member, holder) {
					return false
				}
			}
		}
		return true
	}
	if f.HasTypedTimes() {
		descend(nil, values, values)
	}
}

// settle returns nil once the slot holds the time.
func (q *timeQuestion) settle(f *Form, object *value) *timeQuestion {
	t := q.typed
	zone, zoneKnown := zoneFor(object, f.Zone)
	q.context = when.Context{Now: f.Now.In(zone), Lean: t.Lean, DayOnly: t.dayOnly(), Language: t.Language}
	if t.Edge == endEdge {
		q.context.After = t.startIn(object, zone)
	}
	m, err := when.Read(t.Words, q.context)
	ambiguous, isAmbiguous := errors.AsType[*when.AmbiguousError](err)
	dayOpen := q.context.After.IsZero() && (err == nil && !m.HasDate || isAmbiguous && !ambiguous.HasDate)
	if was := t.timeIn(t.Was, zone); dayOpen && !was.IsZero() {
		year, month, day := was.In(zone).Date()
		q.context.After = time.Date(year, month, day, 0, 0, 0, 0, zone)
		m, err = when.Read(t.Words, q.context)
		ambiguous, isAmbiguous = errors.AsType[*when.AmbiguousError](err)
	}
	dayWillDo := t.Date != "" && (!m.HasClock || t.dayOnly())
	zoneless := t.clockOnly() && !m.HasDate || dayWillDo && m.FixedDate || m.Universal && !t.dayOnly() && t.absolute()
	switch {
	case isAmbiguous && !t.dayOnly() && !t.clockOnly() && !zoneKnown, err == nil && !zoneless && !zoneKnown:
		q.lacks = lacksZone
	case err == nil && f.Now.IsZero() && !m.FixedDate && !t.clockOnly():
		q.mistake = phrase.NoMoment.Err()
	case isAmbiguous:
		q.lacks, q.readings = lacksChoice, ambiguous.Readings
	case err != nil:
		q.mistake = err
	case t.dayOnly() && !m.HasDate, t.clockOnly() && !m.HasClock:
		q.mistake = wrongKind(q.at, t.Words, t.kind())
	case !m.HasClock && !dayWillDo && !t.Range && (t.Edge == noEdge || !f.Reads):
		q.lacks, q.day = lacksClock, m.Time
	default:
		if q.meant = m.Time; !m.HasClock && t.Edge == endEdge {
			q.meant = m.End
		}
		*q.slot = *t.write(q.meant, dayWillDo, zone)
		q.disguised = t.Epoch != 0 || t.UTC && !dayWillDo && !t.clockOnly() && q.meant.Format("Z07") != "Z"
		return nil
	}
	return q
}

// absolute reports whether a time in this shape is the same instant for every reader.
func (s *timeShape) absolute() bool {
	return s.Epoch != 0 || s.UTC || strings.Contains(s.Time, "07")
}

func (s *timeShape) write(t time.Time, asDay bool, zone *time.Location) *value {
	switch {
	case s.Epoch != 0:
		const perSecond = int64(time.Second)
		count := strconv.FormatInt(t.Unix()*(perSecond/int64(s.Epoch))+int64(t.Nanosecond())/int64(s.Epoch), 10)
		if s.Text {
			return jsontree.NewString(count)
		}
		return &value{Kind: '0', Text: count}
	case asDay:
		return jsontree.NewString(t.Format(s.Date))
	case s.UTC && !s.clockOnly():
		t = t.UTC()
	case !s.absolute():
		t = t.In(zone)
	}
	if s.Time == time.RFC3339 {
		return jsontree.NewString(t.Format(time.RFC3339Nano))
	}
	return jsontree.NewString(t.Format(s.Time))
}

// zoneFor returns the zone that an argument beside a time names, or else the user's.
func zoneFor(object *value, own string) (*time.Location, bool) {
	for i, key := range object.Keys[:min(len(object.Keys), maxPairs)] {
		if name := nearest.Fold(key); name == "timezone" || name == "tz" {
			if zone, err := when.Zone(object.Members[i].Text); err == nil {
				return zone, true
			}
		}
	}
	if zone, err := when.Zone(own); err == nil {
		return zone, true
	}
	return time.UTC, false
}

// startIn returns the time that an object's start holds, or the zero time.
func (s *timeShape) startIn(object *value, zone *time.Location) time.Time {
	for i, key := range object.Keys[:min(len(object.Keys), maxPairs)] {
		if !hasAny(path{key}.words(), startNames...) {
			continue
		}
		for v := range object.Members[i].All {
			if start := s.timeIn(v.Text, zone); !start.IsZero() {
				return start
			}
		}
	}
	return time.Time{}
}

// timeIn returns the time that a settled value holds, or the zero time.
func (s *timeShape) timeIn(text string, zone *time.Location) time.Time {
	written := zone
	if s.UTC {
		written = time.UTC
	}
	if t, err := time.ParseInLocation(s.Time, text, written); err == nil && t.Year() > 0 {
		return t
	} else if t, err := time.ParseInLocation(s.Date, text, zone); err == nil && t.Year() > 0 {
		return t
	}
	if count, err := strconv.ParseInt(text, 10, 64); err == nil && count >= 1e9 {
		for count > 1e11 { // It is in a smaller unit than seconds.
			count /= 1000
		}
		return time.Unix(count, 0)
	}
	if m, err := when.Read(text, when.Context{Now: time.Time{}.In(zone)}); err == nil && m.FixedDate {
		return m.Time
	}
	return time.Time{}
}
