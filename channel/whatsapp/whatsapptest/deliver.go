package whatsapptest

import (
	"cmp"
	"context"
	"errors"
	"time"
	"unicode/utf8"

	"go.mau.fi/whatsmeow/binary"
	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/types"
)

// WhatsApp's limits, in characters.
const (
	maxText    = 65536
	maxCaption = 1024
)

// Delivery is a message from the client, as a person's phone shows it.
type Delivery struct {
	ID      string
	Text    string // Or the file's caption.
	File    *File
	Life    time.Duration // Until it disappears; zero if it stays.
	Message *waE2E.Message
}

// Next waits for the person's next message. As on a phone, one that repeats an id is not shown again.
// The Owner sees only the "message yourself" chat here.
func (p *Person) Next(ctx context.Context) (Delivery, error) {
	var next Delivery
	err := p.server.wait(ctx, func() bool {
		if len(p.unread) == 0 {
			return false
		}
		next, p.unread[0], p.unread = p.unread[0], Delivery{}, p.unread[1:]
		return true
	})
	if err != nil {
		return next, err
	}
	next.File, err = p.server.fetchFile(next.Message)
	if limit := limitOf(next); utf8.RuneCountInString(next.Text) > limit {
		err = errors.Join(err, errors.New("the text passes WhatsApp's limit"))
	}
	return next, err
}

func limitOf(delivery Delivery) int {
	if delivery.File != nil {
		return maxCaption
	}
	return maxText
}

// Copies counts how often the person's devices have been able to read the message with that id.
func (p *Person) Copies(id string) int {
	defer p.server.lock()()
	return p.copies[id]
}

// Retries counts how often the person's devices could not read a message and asked for it again.
func (p *Person) Retries() int {
	defer p.server.lock()()
	return p.retries
}

// route takes a message from the client to the devices that it was encrypted for.
func (s *Server) route(c *conn, stanza binary.Node) {
	get := stanza.AttrGetter()
	id, to := get.String("id"), get.JID("to")
	person := s.people[to.User]
	ack := element("ack", attrs{"class": "message", "id": id, "t": time.Now().Unix()})
	switch {
	case person == nil || s.link == nil:
		ack.Attrs["error"] = 404
		c.send(ack)
		return
	case !person.accepts(stanza):
		person.faultsMet++
		ack.Attrs["error"] = 463
		c.send(ack)
		return
	case person.meets(Stalled):
		return
	}
	enc, forOneDevice := stanza.GetOptionalChildByTag("enc")
	var targets []binary.Node
	for _, target := range childrenOf(stanza, "participants") {
		if s.people[target.AttrGetter().JID("jid").User] == person {
			targets = append(targets, target)
		}
	}
	if !forOneDevice && len(targets) < len(person.devices) {
		ack.Attrs["phash"] = "2:differs"
	}
	c.send(ack)
	switch {
	case person.meets(Lossy):
	case get.OptionalString("category") == "peer":
		s.answerCompanion(enc)
	case forOneDevice:
		person.receive(id, to, enc)
	default:
		for _, target := range targets {
			person.receive(id, target.AttrGetter().JID("jid"), target.GetChildByTag("enc"))
		}
	}
}

// receive reads a message on one device, and answers with a receipt or a request to send it again.
func (p *Person) receive(id string, jid types.JID, enc binary.Node) {
	s, d := p.server, p.device(jid.Device)
	if d == nil {
		return
	}
	receipt := attrs{"id": id, "from": jid, "t": time.Now().Unix()}
	retries := enc.AttrGetter().OptionalInt("count")
	message, err := d.decrypt(context.Background(), s.link, enc)
	if err != nil || p.fault == Garbled && retries == 0 {
		p.retries++
		receipt["type"] = "retry"
		keys := d.describeKeys()
		s.enqueue(element("receipt", receipt,
			element("retry", attrs{"id": id, "count": retries + 1, "t": receipt["t"], "v": 1}), keys[0], element("keys", nil, keys[1:]...)))
		return
	}
	if p == s.Owner {
		receipt["type"], receipt["recipient"] = "sender", p.lid
		message = cmp.Or(message.GetDeviceSentMessage().GetMessage(), message)
	}
	s.enqueue(element("receipt", receipt))
	if p.copies[id]++; p.copies[id] == 1 {
		text := cmp.Or(message.GetConversation(), message.GetExtendedTextMessage().GetText(),
			message.GetImageMessage().GetCaption(), message.GetDocumentMessage().GetCaption())
		info := cmp.Or(message.GetExtendedTextMessage().GetContextInfo(), message.GetImageMessage().GetContextInfo(),
			message.GetAudioMessage().GetContextInfo(), message.GetDocumentMessage().GetContextInfo())
		life := time.Duration(info.GetExpiration()) * time.Second
		p.unread = append(p.unread, Delivery{ID: id, Text: text, Life: life, Message: message})
	}
}
