package conversation

import (
	"valet/conversation/access"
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
