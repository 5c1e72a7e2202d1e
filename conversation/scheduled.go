package conversation

import (
	"context"
	"slices"
	"time"

	"valet/conversation/action"
	"valet/conversation/assistant"
	"valet/conversation/render"
	"valet/internal/config"
	"valet/storage"
)

// runSchedule runs as the user, on their tokens, and leaves their open question and history alone.
func (t *turn) runSchedule(ctx context.Context, ref string) error {
	defer t.Stage(func(tx *storage.Tx) error { return t.startSchedules(tx, t.Ref) })
	all, err := t.routines(ctx)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(all, func(r routine) bool { return r.row.Ref == ref })
	locked := t.User.Address == ""
	if i < 0 || all[i].paused() || locked {
		return nil
	}
	r, said := all[i], t.draft
	postponed := r.Postponed
	if r.Postponed = 0; postponed > 0 {
		t.putSchedule(r.dueAfter(t.now()))
	}
	t.paragraph(bold("Scheduled, "+r.Rule.String()), plain("%s", render.Line(r.Request, 120)))
	if r.Call != nil {
		err = t.runScheduledCall(ctx, *r.Call)
	} else {
		err = t.runScheduledQuestion(ctx, r)
	}
	if wait, busy := overloaded(err); busy && postponed < maxPostponements {
		t.draft, r.Postponed = said, postponed+1
		t.putSchedule(r.dueWithin(t.now(), max(wait, firstPostponement<<postponed)))
		return nil
	}
	if needsSignIn(err) { // Nobody is there to use a link before it expires.
		t.paragraph(describe(err))
		server := serverOf(err)
		return t.pause(ctx, func(other routine) bool { return other.row.Ref == ref || other.needs(server) })
	}
	return err
}

func (t *turn) runScheduledCall(ctx context.Context, call action.Call) error {
	c, err := t.openNamed(ctx, call.Server)
	if err != nil {
		return err
	}
	result, err := c.Read(ctx, action.Scheduled, call)
	if err == nil {
		t.showRead(c.Server, call.Tool, result)
	}
	return err
}

func (t *turn) runScheduledQuestion(ctx context.Context, r routine) error {
	if t.settings.Model == nil {
		return refuse("This needs a language model, and none is set up any more. /every lists your schedules, to remove it.")
	}
	h, err := t.newHost(ctx, action.Scheduled)
	if err != nil {
		return err
	}
	servers := h.Servers(ctx)
	anyConnected := slices.ContainsFunc(servers, func(s assistant.Server) bool { return s.Connected })
	for _, s := range servers {
		if !s.Connected && (!anyConnected || slices.Contains(r.Servers, s.Name)) {
			return h.signInError(s.Name)
		}
	}
	history := &assistant.History{ReadOnly: true}
	history.Ask(assistant.Request{Text: r.Request, At: t.now().In(r.location())})
	stop, err := h.run(ctx, history)
	switch {
	case err != nil:
		return err
	case stop.SignIn != "":
		return h.signInError(stop.SignIn)
	}
	if used := slices.Compact(slices.Sorted(slices.Values(h.used))); used != nil && !slices.Equal(used, r.Servers) {
		r.Servers = used
		t.putSchedule(r.dueAfter(t.now()))
	}
	t.showAnswer(stop)
	t.sayRefused(stop.Refused)
	return nil
}

func (r routine) needs(server *config.Server) bool {
	return slices.Contains(r.Servers, server.Name)
}

// pauseSchedules pauses what cannot run now that a sign-in has ended.
func (t *turn) pauseSchedules(ctx context.Context, ended *config.Server) error {
	connected, err := t.connected(ctx)
	if err != nil {
		return err
	}
	return t.pause(ctx, func(r routine) bool { return r.needs(ended) || len(connected) == 0 })
}

func (t *turn) pause(ctx context.Context, which func(routine) bool) error {
	all, err := t.routines(ctx)
	all = slices.DeleteFunc(all, func(r routine) bool { return r.paused() || !which(r) })
	for _, r := range all {
		r.row.DueAt = time.Time{}
		t.putSchedule(r.row)
	}
	if len(all) > 0 {
		t.say("I paused %s until you sign in again.", count(len(all), "schedule"))
	}
	return err
}

func (t *turn) resumeSchedules(ctx context.Context, server *config.Server) error {
	all, err := t.routines(ctx)
	all = slices.DeleteFunc(all, func(r routine) bool { return !r.paused() || r.Servers != nil && !r.needs(server) })
	for _, r := range all {
		t.putSchedule(r.dueAfter(t.now()))
	}
	if len(all) > 0 {
		t.say("I resumed %s.", count(len(all), "schedule"))
	}
	return err
}
