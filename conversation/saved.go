package conversation

import (
	"context"
	"time"

	"valet/conversation/tools"
	"valet/conversation/turn"
	"valet/internal/config"
	"valet/storage"
)

// taken returns a test for the names that a user's own command cannot have, and would lose to.
func taken(settings *config.Config) func(name string) bool {
	return func(name string) bool { return commandNamed(name) != nil || settings.Shortcuts[name] != "" }
}

func save(ctx context.Context, t *turn.Turn, arguments string) (turn.Step, error) {
	return tools.Save(ctx, t, arguments, taken(t.Settings))
}

func runSaved(ctx context.Context, t *turn.Turn, name, changes string) (turn.Step, error) {
	saved, err := tools.LoadSaved(ctx, t)
	return turn.Do{Intent: turn.Rerun{Call: saved[name], Changes: changes}}, err
}

// isSaved is for a message that has no turn yet.
func isSaved(r storage.Reader, user storage.UserID, name string, now time.Time) (bool, error) {
	stored, err := r.Document(user, tools.SavedDocument, now)
	if err != nil {
		return false, err
	}
	saved, err := turn.Decode[tools.Saved](stored)
	_, known := saved[name]
	return known, err
}
