package phrase

import "time"

// Dates and times that cannot be used.
var (
	NoMoment     = say("Say when, such as tomorrow 9:00, Friday 3pm, 5 Jan or in 2 hours.")
	NoSuchDay    = say("There is no such day. Write it like 5 Jan or 2030-12-31.")
	OtherWeekday = say2[Text, time.Weekday]("{date} is a {weekday}. Which day do you mean?")
	WhichReading = say1[Text]("That can be read in more than one way: write {readings}.")
	MomentPassed = say1[time.Time]("That is in the past: {time}. Name a later time.")
	NoSuchHours  = say("Write the hours like 9-17 or weekdays 9am to 5pm.")
)

// Questions about a date or time among the arguments.
var (
	AtWhatTime  = say1[Text]("At what time on {day}? For example 9:30 or 3pm.")
	WhichMoment = say1[string]("Which do you mean by “{typed}”?")
	TimeTakenAs = say2[string, Text]("I take “{typed}” as {time}.")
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
