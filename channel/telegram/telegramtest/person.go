package telegramtest

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"valet/channel"
	"valet/channel/channeltest"
)

var startPayload = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

// Person is a Telegram user, and a channeltest.Toucher.
type Person struct {
	Language string // That of their app.

	server     *Server
	id         int64
	name       string
	started    bool // A bot may not write first.
	deliveries channeltest.Queue[channeltest.Delivery]
}

// Person adds a user.
func (s *Server) Person(id int64, name string) *Person {
	p := &Person{server: s, id: id, name: name}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.people[p.Address()] = p
	return p
}

// Address is the user's id.
func (p *Person) Address() string { return strconv.FormatInt(p.id, 10) }

// Next waits for the bot's next message.
func (p *Person) Next(ctx context.Context) (channeltest.Delivery, error) {
	return p.deliveries.Next(ctx)
}

// Say types a message.
func (p *Person) Say(text string) { p.Send("message", Object{"text": text}) }

// SayRich sends a list of RichBlock. Such a message has no text.
func (p *Person) SayRich(blocks json.RawMessage) {
	p.Send("message", Object{"rich_message": Object{"blocks": blocks}})
}

// SayInGroup types a message in a group that the bot can read.
func (p *Person) SayInGroup(text string) {
	p.Send("message", Object{"text": text, "chat": Object{"id": -1001000000001, "type": "supergroup", "title": "Team"}})
}

// Quote replies to one of the bot's messages.
func (p *Person) Quote(quoted channeltest.Delivery, text string) {
	p.Send("message", Object{"text": text, "reply_to_message": p.received(quoted)})
}

// Send sends a "message" or an "edited_message" with these fields, over the usual ones.
func (p *Person) Send(kind string, fields Object) {
	s := p.server
	s.mu.Lock()
	s.serial++
	message := Object{"message_id": s.serial, "from": p.user(), "chat": p.chat(), "date": time.Now().Unix()}
	p.started = p.started || fields["chat"] == nil
	s.mu.Unlock()
	maps.Copy(message, fields)
	s.Push(kind, message)
}

// SendFile sends a JPEG as a photo, Ogg as a voice note, other sounds as audio, and the rest as documents.
func (p *Person) SendFile(file channel.File, caption string) {
	stored := Object{"file_id": p.server.store(file), "file_size": len(file.Data)}
	fields := Object{"caption": caption}
	switch {
	case file.MIME == "image/jpeg":
		stored["width"] = 1280
		fields["photo"] = []Object{{"file_id": p.server.store(channel.File{Data: []byte("thumbnail")}), "width": 90}, stored}
	case file.MIME == "audio/ogg":
		stored["mime_type"], fields["voice"] = file.MIME, stored
	case strings.HasPrefix(file.MIME, "audio/"):
		stored["mime_type"], stored["file_name"], fields["audio"] = file.MIME, file.Name, stored
	default:
		stored["mime_type"], stored["file_name"], fields["document"] = file.MIME, file.Name, stored
	}
	p.Send("message", fields)
}

func (s *Server) store(file channel.File) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.serial++
	id := "file" + strconv.Itoa(s.serial)
	s.files[id] = file
	return id
}

// Press presses a button under one of the bot's messages.
func (p *Person) Press(under channeltest.Delivery, button channeltest.Button) {
	s := p.server
	s.mu.Lock()
	s.serial++
	id := strconv.Itoa(s.serial)
	s.presses[id] = true
	s.mu.Unlock()
	s.Push("callback_query", Object{"id": id, "from": p.user(), "message": p.received(under), "chat_instance": "1", "data": button.Data})
}

// React puts an emoji on one of the bot's messages.
func (p *Person) React(to channeltest.Delivery, emoji string) {
	p.server.Push("message_reaction", Object{
		"chat": p.chat(), "message_id": json.Number(to.ID), "user": p.user(), "date": time.Now().Unix(),
		"old_reaction": []Object{}, "new_reaction": []Object{{"type": "emoji", "emoji": emoji}},
	})
}

// Open follows a t.me link to the bot, and taps Start or Send.
func (p *Person) Open(link string) error {
	query, ok := strings.CutPrefix(link, "https://t.me/"+Username+"?")
	name, value, _ := strings.Cut(query, "=")
	text, err := url.PathUnescape(value)
	switch {
	case ok && name == "start" && startPayload.MatchString(value):
		p.Say("/start " + value)
	case ok && name == "text" && err == nil:
		p.Say(text)
	default:
		return fmt.Errorf("%s does not open the bot's chat with words in it", link)
	}
	return nil
}

func (p *Person) user() Object {
	user := Object{"id": p.id, "is_bot": false, "first_name": p.name}
	if p.Language != "" {
		user["language_code"] = p.Language
	}
	return user
}

func (p *Person) chat() Object { return Object{"id": p.id, "type": "private", "first_name": p.name} }

// received is one of the bot's messages as the API shows it.
func (p *Person) received(delivery channeltest.Delivery) Object {
	return Object{
		"message_id": json.Number(delivery.ID), "chat": p.chat(), "date": time.Now().Unix(), "text": delivery.Text,
		"from": Object{"id": 7000001, "is_bot": true, "first_name": "Valet"},
	}
}
