// Package whatsapp is the channel that joins a WhatsApp account as one of its linked devices.
package whatsapp

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"go.mau.fi/whatsmeow/types"
	"golang.org/x/time/rate"

	"valet/channel"
	"valet/channel/whatsapp/internal/devicestore"
	"valet/channel/whatsapp/internal/signallog"
	"valet/internal/config"
	"valet/internal/health"
	"valet/internal/kv"
)

// Options are what a Channel needs. Only Health, Log and OnPairing may be left out.
type Options struct {
	Config config.WhatsApp
	Name   string // Shown in the phone's list of linked devices.

	Records kv.Store // The device's keys, and what is kept about each chat.
	Memory  channel.Memory
	HTTP    *http.Client // Must allow WebSocket upgrades, and bodies of channel.MaxAttachment.
	Health  *health.Tracker
	Log     *slog.Logger

	// OnPairing hears of each new QR or code, of the first login, and of what stops pairing or ends the link.
	// It must not block.
	OnPairing func(Pairing)
}

// Channel implements channel.Channel.
type Channel struct {
	options Options
	timing  timing

	online       atomic.Pointer[connection] // Nil while not logged in.
	pairing      atomic.Pointer[Pairing]
	relinks      chan relink
	restrictions restrictions
	selfReplies  *rate.Limiter
	stopped      atomic.Pointer[chan struct{}] // Closed when Run returns; nil before the first.
}

type timing struct {
	firstQR, laterQR time.Duration // How long WhatsApp honours a QR code.
	retry, maxRetry  time.Duration // The pause before a new connection.
	login, send      time.Duration
	maxStall         time.Duration // How long a query about one person may hold up others.
	resend           time.Duration // How long a reply may go without a receipt.
}

// New returns a channel that does nothing until it runs.
func New(options Options) *Channel {
	options.Log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	options.Health = cmp.Or(options.Health, &health.Tracker{})
	signallog.Silence()
	c := &Channel{
		options: options,
		timing: timing{
			firstQR: time.Minute, laterQR: 20 * time.Second,
			retry: time.Second, maxRetry: time.Minute,
			login: time.Minute, send: 20 * time.Second, maxStall: 3 * time.Second, resend: time.Minute,
		},
		relinks:      make(chan relink),
		restrictions: restrictions{health: options.Health, chats: map[types.JID]heldChat{}},
		selfReplies:  rate.NewLimiter(rate.Every(time.Minute/selfRepliesPerMinute), selfRepliesPerMinute),
	}
	c.pairing.Store(&Pairing{})
	return c
}

// Name is the prefix of WhatsApp addresses.
const Name = "whatsapp"

// Name implements channel.Channel.
func (*Channel) Name() string { return Name }

// Exclusive implements channel.Channel: WhatsApp drops a device's connection when it makes another.
func (*Channel) Exclusive() bool { return true }

// Typing implements channel.Channel.
func (c *Channel) Typing(ctx context.Context, to channel.Recipient) {
	conn := c.online.Load()
	if chat, err := parseAddress(to.Address); conn != nil && err == nil && !conn.isOwn(chat) {
		_ = conn.client.SendChatPresence(ctx, chat, types.ChatPresenceComposing, types.ChatPresenceMediaText)
	}
}

// ChatLink implements channel.Channel.
func (c *Channel) ChatLink(text string) string {
	number := c.Number()
	if number == "" {
		return ""
	}
	return "https://wa.me/" + strings.TrimPrefix(number, "+") + channel.TypedQuery(text)
}

// Number returns that of the account whose keys the bot has, or "".
// It also works while WhatsApp is out of reach, and on a replica that does not hold the link.
func (c *Channel) Number() string {
	if number := c.Pairing().Number; number != "" {
		return number
	}
	ctx, cancel := context.WithTimeout(context.Background(), c.timing.send)
	defer cancel()
	stored, err := devicestore.Open(ctx, c.options.Records)
	if err != nil || stored.Device.ID == nil {
		return ""
	}
	return phoneNumber(*stored.Device.ID)
}
