package phrase

import "time"

// Calendar is a language's words for dates and times, in lower case. An entry may be several words.
type Calendar struct {
	Weekdays [7]Words  // From Sunday on.
	Months   [12]Words // From January on.
	Numbers  [12]Words // From one on.

	Days map[int]Words // By how many days they lie ahead of today.

	Seconds, Minutes, Hours, Day, Week, Month, Year, Weekend Words
	Half                                                     Words // Before a unit: "half an hour".
	AndAHalf                                                 Words

	Now, Noon, Midnight, AM, PM, OClock, HourMark Words
	Morning, Afternoon, Evening, Night, Tonight   Words

	This, Next, Last, In, Ago, FromNow, StartOf, EndOf Words
	At, On, By, Of, The, One, And, Ordinal             Words
	From, To                                           Words // Around a range of hours.

	// For what repeats.
	Every, Other, Hourly, Daily, Weekly, Monthly, Workdays, First, Except Words
	// MoreOfRule go on with a rule where its request should begin; BeforeTime do if a day or a time follows.
	MoreOfRule, BeforeTime Words

	// BeforeReminder is left out in "me to call Sam".
	BeforeReminder Words
}

// TimeWords are the English ones.
var TimeWords = Calendar{
	Weekdays: [7]Words{
		{"sunday", "sundays", "sun", "suns"},
		{"monday", "mondays", "mon", "mons"},
		{"tuesday", "tuesdays", "tue", "tues"},
		{"wednesday", "wednesdays", "wed", "weds"},
		{"thursday", "thursdays", "thu", "thur", "thurs"},
		{"friday", "fridays", "fri", "fris"},
		{"saturday", "saturdays", "sat", "sats"},
	},
	Months: [12]Words{
		{"january", "jan"}, {"february", "feb"}, {"march", "mar"}, {"april", "apr"}, {"may"}, {"june", "jun"},
		{"july", "jul"}, {"august", "aug"}, {"september", "sep", "sept"}, {"october", "oct"}, {"november", "nov"},
		{"december", "dec"},
	},
	Numbers: [12]Words{
		{"one"}, {"two"}, {"three"}, {"four"}, {"five"}, {"six"},
		{"seven"}, {"eight"}, {"nine"}, {"ten"}, {"eleven"}, {"twelve"},
	},
	Days: map[int]Words{
		-2: {"day before yesterday"}, -1: {"yesterday"}, 0: {"today"},
		1: {"tomorrow", "tmrw", "tmr", "tomorow", "tommorow", "tommorrow"}, 2: {"day after tomorrow"},
	},

	Seconds:  Words{"second", "seconds", "sec", "secs", "s"},
	Minutes:  Words{"minute", "minutes", "min", "mins", "m"},
	Hours:    Words{"hour", "hours", "hr", "hrs", "h"},
	Day:      Words{"day", "days", "d"},
	Week:     Words{"week", "weeks", "wk", "wks", "w"},
	Month:    Words{"month", "months"},
	Year:     Words{"year", "years", "yr", "yrs"},
	Weekend:  Words{"weekend", "weekends"},
	Half:     Words{"half an", "half a", "half -", "half"},
	AndAHalf: Words{"and a half"},

	Now:       Words{"now", "right now"},
	Noon:      Words{"noon", "midday", "12 noon"},
	Midnight:  Words{"midnight", "12 midnight"},
	AM:        Words{"am"},
	PM:        Words{"pm"},
	OClock:    Words{"oclock"},
	HourMark:  Words{"h"},
	Morning:   Words{"morning", "mornings", "in the morning"},
	Afternoon: Words{"afternoon", "afternoons", "in the afternoon"},
	Evening:   Words{"evening", "evenings", "in the evening"},
	Night:     Words{"night", "nights", "at night", "in the night"},
	Tonight:   Words{"tonight"},

	This:    Words{"this", "this coming", "coming"},
	Next:    Words{"next"},
	Last:    Words{"last", "past", "previous"},
	In:      Words{"in"},
	Ago:     Words{"ago"},
	FromNow: Words{"from now", "from today", "later"},
	StartOf: Words{"start of", "beginning of"},
	EndOf:   Words{"end of"},
	At:      Words{"at", "@"},
	On:      Words{"on"},
	By:      Words{"by"},
	Of:      Words{"of"},
	The:     Words{"the"},
	One:     Words{"a", "an"},
	And:     Words{"and", "&"},
	Ordinal: Words{"st", "nd", "rd", "th"},
	From:    Words{"from", "between", "during"},
	To:      Words{"-", "to", "until", "till", "through", "thru"},

	Every:   Words{"every", "each"},
	Other:   Words{"other"},
	Hourly:  Words{"hourly"},
	Daily:   Words{"day", "daily"},
	Weekly:  Words{"week", "weekly"},
	Monthly: Words{"month", "monthly"},
	Workdays: Words{
		"weekday", "weekdays", "workday", "workdays", "work day", "work days", "working day", "working days",
		"business day", "business days",
	},
	First:      Words{"first"},
	Except:     Words{"except", "except for", "but", "but not"},
	MoreOfRule: Words{"except", "between", "until", "utc", "gmt"},
	BeforeTime: Words{"at", "on", "from", "during", "to"},

	BeforeReminder: Words{"me", "to"},
}

// Dates and times that cannot be used.
var (
	NoMoment     = say("Say when, such as tomorrow 9:00, Friday 3pm, 5 Jan or in 2 hours.")
	NoSuchDay    = say("There is no such day. Write it like 5 Jan or 2030-12-31.")
	OtherWeekday = say2[string, time.Weekday]("{date} is a {weekday}. Which day do you mean?")
	WhichReading = say1[Text]("That can be read in more than one way: write {readings}.")
	MomentPassed = say1[time.Time]("That is in the past: {time}. Name a later time.")
	NoSuchHours  = say("Write the hours like 9-17 or weekdays 9am to 5pm.")
)

// Questions about a date or time among the arguments.
var (
	AtWhatTime  = say1[string]("At what time on {day}? For example 9:30 or 3pm.")
	WhichMoment = say1[string]("Which do you mean by “{typed}”?")
	TimeTakenAs = say2[string, string]("I take “{typed}” as {time}.")
	QuoteToSend = say("To send it as it is, put it in quotes.")
)

// The hours to which something is limited. A user can type each of these back.
var (
	BetweenHours = say2[string, string]("{from}–{until}")
	OnWeekdays   = say("on weekdays")
	OnDays       = say1[Text]("on {days}")
)

// The user's time zone.
var (
	HelpZone    = say("show or set your time zone")
	TakesPlace  = say("[city]")
	ZoneChanges = say("/zone CITY changes it.")
	ZoneNotSet  = say("All right, I left your time zone as it was.")
)
