package schedule

import (
	"slices"

	"valet/conversation/phrase"
	"valet/conversation/turn"
	"valet/storage"
)

func ofKind(all []schedule, kind storage.ScheduleKind) []schedule {
	return slices.DeleteFunc(slices.Clone(all), func(s schedule) bool { return s.row.Kind != kind })
}

// listed returns what a command lists and removes by number. /every has all kinds. Reminders come last there, since
// one that is given leaves the list, and would change the numbers after it.
func listed(all []schedule, kind storage.ScheduleKind) []schedule {
	if kind != storage.Repeat {
		return ofKind(all, kind)
	}
	return slices.Concat(ofKind(all, kind), ofKind(all, storage.Watch), ofKind(all, storage.Reminder))
}

func list(t *turn.Turn, p *turn.Profile, kind storage.ScheduleKind, all []schedule) (turn.Step, error) {
	words := wording[kind]
	if len(all) == 0 && t.Settings.Model == nil {
		return t.Finish(words.None.Then(words.AddCall))
	} else if len(all) == 0 {
		return t.Finish(words.None.Then(words.AddRequest))
	}
	var rows []phrase.Text
	for i, s := range all {
		switch number, next := i+1, s.row.DueAt.In(p.Location()); {
		case s.paused():
			rows = append(rows, phrase.SchedulePaused(number, s.text()))
		case !s.At.IsZero():
			rows = append(rows, phrase.Numbered(number, s.text()))
		case s.Watch.Failures > 0:
			rows = append(rows, phrase.ScheduleFailing(number, s.text(), next))
		default:
			rows = append(rows, phrase.ScheduleNext(number, s.text(), next))
		}
	}
	t.Say(phrase.Rows(rows))
	if p.Zone == "" {
		return t.Finish(words.HowToRemove)
	}
	return t.Finish(words.HowToRemove.Then(phrase.ScheduleZone(p.Location().String())))
}

func remove(t *turn.Turn, kind storage.ScheduleKind, all []schedule, typed string) (turn.Step, error) {
	switch number, ok := phrase.ReadNumber(typed); {
	case len(all) == 0:
		return t.Finish(wording[kind].None)
	case ok && number <= len(all):
		all = all[number-1 : number]
	case !t.Words().All.Has(typed) && (typed != "" || len(all) > 1):
		return t.Finish(wording[kind].Which)
	}
	for _, s := range all {
		t.Store.Stage(func(tx *storage.Tx) error { return erase(tx, s.row) })
		t.Say(phrase.ScheduleRemoved(s.text()))
	}
	return turn.Done{}, nil
}
