package tools

import (
	"context"

	"valet/conversation/phrase"
	"valet/conversation/turn"
)

// amend takes "room=B" or "back" in reply to an approval. The write is asked about again, whatever else allows it.
func amend(ctx context.Context, t *turn.Turn, f turn.Form) (turn.Step, error) {
	before := f.Form.Values
	if err := f.Form.Amend(t.Message.Text); err != nil {
		return turn.AskAgain(err)
	}
	f.MustAsk = true
	noteNames(ctx, t, &f, before)
	return proceed(ctx, t, f, phrase.Text{})
}
