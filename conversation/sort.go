package conversation

import (
	"valet/channel"
	"valet/oauthflow"
	"valet/storage"
)

// Sort decides, before a message is stored, whether it is for the bot and whether it can wait.
func (h handler) Sort(tx *storage.Tx, user storage.User, m *channel.Message) (storage.Lane, bool, error) {
	if isResponse, err := h.holdsResponse(tx.Reader, user, m.Quoted); err != nil || isResponse {
		m.Quoted = ""
	}
	if isResponse, err := h.holdsResponse(tx.Reader, user, m.Text); err != nil || isResponse {
		return storage.Overtake, isResponse, err
	}
	m.Text = trim(m.Text)
	if m.Kind == channel.Reaction {
		return storage.InOrder, m.Question != "" && m.Question == user.Question && readVerdict(m.Text) != unclear, nil
	}
	if m.Self {
		if wanted, err := h.addressedInSelfChat(tx, user.ID, m); !wanted {
			return storage.InOrder, false, err
		}
	}
	if name, _, ok := splitCommand(m.Text); ok && name == "cancel" && m.Kind == channel.Typed {
		return storage.Interrupt, true, nil
	}
	return storage.InOrder, true, nil
}

// holdsResponse reports whether text may be a sign-in response or part of one, such as the code that a long press selects.
func (h handler) holdsResponse(r storage.Reader, user storage.User, text string) (bool, error) {
	switch {
	case oauthflow.LooksLikeResponse(text):
		return true, nil
	case oauthflow.LooksLikeCode(text):
		return h.flow.Awaits(r, user.ID)
	}
	return false, nil
}
