package chat

import (
	"context"
	"errors"

	"valet/conversation/assistant"
	"valet/conversation/turn"
	"valet/storage"
)

var scheduleKinds = map[string]storage.ScheduleKind{
	"reminder": storage.Reminder, "regular": storage.Repeat, "watch": storage.Watch,
}

func scheduleIntent(s assistant.Schedule) turn.Schedule {
	return turn.Schedule{Kind: scheduleKinds[s.Kind], Text: s.Text, Proposed: true}
}

// CheckSchedule implements assistant.Host.
func (h *host) CheckSchedule(s assistant.Schedule) error {
	if _, known := scheduleKinds[s.Kind]; !known {
		return errors.New("there is no such kind")
	}
	return h.forModel("", h.service.CheckSchedule(scheduleIntent(s), h.zone, h.t.Now()))
}

// Scheduled lets the model go on once the user has confirmed a schedule of its own, and that is stored.
func (c *Chat) Scheduled(ctx context.Context) (turn.Step, error) {
	if err := c.load(ctx); err != nil {
		return nil, err
	}
	c.history.Scheduled()
	return turn.Continue{}, c.save()
}
