package conversation

import (
	"errors"
	"regexp"

	"valet/channel"
	"valet/conversation/phrase"
)

// "Did you mean …?" is no question of the machine's, since it may come up in any state and must leave that as it is.
// The corrected message is stored beside the state, and only the very next message can say yes to it, within
// approvalLife and before the bot has shown anything else.

// rememberMeant keeps the message with the correction that err suggests, if it suggests one.
func (m *machine) rememberMeant(err error) {
	mistake, ok := errors.AsType[phrase.Misspelling](err)
	if !ok {
		return
	}
	text := m.turn.Message.Text
	word := regexp.MustCompile(`(?i)(?:^|[^\pL\pN_-])(` + regexp.QuoteMeta(mistake.Typed) + `)(?:$|[^\pL\pN_-])`)
	if at := word.FindStringSubmatchIndex(text); at != nil {
		m.meant = &channel.Message{
			Text: text[:at[2]] + mistake.Meant + text[at[3]:], Attachment: m.turn.Message.Attachment,
			SentAt: m.turn.Now(),
		}
	}
}

// takeMeant puts the corrected message in the place of a yes. It returns the reply to a no.
func (m *machine) takeMeant() error {
	meant, message := m.meant, &m.turn.Message
	if m.meant = nil; meant == nil || message.Kind != channel.Typed || m.turn.Now().Sub(meant.SentAt) > approvalLife {
		return nil
	}
	switch phrase.ReadAnswer(message.Text, m.turn.Language) {
	case phrase.Yes:
		message.Text, message.Attachment = meant.Text, meant.Attachment
	case phrase.No:
		return phrase.NotMeant.Err()
	}
	return nil
}
