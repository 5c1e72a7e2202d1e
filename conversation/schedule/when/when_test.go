package when

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"valet/internal/costtest"
	"valet/internal/locale"
)

func TestParseReadsWhatPeopleType(t *testing.T) {
	for typed, want := range map[string]string{
		"weekday 8:00 summarise my pipeline":           "every weekday at 08:00 | summarise my pipeline",
		"day at 8am Who's new?":                        "every day at 08:00 | Who's new?",
		"Mon, Wed 17.30 go":                            "every Monday and Wednesday at 17:30 | go",
		`monday and friday at 5 pm /call find q="A B"`: `every Monday and Friday at 17:00 | /call find q="A B"`,
		"hour check":                                   "every hour | check",
		"2 hours check":                                "every 2 hours | check",
		"two hours: check":                             "every 2 hours | check",
		"90min check":                                  "every 90 minutes | check",
		"half an hour check":                           "every 30 minutes | check",
		"other hour check":                             "every 2 hours | check",
		"month on the 1st 9:00 report":                 "every month on the 1st at 09:00 | report",
		"22nd of the month at noon report":             "every month on the 22nd at 12:00 | report",
		"last day of the month 18:00 report":           "every month on the last day at 18:00 | report",
		"Mon–Fri 8:30\u202fA.M. go":                    "every weekday at 08:30 | go",
		"\u200eTues. & Thurs. 12am go":                 "every Tuesday and Thursday at 00:00 | go",
		"fri to mon 12 pm, go":                         "every Monday, Friday, Saturday and Sunday at 12:00 | go",
		"day except sundays 9h30 go":                   "every Monday, Tuesday, Wednesday, Thursday, Friday and Saturday at 09:30 | go",
		"morning at 8 go":                              "every day at 08:00 | go",
		"Friday evening at 6:30 go":                    "every Friday at 18:30 | go",
		"day at 8 o’clock in the evening go":           "every day at 20:00 | go",
		"night at 11 go":                               "every day at 23:00 | go",
		"day at 17 go":                                 "every day at 17:00 | go",
		"8am on weekends go":                           "every Saturday and Sunday at 08:00 | go",
		"week on Monday 9:00 go":                       "every Monday at 09:00 | go",
		"day 17:00 and 8:00 go":                        "every day at 08:00 and 17:00 | go",
		"day 8:00, 3 best leads":                       "every day at 08:00 | 3 best leads",
		"day 8:00 Monday's notes\nand more":            "every day at 08:00 | Monday's notes\nand more",
		"8:00 first 3 leads":                           "every day at 08:00 | first 3 leads",
		"day 8:00 - 5 best leads":                      "every day at 08:00 | 5 best leads",
	} {
		rule, request, err := Parse(typed, locale.English)
		if got := rule.Words().String() + " | " + request; err != nil || got != want {
			t.Errorf("%q gave %q, %v; want %q", typed, got, err, want)
			continue
		}
		var stored Rule
		data, _ := json.Marshal(rule)
		again, _, err := Parse(rule.Words().String()+" go", locale.English)
		if err != nil || json.Unmarshal(data, &stored) != nil || !reflect.DeepEqual(again, rule) || !reflect.DeepEqual(stored, rule) {
			t.Errorf("%q came back as %v from words (%v) and as %v from JSON", rule.Words(), again, err, stored)
		}
	}
}

func TestParseNamesTheCause(t *testing.T) {
	for typed, want := range map[string]string{
		"":                                 "Start with when",
		"summarise":                        "Start with when",
		"day at 8 go":                      "8am or 8pm",
		"8 go":                             "8am or 8pm",
		"weekday go":                       "at what time",
		"day 8:00":                         "what to do",
		"day 25:00 go":                     "25:00 is not a time",
		"day 8:5 go":                       "8:5 is not a time",
		"day 13am go":                      "not a time",
		"minute go":                        "too often",
		"14 minutes go":                    "too often",
		"0 hours go":                       "too often",
		"day 23:55 and 0:05 go":            "too often",
		"1.5 hours go":                     "whole number",
		"48 hours go":                      "longest interval",
		"2 days 8:00 go":                   "not in that way",
		"other Monday 8:00 go":             "not in that way",
		"first Monday 8:00 go":             "not in that way",
		"2nd Tuesday 8:00 go":              "not in that way",
		"second Tuesday 8:00 go":           "not in that way",
		"month on the 1st and 15th 8am go": "not in that way",
		"hour on weekdays go":              "not in that way",
		"hour from 9 to 5 go":              "not in that way",
		"day 8:00 UTC go":                  "not in that way",
		"day 8:00-17:00 go":                "not in that way",
		"week 8:00 go":                     "which day of the week",
		"month 9am go":                     "which day of the month",
		"month on the 32nd 9:00 go":        "day 32",
	} {
		if rule, _, err := Parse(typed, locale.English); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, %v; want a mistake with %q", typed, rule, err, want)
		}
	}
}

func TestNext(t *testing.T) {
	for _, c := range []struct{ name, rule, zone, after, want string }{
		{"over a weekend", "weekday 8:00", "Berlin", "2027-01-01T08:00:00+01:00", "01-04 08:00+01, 01-05 08:00+01"},
		{"same time of day in summer", "day 8:00", "Berlin", "2027-03-27T07:59:59+01:00", "03-27 08:00+01, 03-28 08:00+02"},
		{"skipped", "day 2:30", "Berlin", "2027-03-27T12:00:00Z", "03-28 03:00+02, 03-29 02:30+02"},
		{"two skipped", "day 2:00, 2:30 and 3:00", "New York", "2027-03-13T20:00:00Z", "03-14 03:00-04, 03-15 02:00-04"},
		{"repeated", "day 2:30", "Berlin", "2027-10-30T12:00:00Z", "10-31 02:30+02, 11-01 02:30+01"},
		{"repeated in the west", "day 1:30", "New York", "2027-11-06T12:00:00Z", "11-07 01:30-04, 11-08 01:30-05"},
		{"asked within the repeat", "day 2:30", "Berlin", "2027-10-31T02:10:00+01:00", "11-01 02:30+01"},
		{"skipped midnight", "sunday 0:00", "Sao Paulo", "2018-11-01T00:00:00Z", "11-04 01:00-02, 11-11 00:00-02"},
		{"skipped half hour", "day 2:15", "Lord Howe", "2026-10-03T00:00:00Z", "10-04 02:30+11, 10-05 02:15+11"},
		{"hours are real hours", "hour", "Berlin", "2027-10-31T01:30:00+02:00", "10-31 02:00+02, 10-31 02:00+01, 10-31 03:00+01"},
		{"full hours of the zone", "hour", "India", "2027-01-01T08:10:00+05:30", "01-01 09:00+05"},
		{"parts of a day", "12 hours", "Berlin", "2027-10-30T13:00:00+02:00", "10-31 00:00+02, 10-31 12:00+01, 11-01 00:00+01"},
		{"short months", "month on the 30th 9:00", "UTC-3", "2027-01-30T12:00:00Z", "02-28 09:00-03, 03-30 09:00-03"},
	} {
		rule, _, ruleErr := Parse(c.rule+" go", locale.English)
		zone, zoneErr := Zone(c.zone)
		at, err := time.Parse(time.RFC3339, c.after)
		if ruleErr != nil || zoneErr != nil || err != nil {
			t.Fatal(c.name, ruleErr, zoneErr, err)
		}
		for want := range strings.SplitSeq(c.want, ", ") {
			if at = rule.Next(at, zone); at.Format("01-02 15:04-07") != want {
				t.Errorf("%s: got %v, want %s", c.name, at, want)
			}
		}
	}
}

func TestZone(t *testing.T) {
	for typed, want := range map[string]string{
		"Europe/Berlin": "Europe/Berlin", "europe/berlin": "Europe/Berlin", " Berlin. ": "Europe/Berlin", "Berlin, Germany": "Europe/Berlin",
		"I’m in London": "Europe/London", "in London": "Europe/London", "I live in India.": "Asia/Kolkata", "I am on UTC+2": "UTC+02:00",
		"new york": "America/New_York", "EST": "America/New_York", "Pacific Standard Time": "America/Los_Angeles",
		"São Paulo": "America/Sao_Paulo", "port of spain": "America/Port_of_Spain", "Mumbai": "Asia/Kolkata", "U.K.": "Europe/London",
		"the Netherlands": "Europe/Amsterdam", "utc": "UTC", "UTC+2": "UTC+02:00", "GMT−3:30": "UTC-03:30", "+0545": "UTC+05:45", "utc + 5.5": "UTC+05:30",
	} {
		zone, err := Zone(typed)
		if err != nil || zone.String() != want {
			t.Errorf("%q gave %v, %v; want %s", typed, zone, err, want)
		} else if again, err := Zone(want); err != nil || again.String() != want {
			t.Errorf("%s came back as %v, %v", want, again, err)
		}
	}
	if zone, _ := Zone("GMT-3:30"); offset(time.Unix(0, 0).In(zone)) != -210*time.Minute {
		t.Error("GMT-3:30 is not three and a half hours behind")
	}
	for typed, want := range map[string]string{
		"IST": "Europe/Dublin or Asia/Jerusalem or Asia/Kolkata", "cst": "Asia/Shanghai or America/Chicago", "USA": "America/Denver",
		"": "don't know", "Local": "don't know", "yes": "don't know", "Europe/": "don't know", "../berlin": "don't know",
		"UTC+15": "offset", "UTC+2:07": "offset", "Paris, Texas": "one place",
	} {
		if zone, err := Zone(typed); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, %v; want a mistake with %q", typed, zone, err, want)
		}
	}
}

func TestEveryListedZoneExists(t *testing.T) {
	for line := range strings.Lines(places) {
		name, _, _ := strings.Cut(line, " ")
		if zone, err := Zone(name); err != nil || zone.String() != name {
			t.Errorf("%s gave %v, %v", name, zone, err)
		}
	}
}

func FuzzTypedText(f *testing.F) {
	f.Add("mon-fri except wed at 8:30pm and noon go")
	f.Add("month on the 31st 9h go")
	f.Add("UTC+5:30")
	f.Fuzz(func(t *testing.T, typed string) {
		now := time.Unix(1_800_000_000, 0)
		if rule, _, err := Parse(typed, locale.English); err == nil && !rule.Next(now, time.UTC).After(now) {
			t.Errorf("%v never runs", rule)
		}
		if zone, err := Zone(typed); err == nil {
			if again, err := Zone(zone.String()); err != nil || again.String() != zone.String() {
				t.Errorf("%v came back as %v, %v", zone, again, err)
			}
		}
	})
}

// FuzzCost repeats a piece of its input up to the size of the longest message.
func FuzzCost(f *testing.F) {
	for _, piece := range []string{"mon-sun, ", "8:00, ", "1", "a.", " ", "\u0301", "in ", "/", "utc+"} {
		f.Add("", piece)
		f.Add("day 8:00 ", piece)
	}
	f.Fuzz(func(t *testing.T, head, piece string) {
		typed := head + strings.Repeat(piece, (64<<10)/max(len(piece), 1))
		costtest.Within(t, 4<<20+32*len(typed), func() {
			if rule, _, err := Parse(typed, locale.English); err == nil {
				rule.Next(time.Unix(1_800_000_000, 0), time.UTC)
			}
			_, _ = Zone(typed)
		})
	})
}

func TestNoPartOfARuleIsLeftToItsRequest(t *testing.T) {
	eachCase(t, `
		en 2 hours 30 minutes x => every 150 minutes
		fr toutes les 1h30 x => every 90 minutes
		en 4h30 x => refused
		fr 8h30 x => every day at 08:30
		en Friday at midnight x => every Saturday at 00:00
		en Sat and Sun night at 1 x => every Monday and Sunday at 01:00
		en Friday at noon and midnight x => refused
		en end of month 5pm x => every month on the last day at 17:00
		es fin de mes a las 18:00 x => every month on the last day at 18:00
		pt de 2 em 2 horas x => every 2 hours
		en everyday 8am x => every day at 08:00
		en hour weekdays x => refused
		en hour 9-17 x => refused
		en hour after 6pm x => refused
		en Monday 9am and Friday 5pm x => refused
		fr lundi 9h et jeudi 14h x => refused
		en day 9am EST x => refused
		en day 9am PT x => refused
		en day 9am est x => refused
		fr jour 9h est x => every day at 09:00 est
		en day 9am starting Monday x => refused
		en day 9am for 5 days x => refused
		en day 9am for my 5 teams x => every day at 09:00 for my 5 teams
		en day 9am for 5 teams x => every day at 09:00 for 5 teams
		en day 9am for Monday's talk x => every day at 09:00 for Monday's talk
		en hour +1 votes x => every hour +1 votes
		en hour: weekend bookings x => every hour weekend bookings
		en 9am x on Mondays => refused
		en 9am: who works on Mondays => every day at 09:00 who works on Mondays
	`, func(typed string, language locale.Language) string {
		rule, request, err := Parse(typed, language)
		return outcome(err, "%s %s", rule.Words(), strings.TrimSuffix(request, "x"))
	})
}
