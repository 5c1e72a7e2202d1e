package conversation

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"valet/channel"
	"valet/conversation/action"
	"valet/conversation/form"
	"valet/conversation/render"
	"valet/conversation/schedule"
	"valet/storage"
)

const maxSchedules = 20

// routine is what a schedule does, and when.
type routine struct {
	Rule    schedule.Rule `json:"rule"`
	Zone    string        `json:"zone"`
	Request string        `json:"request"`        // As the user wrote it.
	Call    *action.Call  `json:"call,omitempty"` // Nil if the request is for the model.

	// Servers are those whose sign-in it needs. For the model: those that it last read from, and at first all.
	Servers []string `json:"servers,omitempty"`

	Postponed int `json:"postponed,omitempty"` // How often the run that is due has been put off.

	row storage.Schedule
}

func readRoutine(row storage.Schedule) (routine, error) {
	r := routine{row: row}
	err := json.Unmarshal(row.Body, &r)
	return r, err
}

// dueAfter returns the schedule's row, due at its first time after now.
func (r routine) dueAfter(now time.Time) storage.Schedule {
	r.row.Body, r.row.DueAt = encode(r), r.Rule.Next(now, r.location())
	return r.row
}

func (r routine) location() *time.Location { return zoneNamed(r.Zone) }

func (r routine) paused() bool { return r.row.DueAt.IsZero() }

func (r routine) String() string { return r.Rule.String() + ": " + render.Line(r.Request, 120) }

func (t *turn) routines(ctx context.Context) (all []routine, err error) {
	rows, err := t.read(ctx).Schedules(t.User.ID)
	for _, row := range rows {
		if r, damage := readRoutine(row); damage == nil { // The sweep removes a damaged one.
			all = append(all, r)
		}
	}
	return all, err
}

func (t *turn) putSchedule(row storage.Schedule) {
	t.Stage(func(tx *storage.Tx) error { return tx.PutSchedule(row) })
}

func (t *turn) every(ctx context.Context, arguments string) error {
	p, err := t.loadProfile(ctx)
	if err != nil {
		return err
	}
	all, err := t.routines(ctx)
	if err != nil {
		return err
	}
	switch word, rest := firstWord(arguments); bare(word) {
	case "", "list":
		t.listRoutines(p, all)
		return nil
	case "remove", "delete", "stop":
		return t.removeRoutine(all, rest)
	case "zone", "timezone":
		return t.setZone(ctx, rest)
	}
	if len(all) >= maxSchedules {
		return refuse("You have %d schedules, which is the most. Remove one first; /every lists them.", maxSchedules)
	}
	return t.addRoutine(ctx, p, arguments)
}

func (t *turn) listRoutines(p *profile, all []routine) {
	if len(all) == 0 {
		example := "/call TOOL"
		if t.settings.Model != nil {
			example = "summarise what is new"
		}
		t.say("You have no schedules. Add one like this: /every weekday 8:00 %s", example)
		return
	}
	var list []channel.Text
	for i, r := range all {
		next := "next on " + p.clock(r.row.DueAt)
		if r.paused() {
			next = "paused until you sign in"
		}
		list = append(list, plain("%d. %s (%s)", i+1, r, next))
	}
	t.paragraph(list...)
	t.say("Remove one with /every remove 1. Your time zone is %s; /every zone CITY changes it.", p.location())
}

func (t *turn) removeRoutine(all []routine, typed string) error {
	switch number, ok := readNumber(typed); {
	case len(all) == 0:
		return refuse("You have no schedules.")
	case ok && number <= len(all):
		all = all[number-1 : number]
	case bare(typed) != "all" && (typed != "" || len(all) > 1):
		return refuse("Give the schedule's number, as in /every remove 1, or all. /every lists them.")
	}
	for _, r := range all {
		t.Stage(func(tx *storage.Tx) error { return tx.DeleteSchedule(r.row.Ref) })
		t.say("Removed: %s", r)
	}
	return nil
}

func (t *turn) addRoutine(ctx context.Context, p *profile, typed string) error {
	rule, request, err := schedule.Parse(typed)
	if err != nil {
		return refuse("%s", render.Line(err.Error(), 400))
	}
	r := routine{Rule: rule, Zone: p.Zone, Request: request, row: storage.Schedule{Ref: storage.NewRef(), User: t.User.ID, CreatedAt: t.now()}}
	switch {
	case strings.HasPrefix(request, "/"):
		if r.Call, err = t.scheduledCall(ctx, strings.TrimSuffix(typed, request), request); r.Call == nil {
			return err
		}
		r.Servers = []string{r.Call.Server}
	case t.settings.Model == nil:
		return refuse("I can only schedule a /call here, as in /every weekday 8:00 /call TOOL. See /tools.")
	default:
		connected, err := t.connected(ctx)
		if err != nil {
			return err
		}
		for _, server := range connected {
			r.Servers = append(r.Servers, server.Name)
		}
	}
	if p.Zone == "" {
		t.say("Which time zone are you in? Name a big city near you, or a zone such as Europe/Berlin.")
		t.ask(question{ZoneFor: &typed})
		return nil
	}
	row := r.dueAfter(t.now())
	t.putSchedule(row)
	t.say("Scheduled %s\nThe next run is on %s. It only reads, and never changes anything.", r, p.clock(row.DueAt))
	return nil
}

// scheduledCall checks that a command can run with nobody there: a read that has all of its arguments.
func (t *turn) scheduledCall(ctx context.Context, when, command string) (*action.Call, error) {
	name, arguments := t.expand(command)
	if name != "call" || arguments == "" {
		return nil, refuse("Of the commands, only /call with a tool's name can be scheduled.")
	}
	f, tool, err := t.parseCall(ctx, "every "+when+" /call", arguments)
	switch {
	case f == nil:
		return nil, err
	case !tool.ReadOnly:
		return nil, refuse("%s can change things, and a schedule only reads.", safeName(tool.Name))
	case f.Form.Next() != nil:
		return nil, refuse("A schedule needs all of its arguments now: /call %s %s", safeName(tool.Name), form.Usage(tool.Schema))
	}
	given, err := f.Form.Arguments()
	if err != nil {
		return nil, err
	}
	return &action.Call{Server: f.Server, Tool: tool.Name, Arguments: given}, nil
}

func (t *turn) answerZone(ctx context.Context, q *question) error {
	if readVerdict(t.Message.Text) == no {
		return refuse("All right, I scheduled nothing.")
	}
	if err := t.setZone(ctx, t.Message.Text); err != nil {
		return t.reopen(q, err)
	}
	return t.command(ctx, "/every "+*q.ZoneFor)
}

func (t *turn) setZone(ctx context.Context, typed string) error {
	zone, err := schedule.Zone(typed)
	if err != nil {
		return refuse("%s", render.Line(err.Error(), 400))
	}
	p, err := t.loadProfile(ctx)
	if err != nil {
		return err
	}
	p.Zone = zone.String()
	all, err := t.routines(ctx)
	for _, r := range slices.DeleteFunc(all, func(r routine) bool { return r.Zone == p.Zone }) {
		r.Zone = p.Zone
		row := r.dueAfter(t.now())
		if r.paused() {
			row.DueAt = time.Time{}
		}
		t.putSchedule(row)
	}
	t.say("Your time zone is %s, where it is %s.", p.Zone, t.now().In(zone).Format("15:04"))
	return err
}
