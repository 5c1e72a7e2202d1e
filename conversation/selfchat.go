package conversation

import (
	"regexp"
	"strings"
	"time"

	"valet/channel"
	"valet/conversation/phrase"
	"valet/conversation/turn"
	"valet/storage"
)

// The owner keeps private notes in the "message yourself" chat, so the bot reads only what is plainly meant for it.

// justAskedDocument exists while a question or numbered list is the last thing in that chat.
const justAskedDocument = "just asked"

// addressedInSelfChat tells what the owner says to the bot from a note, and takes the bot's name off its front.
func (h handler) addressedInSelfChat(tx *storage.Tx, user storage.UserID, m *channel.Message) (bool, error) {
	if m.Kind == channel.Typed {
		settings := h.env.Config()
		if rest, ok := cutName(m.Text, settings.Name); ok {
			m.Text = rest
			return true, nil
		}
		name, _, hasSlash := phrase.SplitCommand(m.Text)
		if m.QuotesBot || hasSlash && taken(settings)(name) {
			return true, nil
		}
		if hasSlash {
			if own, err := isSaved(tx.Reader, user, name, h.env.Now()); own || err != nil {
				return own, err
			}
		}
	}
	justAsked, err := tx.Document(user, justAskedDocument, h.env.Now())
	if err != nil || justAsked == nil {
		return false, err
	}
	if answers, err := h.isShortAnswer(tx.Reader, user, *m); err != nil || answers {
		return answers, err
	}
	return false, tx.PutDocument(user, justAskedDocument, nil, time.Time{})
}

var decimal = regexp.MustCompile(`^-?\d+([.,]\d+)?$`)

// isShortAnswer reports whether m is a bare yes, no or number that fits the open question or list.
func (h handler) isShortAnswer(r storage.Reader, user storage.UserID, m channel.Message) (bool, error) {
	now, language := h.env.Now(), h.env.LanguageOf(r, user, m.Language)
	_, isPick := phrase.ReadNumber(m.Text)
	isShort := isPick || decimal.MatchString(m.Text) || phrase.ReadAnswer(m.Text, language) != phrase.Unclear
	if !isShort || m.Kind != channel.Typed || m.Attachment != nil || m.Quoted != "" {
		return false, nil
	}
	stored, err := r.Document(user, storage.StateDocument, now)
	if err != nil {
		return false, err
	}
	s, err := decodeState(stored)
	return err == nil && (s.Eliciting || !s.Pending.expired(now) && s.Pending.takes(m.Text, language)), err
}

// cutName returns what follows the bot's name and a comma or colon, as any keyboard writes them.
func cutName(text, name string) (rest string, ok bool) {
	text = strings.TrimPrefix(text, "@")
	if len(text) < len(name) || !strings.EqualFold(text[:len(name)], name) {
		return "", false
	}
	after := phrase.Trim(text[len(name):])
	rest = strings.TrimLeft(after, ",:，：、،")
	return phrase.Trim(rest), rest != after
}

func saveJustAsked(t *turn.Turn) {
	switch {
	case !t.User.Owner:
	case t.Reply.Asks:
		t.Store.Keep(justAskedDocument, []byte{1}, turn.StateLife)
	default:
		t.Store.Delete(justAskedDocument)
	}
}

// sayHowToAnswer ends a question or a list.
func sayHowToAnswer(t *turn.Turn) {
	if t.Reply.Asks = true; t.User.Owner {
		t.Say(phrase.AnswerInSelfChat(t.Settings.Name).Then(phrase.ShortAnswerWorks))
	}
}
