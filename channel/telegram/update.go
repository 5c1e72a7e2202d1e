package telegram

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"valet/channel"
	"valet/channel/internal/hosted"
)

// The parts of the Bot API's types that the channel reads.
type (
	update struct {
		ID       int64     `json:"update_id"`
		Message  *message  `json:"message"`
		Edit     *message  `json:"edited_message"`
		Press    *press    `json:"callback_query"`
		Reaction *reaction `json:"message_reaction"`
	}
	message struct {
		ID       json.Number `json:"message_id"`
		From     user        `json:"from"`
		Chat     chat        `json:"chat"`
		Date     int64       `json:"date"`
		EditDate int64       `json:"edit_date"`
		Text     string      `json:"text"`
		Caption  string      `json:"caption"`
		Rich     rich        `json:"rich_message"` // Comes in place of Text.
		ReplyTo  *message    `json:"reply_to_message"`
		Quote    *message    `json:"quote"` // The passage of ReplyTo that was picked; it has only Text.

		media

		Forwarded *struct{}      `json:"forward_origin"`
		ViaBot    *struct{}      `json:"via_bot"`
		Contact   *contact       `json:"contact"`
		Sticker   *struct{}      `json:"sticker"`
		Location  *channel.Point `json:"location"`
		Venue     struct {
			Title   string `json:"title"`
			Address string `json:"address"`
		} `json:"venue"` // Comes with a Location.

		// What a private chat's settings cause, and nobody expects an answer to.
		Pinned     *struct{} `json:"pinned_message"`
		Timer      *struct{} `json:"message_auto_delete_timer_changed"`
		Background *struct{} `json:"chat_background_set"`
	}
	contact struct {
		Phone     string `json:"phone_number"`
		FirstName string `json:"first_name"`
		LastName  string `json:"last_name"`
		VCard     string `json:"vcard"`
	}
	media struct {
		Photo     []file `json:"photo"` // One picture in several sizes.
		Voice     *file  `json:"voice"`
		Audio     *file  `json:"audio"`
		Video     *file  `json:"video"`
		VideoNote *file  `json:"video_note"`
		Document  *file  `json:"document"`
	}
	press struct {
		ID      string  `json:"id"`
		From    user    `json:"from"`
		Message message `json:"message"`
		Data    string  `json:"data"`
	}
	reaction struct {
		User      user        `json:"user"`
		Chat      chat        `json:"chat"`
		MessageID json.Number `json:"message_id"`
		Date      int64       `json:"date"`
		Old       []emoji     `json:"old_reaction"`
		New       []emoji     `json:"new_reaction"`
	}
	emoji struct {
		Emoji string `json:"emoji"`
	}
	user struct {
		ID        json.Number `json:"id"`
		IsBot     bool        `json:"is_bot"`
		FirstName string      `json:"first_name"`
		LastName  string      `json:"last_name"`
		Username  string      `json:"username"`
		Language  string      `json:"language_code"`
	}
	chat struct {
		Type string `json:"type"`
	}
	file struct {
		ID    string `json:"file_id"`
		Name  string `json:"file_name"`
		MIME  string `json:"mime_type"`
		Size  int64  `json:"file_size"`
		Width int    `json:"width"`
		Path  string `json:"file_path"`
	}
)

// message returns what a person said in the update, if anything, still without an ID.
func (u update) message() (channel.Message, bool) {
	switch {
	case u.Message != nil:
		return u.Message.said()
	case u.Edit != nil:
		said, ok := u.Edit.said()
		said.Kind, said.SentAt = channel.Edit, time.Unix(u.Edit.EditDate, 0)
		return said, ok && said.Text != "" // A live location edits itself as it moves.
	case u.Press != nil:
		said, ok := u.Press.From.in(u.Press.Message.Chat)
		hosted.Press(&said, u.Press.Data)
		return said, ok
	case u.Reaction != nil:
		return u.Reaction.said()
	default:
		return channel.Message{}, false
	}
}

// in starts a message from the user, unless they are a bot or anonymous.
func (u user) in(c chat) (channel.Message, bool) {
	said := channel.Message{
		From: u.ID.String(), Name: strings.TrimSpace(u.FirstName + " " + u.LastName), Language: u.Language,
		Group: c.Type != "private",
	}
	return said, u.ID != "" && !u.IsBot
}

func (r *reaction) said() (channel.Message, bool) {
	said, ok := r.User.in(r.Chat)
	said.Kind, said.SentAt = channel.Reaction, time.Unix(r.Date, 0)
	for _, added := range r.New {
		if !slices.Contains(r.Old, added) {
			said.Text = added.Emoji
		}
	}
	return said, ok && said.Text != ""
}

func (m *message) said() (channel.Message, bool) {
	said, ok := m.From.in(m.Chat)
	said.Text, said.SentAt, said.Attachment = m.words(), time.Unix(m.Date, 0), cmp.Or(m.attachment(), m.Rich.attachment)
	if quoted := cmp.Or(m.Quote, m.ReplyTo); quoted != nil {
		said.Quoted = quoted.words()
	}
	switch {
	case cmp.Or(m.Pinned, m.Timer, m.Background) != nil:
		ok = false
	case m.Contact != nil:
		said.Kind, said.Card = channel.Contact, &channel.Card{}
		said.Card.AddContact(m.Contact.FirstName+" "+m.Contact.LastName, cmp.Or(m.Contact.VCard, "TEL:"+m.Contact.Phone))
	case m.Sticker != nil:
		said.Kind = channel.Sticker
	case m.Location != nil:
		said.Kind = channel.Location
		said.Card = channel.Place(m.Venue.Title, m.Venue.Address, m.Location.Latitude, m.Location.Longitude)
	case said.Text == "" && said.Attachment == nil:
		said.Kind = channel.Unsupported
	case m.Forwarded != nil || m.ViaBot != nil: // Either way, someone else wrote the words.
		said.Kind = channel.Forward
	}
	return said, ok
}

func (m *message) words() string { return cmp.Or(m.Rich.text, m.Text, m.Caption) }

func (m media) attachment() *channel.Attachment {
	found, usualType := cmp.Or(m.Document, m.Audio), "application/octet-stream"
	switch {
	case len(m.Photo) > 0:
		largest := slices.MaxFunc(m.Photo, func(a, b file) int { return cmp.Compare(a.Width, b.Width) })
		found, usualType = &largest, "image/jpeg"
	case m.Voice != nil:
		found, usualType = m.Voice, "audio/ogg"
	case m.Video != nil || m.VideoNote != nil:
		found, usualType = cmp.Or(m.Video, m.VideoNote), "video/mp4"
	case found == nil:
		return nil
	}
	return &channel.Attachment{
		MIME: cmp.Or(found.MIME, usualType), Name: found.Name, Size: found.Size, Voice: m.Voice != nil, Ref: []byte(found.ID),
	}
}
