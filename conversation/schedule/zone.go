package schedule

import (
	"context"
	"slices"

	"valet/conversation/phrase"
	"valet/conversation/schedule/when"
	"valet/conversation/turn"
)

// Zone sets the user's time zone or, if none is typed, shows it or asks for it.
func Zone(ctx context.Context, t *turn.Turn, typed string) (turn.Step, error) {
	p, err := t.Store.Profile(ctx)
	switch {
	case err != nil:
		return nil, err
	case typed != "":
		return turn.Done{}, setZone(ctx, t, typed)
	case p.Zone == "":
		t.Say(phrase.WhichZone)
		return turn.Ask{Question: turn.Zone{Alone: true}}, nil
	}
	return t.Finish(phrase.ZoneSet(p.Zone, t.Now().In(p.Location()).Format("15:04")).Then(phrase.ZoneChanges))
}

// AnswerZone sets the time zone, and adds the schedule that waited for it.
func AnswerZone(ctx context.Context, t *turn.Turn, q turn.Zone) (turn.Step, error) {
	// "LA" is a place before it is Arabic for no.
	_, err := when.ZoneIn(t.Message.Text, t.Language)
	if err != nil && phrase.ReadAnswer(t.Message.Text, t.Language) == phrase.No {
		if q.Alone {
			return t.Finish(phrase.ZoneNotSet)
		}
		return t.Finish(phrase.NotScheduled)
	}
	if err := setZone(ctx, t, t.Message.Text); err != nil {
		return turn.AskAgain(err)
	}
	if q.Alone {
		return turn.Done{}, nil
	}
	return turn.Do{Intent: q.Then}, nil
}

func setZone(ctx context.Context, t *turn.Turn, typed string) error {
	zone, err := when.ZoneIn(typed, t.Language)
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
		if s.paused() || !s.At.IsZero() {
			row.DueAt = s.row.DueAt
		}
		put(t, row)
	}
	t.Say(phrase.ZoneSet(p.Zone, t.Now().In(zone).Format("15:04")))
	return err
}
