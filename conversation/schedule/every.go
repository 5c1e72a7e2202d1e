package schedule

import (
	"context"
	"slices"
	"strings"
	"time"

	"valet/conversation/action"
	"valet/conversation/browse"
	"valet/conversation/form"
	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/conversation/schedule/when"
	"valet/conversation/turn"
	"valet/storage"
)

const maxSchedules = 20

// Every lists, adds or removes schedules, or sets the time zone. expand splits a command, seeing through a shortcut.
func Every(
	ctx context.Context, t *turn.Turn, typed turn.Schedule, expand func(string) (name, arguments string),
) (turn.Step, error) {
	p, err := t.Store.Profile(ctx)
	if err != nil {
		return nil, err
	}
	all, err := load(t.Store.Read(ctx), t.User.ID)
	if err != nil {
		return nil, err
	}
	switch word, rest := phrase.FirstWord(typed.Text); phrase.Bare(word) {
	case "", "list":
		return list(t, p, all)
	case "remove", "delete", "stop":
		return remove(t, all, rest)
	case "zone", "timezone":
		return turn.Done{}, setZone(ctx, t, rest)
	}
	if len(all) >= maxSchedules {
		return t.Finish(phrase.TooManySchedules(maxSchedules))
	}

	rule, request, err := when.Parse(typed.Text)
	if err != nil {
		return nil, err
	}
	row := storage.Schedule{Ref: storage.NewRef(), User: t.User.ID, CreatedAt: t.Now()}
	s := schedule{Rule: rule, Zone: p.Zone, Request: request, row: row}
	if strings.HasPrefix(request, "/") {
		name, arguments := expand(request)
		if name != "call" || arguments == "" {
			return t.Finish(phrase.OnlyCallScheduled)
		}
		return addCall(ctx, t, s, typed, arguments)
	}
	if t.Settings.Model == nil {
		return t.Finish(phrase.ScheduleNeedsCall)
	}
	connected, err := t.Servers.Connected(ctx)
	if err != nil {
		return nil, err
	}
	for _, server := range connected {
		s.Servers = append(s.Servers, server.Name)
	}
	return add(t, s, typed)
}

// addCall checks that a call can run with nobody there: it is a read that has all of its arguments.
func addCall(ctx context.Context, t *turn.Turn, s schedule, typed turn.Schedule, call string) (turn.Step, error) {
	at := func(server, _ string) turn.Intent { return turn.Schedule{Server: server, Text: typed.Text} }
	find := turn.Find{Kind: turn.Tools, Server: typed.Server, Text: call}
	return browse.Locate(ctx, t, find, at, func(found browse.Found) (turn.Step, error) {
		tool, _ := found.Catalog.Tool(found.Name)
		f, err := form.Parse(tool.Schema, found.Rest)
		switch {
		case err != nil:
			return nil, err
		case !tool.ReadOnly:
			return t.Finish(phrase.ScheduleOnlyReads(render.Name(tool.Name)))
		case f.Next() != nil:
			return t.Finish(phrase.ScheduleNeedsAll(render.Name(tool.Name), form.Usage(tool.Schema)))
		}
		s.Call = &action.Call{Server: found.Connection.Server.Name, Tool: tool.Name}
		if s.Call.Arguments, err = f.Arguments(); err != nil {
			return nil, err
		}
		s.Servers = []string{s.Call.Server}
		return add(t, s, typed)
	})
}

func add(t *turn.Turn, s schedule, typed turn.Schedule) (turn.Step, error) {
	if s.Zone == "" {
		t.Say(phrase.WhichZone)
		return turn.Ask{Question: turn.Zone{Then: typed}}, nil
	}
	row := s.dueAfter(t.Now())
	put(t, row)
	return t.Finish(phrase.Scheduled(s.text(), row.DueAt.In(turn.Location(s.Zone))))
}

func list(t *turn.Turn, p *turn.Profile, all []schedule) (turn.Step, error) {
	if len(all) == 0 && t.Settings.Model == nil {
		return t.Finish(phrase.NoSchedules.Then(phrase.AddCallLikeThis))
	} else if len(all) == 0 {
		return t.Finish(phrase.NoSchedules.Then(phrase.AddRequestLikeThis))
	}
	var rows []phrase.Text
	for i, s := range all {
		if s.paused() {
			rows = append(rows, phrase.SchedulePaused(i+1, s.text()))
		} else {
			rows = append(rows, phrase.ScheduleNext(i+1, s.text(), s.row.DueAt.In(p.Location())))
		}
	}
	t.Say(phrase.Rows(rows))
	return t.Finish(phrase.ScheduleHelp(p.Location().String()))
}

func remove(t *turn.Turn, all []schedule, typed string) (turn.Step, error) {
	switch number, ok := phrase.ReadNumber(typed); {
	case len(all) == 0:
		return t.Finish(phrase.NoSchedules)
	case ok && number <= len(all):
		all = all[number-1 : number]
	case phrase.Bare(typed) != "all" && (typed != "" || len(all) > 1):
		return t.Finish(phrase.WhichSchedule)
	}
	for _, s := range all {
		t.Store.Stage(func(tx *storage.Tx) error { return tx.DeleteSchedule(s.row.Ref) })
		t.Say(phrase.ScheduleRemoved(s.text()))
	}
	return turn.Done{}, nil
}

// AnswerZone sets the time zone, and adds the schedule that waited for it.
func AnswerZone(ctx context.Context, t *turn.Turn, q turn.Zone) (turn.Step, error) {
	if phrase.ReadAnswer(t.Message.Text) == phrase.No {
		return t.Finish(phrase.NotScheduled)
	}
	if err := setZone(ctx, t, t.Message.Text); err != nil {
		return turn.AskAgain(err)
	}
	return turn.Do{Intent: q.Then}, nil
}

func setZone(ctx context.Context, t *turn.Turn, typed string) error {
	zone, err := when.Zone(typed)
	if err != nil {
		return err
	}
	p, err := t.Store.Profile(ctx)
	if err != nil {
		return err
	}
	p.Zone = zone.String()
	all, err := load(t.Store.Read(ctx), t.User.ID)
	for _, s := range slices.DeleteFunc(all, func(s schedule) bool { return s.Zone == p.Zone }) {
		s.Zone = p.Zone
		row := s.dueAfter(t.Now())
		if s.paused() {
			row.DueAt = time.Time{}
		}
		put(t, row)
	}
	t.Say(phrase.ZoneSet(p.Zone, t.Now().In(zone).Format("15:04")))
	return err
}
