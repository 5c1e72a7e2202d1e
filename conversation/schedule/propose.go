package schedule

import (
	"context"
	"fmt"
	"time"

	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/conversation/turn"
	"valet/internal/locale"
	"valet/storage"
)

// propose asks about a schedule that the model wrote. Its words are kept as they are shown, with no hidden character
// and no working link, since from then on they count as the user's.
func propose(t *turn.Turn, s schedule, from turn.Schedule) (turn.Step, error) {
	safe, _ := render.Defang(s.inFull().Spans(t.Language), func(string) bool { return false })
	s.Request = safe.String()
	what := s.inFull()
	if call := s.Call; call != nil {
		arguments, err := render.Arguments(call.Arguments, t.Language)
		if err != nil {
			return nil, err
		}
		what = phrase.Lines(phrase.CallAt(render.Label(call.Tool), t.Servers.EvenIfGone(call.Server).Title), arguments)
	}
	t.Reply.Flush()
	t.Say(s.words().Propose(s.times()), what)
	t.Say(phrase.ReplyYesOrNo)
	return turn.Ask{Question: turn.Plan{From: from, Shown: turn.Encode(s)}, Choices: phrase.YesOrNo}, nil
}

// AnswerPlan stores a proposed schedule after a yes. If doubt says why that may not be meant for it, it asks again.
func (r Runner) AnswerPlan(ctx context.Context, t *turn.Turn, q turn.Plan, doubt phrase.Text) (turn.Step, error) {
	s, err := turn.Decode[schedule](q.Shown)
	if err != nil {
		return nil, fmt.Errorf("decode a proposed schedule: %w", err)
	}
	s.row = storage.Schedule{Kind: q.From.Kind}
	switch {
	case phrase.ReadAnswer(t.Message.Text, t.Language) == phrase.No:
		return t.Finish(phrase.NotScheduled)
	case !doubt.IsZero():
		t.Say(doubt)
		return propose(t, s, q.From)
	}
	return r.start(ctx, t, s)
}

// Check reports why the words of a proposed schedule cannot be read, so that the model can try others.
func Check(proposed turn.Schedule, zone string, now time.Time) error {
	s := schedule{Zone: zone, row: storage.Schedule{Kind: proposed.Kind}}
	_, err := s.read(proposed.Text, now, locale.English)
	return err
}
