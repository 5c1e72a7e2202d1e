package when

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"valet/conversation/phrase"
	"valet/internal/locale"
)

// wednesday is 10:20 on 6 January 2027 in a zone.
func wednesday(t testing.TB, place string) time.Time {
	t.Helper()
	zone, err := Zone(place)
	if err != nil {
		t.Fatal(err)
	}
	return time.Date(2027, 1, 6, 10, 20, 0, 0, zone)
}

func describe(m Moment, err error) string {
	switch first, last := m.Time.Format(time.DateOnly), m.End.Format(time.DateOnly); {
	case err != nil:
		return err.Error()
	case m.HasClock:
		return m.Time.Format(time.RFC3339Nano)
	case first != last:
		return first + " to " + last
	default:
		return first
	}
}

func TestReadTakesWhatPeopleType(t *testing.T) {
	now := wednesday(t, "Berlin")
	for want, texts := range map[string]string{
		"2027-01-07": "tomorrow|Tomorrow.|\u200etmrw|thu|Thursday|on Thursday|this Thursday|7 Jan|Jan 7th|the 7th|" +
			"7th of January|in 1 day|in a day|Thu 7 Jan|Thursday, January 7, 2027|tomorrow morning|7. Jan. 2027",
		"2027-01-06": "today|Wednesday|tonight|this afternoon",
		"2027-01-12": "next Tuesday|Tuesday next week|next week Tue",
		"2027-01-13": "next Wednesday|in a week|1 week from now|13/1|1/13|13.1.27|13-01-2027|2027/01/13|2027 1 13",
		"2026-12-30": "last Wednesday|7 days ago|30 Dec|a week ago",
		"2027-01-08": "the day after tomorrow|in two days",
		"2027-01-31": "end of the month|end of month",
		"2027-09-01": "1 Sept",
		"2028-02-29": "29 Feb",
		"2027-05-05": "5/5|05.05.2027",
		"2031-03-04": "2031-03-04|4-Mar-2031|March 4 2031",

		"2027-01-11 to 2027-01-17": "next week",
		"2026-12-01 to 2026-12-31": "last month|December|2026-12",
		"2026-12-30 to 2027-01-06": "the last 7 days",
		"2027-01-09 to 2027-01-10": "this weekend",

		"2027-01-08T09:00:00+01:00": "Friday 9am|9am Friday|fri at 9:00|Friday morning at 9|9 a.m. on Friday|Friday, 09h",
		"2027-01-12T15:00:00+01:00": "Next Tuesday 3pm|next tuesday at 3\u202fP.M.|12 Jan 15",
		"2031-03-04T15:00:00+01:00": "4 Mar 2031 3pm|4 Mar 2031, 15:00|2031-03-04 15:00|2031-03-04T15:00:00|" +
			"Tue 4 Mar 2031 at 15:00 CET|2031-03-04T15:00+01:00|4 Mar 2031, 15:00 UTC+01:00",
		"2031-03-04T15:00:07.25Z":   "4 Mar 2031, 15:00:07.25 UTC|2031-03-04t15:00:07.25z",
		"2031-03-04T15:00:00-05:00": "4 Mar 2031 3pm New York|4 Mar 2031 3pm EST|2031-03-04 15:00 -05:00|3pm EST 4 Mar 2031",
		"2027-01-06T12:20:00+01:00": "in 2 hours|in 2h|in 120 min|two hours from now|in 1 hour and 60 minutes",
		"2027-01-06T11:50:00+01:00": "in 1.5 hours|in an hour and a half|in 1h30|in 1h 30m",
		"2027-01-06T09:50:00+01:00": "half an hour ago|9:50|9.50",
		"2027-01-06T10:20:00+01:00": "now|Now.",
		"2027-01-06T20:00:00+01:00": "tonight at 8|8pm|8 in the evening|20",
		"2027-01-09T00:00:00+01:00": "Friday midnight|Saturday 12am",
		"2027-03-28T03:00:00+02:00": "28 Mar 02:30",

		"That can be read in more than one way: write 3 Apr 2027 or 4 Mar 2027.":             "3/4|3.4.2027",
		"That can be read in more than one way: write 3 Apr 2027 15:00 or 4 Mar 2027 15:00.": "3/4 3pm",
		"That can be read in more than one way: write 7 Jan 2027 09:00 or 7 Jan 2027 21:00.": "tomorrow at 9",
		"That can be read in more than one way: write 03:30 or 15:30.":                       "3:30",

		"7 Jan 2027 is a Thursday. Which day do you mean?": "Friday 7 Jan|tomorrow Friday",
		phrase.NoSuchDay.String():                          "30 Feb|13/13|2027-02-29",
		phrase.NoSuchTime("25:00").String():                "tomorrow 25:00",
		phrase.NoMoment.String(): "|alpha|tomorrow maybe|today tomorrow|3pm 4pm|in|in 2|412|2027|now-1h|7d|" +
			"2024-01-01..2024-02-01|every Monday|morning|in 1.5 days|tomorrow in 2 hours|in 999999 hours",
	} {
		for text := range strings.SplitSeq(texts, "|") {
			if got := describe(Read(text, Context{Now: now})); got != want {
				t.Errorf("%q gave %s; want %s", text, got, want)
			}
		}
	}
}

func TestReadLeansAsItIsTold(t *testing.T) {
	now := wednesday(t, "UTC")
	start := time.Date(2027, 3, 5, 22, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		Context
		text, want string
	}{
		{Context{Lean: Behind}, "Friday", "2027-01-01"},
		{Context{Lean: Behind}, "1 Mar", "2026-03-01"},
		{Context{Lean: Behind}, "3pm", "2027-01-05T15:00:00Z"},
		{Context{Lean: Behind}, "Mon 1 Mar", "2027-03-01"},
		{Context{Lean: Ahead}, "30 Dec", "2027-12-30"},
		{Context{Lean: Ahead}, "Wednesday 9am", "2027-01-13T09:00:00Z"},
		{Context{After: start}, "11pm", "2027-03-05T23:00:00Z"},
		{Context{After: start}, "1am", "2027-03-06T01:00:00Z"},
		{Context{After: start}, "Monday", "2027-03-08"},
		{Context{After: start}, "tomorrow", "2027-01-07"},
		{Context{DayOnly: true}, "15.03", "2027-03-15"},
	} {
		c.Now = now
		if got := describe(Read(c.text, c.Context)); got != c.want {
			t.Errorf("%q with %+v gave %s; want %s", c.text, c.Context, got, c.want)
		}
	}
}

func TestReadTakesWhatTheBotPrints(t *testing.T) {
	for _, place := range []string{"UTC", "Berlin", "India", "Dublin", "Dubai", "Kathmandu", "Sao Paulo", "UTC-3:30", "Shanghai"} {
		now := wednesday(t, place)
		for hours := -4000; hours < 6000; hours += 97 {
			want := now.Add(time.Duration(hours) * time.Hour)
			_, printed, _ := strings.Cut(phrase.MomentPassed(want).String(), ": ")
			printed, _, _ = strings.Cut(printed, ".")
			if m, err := Read(printed, Context{Now: now}); err != nil || !m.Time.Equal(want) {
				t.Fatalf("%q in %s gave %v, %v", printed, place, m.Time, err)
			}
		}
	}
}

func TestCut(t *testing.T) {
	now := wednesday(t, "Berlin")
	for text, want := range map[string]string{
		"tomorrow 9:00 call Sam":           "Thu 7 09:00 call Sam",
		"in 1 minute call Sam":             "Wed 6 10:21 call Sam",
		"call Sam tomorrow at 9":           "Thu 7 09:00 call Sam",
		"me to call Sam, in 2 hours.":      "Wed 6 12:20 call Sam",
		"me on Friday at 3 to call Sam":    "Fri 8 15:00 call Sam",
		"Tomorrow call Sam at 5pm":         "Thu 7 17:00 call Sam",
		"at 5pm call Sam tomorrow":         "Thu 7 17:00 call Sam",
		"Sun cream tomorrow at 9":          "Thu 7 09:00 Sun cream",
		"tomorrow 3 invoices":              "That can be read",
		"tomorrow 9:00 ask about Friday":   "Thu 7 09:00 ask about Friday",
		"9:00 morning report":              "Thu 7 09:00 morning report",
		"at 9 take the pills":              "Wed 6 21:00 take the pills",
		"tonight: bins\nand the door":      "Wed 6 20:00 bins\nand the door",
		"8 Jan evening 1000 euros are due": "Fri 8 18:00 1000 euros are due",
		"3pm UTC standup":                  "Wed 6 16:00 standup",
		"3pm London office call":           "Wed 6 15:00 London office call",
		"pay the rent on the 1st at 9":     "Mon 1 09:00 pay the rent",
		"in 10 min a second look":          "Wed 6 10:30 a second look",
		"tomorrow morning":                 "Thu 7 09:00 ",
		"call Sam":                         "Say when",
		"May needs 2":                      "Say when",
		"3/4 call Sam":                     "That can be read in more than one way",
		"yesterday 9:00 call Sam":          "That is in the past",
		strings.Repeat("call Sam ", 9999):  "Say when",
	} {
		at, rest, err := Cut(text, now, locale.English)
		if got := at.Format("Mon 2 15:04 ") + rest; err == nil && got != want || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.40q gave %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestAVagueReminderGetsItsHourOrAQuestion(t *testing.T) {
	eachCase(t, `
		en tomorrow evening x => 01-09 18:00
		en x next Friday afternoon => 01-10 14:00
		en tomorrow evening pay invoice 412 => 01-09 18:00
		es mañana por la tarde x => 01-09 14:00
		en tomorrow x => 9 Jan 2031 09:00, 9 Jan 2031 14:00, 9 Jan 2031 18:00
		en today after lunch x => 8 Jan 2031 14:00, 8 Jan 2031 18:00
		en in a week x at bedtime => 15 Jan 2031 09:00, 15 Jan 2031 14:00, 15 Jan 2031 18:00
		es hoy en la tardecita x => 8 ene 2031 14:00, 8 ene 2031 18:00
		en tomorrow evening maybe 8 x => 9 Jan 2031 18:00
		en tomorrow at 8 late in the evening x => That can be read in more than one way
		en tomorrow at 5 early in the morning x => That can be read in more than one way
		en yesterday x => Say when
		en next week x => On which day?
		en next week at 3pm x => On which day?
		en x this weekend => On which day?
		es la semana que viene x => On which day?
		en Monday 9am in two weeks x => Say when
	`, func(typed string, language locale.Language) string {
		at, _, err := Cut(typed, midweek, language)
		if e, ok := errors.AsType[*AmbiguousError](err); ok && e.NoClock {
			return strings.Join(e.Readings, ", ")
		} else if err != nil {
			return regexp.MustCompile(`^[\w ]+\??`).FindString(err.Error())
		}
		return at.Format("01-02 15:04")
	})
}

func TestCutHours(t *testing.T) {
	for text, want := range map[string]string{
		"9-17 /call x":                    "09:00–17:00 | /call x",
		"weekdays 9am to 5pm go":          "09:00–17:00 on weekdays | go",
		"from 9 to 5 on Mon, Wed go":      "09:00–17:00 on Monday and Wednesday | go",
		"between 8:30 and 5:30 go":        "08:30–17:30 | go",
		"1-5pm go":                        "13:00–17:00 | go",
		"6-18 go":                         "06:00–18:00 | go",
		"5-20 go":                         "05:00–20:00 | go",
		"22–6 go":                         "22:00–06:00 | go",
		"18-24 go":                        "18:00–00:00 | go",
		"on weekends go":                  "on Saturday and Sunday | go",
		"3 best leads":                    " | 3 best leads",
		"9-30 go":                         " | " + phrase.NoSuchHours.String(),
		"during weekdays, 9:00-17:00, go": "09:00–17:00 on weekdays | go",
	} {
		h, rest, err := CutHours(text, locale.English)
		if err != nil {
			rest = err.Error()
		}
		again, _, _ := CutHours(h.Words().String(), locale.English)
		if got := h.Words().String() + " | " + rest; got != want || fmt.Sprint(again) != fmt.Sprint(h) {
			t.Errorf("%q gave %q, and then %v; want %q", text, got, again, want)
		}
	}
}

func TestHoursNext(t *testing.T) {
	now := wednesday(t, "Berlin")
	for text, want := range map[string]string{
		"":            "Wed 10:20",
		"9-17":        "Wed 10:20",
		"9:00-10:20":  "Wed 10:20",
		"9-10":        "Thu 09:00",
		"14-17":       "Wed 14:00",
		"Tue 22-11am": "Wed 10:20",
		"Wed 8-9":     "Wed 08:00",
		"weekends":    "Sat 00:00",
	} {
		h, _, err := CutHours(text, locale.English)
		if next := h.Next(now, now.Location()); err != nil || next.Before(now) || next.Format("Mon 15:04") != want {
			t.Errorf("%q gave %v, %v; want %s", text, next, err, want)
		}
	}
}

func FuzzMoment(f *testing.F) {
	for _, seed := range []string{
		"tomorrow at 9", "3/4/31 3pm EST", "in 1h30", "weekdays 9-17", "Jan 5th, 2031 x",
		"el lunes 20 a la una menos cuarto", "Montagabend 5 vor halb 8", "am 15.10.", "dans 1,5 heures 30",
	} {
		f.Add(seed)
	}
	now := wednesday(f, "Berlin")
	f.Fuzz(func(t *testing.T, text string) {
		for _, language := range locale.All() {
			_, _ = Read(text, Context{Now: now, Language: language})
			_, _, _ = CutHours(text, language)
			_, _, _ = ParseReminder(text, language)
			_, _, _ = FindRule(text, language)
			at, rest, err := Cut(text, now, language)
			if err == nil && (at.Before(now) || len(rest) > len(text)) {
				t.Errorf("%s %q gave %v, %q", language, text, at, rest)
			}
		}
	})
}
