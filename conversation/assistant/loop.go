package assistant

import (
	"context"
	"errors"
	"slices"
	"sync"

	"valet/internal/config"
)

// Bounds on one turn, across its pauses.
const (
	maxSteps     = 16
	maxFaults    = 3
	maxTurnBytes = 384 << 10
)

// run is one call of Run.
type run struct {
	*Assistant
	host   Host
	h      *History
	model  *config.Model
	box    toolbox
	prefix []byte // Of every request: the model's name, the tools and the system prompt.

	passages func() []passage // As of the last reply; listed on first use.
	refused  []Call
}

// Run continues the current turn until it is answered or needs the user. After an error, which is an
// *Error unless ctx has ended, h is still fit to store and to ask again.
func (a *Assistant) Run(ctx context.Context, host Host, h *History) (Stop, error) {
	settings := a.options.Config()
	if settings.Model == nil {
		return Stop{}, &Error{Kind: Unavailable, Detail: "no model is configured"}
	}
	if !h.progress.Unanswered {
		return Stop{}, nil
	}
	h.expire(a.options.Now(), settings.Retention.History)
	r := run{Assistant: a, host: host, h: h, model: settings.Model, box: a.toolbox(host.Servers(ctx), h.ReadOnly)}
	r.prefix = requestPrefix(r.model.Name, r.box.definitions(), r.box.systemPrompt(settings.Name))
	r.passages = sync.OnceValue(r.listPassages)
	r.addBriefings()
	request, wrote := h.current().Typed, h.progress.Wrote
	stop, said, err := r.loop(ctx)
	given := func(link string) bool { return gaveLink(r.passages(), link) }
	stop.Answer, stop.Refused = Answer{Markdown: said, Request: request, Wrote: wrote, Given: given}, r.refused
	if is(err, Refused, Rejected, TooLong) {
		h.retract()
	}
	return stop, err
}

func is(err error, kinds ...Kind) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && slices.Contains(kinds, failure.Kind)
}

func (r *run) loop(ctx context.Context) (_ Stop, said string, _ error) {
	state := &r.h.progress
	remaining := r.host.Spend(0)
	for {
		stop := r.settle(ctx)
		switch {
		case ctx.Err() != nil:
			return Stop{}, "", ctx.Err()
		case stop.needsUser():
			return stop, said, nil
		case !remaining:
			return Stop{}, "", &Error{Kind: OverBudget}
		case state.Faults >= maxFaults:
			return Stop{}, "", &Error{Kind: Malformed, Detail: "the model's replies could not be used"}
		case state.Steps >= maxSteps || state.Steps > 0 && len(r.h.current().messages) > maxTurnBytes:
			return Stop{}, "", &Error{Kind: TooManySteps}
		}
		reply, tokens, err := r.complete(ctx)
		if err != nil {
			return Stop{}, "", err
		}
		state.Steps++
		r.passages = sync.OnceValue(r.listPassages)
		remaining = r.host.Spend(tokens)
		if said, err = r.accept(reply); err != nil || !state.Unanswered {
			return Stop{}, said, err
		}
	}
}

// accept records a reply and returns its words. The turn is over if they are the answer.
func (r *run) accept(reply *completion) (string, error) {
	h, state := r.h, &r.h.progress
	if len(reply.Choices) == 0 {
		state.Faults++
		return "", nil
	}
	m, finish := reply.Choices[0].Message, reply.Choices[0].FinishReason
	said := m.Content.spoken()
	switch {
	case m.Refusal != "" || finish == "content_filter" || finish == "refusal":
		return "", &Error{Kind: Refused}
	case finish == "length" && state.CutOff:
		return "", &Error{Kind: Truncated}
	case finish == "length": // Its calls are never run, whole though they may look.
		state.CutOff = true
		h.correct("(Cut off.)", "It was too long and was cut off. Try again, much shorter.")
	case len(m.ToolCalls) > 0:
		m.Content = text(said)
		r.open(m)
	case said == "":
		state.Faults++
	case slices.ContainsFunc(state.Unverified, r.canRead):
		state.Unverified = nil // Asked once: the bot states the outcome of a write in any case.
		h.correct(said, "First read the record that you wrote to, then answer from what you find.")
	default:
		h.addReply(message{Content: text(said)})
		h.progress, h.withPhoto = progress{}, nil
	}
	return said, nil
}

func (r *run) canRead(server string) bool {
	s := r.box.server(server)
	return s != nil && slices.ContainsFunc(s.tools, func(t tool) bool { return t.readOnly })
}

// open records a reply's calls, mended so that the provider takes them back.
func (r *run) open(m message) {
	state, unusable := &r.h.progress, 0
	m.ToolCalls = m.ToolCalls[:min(len(m.ToolCalls), 4*maxCalls)] // A model can loop within one reply.
	for i := range m.ToolCalls {
		call := &m.ToolCalls[i]
		object, valid := call.Function.Arguments.object()
		open := openCall{ID: r.h.uniqueID(call.ID), Name: call.Function.Name, Arguments: object}
		call.ID, call.Type, call.Function.Name, call.Function.Arguments = open.ID, "function", safeName(open.Name), object
		switch {
		case i >= maxCalls:
			open.Result = "Not run: too many calls at once."
		case !valid:
			open.Result = badArguments
			unusable++
		}
		state.Open = append(state.Open, open)
	}
	if unusable == len(m.ToolCalls) {
		state.Faults++
	}
	r.h.addReply(m)
}
