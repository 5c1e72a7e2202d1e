package conversation

import (
	"context"
	"errors"
	"fmt"
	"time"

	"valet/channel"
	"valet/conversation/dispatch"
	"valet/conversation/phrase"
	"valet/conversation/turn"
	"valet/internal/locale"
	"valet/oauthflow"
	"valet/storage"
)

// handler implements dispatch.Handler.
type handler struct{ *Bot }

// Turn takes a user's conversation through one inbox item.
func (h handler) Turn(ctx context.Context, item *dispatch.Turn) error {
	found, err := decodeState(item.State)
	if err != nil {
		return fmt.Errorf("decode the state: %w", err)
	}
	m := h.begin(item, found)
	if err := m.turn.LoadLanguage(ctx); err != nil {
		return err
	}
	if found.Eliciting { // Only a turn that died leaves that behind.
		m.turn.Say(phrase.WithdrawnByCrash)
	}
	if err := m.run(ctx); err != nil {
		return err
	}
	s := m.current()
	s.Cancelled = turn.Cancelled(ctx)
	m.save(s)
	return nil
}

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
		onOpenQuestion := m.Question != "" && m.Question == user.Question
		return storage.InOrder, onOpenQuestion && phrase.ReadAnswer(m.Text, locale.English) != phrase.Unclear, nil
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

func (h handler) OnIgnored(ctx context.Context, m channel.Message) error {
	if m.Group {
		return h.env.Flow.Void(ctx, m.Text, oauthflow.Exposed)
	}
	return h.env.Flow.Void(ctx, m.Text, oauthflow.Diverted)
}

func (h handler) Overtake(
	ctx context.Context, user storage.UserID, m channel.Message, become func(*storage.Tx, string, []byte) error,
) error {
	return h.env.Flow.Complete(ctx, user, m.Text, func(tx *storage.Tx, c oauthflow.Completion) error {
		return become(tx, responseItem, turn.Encode(c))
	})
}

func (h handler) Sweep(ctx context.Context) error {
	h.env.Pool.CloseIdle()
	h.chats.Sweep(h.env.Now())
	return errors.Join(h.env.Flow.Sweep(ctx), h.schedules.Sweep(ctx), h.sessions.Sweep(ctx, h.env.Config()))
}

func (h handler) Refuse(r storage.Reader, user storage.UserID, m channel.Message, limit dispatch.Limit) channel.Reply {
	var text phrase.Text
	switch limits := h.env.Config().Limits; limit {
	case dispatch.TooLong:
		text = phrase.TooLong(dispatch.MaxMessageBytes >> 10)
	case dispatch.TooFast:
		text = phrase.TooFast(limits.MessagesPerMinute)
	default:
		text = phrase.TooManyWaiting(limits.QueuedMessages)
	}
	language := h.env.LanguageOf(r, user, m.Language)
	return channel.Reply{Text: text.Spans(language), Language: language}
}

// SetAside reports an item that keeps failing, touching as little as it can.
func (h handler) SetAside(ctx context.Context, item *dispatch.Turn) {
	text := phrase.SetAside
	// Read again, since the failed turn may have committed a write's attempt.
	encoded, unreadable := h.env.DB.Read(ctx).DocumentOrDamage(item.User.ID, storage.StateDocument, h.env.Now())
	if s, _ := decodeState(encoded); unreadable != nil {
		text = text.Then(phrase.SetAsideStateLost)
	} else if s.Pending.state() == calling {
		text = text.Then(phrase.SetAsideWrite)
	}
	item.Language = h.env.LanguageOf(h.env.DB.Read(ctx), item.User.ID, item.Message.Language)
	item.Send(channel.Reply{Text: text.Then(phrase.SetAsideReference(item.Ref)).Spans(item.Language)})
	item.Stage(func(tx *storage.Tx) error {
		return tx.PutDocument(item.User.ID, storage.StateDocument, nil, time.Time{})
	})
}
