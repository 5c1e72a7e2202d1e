package whatsapp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/types"
	"go.mau.fi/whatsmeow/types/events"

	"valet/channel"
	"valet/internal/secret"
)

// maxLookups bounds the tries to learn a sender's identity, whose pauses double from a second.
const maxLookups = 10

// arrival is a message, and the device whose key opened it.
type arrival struct {
	event   *events.Message
	sender  deviceKey
	lookups int // How often the server has failed to give the sender's identity.
}

// receive hands a message over, and reports whether it may be acknowledged.
func (c *connection) receive(a arrival) (handled bool) {
	c.handling.RLock()
	defer c.handling.RUnlock()
	defer func() {
		// whatsmeow would recover too, and then acknowledge the message. The connection stays,
		// or a message that always panics would stand in front of everyone's.
		if fault := recover(); fault != nil {
			c.options.Log.Error("panic: left a WhatsApp message for the next connection",
				"type", fmt.Sprintf("%T", fault), "stack", string(debug.Stack()))
		}
	}()
	if c.ctx.Err() != nil {
		return false
	}
	c.online.Store(c) // The backlog can overtake the news of the login, and its replies need not wait for that.
	err := c.accept(a)
	if errors.Is(err, errNoKeys) {
		c.postpone(a)
		return false
	}
	return c.cannotStore(err) == nil
}

// postpone tries a message again off to the side, so that one account's trouble holds up nobody else.
// It stays unacknowledged, and the inbox ignores the copy that the next connection brings.
func (c *connection) postpone(a arrival) {
	if a.lookups++; a.lookups == maxLookups {
		c.options.Log.Warn("left a WhatsApp message for the next connection", "error", errNoKeys)
		return
	}
	time.AfterFunc(c.timing.retry<<(a.lookups-1), func() { c.receive(a) })
}

// receiveViewOnce stands in for a photo or voice note that WhatsApp withholds from linked devices,
// so that its sender is told.
func (c *connection) receiveViewOnce(info types.MessageInfo) bool {
	content := &waE2E.Message{ViewOnceMessage: &waE2E.FutureProofMessage{}}
	return c.receive(arrival{event: &events.Message{Info: info, Message: content}})
}

func (c *connection) accept(a arrival) error {
	info := &a.event.Info
	if !c.isInput(info) {
		return nil
	}
	message, ok := read(a.event)
	if !ok {
		return nil
	}
	message.ID, message.Name, message.SentAt = info.ID, info.PushName, info.Timestamp
	message.Group, message.Self = info.IsGroup, info.IsFromMe
	message.QuotesBot = message.Self && c.ownReplies.has(contextOf(a.event.Message).GetStanzaID())
	if err := c.identify(&message, a); err != nil {
		return err
	}
	chat := c.chatOf(info.Chat)
	c.restrictions.heardFrom(chat)
	if message.Kind == channel.Reaction {
		target, _, err := c.findSent(chat, message.Question)
		if err != nil {
			return err
		}
		message.Question = cmp.Or(target.Reply, message.Question)
	}
	return c.inbox.Accept(c.ctx, message)
}

// isInput goes by the envelope, which the server writes. DeviceSentMeta is the sender's to forge.
func (c *connection) isInput(info *types.MessageInfo) bool {
	isPerson := info.Sender.Server == types.HiddenUserServer ||
		info.Sender.Server == types.DefaultUserServer && !info.Sender.IsBot()
	switch {
	case !isPerson:
		return false
	case info.IsFromMe:
		return c.options.Config.SelfChat && c.isOwn(info.Chat) && info.Category != "peer" &&
			info.Sender.Device != c.number.Device && !c.ownReplies.has(info.ID)
	default:
		return !info.IsGroup || info.Chat.Server == types.GroupServer
	}
}

func (c *connection) identify(message *channel.Message, a arrival) error {
	info := &a.event.Info
	if message.Self {
		message.From, message.Alias = c.lid.ToNonAD().String(), phoneNumber(c.number)
		message.Identity = secret.Fingerprint(c.client.Store.Account.GetAccountSignatureKey())
		return nil
	}
	person, number, err := c.names(c.ctx, info.Sender, info.SenderAlt)
	if err != nil {
		return err
	}
	message.From, message.Alias = person.String(), phoneNumber(number)
	if person.IsEmpty() {
		person, message.From = number, message.Alias
	}
	// A group's messages are opened with a group key, which proves no identity.
	if message.Group {
		return nil
	}
	timeout := c.timing.send
	if a.lookups == 0 { // Every later message is waiting.
		timeout = c.timing.maxStall
	}
	ctx, cancel := context.WithTimeout(c.ctx, timeout)
	defer cancel()
	message.Identity, err = c.identityOf(ctx, person, a.sender)
	return err
}
