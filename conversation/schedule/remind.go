package schedule

import (
	"errors"
	"strings"
	"time"

	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/conversation/schedule/when"
	"valet/conversation/turn"
	"valet/internal/locale"
	"valet/storage"
)

// lateAfter is the delay from which a reminder says when it was due.
const lateAfter = 5 * time.Minute

// readReminder reads "tomorrow 9:00 call Sam", "me to call Sam in an hour" or "every Monday 8:00 bins".
func (s *schedule) readReminder(text string, now time.Time, language locale.Language) (needsZone bool, err error) {
	if when.Repeats(text, language) {
		s.Rule, s.Request, err = when.ParseReminder(text, language)
		return true, err
	}
	if s.Rule, s.Request, err = when.FindRule(text, language); s.Request != "" || err != nil {
		return true, err
	}
	s.At, s.Request, err = when.Cut(text, now.In(turn.Location(s.Zone)), language)
	switch {
	case errors.Is(err, when.ErrNoMoment):
		return false, phrase.RemindWhen.Err()
	case s.Request == "" && (err == nil || errors.As(err, new(*when.AmbiguousError))):
		return false, phrase.RemindOfWhat.Err()
	case err != nil && s.Zone == "": // A time that has passed in UTC may be still to come for them.
		return true, nil
	}
	// "In an hour" is the same moment in any zone.
	elsewhere, _, _ := when.Cut(text, now.In(time.FixedZone("", 60)), language)
	return !elsewhere.Equal(s.At), err
}

// offerReadings asks which moment a reminder for "3/4" or "tomorrow" is meant for.
func offerReadings(t *turn.Turn, typed turn.Schedule, e *when.AmbiguousError, request string) (turn.Step, error) {
	var entries []turn.Entry
	for _, reading := range e.Readings {
		// No moment goes on past a colon, so the time cannot take the "PM" of "PM sync".
		meant := turn.Schedule{Kind: typed.Kind, Text: reading + " : " + request}
		entries = append(entries, turn.Entry{Title: reading, Then: meant})
	}
	if e.NoClock {
		return t.Offer(phrase.RemindWhatTime, entries, turn.Menu{})
	}
	return t.Offer(phrase.WhichMoment(render.Line(typed.Text, 60)), entries, turn.Menu{})
}

// remind gives a reminder, however late. One that comes once is removed in the commit that queues its message.
func remind(t *turn.Turn, s schedule) {
	heading := s.words().Heading(s.times())
	if !s.At.IsZero() {
		t.Store.Stage(func(tx *storage.Tx) error { return erase(tx, s.row) })
		if heading = phrase.ReminderHeading; t.Now().Sub(s.At) >= lateAfter {
			heading = phrase.ReminderLate(s.At.In(turn.Location(s.Zone)))
		}
	}
	t.Reply.Foreign = true // An "ok" to it must not approve an open write.
	t.Say(heading, s.inFull())
}

// inFull is the request, line by line.
func (s schedule) inFull() phrase.Text {
	var lines []phrase.Text
	for line := range strings.Lines(s.Request) {
		lines = append(lines, phrase.Verbatim(render.Line(line, len(line))))
	}
	return phrase.Rows(lines)
}
