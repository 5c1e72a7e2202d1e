package conversation

import (
	"fmt"

	"valet/access"
	"valet/conversation/dispatch"
	"valet/internal/config"
	"valet/storage"
)

// Rights returns what a user may do under a configuration.
func (b *Bot) Rights(settings *config.Config, user storage.User) access.Rights {
	return b.env.Dispatcher.Rights(settings, user)
}

// Ignored returns the last few senders who were not let in.
func (b *Bot) Ignored() []dispatch.Ignored { return b.env.Dispatcher.Ignored() }

// mayUse reports whether a user may still use a server. A locked user's sign-ins are kept until they are unlocked.
func (b *Bot) mayUse(r storage.Reader, id storage.UserID, server string) (bool, error) {
	user, err := r.User(id)
	if err != nil {
		return false, fmt.Errorf("load a sign-in's user: %w", err)
	}
	return user.Address == "" || b.Rights(b.env.Config(), user).MayUse(server), nil
}
