package cloudapi

import (
	"cmp"
	"context"
	"encoding/json"

	"valet/channel"
	"valet/channel/internal/hosted"
)

// The parts of a webhook that the channel reads.
type (
	webhook struct {
		Entries []struct {
			Changes []struct {
				Field string `json:"field"`
				Value events `json:"value"`
			} `json:"changes"`
		} `json:"entry"`
	}
	events struct {
		Metadata struct {
			PhoneNumberID string `json:"phone_number_id"`
		} `json:"metadata"`
		Contacts []contact  `json:"contacts"`
		Messages []incoming `json:"messages"`
		Statuses []status   `json:"statuses"`
		Errors   []failure  `json:"errors"`
	}
	contact struct {
		Number   string `json:"wa_id"`
		UserID   string `json:"user_id"`
		Identity string `json:"identity_key_hash"`
		Profile  struct {
			Name string `json:"name"`
		} `json:"profile"`
	}
	status struct {
		ID        string    `json:"id"`
		Status    string    `json:"status"`
		Timestamp string    `json:"timestamp"`
		Number    string    `json:"recipient_id"`
		UserID    string    `json:"recipient_user_id"`
		Errors    []failure `json:"errors"`
	}
	incoming struct {
		ID        string `json:"id"`
		Number    string `json:"from"` // Absent for a user who shows a username instead.
		UserID    string `json:"from_user_id"`
		GroupID   string `json:"group_id"`
		Timestamp string `json:"timestamp"`
		Type      string `json:"type"`
		Context   struct {
			ID             string `json:"id"` // Of the message that this one quotes.
			Forwarded      bool   `json:"forwarded"`
			OftenForwarded bool   `json:"frequently_forwarded"`
		} `json:"context"`

		Text     text   `json:"text"`
		Image    *media `json:"image"`
		Audio    *media `json:"audio"`
		Video    *media `json:"video"`
		Document *media `json:"document"`
		Reaction struct {
			MessageID string `json:"message_id"`
			Emoji     string `json:"emoji"` // Absent when one is taken back.
		} `json:"reaction"`
		Interactive struct {
			Button option `json:"button_reply"`
			Row    option `json:"list_reply"`
		} `json:"interactive"`
		TemplateButton struct {
			Text string `json:"text"`
		} `json:"button"`
		Location struct {
			Name      string      `json:"name"`
			Address   string      `json:"address"`
			Latitude  json.Number `json:"latitude"`
			Longitude json.Number `json:"longitude"`
		} `json:"location"`
		Contacts []sharedContact `json:"contacts"`
	}
	sharedContact struct {
		Name struct {
			Formatted string `json:"formatted_name"`
		} `json:"name"`
		Phones []struct {
			Phone string `json:"phone"`
		} `json:"phones"`
		Emails []struct {
			Email string `json:"email"`
		} `json:"emails"`
	}
)

// read notes the statuses among events, and returns the messages.
func (c *Channel) read(ctx context.Context, e events) ([]channel.Message, error) {
	for _, failed := range e.Errors {
		c.log.Warn("Meta reports an error", "error", &failed)
		c.report(deliveryComponent, &failed)
	}
	for _, s := range e.Statuses {
		if err := c.noteStatus(ctx, s); err != nil {
			return nil, err
		}
	}
	contacts := map[string]contact{}
	for _, person := range e.Contacts {
		contacts[person.Number], contacts[person.UserID] = person, person
	}
	delete(contacts, "")
	var messages []channel.Message
	for _, in := range e.Messages {
		message, ok := in.said(cmp.Or(contacts[in.UserID], contacts[in.Number]))
		if !ok {
			continue
		}
		if in.Type == "reaction" {
			var err error
			if message.Question, err = c.chats.Question(ctx, message.From, in.Reaction.MessageID); err != nil {
				return nil, err
			}
		} else if message.Kind == channel.Typed {
			message.Quoted = c.sent.Get(message.From + " " + in.Context.ID)
		}
		messages = append(messages, message)
	}
	return messages, nil
}

// said returns what a person said in the message, if anything.
func (in incoming) said(sender contact) (channel.Message, bool) {
	number := phoneNumber(cmp.Or(in.Number, sender.Number))
	said := channel.Message{
		ID: in.ID, From: cmp.Or(in.UserID, sender.UserID, number), Alias: number, Name: sender.Profile.Name,
		Identity: sender.Identity, SentAt: unixTime(in.Timestamp), Group: in.GroupID != "", Text: in.Text.Body,
	}
	if file := cmp.Or(in.Image, in.Audio, in.Video, in.Document); file != nil {
		said.Text = file.Caption
		said.Attachment = &channel.Attachment{
			MIME: hosted.MediaType(file.MIME), Name: file.Filename, Voice: file.Voice, Ref: []byte(file.ID),
		}
	}
	switch pressed := cmp.Or(in.Interactive.Button.ID, in.Interactive.Row.ID); {
	case in.Type == "system", in.Type == "revoke", in.Type == "request_welcome":
		return said, false
	case pressed != "":
		hosted.Press(&said, pressed)
	case in.Type == "reaction":
		said.Kind, said.Text = channel.Reaction, in.Reaction.Emoji
	case in.Type == "button":
		// A template's button opens the window. Whatever its label, it answers no question.
		said.Kind, said.Text = channel.Reaction, in.TemplateButton.Text
	case in.Type == "edit":
		said.Kind = channel.Edit
	case in.Type == "contacts":
		said.Kind, said.Card = channel.Contact, cardOf(in.Contacts)
	case in.Type == "sticker":
		said.Kind = channel.Sticker
	case in.Type == "location":
		latitude, _ := in.Location.Latitude.Float64() // A json.Number is one, or absent.
		longitude, _ := in.Location.Longitude.Float64()
		said.Kind = channel.Location
		said.Card = channel.Place(in.Location.Name, in.Location.Address, latitude, longitude)
	case said.Text == "" && said.Attachment == nil:
		said.Kind = channel.Unsupported
	case in.Context.Forwarded || in.Context.OftenForwarded:
		said.Kind = channel.Forward
	}
	takenBack := said.Kind == channel.Reaction && said.Text == ""
	return said, said.ID != "" && said.From != "" && !takenBack
}

func cardOf(contacts []sharedContact) *channel.Card {
	var card channel.Card
	for _, c := range contacts {
		card.AddContact(c.Name.Formatted, "")
		for _, each := range c.Phones {
			card.AddPhone(each.Phone)
		}
		for _, each := range c.Emails {
			card.AddEmail(each.Email)
		}
	}
	return &card
}
