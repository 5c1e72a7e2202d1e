package hosted

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"time"

	"valet/channel"
	"valet/internal/secret"
)

// Chats remembers, for each chat, how far an interrupted reply got and which message asked the
// latest question. A reply that goes through and asks nothing writes nothing.
type Chats struct {
	Memory channel.Memory
	Log    *slog.Logger

	asking sync.Map // By address, a chan struct{} that is closed once the question being sent is recorded.
}

// recordTimeout bounds a write to Memory, and a wait for one.
const recordTimeout = 5 * time.Second

// Part sends one of the messages that a reply becomes, and returns the network's id for it.
type Part func(context.Context) (id string, err error)

// Key names one chat's value in a channel.Memory, whose names are not sealed, without its address.
// Storage finds it by that ending when it deletes the user.
func Key(topic, address string) string {
	return topic + "/" + secret.Fingerprint([]byte(address))
}

// Send sends in order the parts of a reply that an earlier try did not.
func (c *Chats) Send(ctx context.Context, address string, reply channel.Reply, parts []Part) error {
	if reply.Question {
		recorded := make(chan struct{})
		c.asking.Store(address, recorded)
		defer close(recorded)
		defer c.asking.CompareAndDelete(address, recorded)
	}
	first := 0
	if len(parts) > 1 {
		sent, err := c.recall(ctx, "progress", address, reply.ID)
		if err != nil {
			return err
		}
		first, _ = strconv.Atoi(sent) // Zero when there is none.
	}
	for i := first; i < len(parts); i++ {
		id, err := parts[i](ctx)
		if err != nil {
			if i > first && !errors.Is(err, channel.ErrUndeliverable) {
				c.remember(ctx, "progress", address, reply.ID, strconv.Itoa(i))
			}
			return err
		}
		if reply.Question && i == len(parts)-1 {
			c.remember(ctx, "question", address, id, reply.ID)
		}
	}
	return nil
}

// Question returns the Reply.ID of the chat's latest question, if that is what the message asked.
func (c *Chats) Question(ctx context.Context, address, messageID string) (string, error) {
	// A reaction can be back before the send has returned the message's id.
	if recorded, ok := c.asking.Load(address); ok {
		select {
		case <-recorded.(chan struct{}):
		case <-time.After(recordTimeout):
		case <-ctx.Done():
		}
	}
	return c.recall(ctx, "question", address, messageID)
}

// recall returns the chat's value for topic, unless a later subject has taken its place.
func (c *Chats) recall(ctx context.Context, topic, address, subject string) (string, error) {
	stored, err := c.Memory.Recall(ctx, Key(topic, address))
	if err != nil {
		return "", fmt.Errorf("recall a chat's %s: %w", topic, err)
	}
	if value, ok := strings.CutPrefix(string(stored), subject+" "); ok {
		return value, nil
	}
	return "", nil
}

// remember records what has already been sent, so it outlasts ctx, and its failure fails no send.
func (c *Chats) remember(ctx context.Context, topic, address, subject, value string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
	defer cancel()
	if err := c.Memory.Remember(ctx, Key(topic, address), []byte(subject+" "+value)); err != nil {
		c.Log.Warn("could not record what was sent", "record", topic, "error", err)
	}
}

// ButtonData binds a choice to the reply that offers it, within Telegram's 64 bytes.
func ButtonData(reply channel.Reply, choice channel.Choice) string {
	return reply.ID + ":" + choice.Value
}

// Press makes message the press of the button with this data.
func Press(message *channel.Message, data string) {
	message.Kind = channel.Button
	message.Question, message.Text, _ = strings.Cut(data, ":")
}
