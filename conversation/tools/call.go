// Package tools takes a tool call from typing to receipt: its form, its approval, the write, and the questions that
// a server asks on the way. It is the only package that is given an action.Writer.
package tools

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"valet/channel"
	"valet/conversation/action"
	"valet/conversation/form"
	"valet/conversation/interpret"
	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/conversation/turn"
	"valet/mcpclient"
)

// Start reads the arguments that were typed after a tool's name, and the file that came with them.
func Start(
	ctx context.Context, t *turn.Turn, server string, tool mcpclient.Tool, typed string, guided bool,
) (turn.Step, error) {
	f, err := form.Draft(tool.Schema, typed, t.Language)
	if f != nil && err != nil { // The form asks again for what was wrong.
		t.Say(turn.Describe(err))
		err = nil
	}
	if err == nil && t.Message.Attachment != nil {
		err = attach(t, t.Message.Attachment, f.Attach)
	}
	if err != nil {
		return nil, err
	}
	call := callForm(server, tool, f)
	if err := localize(ctx, t, f); err != nil {
		return nil, err
	}
	OfferExtras(f, guided)
	askEvident(call)
	introduce(t, call, tool)
	if !f.Literal {
		noteNames(ctx, t, &call, nil)
	}
	return Fill(ctx, t, call)
}

func callForm(server string, tool mcpclient.Tool, f *form.Form) turn.Form {
	f.Reads = tool.ReadOnly || interpret.ReadsByName(tool.Name).Likely
	return turn.Form{Form: f, Purpose: turn.ForCall, Server: server, Name: tool.Name}
}

func askEvident(call turn.Form) {
	if !call.Form.Reads {
		call.Form.AskEvident(call.Name)
	}
}

// introduce says which tool a form is for, if it has anything to ask.
func introduce(t *turn.Turn, call turn.Form, tool mcpclient.Tool) {
	if prompt := call.Form.Next(); prompt != nil && !prompt.AboutTime {
		heading := phrase.Heading(render.Line(render.Label(tool.Name), 80))
		t.Say(heading, render.Quote(render.Line(tool.Description, 300)))
	}
}

// Call runs a read, and proposes anything else.
func Call(ctx context.Context, t *turn.Turn, call turn.Call) (turn.Step, error) {
	c, err := t.Servers.Open(ctx, call.Server)
	if err != nil {
		return nil, err
	}
	result, err := c.Read(ctx, action.Typed, call.Call)
	writes := errors.Is(err, action.ErrNotARead)
	noteCall(t, call, writes)
	switch {
	case writes:
		proposal := action.Proposal{Call: call.Call, Origin: action.Typed}
		write := turn.Write{Proposal: proposal, Idempotent: call.Idempotent, From: call.From}
		mustAsk := call.From.HoldsGuess() || call.From != nil && call.From.MustAsk
		return turn.Propose{Writes: []turn.Write{write}, MustAsk: mustAsk}, nil
	case err != nil:
		t.Results.Remember(ctx, call.Call)
		return nil, err
	case result.Outcome == interpret.NeedsResolution:
		return askAmbiguity(ctx, t, c, call.Call, result, phrase.NeedsToKnowMore(c.Server.Title))
	}
	step := t.Reply.ShowRead(ctx, call.Call, result)
	if held := t.Reply.Latest(); held.Single && !t.Reply.InForm() {
		return offerActions(ctx, t, held)
	}
	return step, nil
}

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
	t.Say(phrase.BackToForm(render.Line(render.Label(f.Name), 80)))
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

// SchemaOf describes text fields as a JSON Schema that keeps their order, so that a form can ask for them.
func SchemaOf(fields []mcpclient.PromptArgument) []byte {
	var properties []string
	required := []string{}
	for _, field := range fields {
		name, description := turn.Encode(field.Name), turn.Encode(field.Description)
		properties = append(properties, fmt.Sprintf(`%s:{"type":"string","description":%s}`, name, description))
		if field.Required {
			required = append(required, field.Name)
		}
	}
	return fmt.Appendf(nil, `{"type":"object","additionalProperties":false,"properties":{%s},"required":%s}`,
		strings.Join(properties, ","), turn.Encode(required))
}
