package whatsapp

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"unicode/utf8"

	"go.mau.fi/whatsmeow"
	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/types"

	"valet/channel"
)

// In characters. WhatsApp takes longer texts, but a phone folds them away.
const (
	maxText    = 4000
	maxCaption = 1024
)

// maxDevices is a phone and the four devices that it may link.
const maxDevices = 5

// Send implements channel.Channel. It returns once the server has the reply; see ledger for the rest.
func (c *Channel) Send(ctx context.Context, to channel.Recipient, reply channel.Reply) error {
	chat, err := parseAddress(to.Address)
	if err != nil {
		return err
	}
	conn := c.online.Load()
	if conn == nil {
		return errOffline
	}
	chat = conn.chatOf(chat)
	token := conn.privacyToken(ctx, chat) // Before the send, during which a new one may come.
	if c.restrictions.holds(chat, token) {
		return errRestricted
	}
	parts, err := conn.compose(ctx, chat, reply)
	if err != nil {
		return err
	}
	ids := partIDs(reply.ID, len(parts))
	if conn.isOwn(chat) {
		if err := conn.beforeSelfReply(ctx, ids); err != nil {
			return err
		}
		to.Identity = "" // Were the account registered again, this device would be logged out.
	}
	for i, message := range parts {
		part := outgoing{id: ids[i], to: chat, identity: to.Identity, message: message}
		if i == len(parts)-1 {
			part.reply = reply.ID
		}
		if err := conn.sendPart(ctx, part, token); err != nil {
			return err
		}
	}
	return nil
}

// compose turns a reply into messages. Text goes without the fields that would make a link preview.
func (c *connection) compose(ctx context.Context, chat types.JID, reply channel.Reply) ([]*waE2E.Message, error) {
	timer, err := c.timerOf(ctx, chat)
	if err != nil {
		return nil, err
	}
	var parts []*waE2E.Message
	texts := channel.Split(reply.Text, maxText, utf8.RuneCountInString)
	if reply.File != nil {
		caption := ""
		if len(texts) == 1 && mediaType(reply.File) != whatsmeow.MediaAudio {
			if markup := channel.WhatsAppMarkup(texts[0]); utf8.RuneCountInString(markup) <= maxCaption {
				caption, texts = markup, nil
			}
		}
		file, err := c.upload(ctx, reply.File, caption, timer)
		if err != nil {
			return nil, err
		}
		parts = append(parts, file)
	}
	for _, text := range texts {
		parts = append(parts, textMessage(channel.WhatsAppMarkup(text), timer))
	}
	return parts, nil
}

func textMessage(markup string, timer *waE2E.ContextInfo) *waE2E.Message {
	if timer == nil {
		return &waE2E.Message{Conversation: &markup}
	}
	return &waE2E.Message{ExtendedTextMessage: &waE2E.ExtendedTextMessage{Text: &markup, ContextInfo: timer}}
}

// partIDs are shaped like WhatsApp Web's. They are the same on every try, so a phone shows no part twice.
func partIDs(replyID string, count int) []string {
	ids := make([]string, count)
	for i := range ids {
		sum := sha256.Sum256(fmt.Appendf(nil, "%s/%d", replyID, i))
		ids[i] = fmt.Sprintf("%s%X", whatsmeow.WebMessageIDPrefix, sum[:9])
	}
	return ids
}

// outgoing is one message of a reply.
type outgoing struct {
	id       string
	reply    string // The Reply.ID, on the last part: that is where a question stands and is reacted to.
	to       types.JID
	identity string // Empty if any will do.
	message  *waE2E.Message
	again    bool // It is in the ledger already.
}

func (c *connection) sendPart(ctx context.Context, part outgoing, token []byte) error {
	err := c.transmit(ctx, part)
	if err == nil {
		c.restrictions.accepted(part.to)
		return nil
	}
	if errors.Is(err, errRestricted) {
		c.restrictions.refused(part.to, token)
	}
	_ = c.stopResending(part.to, part.id) // The caller tries again, in order.
	return err
}
