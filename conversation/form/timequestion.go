package form

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"valet/conversation/phrase"
	"valet/conversation/schedule/when"
)

// timeQuestion asks for what a typed time lacks.
type timeQuestion struct {
	at      path
	typed   typedTime
	slot    *value // Where it stands among the values.
	context when.Context

	meant     time.Time // Once it is settled.
	disguised bool      // The value that is sent does not show that.

	lacks    lack
	mistake  error     // Why it has to be typed again.
	readings []string  // To choose from.
	day      time.Time // That needs a time.
}

type lack int

const (
	lacksSense lack = iota
	lacksZone
	lacksChoice
	lacksClock
)

func (q *timeQuestion) prompt() *Prompt {
	heading := phrase.Heading(q.at.title())
	switch q.lacks {
	case lacksZone:
		return &Prompt{Text: phrase.WhichZone}
	case lacksClock:
		return &Prompt{Text: phrase.Lines(heading, phrase.AtWhatTime(phrase.Day(q.day)))}
	case lacksChoice:
		p := &Prompt{}
		list := listed(q.readings, func(i int, reading string) phrase.Text {
			p.Choices = append(p.Choices, phrase.Button{Label: phrase.Verbatim(reading), Value: strconv.Itoa(i + 1)})
			return phrase.Numbered(i+1, phrase.Verbatim(reading))
		})
		p.Text = phrase.Lines(heading, phrase.WhichMoment(excerpt(q.typed.Words)), list, phrase.ReplyWithNumber)
		return p
	}
	return &Prompt{Text: phrase.Lines(heading, reasonOf(q.mistake), phrase.ReplyWith(q.typed.kind()))}
}

// refusal stands for the question where nobody can be asked.
func (q *timeQuestion) refusal() error {
	switch {
	case q.mistake != nil:
		return q.mistake
	case q.lacks == lacksChoice:
		return phrase.TwoReadings(excerpt(q.typed.Words), q.at.safe(), phrase.Or(q.readings)).Err()
	case q.lacks == lacksClock:
		return wrongKind(q.at, q.typed.Words, q.typed.kind())
	case q.typed.dayOnly():
		return wrongKind(q.at, q.typed.Words, phrase.AFullDate)
	}
	return wrongKind(q.at, q.typed.Words, phrase.AMoment)
}

func reasonOf(err error) phrase.Text {
	refusal, _ := errors.AsType[phrase.Refusal](err) // Every error here is one.
	return *refusal.Text
}

// answerTime takes the reply to a timeQuestion. "back" then returns to the question for the whole time.
func (f *Form) answerTime(q *timeQuestion, values *value, text string) error {
	if f.words().Stop.Has(word(text)) {
		return ErrStopped
	}
	if q.lacks == lacksZone {
		zone, err := when.ZoneIn(text, f.Language)
		if err != nil {
			return err
		}
		f.Zone = zone.String()
		return nil
	}
	words, err := q.complete(trimStop(text))
	if err != nil {
		return err
	}
	q.typed.Words = words
	*q.slot = *q.typed.value()
	f.Values = values.Encode()
	return nil
}

// complete returns the words for the time after a reply, which gives what they lacked or else replaces them.
func (q *timeQuestion) complete(reply string) (string, error) {
	number, isNumber := phrase.ReadNumber(reply)
	m, err := when.Read(reply, q.context)
	switch {
	case q.lacks == lacksChoice && isNumber && number <= len(q.readings):
		return q.readings[number-1], nil
	case q.lacks == lacksChoice && (isNumber || err != nil || !m.HasDate || !m.HasClock):
		fitting := slices.DeleteFunc(slices.Clone(q.readings), func(reading string) bool {
			other, _ := when.Read(reading, q.context) // It was written to be read.
			sameDay := m.HasDate && other.Time.YearDay() == m.Time.YearDay()
			return !sameDay && (!m.HasClock || other.Time.Format(time.TimeOnly) != m.Time.Format(time.TimeOnly))
		})
		if len(fitting) == 1 {
			return fitting[0], nil
		} else if !m.HasDate {
			return "", phrase.NotAChoice(excerpt(reply), len(q.readings)).Err()
		}
	case q.lacks == lacksClock:
		if both := strings.TrimRight(q.typed.Words, ",") + ", " + reply; !m.HasDate && isMoment(both, q.context) {
			return both, nil
		}
	}
	if !isMoment(reply, q.context) || q.lacks == lacksClock && err == nil && !m.HasDate {
		if q.lacks == lacksClock {
			return "", wrongKind(q.at, reply, phrase.FormatKinds["time"])
		}
		return "", wrongKind(q.at, reply, q.typed.kind())
	}
	return reply, nil
}

// isMoment reports whether text is meant as a date or time, even one that is ambiguous or that does not exist.
func isMoment(text string, c when.Context) bool {
	_, err := when.Read(text, c)
	return !errors.Is(err, when.ErrNoMoment)
}
