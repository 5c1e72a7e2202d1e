// Package schedule does things at the times that a user has named. It repeats a read or a request to the model, gives
// a reminder, or watches a request for what is new. All three are one kind of row, queued and run in one way.
package schedule

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"valet/conversation/action"
	"valet/conversation/form"
	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/conversation/schedule/when"
	"valet/conversation/turn"
	"valet/storage"
)

// schedule is what to do, and when.
type schedule struct {
	Rule    when.Rule    `json:"rule"`
	At      time.Time    `json:"at,omitzero"`    // In place of Rule, for a reminder that comes once.
	Hours   when.Hours   `json:"hours,omitzero"` // Outside them a watch does not look.
	Zone    string       `json:"zone"`
	Request string       `json:"request"`        // As the user wrote it.
	Call    *action.Call `json:"call,omitempty"` // Nil if the request is for the model.
	// Typed are the call's arguments with the user's words for a time, such as "today", if it has any.
	Typed json.RawMessage `json:"typed,omitempty"`

	// Servers are those whose sign-in it needs. For the model: those that it last read from, and at first all.
	Servers   []string `json:"servers,omitempty"`
	Postponed int      `json:"postponed,omitempty"` // How often the run that is due has been put off.
	Watch     watch    `json:"watch,omitzero"`

	row       storage.Schedule
	needsZone bool // While it is being added: its times depend on the user's zone.
	announced bool // In this run.
}

func decode(row storage.Schedule) (schedule, error) {
	s := schedule{row: row}
	err := json.Unmarshal(row.Body, &s)
	return s, err
}

// dueAfter returns the schedule's row, due at its first time after now.
func (s schedule) dueAfter(now time.Time) storage.Schedule {
	s.row.Body, s.row.DueAt = turn.Encode(s), s.next(now)
	return s.row
}

// requeueAfter is when a reminder is queued again, should its run not have removed it.
const requeueAfter = 5 * time.Minute

func (s schedule) next(now time.Time) time.Time {
	zone := turn.Location(s.Zone)
	switch {
	case s.At.After(now):
		return s.At
	case !s.At.IsZero():
		return now.Add(requeueAfter)
	case s.row.Kind == storage.Watch && s.Rule.Minutes > 0:
		// Counted from the first look, so that watches are spread over their interval.
		interval := time.Duration(s.Rule.Minutes) * time.Minute
		return s.Hours.Next(s.row.CreatedAt.Add(now.Sub(s.row.CreatedAt).Truncate(interval)+interval), zone)
	}
	return s.Rule.Next(now, zone)
}

// call returns the call as it is to be made now.
func (s schedule) call(now time.Time) (call action.Call, err error) {
	if call = *s.Call; s.Typed != nil {
		call.Arguments, err = form.ReadAfresh(s.Typed, now, s.Zone)
	}
	return call, err
}

func (s schedule) paused() bool { return s.row.DueAt.IsZero() }

// mayNeed reports whether the schedule needs a server, or could since it has never read from any.
func (s schedule) mayNeed(server string) bool {
	return s.row.Kind != storage.Reminder && (s.Servers == nil || slices.Contains(s.Servers, server))
}

// times says when it runs.
func (s schedule) times() phrase.Text {
	if !s.At.IsZero() {
		return phrase.OnceAt(s.At.In(turn.Location(s.Zone)))
	}
	return s.Rule.Words().Then(s.Hours.Words())
}

func (s schedule) excerpt() string { return render.Line(s.Request, 120) }

func (s schedule) text() phrase.Text { return s.words().Entry(s.times(), s.excerpt()) }

func (s schedule) same(other schedule) bool {
	return s.Request == other.Request && s.text().String() == other.text().String()
}

func (s schedule) words() phrase.ScheduleWords { return wording[s.row.Kind] }

var wording = map[storage.ScheduleKind]phrase.ScheduleWords{
	storage.Repeat: phrase.ForRepeats, storage.Reminder: phrase.ForReminders, storage.Watch: phrase.ForWatches,
}

// load returns a user's schedules, less any that is damaged. The sweep removes such a one.
func load(r storage.Reader, user storage.UserID) (all []schedule, err error) {
	rows, err := r.Schedules(user)
	if err != nil {
		return nil, fmt.Errorf("load the schedules: %w", err)
	}
	for _, row := range rows {
		if s, damage := decode(row); damage == nil {
			all = append(all, s)
		}
	}
	return all, nil
}

func put(t *turn.Turn, row storage.Schedule) {
	t.Store.Stage(func(tx *storage.Tx) error { return tx.PutSchedule(row) })
}

func erase(tx *storage.Tx, row storage.Schedule) error {
	if err := tx.PutDocument(row.User, memoryDocument(row.Ref), nil, time.Time{}); err != nil {
		return err
	}
	return tx.DeleteSchedule(row.Ref)
}

// Needs reports whether a schedule that is going to run needs a user's sign-in at a server.
func Needs(r storage.Reader, user storage.UserID, server string) (bool, error) {
	all, err := load(r, user)
	return slices.ContainsFunc(all, func(s schedule) bool { return !s.paused() && s.mayNeed(server) }), err
}

// Pause pauses what cannot run now that the sign-in at a server has ended.
func Pause(ctx context.Context, t *turn.Turn, ended string) error {
	connected, err := t.Servers.Connected(ctx)
	if err != nil {
		return err
	}
	return pause(ctx, t, func(s schedule) bool { return slices.Contains(s.Servers, ended) || len(connected) == 0 })
}

func pause(ctx context.Context, t *turn.Turn, which func(schedule) bool) error {
	all, err := load(t.Store.Read(ctx), t.User.ID)
	all = slices.DeleteFunc(all, func(s schedule) bool {
		return s.paused() || s.row.Kind == storage.Reminder || !which(s)
	})
	for _, s := range all {
		s.row.DueAt = time.Time{}
		put(t, s.row)
	}
	if len(all) > 0 {
		t.Say(phrase.PausedSchedules(len(all)))
	}
	return err
}

// Resume resumes what waited for a sign-in at a server.
func Resume(ctx context.Context, t *turn.Turn, server string) error {
	all, err := load(t.Store.Read(ctx), t.User.ID)
	all = slices.DeleteFunc(all, func(s schedule) bool { return !s.paused() || !s.mayNeed(server) })
	for _, s := range all {
		put(t, s.dueAfter(t.Now()))
	}
	if len(all) > 0 {
		t.Say(phrase.ResumedSchedules(len(all)))
	}
	return err
}
