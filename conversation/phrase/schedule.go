package phrase

import "time"

// Schedules.
var (
	Scheduled = say2[Text, time.Time]("Scheduled {schedule}\nThe next run is on {time}. " +
		"It only reads, and never changes anything.")
	ScheduleHeading = say1[Text]("*Scheduled, {when}*")
	ScheduleEntry   = say2[Text, string]("{when}: {request}")
	ScheduleNext    = say3[int, Text, time.Time]("{number}. {schedule} (next on {time})")
	SchedulePaused  = say2[int, Text]("{number}. {schedule} (paused until you sign in)")
	ScheduleHelp    = say1[string]("Remove one with /every remove 1. Your time zone is {zone}; " +
		"/every zone CITY changes it.")
	ScheduleRemoved    = say1[Text]("Removed: {schedule}")
	NoSchedules        = say("You have no schedules.")
	AddCallLikeThis    = say("Add one like this: /every weekday 8:00 /call TOOL")
	AddRequestLikeThis = say("Add one like this: /every weekday 8:00 summarise what is new")
	WhichSchedule      = say("Give the schedule's number, as in /every remove 1, or all. /every lists them.")
	TooManySchedules   = say1[int]("You have {limit} schedules, which is the most. Remove one first; " +
		"/every lists them.")
	ScheduleNeedsCall  = say("I can only schedule a /call here, as in /every weekday 8:00 /call TOOL. See /tools.")
	OnlyCallScheduled  = say("Of the commands, only /call with a tool's name can be scheduled.")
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
