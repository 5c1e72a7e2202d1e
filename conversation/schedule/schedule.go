// Package schedule repeats a read, or a request to the model, at the times that a user has named.
package schedule

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"valet/conversation/action"
	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/conversation/schedule/when"
	"valet/conversation/turn"
	"valet/storage"
)

// schedule is what to do, and when.
type schedule struct {
	Rule    when.Rule    `json:"rule"`
	Zone    string       `json:"zone"`
	Request string       `json:"request"`        // As the user wrote it.
	Call    *action.Call `json:"call,omitempty"` // Nil if the request is for the model.

	// Servers are those whose sign-in it needs. For the model: those that it last read from, and at first all.
	Servers   []string `json:"servers,omitempty"`
	Postponed int      `json:"postponed,omitempty"` // How often the run that is due has been put off.

	row storage.Schedule
}

func decode(row storage.Schedule) (schedule, error) {
	s := schedule{row: row}
	err := json.Unmarshal(row.Body, &s)
	return s, err
}

// dueAfter returns the schedule's row, due at its first time after now.
func (s schedule) dueAfter(now time.Time) storage.Schedule {
	s.row.Body, s.row.DueAt = turn.Encode(s), s.Rule.Next(now, turn.Location(s.Zone))
	return s.row
}

func (s schedule) paused() bool { return s.row.DueAt.IsZero() }

// mayNeed reports whether the schedule needs a server, or could since it has never read from any.
func (s schedule) mayNeed(server string) bool {
	return s.Servers == nil || slices.Contains(s.Servers, server)
}

func (s schedule) text() phrase.Text {
	return phrase.ScheduleEntry(s.Rule.Words(), render.Line(s.Request, 120))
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
	all = slices.DeleteFunc(all, func(s schedule) bool { return s.paused() || !which(s) })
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
