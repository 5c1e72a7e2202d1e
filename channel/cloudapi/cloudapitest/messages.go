package cloudapitest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"valet/channel/channeltest"
)

type message struct {
	Product       string `json:"messaging_product"`
	RecipientType string `json:"recipient_type"`
	To, Recipient string
	Identity      string `json:"recipient_identity_key_hash"`
	Type          string

	Status    string
	MessageID string                 `json:"message_id"`
	Typing    *struct{ Type string } `json:"typing_indicator"`

	Text struct {
		Body    string
		Preview bool `json:"preview_url"`
	}
	Template struct {
		Name     string
		Language struct{ Code string }
	}
	Interactive                   interactive
	Image, Audio, Video, Document struct{ ID, Caption, Filename string }
}

type interactive struct {
	Type   string
	Body   struct{ Text string }
	Action struct {
		Buttons []struct {
			Type  string
			Reply option
		}
		Button   string
		Sections []struct{ Rows []option }
	}
}

type option struct{ ID, Title, Description string }

func within(text string, least, most int) bool {
	return utf8.RuneCountInString(strings.TrimSpace(text)) >= least && utf8.RuneCountInString(text) <= most
}

func (s *Server) postMessage(r *http.Request) (Object, *Refusal) {
	var m message
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&m); err != nil || m.Product != "whatsapp" {
		return nil, invalid("Invalid parameter")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if m.Status != "" {
		return s.markRead(m)
	}
	if len(s.script) > 0 {
		refusal := s.script[0]
		if s.script = s.script[1:]; refusal != nil {
			return nil, refusal
		}
	}
	if m.To == "" && m.Recipient == "" {
		return nil, invalid("The parameter to is required.")
	}
	delivery, refusal := s.content(m)
	if refusal != nil {
		return nil, refusal
	}
	delivery.ID = s.newID("wamid.out")
	// From here on Meta answers 200, and says by webhook what happened.
	// It reads whatever is in "to" as a phone number.
	address := m.Recipient
	if m.To != "" {
		address = "+" + strings.TrimPrefix(m.To, "+")
	}
	switch person := s.people[address]; {
	case person == nil:
	case m.Identity != "" && m.Identity != person.identity:
		person.status(delivery.ID, Object{"code": 137000, "title": "Identity key mismatch"})
	case m.Type != "template" && time.Since(person.wrote) > 24*time.Hour:
		person.status(delivery.ID, Object{"code": 131047, "title": "Re-engagement message"})
	case person.failure != 0:
		person.status(delivery.ID, Object{"code": person.failure, "title": "Message undeliverable"})
	default:
		person.listed[delivery.ID] = m.Interactive.Type == "list"
		person.deliveries.Put(delivery)
		person.status(delivery.ID, nil)
	}
	return Object{"messaging_product": "whatsapp", "messages": []Object{{"id": delivery.ID}}}, nil
}

func (s *Server) markRead(m message) (Object, *Refusal) {
	person := s.received[m.MessageID]
	if person == nil || m.Status != "read" {
		return nil, invalid("Invalid parameter")
	}
	person.typing = m.Typing != nil && m.Typing.Type == "text"
	return Object{"success": true}, nil
}

func (s *Server) content(m message) (channeltest.Delivery, *Refusal) {
	var none channeltest.Delivery
	switch m.Type {
	case "text":
		if !within(m.Text.Body, 1, 4096) {
			return none, invalid("Param text['body'] must be 1 to 4096 characters long.")
		}
		return channeltest.Delivery{Text: m.Text.Body, Preview: m.Text.Preview}, nil
	case "template":
		text, approved := map[string]string{"en_US": Template, "pt_BR": Template + " pt_BR"}[m.Template.Language.Code]
		if m.Template.Name != Template || !approved {
			return none, &Refusal{Status: http.StatusNotFound, Code: 132001, Message: "(#132001) Template name does not exist in the translation"}
		}
		return channeltest.Delivery{Text: text}, nil
	case "interactive":
		return m.Interactive.content()
	}
	attached := cmp.Or(m.Image, m.Audio, m.Video, m.Document)
	file, ok := s.files[attached.ID]
	if kind, _ := mediaKind(file.MIME); !ok || kind != m.Type || !within(attached.Caption, 0, 1024) ||
		m.Audio.Caption != "" || attached.Filename != m.Document.Filename {
		return none, invalid("Invalid parameter")
	}
	file.Name = attached.Filename
	return channeltest.Delivery{Text: attached.Caption, File: &file}, nil
}

func (i interactive) content() (channeltest.Delivery, *Refusal) {
	var options []option
	valid, most, titleLimit := within(i.Body.Text, 1, 1024), 3, 20
	switch i.Type {
	case "button":
		for _, button := range i.Action.Buttons {
			repeated := slices.ContainsFunc(options, func(o option) bool { return o.Title == button.Reply.Title })
			valid = valid && button.Type == "reply" && !repeated
			options = append(options, button.Reply)
		}
	case "list":
		valid, most, titleLimit = within(i.Body.Text, 1, 4096) && within(i.Action.Button, 1, 20), 10, 24
		for _, section := range i.Action.Sections {
			options = append(options, section.Rows...)
		}
	}
	delivery := channeltest.Delivery{Text: i.Body.Text}
	for _, o := range options {
		valid = valid && within(o.ID, 1, 200) && within(o.Title, 1, titleLimit) && within(o.Description, 0, 72)
		delivery.Buttons = append(delivery.Buttons, channeltest.Button{Label: o.Title, Data: o.ID})
	}
	if !valid || len(options) == 0 || len(options) > most {
		return delivery, &Refusal{Status: http.StatusBadRequest, Code: 131009, Message: "(#131009) Parameter value is not valid"}
	}
	return delivery, nil
}
