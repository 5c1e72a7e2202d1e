package conversation

import (
	"context"
	"strings"

	"valet/channel"
	"valet/conversation/action"
	"valet/conversation/assistant"
	"valet/conversation/dispatch"
	"valet/oauthflow"
)

const historyDocument = "history"

// maxPhoto is the size of the largest photo that is shown to the model.
const maxPhoto = 5 << 20

func (t *turn) loadHistory(ctx context.Context) (*assistant.History, error) {
	if t.history == nil {
		stored, err := t.document(ctx, historyDocument)
		if err != nil {
			return nil, err
		}
		t.history = &assistant.History{}
		return t.history, t.history.UnmarshalBinary(stored)
	}
	return t.history, nil
}

func (t *turn) saveHistory() error {
	encoded, err := t.history.MarshalBinary()
	t.keep(historyDocument, encoded, t.now().Add(t.settings.Retention.History))
	return err
}

func (t *turn) clearHistory(context.Context, string) error {
	t.state.Paused = false
	t.keep(historyDocument, nil, forGood)
	t.say("I've cleared our conversation. Your connections and schedules stay.")
	return nil
}

// askAssistant gives the model a message, together with those that piled up behind it.
func (t *turn) askAssistant(ctx context.Context) error {
	p, err := t.loadProfile(ctx)
	if err != nil {
		return err
	}
	request := assistant.Request{Text: t.Message.Text, Quoted: t.Message.Quoted, At: t.now().In(p.location())}
	if q := t.state.Question; q != nil && q.Approval != nil && q.Approval.Writes[0].Origin == action.Typed && request.Quoted == "" {
		w := q.Approval.Writes[0] // The model has not seen this call, and the message may correct it.
		request.Quoted = "/call " + w.Server + " " + w.Tool + " " + string(w.Arguments)
	}
	t.newRequest()
	if t.Message.Attachment != nil {
		if err := t.addFile(ctx, &request, t.Message.Attachment); err != nil {
			return err
		}
	}
	var piled []dispatch.Incoming
	for _, in := range t.PiledUp() {
		m := in.Message
		if _, _, isCommand := splitCommand(m.Text); isCommand || m.Kind != channel.Typed || m.Attachment != nil || m.Quoted != "" {
			break
		}
		request.Text += "\n" + m.Text
		piled = append(piled, in)
	}

	history, err := t.loadHistory(ctx)
	if err != nil {
		return err
	}
	history.Ask(request)
	t.resume = resume{Request: request.Text}
	return t.think(ctx, piled)
}

func (t *turn) addFile(ctx context.Context, request *assistant.Request, file *channel.Attachment) (err error) {
	if file.Voice {
		request.Text, err = t.transcribe(ctx, file)
		return err
	}
	if err := t.refuseScreenshot(ctx, file); err != nil {
		return err
	}
	if request.File, err = t.holdFile(file); err != nil {
		return err
	}
	if !t.settings.Model.Images || !strings.HasPrefix(file.MIME, "image/") {
		return nil
	}
	photo, err := t.download(ctx, file)
	if err == nil && len(photo) <= maxPhoto {
		request.Image = &assistant.Image{MIME: file.MIME, Data: photo}
	}
	return err
}

func (t *turn) continueAssistant(ctx context.Context) error {
	if _, err := t.loadHistory(ctx); err != nil || t.settings.Model == nil {
		return err
	}
	return t.think(ctx, nil)
}

// think runs the model's loop until it answers or needs the user.
func (t *turn) think(ctx context.Context, piled []dispatch.Incoming) error {
	t.state.Paused, t.resume = false, resume{Assistant: true, Request: t.resume.Request}
	h, err := t.newHost(ctx, action.Model)
	if err != nil {
		return err
	}
	stop, failure := h.run(ctx, t.history)
	// Only now, so that a crash in the loop finds the messages and the history as they were.
	for _, in := range piled {
		t.Take(in)
	}
	if err := t.saveHistory(); err != nil {
		return err
	}
	if failure != nil {
		return failure
	}

	if stop.Answer.Markdown != "" {
		t.flush() // So that the model's words cannot pass for the rest of ours.
	}
	t.showAnswer(stop)
	if stop.Held != nil {
		return t.askDisclosure(stop.Held)
	}
	t.state.Paused = true // In case what follows needs a sign-in.
	if stop.SignIn != "" {
		return h.signInError(stop.SignIn)
	}
	var writes []write
	for _, call := range stop.Writes {
		c, err := t.openNamed(ctx, call.Server)
		if err != nil {
			return err
		}
		proposal, err := c.Propose(ctx, action.Model, action.Call{Server: call.Server, Tool: call.Tool, Arguments: call.Arguments})
		if err != nil {
			return err
		}
		writes = append(writes, write{Proposal: proposal, ModelID: call.ID, flows: call.Flows})
	}
	t.state.Paused = false
	if writes == nil {
		return nil
	}
	return t.propose(ctx, writes)
}

// tellAssistant records the outcome of a write in the history, if the model proposed it.
func (t *turn) tellAssistant(ctx context.Context, callID string, report assistant.WriteReport) error {
	if callID == "" {
		return nil
	}
	history, err := t.loadHistory(ctx)
	if err != nil {
		return err
	}
	history.Resolve(callID, report)
	return t.saveHistory()
}

// signInError returns the error that leads to a sign-in for a server that the loop stopped at.
func (h *host) signInError(name string) error {
	if err := h.refusals[name]; err != nil {
		return err
	}
	server, err := h.stillOffered(name)
	if err != nil {
		return err
	}
	return &action.Error{Server: server, Err: oauthflow.ErrNotConnected}
}
