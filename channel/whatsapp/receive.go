package whatsapp

import (
	"errors"
	"fmt"
	"runtime/debug"

	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/types"
	"go.mau.fi/whatsmeow/types/events"

	"valet/channel"
)

// receive hands a message over, and reports whether it may be acknowledged.
func (c *connection) receive(event *events.Message) (handled bool) {
	c.handling.Lock()
	defer c.handling.Unlock()
	defer func() {
		// whatsmeow would recover too, and then acknowledge the message. The connection stays,
		// or a message that always panics would stand in front of everyone's.
		if fault := recover(); fault != nil {
			c.options.Log.Error("panic: left a WhatsApp message for the next connection", "type", fmt.Sprintf("%T", fault), "stack", string(debug.Stack()))
		}
	}()
	if c.ctx.Err() != nil {
		return false
	}
	c.online.Store(c) // The backlog can overtake the news of the login, and its replies need not wait for that.
	err := c.handOver(event)
	if errors.Is(err, errNoKeys) {
		// One account's trouble must not hold up everyone's messages, so the connection stays.
		c.options.Log.Warn("left a WhatsApp message for the next connection", "error", err)
		return false
	}
	return c.cannotStore(err) == nil
}

// receiveViewOnce stands in for a photo or voice note that WhatsApp withholds from linked devices,
// so that its sender is told.
func (c *connection) receiveViewOnce(info types.MessageInfo) bool {
	c.keys.sender = deviceKey{} // Nothing was decrypted.
	return c.receive(&events.Message{Info: info, Message: &waE2E.Message{ViewOnceMessage: &waE2E.FutureProofMessage{}}})
}

func (c *connection) handOver(event *events.Message) error {
	info := &event.Info
	if !c.isInput(info) {
		return nil
	}
	message, ok := read(event)
	if !ok {
		return nil
	}
	message.ID, message.Name, message.SentAt = info.ID, info.PushName, info.Timestamp
	message.Group, message.Self = info.IsGroup, info.IsFromMe
	message.QuotesBot = message.Self && c.ownReplies.has(contextOf(event.Message).GetStanzaID())
	if err := c.identify(&message, info); err != nil {
		return err
	}
	return c.inbox.Accept(c.ctx, message)
}

// isInput goes by the envelope, which the server writes. DeviceSentMeta is the sender's to forge.
func (c *connection) isInput(info *types.MessageInfo) bool {
	isPerson := info.Sender.Server == types.HiddenUserServer || info.Sender.Server == types.DefaultUserServer && !info.Sender.IsBot()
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

func (c *connection) identify(message *channel.Message, info *types.MessageInfo) error {
	if message.Self {
		message.From, message.Alias = c.lid.ToNonAD().String(), phoneNumber(c.number)
		message.Identity = fingerprint(c.client.Store.Account.GetAccountSignatureKey())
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
	if !message.Group {
		message.Identity, err = c.identityOf(c.ctx, person, c.keys.sender)
	}
	return err
}
