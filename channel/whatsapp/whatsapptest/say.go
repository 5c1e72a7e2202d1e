package whatsapptest

import (
	"cmp"
	"context"
	"time"

	"go.mau.fi/whatsmeow/binary"
	"go.mau.fi/whatsmeow/proto/waCommon"
	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/types"
)

// Envelope says how a message travels. The zero value is a private message to the account, sent now.
type Envelope struct {
	ID     string
	SentAt time.Time
	// Chat is a group ("1@g.us") or "status@broadcast".
	// For the Owner it can also be another person's address: the client gets the copy that linked devices get.
	Chat string
	// ByNumber names the sender by phone number, with the LID beside it, as older clients do.
	ByNumber bool
}

// Say sends text and returns the message's id. Like all that follow, it does not wait for the client.
func (p *Person) Say(text string) (string, error) {
	if timer := p.timer.Load(); timer != nil {
		return p.sayWith(text, timer)
	}
	return p.Send(&waE2E.Message{Conversation: &text}, Envelope{})
}

// SayInGroup says text in a group that the account is in.
func (p *Person) SayInGroup(text string) (string, error) {
	return p.Send(&waE2E.Message{Conversation: &text}, Envelope{Chat: "120363000000000001@g.us"})
}

// Quote replies to a message.
func (p *Person) Quote(quoted Delivery, text string) (string, error) {
	return p.sayWith(text, &waE2E.ContextInfo{StanzaID: &quoted.ID, QuotedMessage: quoted.Message})
}

// Forward passes on someone else's text.
func (p *Person) Forward(text string) (string, error) {
	return p.sayWith(text, &waE2E.ContextInfo{IsForwarded: new(true)})
}

func (p *Person) sayWith(text string, info *waE2E.ContextInfo) (string, error) {
	return p.Send(&waE2E.Message{ExtendedTextMessage: &waE2E.ExtendedTextMessage{Text: &text, ContextInfo: info}}, Envelope{})
}

// React puts an emoji on the message with that id. An empty one takes a reaction back.
func (p *Person) React(id, emoji string) (string, error) {
	return p.Send(&waE2E.Message{ReactionMessage: &waE2E.ReactionMessage{Key: &waCommon.MessageKey{ID: &id}, Text: &emoji}}, Envelope{})
}

// Edit changes the text of the person's message with that id.
func (p *Person) Edit(id, text string) (string, error) {
	return p.Send(&waE2E.Message{ProtocolMessage: &waE2E.ProtocolMessage{
		Type: waE2E.ProtocolMessage_MESSAGE_EDIT.Enum(), Key: &waCommon.MessageKey{ID: &id},
		EditedMessage: &waE2E.Message{Conversation: &text},
	}}, Envelope{})
}

// SetTimer changes how long the chat's messages last; zero is for good. Say then carries the timer.
func (p *Person) SetTimer(life time.Duration) (string, error) {
	seconds, now := new(uint32(life.Seconds())), new(time.Now().Unix())
	if p.timer.Store(&waE2E.ContextInfo{Expiration: seconds, EphemeralSettingTimestamp: now}); life == 0 {
		p.timer.Store(nil)
	}
	return p.Send(&waE2E.Message{ProtocolMessage: &waE2E.ProtocolMessage{
		Type: waE2E.ProtocolMessage_EPHEMERAL_SETTING.Enum(), EphemeralExpiration: seconds, EphemeralSettingTimestamp: now,
	}}, Envelope{})
}

// SendSticker sends a sticker.
func (p *Person) SendSticker() (string, error) {
	return p.Send(&waE2E.Message{StickerMessage: &waE2E.StickerMessage{Mimetype: new("image/webp")}}, Envelope{})
}

// SendViewOnce sends a view-once photo, of which a linked device gets only a notice.
func (p *Person) SendViewOnce() (string, error) {
	s := p.server
	defer s.lock()()
	header := attrs{"id": s.newID(), "type": "media", "notify": p.name, "t": time.Now().Unix(), "from": p.lid, "sender_pn": p.number}
	return s.post(header, []binary.Node{element("unavailable", attrs{"type": "view_once"})}, nil)
}

// Send sends any message and returns its id.
func (p *Person) Send(message *waE2E.Message, envelope Envelope) (string, error) {
	s, ctx := p.server, context.Background()
	chat, err := types.ParseJID(cmp.Or(envelope.Chat, s.Owner.Address()))
	if err != nil {
		return "", err
	}
	defer s.lock()()
	if s.link == nil {
		return "", ErrNotLinked
	}
	from := p.devices[len(p.devices)-1]
	lid, number := p.lid, p.number
	lid.Device, number.Device = from.id, from.id
	id := cmp.Or(envelope.ID, s.newID())
	header := attrs{"id": id, "type": "text", "notify": p.name, "t": cmp.Or(envelope.SentAt, time.Now()).Unix(), "from": lid}

	switch {
	case chat.Server == types.GroupServer || chat.Server == types.BroadcastServer:
		header["from"], header["participant"], header["participant_pn"], header["addressing_mode"] = chat, lid, p.number, "lid"
		content, err := from.encryptForGroup(ctx, s.link, chat, lid, message)
		return s.post(header, content, err)
	case p == s.Owner:
		header["recipient"] = chat
		message = &waE2E.Message{DeviceSentMessage: &waE2E.DeviceSentMessage{DestinationJID: new(chat.String()), Message: message}}
	case envelope.ByNumber:
		header["from"], header["sender_lid"] = number, p.lid
	default:
		header["sender_pn"] = p.number
	}
	s.said[id] = said{from, header, message}
	content, err := from.encrypt(ctx, s.link, message)
	return s.post(header, []binary.Node{content}, err)
}

// post queues a message for the client, unless encrypting its content failed.
func (s *Server) post(header attrs, content []binary.Node, encryptErr error) (string, error) {
	if encryptErr != nil {
		return "", encryptErr
	}
	stanza := element("message", header, content...)
	s.enqueue(stanza)
	return stanza.AttrGetter().String("id"), nil
}
