package conversation

import (
	"valet/channel"
	"valet/conversation/phrase"
	"valet/storage"
)

// Sort decides, before a message is stored, whether it is for the bot and whether it can wait.
func (h handler) Sort(tx *storage.Tx, user storage.User, m *channel.Message) (storage.Lane, bool, error) {
	if isResponse, err := h.env.Flow.Recognises(tx.Reader, user.ID, m.Quoted); err != nil || isResponse {
		m.Quoted = ""
	}
	if isResponse, err := h.env.Flow.Recognises(tx.Reader, user.ID, m.Text); err != nil || isResponse {
		return storage.Overtake, isResponse, err
	}
	m.Text = phrase.Trim(m.Text)
	if m.Kind == channel.Reaction {
		return storage.InOrder, m.Question != "" && m.Question == user.Question && phrase.ReadAnswer(m.Text) != phrase.Unclear, nil
	}
	if m.Self {
		if wanted, err := h.addressedInSelfChat(tx, user.ID, m); !wanted {
			return storage.InOrder, false, err
		}
	}
	if name, _, ok := phrase.SplitCommand(m.Text); ok && name == "cancel" && m.Kind == channel.Typed {
		return storage.Interrupt, true, nil
	}
	return storage.InOrder, true, nil
}
