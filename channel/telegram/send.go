package telegram

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"valet/channel"
	"valet/channel/internal/hosted"
	"valet/internal/sleep"
)

const (
	maxPhoto = 10 << 20
	// maxWait bounds how long one message waits out 429s before the outbox is left to try later.
	maxWait = time.Minute
)

type textRequest struct {
	Chat     json.Number `json:"chat_id"`
	Text     string      `json:"text"`
	Entities []entity    `json:"entities,omitempty"`
	Keyboard *keyboard   `json:"reply_markup,omitempty"`
	Preview  struct {
		Disabled bool `json:"is_disabled"`
	} `json:"link_preview_options"`
}

// Send implements channel.Channel.
func (c *Channel) Send(ctx context.Context, to channel.Recipient, reply channel.Reply) error {
	if id, err := json.Number(to.Address).Int64(); err != nil || id <= 0 || fmt.Sprint(id) != to.Address {
		return fmt.Errorf("%w: the address is not a Telegram user id", channel.ErrUndeliverable)
	}
	texts := hosted.Split(reply.Text)
	var parts []hosted.Part
	if reply.File != nil {
		var caption channel.Text
		if len(texts) == 1 && len(reply.Choices) == 0 && hosted.Units(texts[0].String()) <= hosted.MaxCaption {
			caption, texts = texts[0], nil
		}
		parts = append(parts, func(ctx context.Context) (string, error) {
			return c.sendFile(ctx, to.Address, *reply.File, caption)
		})
	}
	for i, text := range texts {
		request := textRequest{Chat: json.Number(to.Address), Text: text.String(), Entities: entities(text)}
		request.Preview.Disabled = true
		if i == len(texts)-1 {
			request.Keyboard = keyboardFor(reply)
		}
		parts = append(parts, func(ctx context.Context) (string, error) {
			return c.post(ctx, "sendMessage", hosted.JSON(request))
		})
	}
	defer c.translateMenu(ctx, reply.Language)
	return c.chats.Send(ctx, to.Address, reply, parts)
}

// sendFile falls back to a document, which may be anything: a photo, for one, may not be long and thin.
func (c *Channel) sendFile(ctx context.Context, chat string, file channel.File, caption channel.Text) (string, error) {
	fields := map[string]string{"chat_id": chat, "caption": caption.String()}
	if styles := entities(caption); styles != nil {
		encoded, _ := json.Marshal(styles) // Strings and numbers always encode.
		fields["caption_entities"] = string(encoded)
	}
	if method, field := playable(file); method != "" {
		id, err := c.post(ctx, method, hosted.Upload(fields, field, file))
		if !errors.Is(err, channel.ErrUndeliverable) {
			return id, err
		}
	}
	return c.post(ctx, "sendDocument", hosted.Upload(fields, "document", file))
}

// playable names the method that shows or plays file in the chat, if there is one.
func playable(file channel.File) (method, field string) {
	switch hosted.MediaType(file.MIME) {
	case "image/jpeg", "image/png", "image/webp":
		if len(file.Data) <= maxPhoto {
			return "sendPhoto", "photo"
		}
	case "audio/mpeg", "audio/mp4":
		return "sendAudio", "audio"
	case "audio/ogg":
		return "sendVoice", "voice"
	case "video/mp4":
		return "sendVideo", "video"
	}
	return "", ""
}

// post sends one message, waiting when Telegram says to so that the chat's order holds.
func (c *Channel) post(ctx context.Context, method string, body hosted.Body) (string, error) {
	for waited := time.Duration(0); ; {
		sent, err := call[message](ctx, c.api, method, body)
		switch refused := apiErrorIn(err); refused.Code {
		case http.StatusBadRequest, http.StatusForbidden, http.StatusRequestEntityTooLarge:
			return "", fmt.Errorf("%w: %w", channel.ErrUndeliverable, err)
		case http.StatusTooManyRequests:
			delay := max(refused.retryAfter(), time.Second)
			if waited += delay; waited <= maxWait && sleep.For(ctx, delay) {
				continue
			}
		}
		return sent.ID.String(), err
	}
}

// Typing implements channel.Channel.
func (c *Channel) Typing(ctx context.Context, to channel.Recipient) {
	c.callOptional(ctx, "sendChatAction", hosted.JSON(map[string]string{"chat_id": to.Address, "action": "typing"}))
}

// callOptional makes a request that the conversation can do without.
func (c *Channel) callOptional(ctx context.Context, method string, body hosted.Body) {
	if _, err := call[json.RawMessage](ctx, c.api, method, body); err != nil && ctx.Err() == nil {
		c.log.Info("an optional request failed", "error", err)
	}
}
