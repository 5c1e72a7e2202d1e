package assistant

import (
	"slices"
	"strings"
)

const proposeSchedule = "propose_schedule"

var proposeScheduleTool = ownTool(proposeSchedule,
	"Propose a reminder, a request to run regularly, or a watch that reports only changes. The user confirms it. "+
		"Requests can only read.",
	`{"kind":{"enum":["reminder","regular","watch"],"type":"string"},`+
		`"when":{"type":"string","description":"In English: tomorrow 9:00, in 2 hours, every weekday 8:00"},`+
		`"what":{"type":"string","description":"Clear without this conversation"}}`, "kind", "when", "what")

// Schedule is a reminder, a regular request or a watch that the model proposes.
type Schedule struct {
	Kind string // "reminder", "regular" or "watch".
	Text string // When and what, as they would follow the command.
}

// routeSchedule adds the first good proposal to stop. Any later one waits for the next Run.
func (r *run) routeSchedule(call *openCall, given ownArguments, stop *Stop) {
	if r.h.ReadOnly {
		call.Result = "Nothing can be scheduled from a scheduled run."
		return
	}
	proposed := Schedule{Kind: given.Kind, Text: strings.TrimSpace(given.When + " " + given.What)}
	if err := r.host.CheckSchedule(proposed); err != nil {
		r.h.present(call, "Not proposed.\n", err.Error())
	} else if stop.Schedule == nil {
		stop.Schedule = &proposed
	}
}

// Scheduled records that the user has confirmed Stop.Schedule.
func (h *History) Scheduled() {
	waits := func(c openCall) bool { return c.Name == proposeSchedule && c.Result == "" }
	if i := slices.IndexFunc(h.progress.Open, waits); i >= 0 {
		h.progress.Open[i].Result, h.progress.Wrote = outcomeLabel+"They confirmed it, and it is set.", true
	}
}
