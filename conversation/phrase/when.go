package phrase

import (
	"fmt"
	"strconv"

	"valet/internal/locale"
)

// When a schedule runs. A user can type each of these back.
var (
	EveryMinutes  = say1[int]("every {minutes} minutes")
	EveryHours    = say1[int]("every {hours|hour|# hours}")
	EveryDay      = say1[Text]("every day at {times}")
	EveryWeekday  = say1[Text]("every weekday at {times}")
	EveryWeek     = say2[Text, Text]("every {days} at {times}")
	EveryMonth    = say2[Ordinal, Text]("every month on the {date} at {times}")
	EveryMonthEnd = say1[Text]("every month on the last day at {times}")
)

// Ordinal is an argument that is spelled as "1st" or "22nd". A translation gets the bare number.
type Ordinal int

func (n Ordinal) in(language locale.Language) string {
	if language != locale.English {
		return strconv.Itoa(int(n))
	}
	if last := n % 10; 1 <= last && last <= 3 && n/10 != 1 {
		return fmt.Sprint(int(n), [...]string{"st", "nd", "rd"}[last-1])
	}
	return fmt.Sprint(int(n), "th")
}

// Why what follows /every cannot be used.
var (
	WhenMissing      = say("Start with when it should run. For example: /every weekday 8:00 …")
	TimeMissing      = say("Say at what time, such as 8:00 or 5pm. For example: /every weekday 8:00 …")
	WeekdayMissing   = say("Say on which day of the week. For example: /every Monday 8:00 …")
	DateMissing      = say("Say on which day of the month. For example: /every month on the 1st 9:00 …")
	RequestMissing   = say("Say what to do then, after the time.")
	NoSuchTime       = say1[string]("{typed} is not a time of day. Write it like 8:00, 17:30 or 5pm.")
	MorningOrLater   = say1[int]("Is {hour} in the morning or later in the day? Write {hour}am or {hour}pm.")
	NoSuchDate       = say1[int]("No month has a day {date}.")
	NoDayLeft        = say("That leaves no day to run on.")
	IntervalNotWhole = say("Give the interval as a whole number, such as 90 minutes or 2 hours.")
	TooOften         = say1[int]("That is too often: the most is every {minutes} minutes.")
	TooSeldom        = say("The longest interval is 24 hours. For less often, name a day, as in: /every Monday 8:00 …")
	CannotRepeatSo   = say("I can repeat by minutes or hours, on days of the week, or on one day of the month, " +
		"but not in that way. For example: /every weekday 8:00 …")
	WhenUnclear = say("I am not sure when you mean. Say it in another way, such as 16:50, 9:00-17:00 or every 2 hours.")
	UnlessText  = say1[string]("If “{words}” is not about when, put a colon before it.")
)

// Why a time zone was not found.
var (
	NoSuchZone   = say("I don't know that time zone.").Then(howToNameZone)
	OnePlaceOnly = say("Name just one place.").Then(howToNameZone)
	SeveralZones = say1[Text]("That could mean {zones}. Which one?")
	NoSuchOffset = say("No time zone has that offset. They run from UTC-12 to UTC+14, as in UTC+5:30.")

	howToNameZone = say("Name a big city near you, such as Berlin or New York, or an offset such as UTC+2.")
)
