package cloudapi

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"valet/channel"
	"valet/channel/internal/hosted"
)

// request is the body of a POST to /messages.
type request struct {
	Product       string `json:"messaging_product"`
	RecipientType string `json:"recipient_type"`
	Number        string `json:"to,omitempty"`
	UserID        string `json:"recipient,omitempty"`
	Identity      string `json:"recipient_identity_key_hash,omitempty"`
	Type          string `json:"type"`

	Text        *text        `json:"text,omitempty"` // Links are not previewed unless it asks.
	Interactive *interactive `json:"interactive,omitempty"`
	Template    *template    `json:"template,omitempty"`
	Image       *media       `json:"image,omitempty"`
	Audio       *media       `json:"audio,omitempty"`
	Video       *media       `json:"video,omitempty"`
	Document    *media       `json:"document,omitempty"`

	words string // What a quote of the message shows.
}

type text struct {
	Body string `json:"body"`
}

type template struct {
	Name     string `json:"name"`
	Language struct {
		Code string `json:"code"`
	} `json:"language"`
}

// newRequest addresses a message. A user id in "to" would be read as a phone number.
func newRequest(to channel.Recipient, kind string) request {
	r := request{Product: "whatsapp", RecipientType: "individual", Identity: to.Identity, Type: kind}
	if strings.HasPrefix(to.Address, "+") {
		r.Number = to.Address
	} else {
		r.UserID = to.Address
	}
	return r
}

// Send implements channel.Channel. A nil error means that Meta took the reply: some failures
// come only later, by webhook.
func (c *Channel) Send(ctx context.Context, to channel.Recipient, reply channel.Reply) error {
	began := time.Now()
	opened, err := c.windows.opened(ctx, to.Address)
	if err != nil {
		return err
	}
	if isOpen(opened) {
		if err := c.sendInWindow(ctx, to, reply); !errors.Is(err, channel.ErrAwaitingUser) {
			return err
		}
		if err := c.windows.close(ctx, to.Address, began); err != nil {
			return err
		}
	}
	if err := c.askToWrite(ctx, to, reply.Language); err != nil {
		return err
	}
	return channel.ErrAwaitingUser
}

func (c *Channel) sendInWindow(ctx context.Context, to channel.Recipient, reply channel.Reply) error {
	if err := c.reportLoss(ctx, to, reply.Language); err != nil {
		return err
	}
	return c.chats.Send(ctx, to.Address, reply, c.parts(to, reply))
}

// parts lays a reply out: the file, then the words, with any buttons under the last of them.
func (c *Channel) parts(to channel.Recipient, reply channel.Reply) []hosted.Part {
	var parts []hosted.Part
	var texts []string
	for _, part := range hosted.Split(reply.Text) {
		texts = append(texts, channel.WhatsAppMarkup(part))
	}
	choices := c.interactiveFor(reply)
	if reply.File != nil {
		file, kind := sendable(*reply.File)
		caption := ""
		if len(texts) == 1 && choices == nil && kind != "audio" && hosted.Units(texts[0]) <= hosted.MaxCaption {
			caption, texts = texts[0], nil
		}
		parts = append(parts, func(ctx context.Context) (string, error) {
			return c.sendFile(ctx, to, file, kind, caption, reply.Language)
		})
	}
	if last := len(texts) - 1; choices != nil && last >= 0 && hosted.Units(texts[last]) <= maxInteractiveBody {
		choices.Body.Text, texts = texts[last], texts[:last]
	}
	for _, words := range texts {
		parts = append(parts, func(ctx context.Context) (string, error) { return c.post(ctx, textRequest(to, words)) })
	}
	if choices != nil {
		parts = append(parts, func(ctx context.Context) (string, error) {
			r := newRequest(to, "interactive")
			r.Interactive, r.words = choices, choices.Body.Text
			return c.post(ctx, r)
		})
	}
	return parts
}

func textRequest(to channel.Recipient, words string) request {
	r := newRequest(to, "text")
	r.Text, r.words = &text{words}, words
	return r
}

func (c *Channel) post(ctx context.Context, r request) (string, error) {
	component := Name
	if r.Template != nil {
		component = templateComponent
	}
	accepted, err := call[struct {
		Messages [1]struct {
			ID string `json:"id"`
		} `json:"messages"`
	}](ctx, c, c.config.PhoneNumberID+"/messages", hosted.JSON(r))
	if err != nil {
		c.report(component, err)
		return "", err
	}
	c.health.Clear(component)
	c.sent.Put(cmp.Or(r.Number, r.UserID)+" "+accepted.Messages[0].ID, r.words)
	return accepted.Messages[0].ID, nil
}

// Typing also marks the user's message as read: Meta offers the two only together.
func (c *Channel) Typing(ctx context.Context, to channel.Recipient) {
	id := c.latest.Get(to.Address)
	if id == "" {
		return
	}
	_, err := call[struct{}](ctx, c, c.config.PhoneNumberID+"/messages", hosted.JSON(struct {
		Product   string            `json:"messaging_product"`
		Status    string            `json:"status"`
		MessageID string            `json:"message_id"`
		Indicator map[string]string `json:"typing_indicator"`
	}{"whatsapp", "read", id, map[string]string{"type": "text"}}))
	if err != nil && ctx.Err() == nil {
		c.log.Info("could not show typing", "error", err)
	}
}
