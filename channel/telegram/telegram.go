// Package telegram is the channel for Telegram's Bot API, by long polling.
//
// It has its own small client, because a library's polling loop confirms an update when a handler
// is given it, and ours may be confirmed only once it is stored.
package telegram

import (
	"context"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"valet/channel"
	"valet/channel/internal/hosted"
	"valet/internal/config"
	"valet/internal/health"
	"valet/internal/locale"
)

// Name is the prefix of Telegram's addresses, which are numeric user ids.
const Name = "telegram"

// Options are all required, but for Commands.
type Options struct {
	Config   config.Telegram
	Commands func(locale.Language) []Command // The menu, in order.
	Language locale.Language                 // Of the menu for apps in any other than those that have been replied in.
	Memory   channel.Memory
	HTTP     *http.Client // Must wait longer than 25 seconds for a response.
	Health   *health.Tracker
	Log      *slog.Logger
}

// Command is an entry of the bot's menu.
type Command struct {
	Name        string `json:"command"` // Without the slash.
	Description string `json:"description"`
}

// Channel implements channel.Channel.
type Channel struct {
	api      api
	chats    hosted.Chats
	commands func(locale.Language) []Command
	language locale.Language
	menus    sync.Map // The other languages whose menus have been set.
	health   *health.Tracker
	log      *slog.Logger

	botID    string
	username atomic.Pointer[string]
}

// New makes no request.
func New(options Options) *Channel {
	log := options.Log.With("channel", Name)
	botID, _, _ := strings.Cut(options.Config.Token.Reveal(), ":")
	return &Channel{
		api: api{
			Client: hosted.Client{HTTP: options.HTTP, Token: options.Config.Token},
			base:   options.Config.BaseURL,
		},
		chats:    hosted.Chats{Memory: options.Memory, Log: log},
		commands: options.Commands,
		language: options.Language,
		health:   options.Health,
		log:      log,
		botID:    botID,
	}
}

// Name implements channel.Channel.
func (*Channel) Name() string { return Name }

// Exclusive is true: Telegram serves one poller for each bot.
func (*Channel) Exclusive() bool { return true }

// Username returns the bot's name without the "@". Its first success shows that the token is good.
func (c *Channel) Username(ctx context.Context) (string, error) {
	if known := c.username.Load(); known != nil {
		return *known, nil
	}
	me, err := call[user](ctx, c.api, "getMe", hosted.Body{})
	if err != nil {
		return "", err
	}
	c.username.Store(&me.Username)
	return me.Username, nil
}

// Download implements channel.Channel.
func (c *Channel) Download(ctx context.Context, attachment channel.Attachment) ([]byte, error) {
	if attachment.Size > channel.MaxAttachment {
		return nil, channel.ErrTooLarge
	}
	found, err := call[file](ctx, c.api, "getFile", hosted.JSON(map[string]string{"file_id": string(attachment.Ref)}))
	if found.Size > channel.MaxAttachment || strings.Contains(apiErrorIn(err).Description, "file is too big") {
		return nil, channel.ErrTooLarge
	}
	if err != nil {
		return nil, err
	}
	return c.api.Download(ctx, c.api.base+"/file/bot"+c.api.Token.Reveal()+"/"+found.Path)
}
