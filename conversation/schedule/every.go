package schedule

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"valet/conversation/action"
	"valet/conversation/browse"
	"valet/conversation/form"
	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/conversation/schedule/when"
	"valet/conversation/turn"
	"valet/storage"
)

const (
	maxOfKind = 20   // For each user.
	maxText   = 1000 // Characters of a reminder, and of a request that the model proposes.
)

// Do lists, adds or removes schedules of one kind. expand splits a command, seeing through a shortcut.
func (r Runner) Do(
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
	// For /remind and /watch these words may also begin a request: "stop the oven at 9", "list my tasks".
	word, rest := phrase.FirstWord(typed.Text)
	switch word, repeating := phrase.Bare(word), typed.Kind == storage.Repeat; {
	case typed.Proposed: // The model can only add.
	case word == "", word == "list" && (repeating || rest == ""):
		return list(t, p, typed.Kind, listed(all, typed.Kind))
	case phrase.RemoveWords.Has(word) && (repeating || !strings.Contains(rest, " ")):
		return remove(t, typed.Kind, listed(all, typed.Kind), rest)
	case repeating && (word == "zone" || word == "timezone"):
		return Zone(ctx, t, rest)
	}
	if len(ofKind(all, typed.Kind)) >= maxOfKind {
		return t.Finish(wording[typed.Kind].TooMany(maxOfKind))
	}

	s := schedule{Zone: p.Zone, row: storage.Schedule{Kind: typed.Kind}}
	if s.needsZone, err = s.read(typed.Text, t.Now()); err != nil {
		return nil, err
	}
	switch request := s.Request; {
	case (typed.Proposed || typed.Kind == storage.Reminder) && utf8.RuneCountInString(request) > maxText:
		return t.Finish(phrase.ScheduleTooLong(maxText))
	case typed.Kind == storage.Watch && slices.ContainsFunc(all, s.same):
		return t.Finish(phrase.WatchingAlready)
	case typed.Kind == storage.Reminder:
		return r.add(ctx, t, s, typed)
	case strings.HasPrefix(request, "/"):
		name, arguments := expand(request)
		if name != "call" || arguments == "" {
			return t.Finish(phrase.OnlyCallScheduled)
		}
		return r.addCall(ctx, t, s, typed, arguments)
	case t.Settings.Model == nil:
		return t.Finish(s.words().NeedsCall)
	}
	connected, err := t.Servers.Connected(ctx)
	if err != nil {
		return nil, err
	}
	for _, server := range connected {
		s.Servers = append(s.Servers, server.Name)
	}
	s.needsZone = true
	return r.add(ctx, t, s, typed)
}

// read splits what follows the command into when and what.
func (s *schedule) read(text string, now time.Time) (needsZone bool, err error) {
	switch s.row.Kind {
	case storage.Reminder:
		return s.readReminder(text, now)
	case storage.Watch:
		return s.readWatch(text)
	}
	s.Rule, s.Request, err = when.Parse(text)
	return true, err
}

// addCall checks that a call can run with nobody there: it is a read that has all of its arguments.
func (r Runner) addCall(
	ctx context.Context, t *turn.Turn, s schedule, typed turn.Schedule, call string,
) (turn.Step, error) {
	at := func(server, _ string) turn.Intent {
		there := typed
		there.Server = server
		return there
	}
	find := turn.Find{Kind: turn.Tools, Server: typed.Server, Text: call}
	return browse.Locate(ctx, t, find, at, func(found browse.Found) (turn.Step, error) {
		tool, _ := found.Catalog.Tool(found.Name)
		f, err := form.Parse(tool.Schema, found.Rest)
		switch {
		case err != nil:
			return nil, err
		case !tool.ReadOnly:
			return t.Finish(phrase.ScheduleOnlyReads(render.Name(tool.Name)))
		}
		if f.HasTypedTimes() {
			s.Typed, s.needsZone = f.Values, true
		}
		f.Reads = true
		f.At(t.Now(), cmp.Or(s.Zone, "UTC")) // If it is unknown, all this is done again once it has been asked for.
		if prompt := f.Next(); prompt != nil && !prompt.AboutTime {
			return t.Finish(phrase.ScheduleNeedsAll(render.Name(tool.Name), form.Usage(tool.Schema)))
		}
		s.Call = &action.Call{Server: found.Connection.Server.Name, Tool: tool.Name}
		if s.Call.Arguments, err = f.Arguments(); err != nil {
			return nil, err
		}
		s.Servers = []string{s.Call.Server}
		return r.add(ctx, t, s, typed)
	})
}

func (r Runner) add(ctx context.Context, t *turn.Turn, s schedule, typed turn.Schedule) (turn.Step, error) {
	switch {
	case s.needsZone && s.Zone == "":
		t.Say(phrase.WhichZone)
		return turn.Ask{Question: turn.Zone{Then: typed}}, nil
	case typed.Proposed:
		return propose(t, s, typed)
	}
	return r.start(ctx, t, s)
}

// start stores a new schedule. A watch is stored only if its first look succeeds.
func (r Runner) start(ctx context.Context, t *turn.Turn, s schedule) (turn.Step, error) {
	s.row.Ref, s.row.User, s.row.CreatedAt = storage.NewRef(), t.User.ID, t.Now()
	if s.row.Kind == storage.Watch {
		if err := r.look(ctx, t, &s); err != nil {
			t.Say(phrase.NotWatching)
			return nil, err
		}
	}
	row := s.dueAfter(t.Now())
	if !s.At.IsZero() {
		row.DueAt = s.At // It may have passed while the user was being asked.
	}
	put(t, row)
	return t.Finish(s.words().Added(s.times(), s.excerpt(), row.DueAt.In(turn.Location(s.Zone))))
}
