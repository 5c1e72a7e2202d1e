package phrase

import "time"

// ScheduleWords are the sentences that differ between the kinds of schedule.
type ScheduleWords struct {
	Added            func(when Text, request string, next time.Time) Text
	Entry            func(when Text, request string) Text
	Heading, Propose func(when Text) Text
	TooMany          func(limit int) Text

	None, AddCall, AddRequest, NeedsCall, HowToRemove, Which Text
}

// ForRepeats is for /every.
var ForRepeats = ScheduleWords{
	Added: say3[Text, string, time.Time]("Scheduled {when}: {request}\nThe next run is on {time}. " +
		"It only reads, and never changes anything."),
	Entry:   say2[Text, string]("{when}: {request}"),
	Heading: say1[Text]("*Scheduled, {when}*"),
	Propose: say1[Text]("✋ *Run this {when}?* It only reads."),
	TooMany: say1[int]("You have {limit} schedules, which is the most. Remove one first; /every lists them."),

	None:        say("You have no schedules."),
	AddCall:     say("Add one like this: /every weekday 8:00 /call TOOL"),
	AddRequest:  say("Add one like this: /every weekday 8:00 summarise what is new"),
	NeedsCall:   say("I can only schedule a /call here, as in /every weekday 8:00 /call TOOL. See /tools."),
	HowToRemove: say("Remove one with /every remove 1."),
	Which:       say("Give the schedule's number, as in /every remove 1, or all. /every lists them."),
}

// Schedules of any kind.
var (
	ScheduleNext    = say3[int, Text, time.Time]("{number}. {schedule} (next on {time})")
	SchedulePaused  = say2[int, Text]("{number}. {schedule} (paused until you sign in)")
	ScheduleFailing = say3[int, Text, time.Time]("{number}. {schedule} (failing; next try on {time})")
	ScheduleZone    = say1[string]("Your time zone is {zone}; /zone CITY changes it.")
	ScheduleRemoved = say1[Text]("Removed: {schedule}")
	ScheduleTooLong = say1[int]("That is too long to keep: the most is {limit} characters.")
	CallAt          = say2[string, string]("{tool} in {server}")

	OnlyCallScheduled  = say("Of the commands, only /call with a tool's name, or one that you saved, can be scheduled.")
	ScheduleOnlyReads  = say1[string]("{tool} can change things, and a schedule only reads.")
	ScheduleNeedsAll   = say2[string, string]("A schedule needs all of its arguments now: /call {tool} {arguments}")
	ScheduleNeedsModel = say("This needs a language model, and none is set up any more. " +
		"/every lists your schedules, to remove it.")
	NotScheduled     = say("All right, I scheduled nothing.")
	PausedSchedules  = say1[int]("I paused {count|# schedule|# schedules} until you sign in again.")
	ResumedSchedules = say1[int]("I resumed {count|# schedule|# schedules}.")
	WhichZone        = say("Which time zone are you in? Name a big city near you, or a zone such as Europe/Berlin.")
	ZoneSet          = say2[string, string]("Your time zone is {zone}, where it is {clock}.")
)
