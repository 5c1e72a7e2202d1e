package cloudapitest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"strconv"
	"strings"
	"time"

	"valet/channel"
	"valet/channel/channeltest"
)

// Person is a WhatsApp user, and a channeltest.Toucher.
type Person struct {
	server               *Server
	userID, number, name string
	deliveries           channeltest.Queue[channeltest.Delivery]

	// Guarded by the server's lock.
	wrote    time.Time
	identity string
	failure  int
	typing   bool
	listed   map[string]bool // Which of the bot's messages were lists.
	notified chan struct{}   // Closed when their latest webhook is answered.
}

// Person adds a user with a business-scoped id such as "US.1349" and a number such as "+15550100".
// Either may be empty.
func (s *Server) Person(userID, number, name string) *Person {
	p := &Person{server: s, userID: userID, number: number, name: name, listed: map[string]bool{}}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.people[userID], s.people[number] = p, p
	return p
}

// Address is the user id, or else the number.
func (p *Person) Address() string { return cmp.Or(p.userID, p.number) }

// Next waits for the bot's next message. A template arrives as its name, and any language but en_US.
func (p *Person) Next(ctx context.Context) (channeltest.Delivery, error) {
	return p.deliveries.Next(ctx)
}

// Say types a message.
func (p *Person) Say(text string) { p.Send("text", Object{"body": text}, nil) }

// SayInGroup types a message in one of the business's groups.
func (p *Person) SayInGroup(text string) {
	p.Send("text", Object{"body": text}, Object{"group_id": "Z3JvdXA"})
}

// Quote replies to one of the bot's messages.
func (p *Person) Quote(quoted channeltest.Delivery, text string) {
	p.Send("text", Object{"body": text}, inReplyTo(quoted))
}

func inReplyTo(d channeltest.Delivery) Object {
	return Object{"context": Object{"from": Number, "id": d.ID}}
}

// React puts an emoji on one of the bot's messages.
func (p *Person) React(to channeltest.Delivery, emoji string) {
	p.Send("reaction", Object{"message_id": to.ID, "emoji": emoji}, nil)
}

// Press presses a button, or picks a row of a list.
func (p *Person) Press(under channeltest.Delivery, button channeltest.Button) {
	kind := "button_reply"
	p.server.mu.Lock()
	if p.listed[under.ID] {
		kind = "list_reply"
	}
	p.server.mu.Unlock()
	p.Send("interactive", Object{"type": kind, kind: Object{"id": button.Data, "title": button.Label}}, inReplyTo(under))
}

// SendFile sends Ogg as a voice note, and anything else by its type.
func (p *Person) SendFile(file channel.File, caption string) {
	p.server.mu.Lock()
	content := Object{"id": p.server.store(file), "mime_type": file.MIME}
	p.server.mu.Unlock()
	kind, _ := mediaKind(file.MIME)
	switch {
	case file.MIME == "audio/ogg":
		content["mime_type"], content["voice"] = "audio/ogg; codecs=opus", true
	case kind == "image" || kind == "video":
		content["caption"] = caption
	case kind != "audio":
		kind, content["caption"], content["filename"] = "document", caption, file.Name
	}
	p.Send(kind, content, nil)
}

// Open follows a wa.me link to the business, and taps Send.
func (p *Person) Open(link string) error {
	escaped, ok := strings.CutPrefix(link, "https://wa.me/"+Number+"?text=")
	text, err := url.PathUnescape(escaped)
	if !ok || err != nil {
		return fmt.Errorf("%s does not open the business's chat with words in it", link)
	}
	p.Say(text)
	return nil
}

// Send sends a message of a type such as "sticker", with any further fields.
func (p *Person) Send(kind string, content any, further Object) {
	s := p.server
	s.mu.Lock()
	defer s.mu.Unlock()
	id := s.newID("wamid.in")
	s.received[id] = p
	if further["group_id"] == nil {
		p.wrote = time.Now()
	}
	message := p.named(Object{"id": id, "timestamp": now(), "type": kind, kind: content}, "from", "from_user_id")
	maps.Copy(message, further)
	contact := p.named(Object{"profile": Object{"name": p.name}}, "wa_id", "user_id")
	if p.identity != "" {
		contact["identity_key_hash"] = p.identity
	}
	p.notify(Object{"contacts": []Object{contact}, "messages": []Object{message}})
}

// SetIdentity gives the person a new identity hash, which their messages carry from now on.
func (p *Person) SetIdentity(hash string) {
	p.server.mu.Lock()
	defer p.server.mu.Unlock()
	p.identity = hash
}

// FailDeliveries has the bot's messages accepted and then reported as failed with a code. Zero ends that.
func (p *Person) FailDeliveries(code int) {
	p.server.mu.Lock()
	defer p.server.mu.Unlock()
	p.failure = code
}

// SawTyping reports whether the bot has shown that it is typing.
func (p *Person) SawTyping() bool {
	p.server.mu.Lock()
	defer p.server.mu.Unlock()
	return p.typing
}

// status reports that a message was delivered, or why not. It is called with the lock held.
func (p *Person) status(id string, failure Object) {
	status := p.named(Object{"id": id, "status": "delivered", "timestamp": now()}, "recipient_id", "recipient_user_id")
	if failure != nil {
		status["status"], status["errors"] = "failed", []Object{failure}
	}
	p.notify(Object{"statuses": []Object{status}})
}

// named adds whichever of a number and a user id the person has.
func (p *Person) named(object Object, numberField, userIDField string) Object {
	if p.number != "" {
		object[numberField] = strings.TrimPrefix(p.number, "+")
	}
	if p.userID != "" {
		object[userIDField] = p.userID
	}
	return object
}

func now() string { return strconv.FormatInt(time.Now().Unix(), 10) }
