// Package channel says what a chat network must do. Its subpackages do it for one network each.
package channel

import (
	"context"
	"errors"
	"net/url"
	"strings"
)

// Channel connects the bot to one chat network.
type Channel interface {
	// Name is the prefix of the network's addresses, as in "whatsapp:+15550100".
	Name() string

	// Exclusive reports whether only one replica at a time may run the channel and send on it.
	Exclusive() bool

	// Run hands incoming messages to inbox until ctx ends, reconnecting as needed, and may be
	// called again afterwards. It returns early only when there will never be more input.
	Run(ctx context.Context, inbox Inbox) error

	// Send delivers a reply to a private chat, in as many messages as the network needs.
	// After an error that is none of those below, the same reply is sent again later.
	Send(ctx context.Context, to Recipient, reply Reply) error

	// Typing shows, where the network can, that a message is being worked on.
	Typing(ctx context.Context, to Recipient)

	// Download fetches an attachment, or returns ErrTooLarge once it passes MaxAttachment.
	Download(ctx context.Context, attachment Attachment) ([]byte, error)

	// ChatLink returns a link that opens the bot's chat with text typed in, or "" if there is none.
	ChatLink(text string) string
}

// TypedQuery is the query of a ChatLink. Apps show a "+" as it is.
func TypedQuery(text string) string {
	return "?text=" + strings.ReplaceAll(url.QueryEscape(text), "+", "%20")
}

// Inbox is where a channel hands over what arrives.
type Inbox interface {
	// Accept stores a message, or decides to ignore it. The channel acknowledges the message
	// to its network only after a nil error. A repeated Message.ID is harmless.
	Accept(ctx context.Context, message Message) error
}

// Memory keeps a channel's own small values, sealed, across restarts and replicas.
type Memory interface {
	// Recall returns nil for a name that has no value.
	Recall(ctx context.Context, name string) ([]byte, error)
	// Remember stores value; nil removes it. A name of the form "topic/chat" is kept for a week.
	Remember(ctx context.Context, name string, value []byte) error
}

// Words are the few sentences that a channel says by itself, which it is given from above.
type Words struct {
	ReplyLost, FileRefused string
	YourAnswer             string // Stands above the buttons when the question is too long to.
	OpenList               string // Labels the button that opens a list, in at most 20 characters.

	LineTooLong           func(mebibytes int) string
	SavedTo, FileNotSaved func(string) string
}

// MaxAttachment is the size in bytes of the largest file that a user may send.
const MaxAttachment = 16 << 20

var (
	// ErrUndeliverable means that the network will never take this reply.
	ErrUndeliverable = errors.New("the reply cannot be delivered")
	// ErrAwaitingUser means that the network takes no reply until the user writes again.
	ErrAwaitingUser = errors.New("the reply must wait for the user's next message")
	// ErrIdentityChanged means that the address no longer has Recipient.Identity. Nothing was sent.
	ErrIdentityChanged = errors.New("the recipient's identity has changed")
	// ErrTooLarge means that an attachment passes MaxAttachment.
	ErrTooLarge = errors.New("the attachment is too large")
)
