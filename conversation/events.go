package conversation

import (
	"cmp"
	"context"
	"time"

	"valet/channel"
	"valet/conversation/dispatch"
	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/conversation/schedule"
	"valet/conversation/turn"
)

// The kinds of item that the conversation queues for itself, besides those of schedule and signin.
const (
	responseItem  = "sign-in"   // An oauthflow.Completion, in place of the pasted response.
	strayItem     = "exposed"   // An oauthflow.Completion of a response that turned up outside the user's chat.
	noticeItem    = "notice"    // An oauthflow.Notice.
	assistantItem = "assistant" // The model goes on from where its history stands.
)

// lateAfter is the age at which a request is no longer carried out.
const lateAfter = time.Hour

func (m *machine) run(ctx context.Context) error {
	if m.pending.expired(m.turn.Now()) {
		m.move(timeout, pending{})
		m.aside = nil
	}
	if left, ok := m.pending.Is.Pending.(turn.Calling); ok {
		if err := m.handle(ctx, crash); err != nil || left.Item == m.item.Ref {
			return err
		}
	}

	switch m.item.Kind {
	case dispatch.MessageItem:
		if err := offerLanguage(ctx, m.turn); err != nil {
			return err
		}
		if refusal := m.takeMeant(); refusal != nil {
			return m.explain(ctx, refusal)
		}
		m.leaveList()
		on, refusal := m.classify(ctx)
		if refusal != nil {
			return m.explain(ctx, refusal)
		}
		return m.handle(ctx, on)
	case responseItem, strayItem:
		return m.handle(ctx, signInResponse)
	case schedule.Item:
		return m.handle(ctx, scheduleDue)
	case assistantItem:
		return m.handle(ctx, modelGoesOn)
	}
	return m.handle(ctx, news)
}

// classify says which event a message is, or why the bot does not act on it.
func (m *machine) classify(ctx context.Context) (event, error) {
	t := m.turn
	message := t.Message
	shared := turn.IsShared(message.Kind)
	if err := turn.Unusable(message.Kind); err != nil && !shared {
		return "", err
	}
	name, _, isCommand := phrase.SplitCommand(message.Text)
	switch asked := m.pending.isQuestion(); {
	case name == "cancel" && !shared:
		return cancel, nil
	case t.Now().Sub(cmp.Or(message.SentAt, m.item.ReceivedAt)) > lateAfter:
		return "", phrase.TooLate(render.Excerpt(message.Text)).Err()
	case turn.Cancelled(ctx):
		return "", phrase.CancelledEarly(render.Excerpt(message.Text)).Err()
	case shared && m.pending.isForm():
		return answer, nil
	case shared:
		return otherText, nil
	case message.Kind != channel.Typed && (!asked || m.pending.ID != m.item.Question):
		return "", phrase.QuestionClosed.Err()
	case isCommand:
		return commandEvent(ctx, t)
	case asked && (m.pending.takes(message.Text, t.Language) || t.Settings.Model == nil):
		return answer, nil
	case m.pending.takes(message.Text, t.Language):
		return pick, nil
	case meantAsCommand(t, m.pending.menu()):
		return commandEvent(ctx, t)
	case m.pending.menu().Record != nil && aboutRecord(t):
		return pick, nil
	case t.Settings.Model != nil && (message.Text != "" || message.Attachment != nil):
		return modelRequest, nil
	}
	return otherText, nil
}

// aboutRecord reports whether a message may say what to do with the open record. A model reads any but "back".
func aboutRecord(t *turn.Turn) bool {
	text := t.Message.Text
	_, isNumber := phrase.ReadNumber(text)
	isAnswer := phrase.ReadAnswer(text, t.Language) != phrase.Unclear
	isWords := text != "" && !isNumber && !isAnswer && t.Message.Attachment == nil
	return t.Words().Back.Has(text) || isWords && t.Settings.Model == nil
}
