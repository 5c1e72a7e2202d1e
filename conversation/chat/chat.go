// Package chat lets a user talk with the model: it keeps their history, runs the assistant's loop on their
// connections, and shows what comes of it. It can read and propose, and has nothing that could send a write.
package chat

import (
	"context"
	"fmt"
	"strings"
	"time"

	"valet/channel"
	"valet/conversation/action"
	"valet/conversation/assistant"
	"valet/conversation/assistant/llm"
	"valet/conversation/dispatch"
	"valet/conversation/interpret"
	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/conversation/turn"
)

const (
	historyDocument = "history"
	maxPhoto        = 5 << 20 // The largest that is shown to the model.
)

// Service is what all users' chats share.
type Service struct {
	Assistant     *assistant.Assistant
	CheckSchedule func(proposed turn.Schedule, zone string, now time.Time) error

	briefings briefings
}

// Chat is one turn's side of a user's talk with the model.
type Chat struct {
	Service *Service
	Turn    *turn.Turn

	history *assistant.History  // Loaded on first use.
	piled   []dispatch.Incoming // Later messages that have joined the request.
	added   bool                // The history has gained a request, and with it the results that were unseen.
}

func (c *Chat) load(ctx context.Context) error {
	if c.history != nil {
		return nil
	}
	stored, err := c.Turn.Store.Document(ctx, historyDocument)
	if err != nil {
		return err
	}
	c.history = &assistant.History{}
	if err := c.history.UnmarshalBinary(stored); err != nil {
		return fmt.Errorf("decode the history: %w", err)
	}
	return nil
}

func (c *Chat) save() error {
	encoded, err := c.history.MarshalBinary()
	c.Turn.Store.Keep(historyDocument, encoded, c.Turn.Settings.Retention.History)
	return err
}

// Clear deletes the history.
func Clear(_ context.Context, t *turn.Turn, _ string) (turn.Step, error) {
	t.Store.Delete(historyDocument)
	t.Results.Index.Unseen = nil
	return t.Finish(phrase.HistoryCleared)
}

// Ask gives the model the message, together with those that piled up behind it. It replies to quoted, if to anything.
func (c *Chat) Ask(ctx context.Context, quoted string) (turn.Step, error) {
	t := c.Turn
	request := assistant.Request{Text: t.Message.Text, Quoted: quoted}
	if t.Message.Attachment != nil {
		if err := c.addFile(ctx, &request, t.Message.Attachment); err != nil {
			return nil, err
		}
	}
	for _, in := range t.Inbox.PiledUp() {
		m := in.Message
		_, _, isCommand := phrase.SplitCommand(m.Text)
		if isCommand || m.Kind != channel.Typed || m.Attachment != nil || m.Quoted != "" {
			break
		}
		request.Text += "\n" + m.Text
		c.piled = append(c.piled, in)
	}
	if err := c.add(ctx, request); err != nil {
		return nil, err
	}
	return turn.Do{Intent: turn.Consult{Request: request.Text}}, nil
}

func (c *Chat) add(ctx context.Context, request assistant.Request) error {
	p, err := c.Turn.Store.Profile(ctx)
	if err == nil {
		err = c.load(ctx)
	}
	if err != nil {
		return err
	}
	request.At, request.ZoneUnknown = c.Turn.Now().In(p.Location()), p.Zone == ""
	request.Language, request.Shown = c.Turn.LanguageForModel(), c.Turn.Results.Unseen(ctx)
	c.history.Ask(request)
	c.added = true
	return nil
}

func (c *Chat) addFile(ctx context.Context, request *assistant.Request, file *channel.Attachment) (err error) {
	t := c.Turn
	if file.Voice {
		request.Text, err = t.Files.Transcribe(ctx, file)
		return err
	}
	if request.File, err = t.Files.Hold(file); err != nil {
		return err
	}
	model := t.Settings.Model
	seesPhotos := model.Images || model.Fallback != nil && model.Fallback.Images
	if !seesPhotos || !strings.HasPrefix(file.MIME, "image/") {
		return nil
	}
	photo, err := t.Files.Download(ctx, file)
	if err == nil && len(photo) <= maxPhoto {
		request.Image = &llm.Image{MIME: file.MIME, Data: photo}
	}
	return err
}

// Consult runs the model's loop until it answers or needs the user.
func (c *Chat) Consult(ctx context.Context, consult turn.Consult) (turn.Step, error) {
	t := c.Turn
	if err := c.load(ctx); err != nil {
		return nil, err
	}
	switch awaited := c.history.Awaits(consult.Request); {
	case t.Settings.Model == nil, !awaited && consult.Request == "":
		return turn.Done{}, nil
	case !awaited:
		if err := c.add(ctx, assistant.Request{Text: consult.Request}); err != nil {
			return nil, err
		}
	}
	h, err := c.Service.newHost(ctx, t, action.Model)
	if err != nil {
		return nil, err
	}
	stop, failure := h.run(ctx, c.history)
	// Only now, so that a crash in the loop finds the messages and the history as they were.
	for _, in := range c.piled {
		t.Inbox.Take(in)
	}
	if c.added {
		t.Results.Index.Unseen = nil
	}
	c.piled, c.added = nil, false
	if err := c.save(); err != nil {
		return nil, err
	}
	if stop.Barred {
		t.Say(phrase.HistoryBarred)
	}
	if stop.DroppedPast {
		t.Say(phrase.ModelDroppedPast)
	}
	if failure != nil {
		return nil, failure
	}

	if stop.Answer.Markdown != "" {
		t.Reply.Flush() // So that the model's words cannot pass for the rest of the bot's.
	}
	showAnswer(t, stop)
	switch {
	case stop.Held != nil:
		return askDisclosure(t, stop.Held)
	case stop.SignIn != "":
		return nil, h.signInError(stop.SignIn)
	case stop.Writes != nil:
		return c.propose(stop.Writes), nil
	case stop.Schedule != nil:
		return turn.Do{Intent: scheduleIntent(*stop.Schedule)}, nil
	}
	return turn.Done{}, nil
}

// Suspend names the current request in an intent that is going to wait, so that no later one is taken for it.
func (c *Chat) Suspend(ctx context.Context, intent turn.Intent) (turn.Intent, error) {
	if intent != (turn.Consult{}) {
		return intent, nil
	}
	if err := c.load(ctx); err != nil {
		return nil, err
	}
	return turn.Consult{Request: c.history.Request(), Begun: true}, nil
}

// MovedOn reports whether other talk has ended a request that was suspended.
func (c *Chat) MovedOn(ctx context.Context, intent turn.Intent) (bool, error) {
	consult, _ := intent.(turn.Consult)
	if !consult.Begun {
		return false, nil
	}
	err := c.load(ctx)
	return err == nil && c.history.Request() != consult.Request, err
}

func (c *Chat) propose(calls []assistant.Call) turn.Step {
	step := turn.Propose{MustAsk: !c.history.MayWriteUnasked(len(calls))}
	var disclosing []assistant.Call
	for _, call := range calls {
		proposal := action.Proposal{Call: callOf(call), Origin: action.Model}
		step.Writes = append(step.Writes, turn.Write{Proposal: proposal, ModelID: call.ID})
		if call.Flows != nil {
			disclosing = append(disclosing, call)
		}
	}
	if disclosing != nil { // A standing yes to a tool says nothing about another server's data.
		step.Instead = func() (turn.Step, error) { return askDisclosure(c.Turn, disclosing) }
	}
	return step
}

func callOf(call assistant.Call) action.Call {
	return action.Call{Server: call.Server, Tool: call.Tool, Arguments: call.Arguments}
}

// OnWrite is the turn.Listener that records the outcome of the model's writes in the history.
func (c *Chat) OnWrite(ctx context.Context, _ *turn.Turn, event *turn.WriteEvent) error {
	c.Service.briefings.forget(event.Write.Proposal) // The write may have changed the context, or found it changed.
	if event.Write.ModelID == "" || event.Report == nil && !event.Skipped {
		return nil
	}
	report := assistant.WriteReport{Summary: "Not sent, because the one before it did not go through."}
	if r := event.Report; r != nil {
		report = assistant.WriteReport{
			Summary: event.Verdict().String(), Result: r.Result, Verify: r.MayHaveChanged(),
			Unasked: event.Approval == action.Standing, Doubtful: r.Unclear() || r.Outcome() == interpret.Failed,
		}
	}
	if err := c.load(ctx); err != nil {
		return err
	}
	report.Tool = event.Write.Tool
	c.history.Resolve(event.Write.ModelID, report)
	return c.save()
}

// showAnswer shows the model's words, and after them the facts that they could hide.
func showAnswer(t *turn.Turn, stop assistant.Stop) {
	answer := stop.Answer
	if answer.Markdown == "" {
		return
	}
	text, defanged := render.Defang(render.Prose(answer.Markdown), answer.Given)
	t.Reply.ShowBody(phrase.Text{}, "answer", render.TextBody(text, t.Language))
	if defanged {
		t.Say(phrase.LinksDisabled)
	}
	if stop.Writes != nil || stop.Held != nil || stop.Schedule != nil {
		return // A question follows, and says where things stand.
	}
	if !answer.Wrote && interpret.MayClaimChange(answer.Request, answer.Markdown).Likely {
		t.Say(phrase.ChangedNothing)
	}
	if t.User.Owner && strings.ContainsAny(text.String(), "?？؟") {
		t.Say(phrase.AnswerInSelfChat(t.Settings.Name))
	}
}
