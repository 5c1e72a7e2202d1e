package phrase

import "time"

// ForReminders is for /remind.
var ForReminders = ScheduleWords{
	Added: func(when Text, words string, _ time.Time) Text { return reminderAdded(when, words) },

	Entry:   say2[Text, string]("reminder {when}: {words}"),
	Heading: say1[Text]("⏰ *Reminder, {when}*"),
	Propose: say1[Text]("✋ *Remind you {when}?*"),
	TooMany: say1[int]("You have {limit} reminders, which is the most. Remove one first; /remind lists them."),

	None:        say("You have no reminders."),
	AddCall:     addReminder,
	AddRequest:  addReminder,
	HowToRemove: say("Remove one with /remind remove 1."),
	Which:       say("Give the reminder's number, as in /remind remove 1, or all. /remind lists them."),
}

// Reminders.
var (
	HelpRemind      = say("list or add reminders")
	OnceAt          = say1[time.Time]("on {time}")
	ReminderHeading = say("⏰ *Reminder*")
	ReminderLate    = say1[time.Time]("⏰ *Reminder*, which was due on {time}")
	RemindWhen      = say("Say when, as in: /remind tomorrow 9:00 call Sam, or /remind in 2 hours call Sam")
	RemindOfWhat    = say("Say what to remind you of, as in: /remind tomorrow 9:00 call Sam")
	RemindWhichDay  = say("On which day? Name one, as in: /remind tomorrow 9:00 call Sam")
	RemindWhatTime  = say("At what time? Pick one, or name another as in: /remind tomorrow 15:30 call Sam")

	reminderAdded = say2[Text, string]("I'll remind you {when}: {words}")
	addReminder   = say("Add one like this: /remind Friday 9:00 send the invoice")
)

// ForWatches is for /watch.
var ForWatches = ScheduleWords{
	Added: say3[Text, string, time.Time]("Watching {when}: {request}\n" +
		"I'll write only when something is new or changed. The next look is on {time}."),
	Entry:   say2[Text, string]("watch {when}: {request}"),
	Heading: func(Text) Text { return watchHeading },
	Propose: say1[Text]("✋ *Watch this {when}?* It only reads."),
	TooMany: say1[int]("You have {limit} watches, which is the most. Remove one first; /watch lists them."),

	None:        say("You have no watches."),
	AddCall:     say("Add one like this: /watch /call TOOL"),
	AddRequest:  say("Add one like this: /watch every hour my open tickets"),
	NeedsCall:   say("I can only watch a /call here, as in /watch every hour /call TOOL. See /tools."),
	HowToRemove: say("Remove one with /watch remove 1."),
	Which:       say("Give the watch's number, as in /watch remove 1, or all. /watch lists them."),
}

// Watches.
var (
	HelpWatch  = say("list or add watches, which tell you what is new")
	TakesWatch = say("[how often] [what]")
	WatchHow   = say("Say how often and in which hours, if you like, and then what to watch, as in: " +
		"/watch every hour weekdays 9-17 /call TOOL")
	WatchingAlready = say("I am watching that already. /watch lists your watches.")
	NotWatching     = say("I am not watching that yet, because the first look failed.")
	NothingToWatch  = say("The model read nothing for that request, so there is nothing to watch. " +
		"Say where to look, or watch a /call.")
	TooManyToWatch      = say1[int]("A watch can follow {limit} records at most. Ask for fewer.")
	TooManyReadsToWatch = say1[int]("That request takes more than {limit} reads, which is too many to watch. " +
		"Ask for less.")
	WatchIsCut = say1[int]("There seem to be more pages, and I watch only the first {count|record|# records}. " +
		"To miss nothing, ask for fewer, or for the newest first.")

	RecordsNow             = say1[int]("I found {count|# record|# records}.")
	RecordsAdded           = say1[int]("{count} new:")
	RecordsChanged         = say1[int]("{count} changed:")
	RecordsAddedAndChanged = say2[int, int]("{added} new, then {changed} changed:")
	WatchChanged           = say("This has changed:")

	WatchKeepsTrying = say("I'll keep trying, and say when it works again. /watch lists your watches, to remove it.")
	WatchRecovered   = say1[string]("This watch works again: {request}")

	watchHeading = say("👀 *Watch*")
)
