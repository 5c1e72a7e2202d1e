package conversation

import (
	"regexp"
	"strings"
	"time"

	"valet/channel"
	"valet/storage"
)

// The owner keeps private notes in the "message yourself" chat, so the bot reads only what is plainly meant for it.

// justAskedDocument exists while a question or numbered list is the last thing in that chat.
const justAskedDocument = "just asked"

// addressedInSelfChat tells what the owner says to the bot from a note, and takes the bot's name off its front.
func (h handler) addressedInSelfChat(tx *storage.Tx, user storage.UserID, m *channel.Message) (bool, error) {
	if m.Kind == channel.Typed {
		settings := h.config()
		if rest, ok := cutName(m.Text, settings.Name); ok {
			m.Text = rest
			return true, nil
		}
		name, _, hasSlash := splitCommand(m.Text)
		if m.QuotesBot || hasSlash && (commandNamed(name) != nil || settings.Shortcuts[name] != "") {
			return true, nil
		}
	}
	justAsked, err := tx.Document(user, justAskedDocument, h.now())
	if err != nil || justAsked == nil {
		return false, err
	}
	if answers, err := isShortAnswer(tx.Reader, user, *m, h.now()); err != nil || answers {
		return answers, err
	}
	return false, tx.PutDocument(user, justAskedDocument, nil, forGood)
}

var decimal = regexp.MustCompile(`^-?\d+([.,]\d+)?$`)

// isShortAnswer reports whether m is a bare yes, no or number that fits the open question or list.
func isShortAnswer(r storage.Reader, user storage.UserID, m channel.Message, now time.Time) (bool, error) {
	_, isPick := readNumber(m.Text)
	isShort := isPick || decimal.MatchString(m.Text) || readVerdict(m.Text) != unclear
	if !isShort || m.Kind != channel.Typed || m.Attachment != nil || m.Quoted != "" {
		return false, nil
	}
	stored, err := r.Document(user, storage.StateDocument, now)
	if err != nil {
		return false, err
	}
	s, err := decode[state](stored)
	s.expire(now)
	return err == nil && s.expects(m.Text), err
}

// cutName returns what follows the bot's name and a comma or colon, as any keyboard writes them.
func cutName(text, name string) (rest string, ok bool) {
	text = strings.TrimPrefix(text, "@")
	if len(text) < len(name) || !strings.EqualFold(text[:len(name)], name) {
		return "", false
	}
	after := trim(text[len(name):])
	rest = strings.TrimLeft(after, ",:，：、،")
	return trim(rest), rest != after
}

// setJustAsked records whether the reply that is being written leaves a question as the last thing in the chat.
func (t *turn) setJustAsked(asked bool) {
	switch {
	case !t.User.Owner:
	case asked:
		t.keep(justAskedDocument, []byte{1}, t.now().Add(stateLife))
	default:
		t.keep(justAskedDocument, nil, forGood)
	}
}

// sayHowToAnswer ends a question of the bot's own.
func (t *turn) sayHowToAnswer() {
	if t.User.Owner {
		t.say("%s A yes, no or number also works alone, as your very next message.", t.howToAnswer())
		t.setJustAsked(true)
	}
}

func (t *turn) howToAnswer() string {
	return "To answer in this chat, reply to this message or start with “" + t.settings.Name + ",”."
}
