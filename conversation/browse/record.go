package browse

import (
	"context"

	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/conversation/turn"
)

// Open shows a record that was picked from a list.
func Open(ctx context.Context, t *turn.Turn, open turn.Open) (turn.Step, error) {
	_, opened, err := t.Reply.Opened(ctx, open)
	if err != nil {
		return nil, err
	}
	t.Reply.ShowBody(phrase.Text{}, "record", render.Record(opened, t.Reply.Zone(ctx)))
	return turn.Done{}, nil
}
