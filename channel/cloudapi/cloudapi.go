// Package cloudapi is the channel for Meta's WhatsApp Business Cloud API.
// Messages arrive by webhook at any replica, and any replica may send.
package cloudapi

import (
	"context"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"valet/channel"
	"valet/channel/internal/hosted"
	"valet/channel/internal/recent"
	"valet/internal/config"
	"valet/internal/health"
	"valet/internal/locale"
)

const (
	// Name is the prefix of the channel's addresses: business-scoped user ids, or else "+" and a number.
	Name = "cloudapi"
	// WebhookPath is where the daemon serves the Channel.
	WebhookPath = "/webhooks/whatsapp"
)

// Options are all required.
type Options struct {
	Config config.CloudAPI
	Words  func(locale.Language) channel.Words
	Memory channel.Memory
	HTTP   *http.Client
	Health *health.Tracker
	Log    *slog.Logger
}

// Channel implements channel.Channel, and http.Handler for the webhook.
type Channel struct {
	config  config.CloudAPI
	words   func(locale.Language) channel.Words
	client  hosted.Client
	chats   hosted.Chats
	memory  channel.Memory
	windows windows
	health  *health.Tracker
	log     *slog.Logger

	number    atomic.Pointer[string]
	sent      recent.Map[string] // Words by recipient and message id: a quote comes with only the id.
	latest    recent.Map[string] // Message id by sender: the typing indicator answers a message.
	forgeries rate.Sometimes

	receiving sync.RWMutex // Each webhook holds it to read, so Run can wait them out.
	run       *run
}

type run struct {
	ctx   context.Context
	inbox channel.Inbox
}

// New makes no request.
func New(options Options) *Channel {
	log := options.Log.With("channel", Name)
	return &Channel{
		config:    options.Config,
		words:     options.Words,
		client:    hosted.Client{HTTP: options.HTTP, Token: options.Config.AccessToken, Bearer: true},
		chats:     hosted.Chats{Memory: options.Memory, Log: log},
		memory:    options.Memory,
		windows:   windows{options.Memory},
		health:    options.Health,
		log:       log,
		sent:      recent.Map[string]{Size: 256},
		latest:    recent.Map[string]{Size: 256},
		forgeries: rate.Sometimes{Interval: time.Minute},
	}
}

// Name implements channel.Channel.
func (*Channel) Name() string { return Name }

// Exclusive implements channel.Channel.
func (*Channel) Exclusive() bool { return false }

// Run opens the webhook until ctx ends. It tries the credentials, so that wrong ones are
// reported before a user is left without an answer.
func (c *Channel) Run(ctx context.Context, inbox channel.Inbox) error {
	c.setRun(&run{ctx, inbox})
	defer c.setRun(nil)
	if _, err := c.Number(ctx); err != nil && ctx.Err() == nil {
		c.log.Warn("could not look up the business's number", "error", err)
		c.report(Name, err)
	}
	<-ctx.Done()
	return ctx.Err()
}

func (c *Channel) setRun(r *run) {
	c.receiving.Lock()
	defer c.receiving.Unlock()
	c.run = r
}

// Number returns the business's number as "+15550100". Its first success shows that the
// access token and the phone number id are good.
func (c *Channel) Number(ctx context.Context) (string, error) {
	if known := c.number.Load(); known != nil {
		return *known, nil
	}
	found, err := call[struct {
		Display string `json:"display_phone_number"`
	}](ctx, c, c.config.PhoneNumberID+"?fields=display_phone_number", hosted.Body{})
	if err != nil {
		return "", err
	}
	number := phoneNumber(found.Display)
	c.number.Store(&number)
	return number, nil
}

// ChatLink implements channel.Channel.
func (c *Channel) ChatLink(text string) string {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	number, err := c.Number(ctx)
	if err != nil {
		c.log.Warn("could not make a link to the chat", "error", err)
		return ""
	}
	return "https://wa.me/" + strings.TrimPrefix(number, "+") + channel.TypedQuery(text)
}

// phoneNumber returns "+" and the digits of a number, or "" for anything else.
func phoneNumber(written string) string {
	digits := strings.Map(func(r rune) rune {
		if strings.ContainsRune("+-() ", r) {
			return -1
		}
		return r
	}, written)
	if digits == "" || strings.Trim(digits, "0123456789") != "" {
		return ""
	}
	return "+" + digits
}
