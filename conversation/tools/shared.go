package tools

import (
	"cmp"
	"context"
	"time"

	"valet/channel"
	"valet/conversation/form"
	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/conversation/turn"
)

// On a phone, one forwards or shares a thing from another screen, and so often before asking for anything.

const (
	sharedDocument = "shared"
	sharedLife     = 10 * time.Minute
)

// Share keeps a forward, a contact, a location or a file that answers no question yet, and says why it does nothing.
func Share(t *turn.Turn, reason phrase.Text) (turn.Step, error) {
	if t.Message.Text == "" && t.Message.Attachment == nil && t.Message.Card == nil {
		return t.Finish(reason)
	}
	t.Store.Keep(sharedDocument, turn.Encode(t.Message), sharedLife)
	return t.Finish(reason.Then(phrase.KeptForQuestion(int(sharedLife.Minutes()))))
}

func loadShared(ctx context.Context, t *turn.Turn) (*channel.Message, error) {
	stored, err := t.Store.Document(ctx, sharedDocument)
	if err != nil {
		return nil, err
	}
	return turn.Decode[*channel.Message](stored)
}

// offerShared says that a yes would answer the open question with what was shared, if that fits it.
func offerShared(ctx context.Context, t *turn.Turn, f *turn.Form, prompt *form.Prompt) (phrase.Text, error) {
	shared, err := loadShared(ctx, t)
	if f.OffersShared = false; err != nil || shared == nil || prompt.Choices != nil {
		return phrase.Text{}, err
	}
	what := shared.Text
	if shared.Card != nil {
		what = shared.Card.String()
	}
	if file := shared.Attachment; file != nil {
		what, f.OffersShared = cmp.Or(file.Name, file.MIME), prompt.WantsFile
	} else if trial, err := turn.Decode[form.Form](turn.Encode(f.Form)); err == nil {
		f.OffersShared = enter(ctx, t, &trial, *shared) == nil
	}
	if !f.OffersShared {
		return phrase.Text{}, nil
	}
	return phrase.UseShared(render.Excerpt(what)), nil
}

// answerOf returns the message that answers a form: the user's own or, after a yes to the offer, what they shared.
func answerOf(ctx context.Context, t *turn.Turn, f turn.Form) (channel.Message, error) {
	m := t.Message
	accepted := f.OffersShared && phrase.ReadAnswer(m.Text, t.Language) == phrase.Yes
	if !accepted || turn.IsShared(m.Kind) || m.Attachment != nil {
		return m, nil
	}
	shared, err := loadShared(ctx, t)
	if err != nil {
		return m, err
	} else if shared == nil {
		return m, phrase.SharedGone.Err()
	}
	t.Store.Delete(sharedDocument)
	return *shared, nil
}
