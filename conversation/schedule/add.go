package schedule

import (
	"cmp"
	"context"
	"errors"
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
	"valet/conversation/tools"
	"valet/conversation/turn"
	"valet/internal/locale"
	"valet/mcpclient"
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
	switch words, repeating := t.Words(), typed.Kind == storage.Repeat; {
	case typed.Proposed: // The model can only add.
	case phrase.Bare(word) == "", words.List.Has(word) && (repeating || rest == ""):
		return list(t, p, typed.Kind, listed(all, typed.Kind))
	case words.Remove.Has(word) && (repeating || !strings.Contains(rest, " ")):
		return remove(t, typed.Kind, listed(all, typed.Kind), rest)
	case repeating && words.Zone.Has(word):
		return Zone(ctx, t, rest)
	}
	if len(ofKind(all, typed.Kind)) >= maxOfKind {
		return t.Finish(wording[typed.Kind].TooMany(maxOfKind))
	}

	s := schedule{Zone: p.Zone, row: storage.Schedule{Kind: typed.Kind}}
	language := t.Language
	if typed.Proposed {
		language = locale.English // The model is asked to say when in English.
	}
	s.needsZone, err = s.read(typed.Text, t.Now(), language)
	if ambiguous, ok := errors.AsType[*when.AmbiguousError](err); ok && s.Request != "" && !typed.Proposed {
		return offerReadings(t, typed, ambiguous, s.Request)
	} else if err != nil {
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
		if name == "call" && arguments != "" {
			return r.addTyped(ctx, t, s, typed, arguments)
		}
		return r.addSaved(ctx, t, s, typed, name, arguments)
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
func (s *schedule) read(text string, now time.Time, language locale.Language) (needsZone bool, err error) {
	switch s.row.Kind {
	case storage.Reminder:
		return s.readReminder(text, now, language)
	case storage.Watch:
		return s.readWatch(text, language)
	}
	s.Rule, s.Request, err = when.Parse(text, language)
	return true, err
}

func (r Runner) addTyped(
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
		f, err := form.Parse(tool.Schema, found.Rest, t.Language)
		if err == nil {
			err = s.setCall(ctx, t, found.Connection, tool, f)
		}
		if err != nil {
			return nil, err
		}
		return r.add(ctx, t, s, typed)
	})
}

// addSaved copies the call of one of the user's own commands, so that a later change to that leaves it alone.
func (r Runner) addSaved(
	ctx context.Context, t *turn.Turn, s schedule, typed turn.Schedule, name, changes string,
) (turn.Step, error) {
	saved, err := tools.LoadSaved(ctx, t)
	call, known := saved[name]
	if !known {
		return nil, cmp.Or(err, phrase.OnlyCallScheduled.Err())
	}
	c, tool, err := t.Servers.Tool(ctx, call)
	if err != nil {
		return nil, err
	}
	f, err := tools.Refill(ctx, t, tool, turn.Rerun{Call: call, Changes: changes})
	if err == nil {
		err = s.setCall(ctx, t, c, tool, f.Form)
	}
	if err != nil {
		return nil, err
	}
	return r.add(ctx, t, s, typed)
}

// setCall checks that a call can run with nobody there: it is a read that has all of its arguments.
func (s *schedule) setCall(
	ctx context.Context, t *turn.Turn, c *action.Connection, tool mcpclient.Tool, f *form.Form,
) (err error) {
	if !tool.ReadOnly {
		return tools.WhyNoRead(ctx, t, c, tool.Name)
	}
	if f.HasTypedTimes() {
		s.Typed, s.needsZone = f.Values, true
	}
	f.Reads = true
	f.At(t.Now(), cmp.Or(s.Zone, "UTC")) // If it is unknown, all this is done again once it has been asked for.
	if prompt := f.Next(); prompt != nil && !prompt.AboutTime {
		return phrase.ScheduleNeedsAll(render.Name(tool.Name), form.Usage(tool.Schema)).Err()
	}
	s.Call, s.Servers = &action.Call{Server: c.Server.Name, Tool: tool.Name}, []string{c.Server.Name}
	s.Call.Arguments, err = f.Arguments()
	return err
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
