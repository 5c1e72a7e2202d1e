package tools

import (
	"context"
	"errors"

	"valet/channel"
	"valet/conversation/form"
	"valet/conversation/phrase"
	"valet/conversation/turn"
)

// OfferExtras lets someone who is being led through a form, and has not typed it all, give its optional arguments too.
func OfferExtras(f *form.Form, guided bool) {
	prompt := f.Next()
	f.Extras = f.Extras || guided || prompt != nil && !prompt.AboutTime
}

// Fill starts on a form.
func Fill(ctx context.Context, t *turn.Turn, f turn.Form) (turn.Step, error) {
	return proceed(ctx, t, f, phrase.CancelToStop)
}

// Resume goes on with a form that was set aside.
func Resume(ctx context.Context, t *turn.Turn, f turn.Form) (turn.Step, error) {
	t.Reply.Flush()
	if name := f.Sought; name != "" {
		f.Sought = ""
		if q, _ := asksForID(ctx, t, &f, f.Form.Next().Path); q != nil {
			if seen := q.seen(ctx); seen != nil { // Otherwise the look-up failed, or was declined.
				return q.choose(ctx, name, seen)
			}
		}
	}
	t.Say(phrase.BackToForm(t.Servers.Label(f.Server, f.Name)))
	return Fill(ctx, t, f)
}

// proceed asks for the next thing that a form lacks or, once it is complete, uses it.
func proceed(ctx context.Context, t *turn.Turn, f turn.Form, hint phrase.Text) (turn.Step, error) {
	if err := localize(ctx, t, f.Form); err != nil {
		return nil, err
	}
	t.Say(phrase.Rows(f.Form.Understood()))
	if prompt := f.Form.Next(); prompt != nil {
		if step, err := answerWithTyped(ctx, t, &f, prompt, hint); step != nil || err != nil {
			return step, err
		}
		shared, err := offerShared(ctx, t, &f, prompt)
		if err != nil {
			return nil, err
		}
		t.Say(wordQuestion(ctx, t, &f, prompt), shared, hint)
		return turn.Ask{Question: f, Choices: prompt.Choices}, nil
	}
	arguments, err := f.Form.Arguments()
	if err != nil && f.Form.Back() == nil { // The values do not go together. The last is asked for, and the rest kept.
		t.Say(turn.Describe(err))
		return Fill(ctx, t, f)
	} else if err != nil {
		return nil, err
	}
	return turn.Do{Intent: f.Intent(arguments)}, nil
}

// localize gives a form the user's language and, if it holds a typed time, the present and their zone. If it was the
// form that asked for the zone, the profile keeps it.
func localize(ctx context.Context, t *turn.Turn, f *form.Form) error {
	if f.Language = t.Language; !f.HasTypedTimes() {
		return nil
	}
	p, err := t.Store.Profile(ctx)
	if err != nil {
		return err
	}
	if p.Zone == "" && f.Zone != "" {
		p.Zone = f.Zone
		t.Say(phrase.ZoneSet(p.Zone, t.Now().In(p.Location()).Format("15:04")).Then(phrase.ZoneChanges))
	}
	f.At(t.Now(), p.Zone)
	return nil
}

// AnswerForm puts the message into the field that a form is asking for.
func AnswerForm(ctx context.Context, t *turn.Turn, f turn.Form) (turn.Step, error) {
	m, err := answerOf(ctx, t, f)
	if err != nil {
		return turn.AskAgain(err)
	}
	file := m.Attachment
	if file == nil && !turn.IsShared(m.Kind) {
		if step, err := answerWithRecord(ctx, t, f, m.Text); step != nil || err != nil {
			return step, err
		}
	}
	asked, before := f.Form.Next(), f.Form.Values
	f.MustAsk = f.MustAsk || m.Card != nil // Which of its details a field takes is a guess.

	holdsFiles := f.Purpose == turn.ForCall || f.Purpose == turn.ForReport // Only a call can, until it leaves.
	if spoken := file != nil && file.Voice && !asked.WantsFile; holdsFiles && file != nil && !spoken {
		err = attach(t, file, f.Form.AnswerWithFile)
	} else {
		err = enter(ctx, t, f.Form, m)
	}
	switch {
	case errors.Is(err, form.ErrStopped):
		return nil, err
	case err != nil:
		return turn.AskAgain(err)
	case asked.OffersExtras:
		noteNames(ctx, t, &f, before)
	}
	return proceed(ctx, t, f, phrase.Text{})
}

// amend takes "room=B" or "back" in reply to an approval. The write is asked about again, whatever else allows it.
func amend(ctx context.Context, t *turn.Turn, f turn.Form) (turn.Step, error) {
	if err := change(ctx, t, &f, t.Message.Text); err != nil {
		return turn.AskAgain(err)
	}
	f.MustAsk = true
	return proceed(ctx, t, f, phrase.Text{})
}

// change amends a form, and notes the names that were typed for ids.
func change(ctx context.Context, t *turn.Turn, f *turn.Form, text string) error {
	before := f.Form.Values
	names, keepName := namesForNumbers(ctx, t, *f)
	if err := f.Form.Amend(text, keepName); err != nil {
		return err
	}
	f.Typed = names
	noteNames(ctx, t, f, before)
	return nil
}

// attach holds a file, and lets a form find its place.
func attach(
	t *turn.Turn, file *channel.Attachment, place func(placeholder string, file channel.Attachment) error,
) error {
	placeholder, err := t.Files.Hold(file)
	if err != nil {
		return err
	}
	return place(placeholder, *file)
}

// enter answers a form with the words of a message, a voice note or a text file, or with a contact or a location.
func enter(ctx context.Context, t *turn.Turn, f *form.Form, m channel.Message) (err error) {
	if m.Card != nil {
		return f.AnswerWithCard(*m.Card)
	}
	words := m.Text
	if file := m.Attachment; file != nil && file.Voice {
		words, err = t.Files.Transcribe(ctx, file)
	} else if file != nil {
		words, err = readText(ctx, t, file)
	}
	if err != nil {
		return err
	}
	return f.Answer(words)
}

func readText(ctx context.Context, t *turn.Turn, file *channel.Attachment) (string, error) {
	if !form.IsText(*file) {
		return "", phrase.NoPlaceForKind.Err()
	}
	data, err := t.Files.Download(ctx, file)
	if err != nil {
		return "", err
	}
	return form.Text(data)
}
