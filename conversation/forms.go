package conversation

import (
	"context"
	"errors"

	"valet/channel"
	"valet/conversation/action"
	"valet/conversation/form"
)

// offerExtras lets someone who is being led through a form, and has not typed it all, give its optional arguments too.
func (t *turn) offerExtras(f *form.Form) { f.Extras = t.guided || f.Next() != nil }

// fill starts on a form.
func (t *turn) fill(ctx context.Context, f *openForm) error {
	return t.proceed(ctx, f, plain("Send /cancel to stop."))
}

// proceed asks for the next thing that a form lacks or, once it is complete, uses it.
func (t *turn) proceed(ctx context.Context, f *openForm, hint channel.Text) error {
	if prompt := f.Form.Next(); prompt != nil {
		t.paragraph(prompt.Text, hint)
		t.ask(question{Form: f}, prompt.Choices...)
		return nil
	}
	arguments, err := f.Form.Arguments()
	if err != nil {
		return err
	}
	call := action.Call{Server: f.Server, Tool: f.Name, Arguments: arguments}
	switch f.Purpose {
	case forPrompt:
		return t.showPrompt(ctx, call)
	case forTemplate:
		return t.readTemplate(ctx, call)
	case forProblem:
		return t.draftReport(ctx, call)
	case forReport:
		return t.proposeReport(ctx, call)
	}
	return t.perform(ctx, call)
}

func (t *turn) answerForm(ctx context.Context, q *question) error {
	f, file := q.Form, t.Message.Attachment
	var err error
	// Only a tool call can hold a file until it leaves.
	if isCall := f.Purpose == forCall || f.Purpose == forReport; isCall && file != nil && !spoken(f.Form, file) {
		err = t.attach(file, f.Form.AnswerWithFile)
	} else {
		err = t.enter(ctx, f.Form, t.Message)
	}
	if errors.Is(err, form.ErrStopped) {
		return err
	} else if err != nil {
		return t.reopen(q, err)
	}
	return t.proceed(ctx, f, nil)
}

// spoken reports whether a file is an answer in words, and not the recording that the form asks for.
func spoken(f *form.Form, file *channel.Attachment) bool { return file.Voice && !f.Next().WantsFile }

// enter puts the words of a message, a voice note or a text file into the field that a form is asking for.
func (t *turn) enter(ctx context.Context, f *form.Form, m channel.Message) (err error) {
	words := m.Text
	if file := m.Attachment; file != nil && file.Voice {
		words, err = t.transcribe(ctx, file)
	} else if file != nil {
		words, err = t.readFile(ctx, file)
	}
	if err != nil {
		return err
	}
	return f.Answer(words)
}
