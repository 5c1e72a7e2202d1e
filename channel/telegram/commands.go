package telegram

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"strings"
	"time"
	"unicode"

	"valet/channel"
	"valet/channel/internal/hosted"
	"valet/internal/locale"
)

const (
	maxCommands    = 100
	maxCommandName = 32
	maxDescription = 256
	maxPayload     = 64 // Of a start link.
	tagSize        = 8
)

// setMenu leaves out what Telegram does not allow, since one such entry would fail the whole menu.
func (c *Channel) setMenu(ctx context.Context, language locale.Language) {
	if c.commands == nil {
		return
	}
	menu := []Command{}
	for _, command := range c.commands(language) {
		validName := command.Name != "" && len(command.Name) <= maxCommandName &&
			strings.Trim(command.Name, "abcdefghijklmnopqrstuvwxyz0123456789_") == ""
		if validName && command.Description != "" && len(menu) < maxCommands {
			menu = append(menu, Command{command.Name, hosted.Clip(command.Description, maxDescription)})
		}
	}
	request := menuRequest{Commands: menu}
	if language != c.language {
		request.Language, _, _ = strings.Cut(language.String(), "-") // Telegram takes two letters.
	}
	c.callOptional(ctx, "setMyCommands", hosted.JSON(request))
}

type menuRequest struct {
	Commands []Command `json:"commands"`
	Language string    `json:"language_code,omitempty"`
}

// translateMenu sets a language's menu at its first reply, so that the languages that nobody uses stay unloaded.
func (c *Channel) translateMenu(ctx context.Context, language locale.Language) {
	if _, set := c.menus.LoadOrStore(language, true); !set && language != c.language {
		c.setMenu(ctx, language)
	}
}

// ChatLink prefers a start link, the only kind that works before a person has started the bot.
func (c *Channel) ChatLink(text string) string {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	username, err := c.Username(ctx)
	if err != nil {
		c.log.Warn("could not make a link to the chat", "error", err)
		return ""
	}
	if payload := base64.RawURLEncoding.EncodeToString(append(c.tag(text), text...)); len(payload) <= maxPayload {
		return "https://t.me/" + username + "?start=" + payload
	}
	return "https://t.me/" + username + channel.TypedQuery(text)
}

// tag marks a start link as ours. The app sends such a link's words without showing them,
// so anyone who could make one could have a user say "yes" unawares.
func (c *Channel) tag(text string) []byte {
	mac := hmac.New(sha256.New, []byte(c.api.Token.Reveal()))
	mac.Write([]byte("start link:" + text))
	return mac.Sum(nil)[:tagSize]
}

// asTyped undoes what Telegram's apps add to a command: the bot's name, and the wrapping of a start link.
func (c *Channel) asTyped(text, username string) string {
	if !strings.HasPrefix(text, "/") {
		return text
	}
	command, rest := text, ""
	if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
		command, rest = text[:end], text[end:]
	}
	if name, bot, _ := strings.Cut(command, "@"); strings.EqualFold(bot, username) {
		command = name
	}
	if !strings.EqualFold(command, "/start") {
		return command + rest
	}
	payload, err := base64.RawURLEncoding.DecodeString(strings.TrimSpace(rest))
	if err == nil && len(payload) > tagSize {
		if words := string(payload[tagSize:]); hmac.Equal(payload[:tagSize], c.tag(words)) {
			return words
		}
	}
	return "/help"
}
