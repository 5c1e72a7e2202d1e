package phrase

import "time"

// Dates as the bot writes them. Weekdays run from Sunday on.
var (
	weekdays = [...]Text{
		say("Sunday"), say("Monday"), say("Tuesday"), say("Wednesday"), say("Thursday"), say("Friday"), say("Saturday"),
	}
	shortWeekdays = [...]Text{say("Sun"), say("Mon"), say("Tue"), say("Wed"), say("Thu"), say("Fri"), say("Sat")}
	shortMonths   = [...]Text{
		say("Jan"), say("Feb"), say("Mar"), say("Apr"), say("May"), say("Jun"),
		say("Jul"), say("Aug"), say("Sep"), say("Oct"), say("Nov"), say("Dec"),
	}

	dayOfMonth  = say2[int, Text]("{day} {month}")
	dayOfYear   = say3[int, Text, int]("{day} {month} {year}")
	withWeekday = say2[Text, Text]("{weekday} {date}")
	atClock     = say2[Text, string]("{date} at {clock}")

	// WithClock puts a time of day after a Date or a Day.
	WithClock = say2[Text, string]("{date}, {clock}")
)

// Date words t as "5 Jan 2030".
func Date(t time.Time) Text { return dayOfYear(t.Day(), shortMonths[t.Month()-1], t.Year()) }

// Day words t as "Sat 5 Jan 2030".
func Day(t time.Time) Text { return withWeekday(shortWeekdays[t.Weekday()], Date(t)) }

// moment words an argument as "Sat 5 Jan at 14:30 CET".
func moment(t time.Time) Text {
	day := withWeekday(shortWeekdays[t.Weekday()], dayOfMonth(t.Day(), shortMonths[t.Month()-1]))
	return atClock(day, Clock(t))
}

// Clock words t as "14:30 CET" or, in a zone that has no letters, as "14:30 UTC-03".
func Clock(t time.Time) string {
	if zone, _ := t.Zone(); zone == "" || zone[0] == '+' || zone[0] == '-' {
		return t.Format("15:04 ") + "UTC" + t.Format("MST")
	}
	return t.Format("15:04 MST")
}
