package assistant

import (
	"context"
	"slices"
	"strings"
	"sync"

	"valet/conversation/assistant/llm"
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
	host     Host
	h        *History
	settings *config.Config
	box      toolbox
	request  llm.Request // Its system prompt and tools change only with box.refused.

	passages    func() []passage // As of the last reply; listed on first use.
	refused     []Call
	droppedPast bool
}

// Run continues the current turn until it is answered or needs the user. After an error, which is an
// *llm.Error unless ctx has ended, h is still fit to store and to ask again.
func (a *Assistant) Run(ctx context.Context, host Host, h *History) (Stop, error) {
	settings := a.options.Config()
	if settings.Model == nil {
		return Stop{}, &llm.Error{Kind: llm.Unavailable, Detail: "no model is configured"}
	}
	if !h.progress.Unanswered {
		return Stop{}, nil
	}
	h.expire(a.options.Now(), settings.Retention.History)
	r := run{Assistant: a, host: host, h: h, settings: settings, box: a.toolbox(host.Servers(ctx), h.ReadOnly)}
	barred := r.forgetBarred()
	if !h.progress.Unanswered {
		return Stop{Barred: barred}, nil
	}
	defer r.markOrigins()
	r.passages = sync.OnceValue(r.listPassages)
	r.addBriefings()
	request, wrote := h.current().Typed, h.progress.Wrote
	stop, said, err := r.loop(ctx)
	given := func(link string) bool { return gaveLink(r.passages(), link) }
	stop.Answer, stop.Refused = Answer{Markdown: said, Request: request, Wrote: wrote, Given: given}, r.refused
	stop.DroppedPast, stop.Barred = r.droppedPast, barred
	if llm.Is(err, llm.Refused, llm.Rejected, llm.TooLong) {
		h.retract()
	}
	return stop, err
}

func (r *run) loop(ctx context.Context) (_ Stop, said string, _ error) {
	state := &r.h.progress
	remaining := r.host.Spend(llm.Usage{})
	for {
		stop := r.settle(ctx)
		switch {
		case ctx.Err() != nil:
			return Stop{}, "", ctx.Err()
		case stop.needsUser():
			return stop, said, nil
		case !remaining:
			return Stop{}, "", &llm.Error{Kind: llm.OverBudget}
		case state.Faults >= maxFaults:
			return Stop{}, "", &llm.Error{Kind: llm.Malformed, Detail: "the model's replies could not be used"}
		case state.Steps >= maxSteps || state.Steps > 0 && r.h.current().size() > maxTurnBytes:
			return Stop{}, "", &llm.Error{Kind: llm.TooManySteps}
		}
		reply, err := r.next(ctx)
		if err != nil {
			return Stop{}, "", err
		}
		state.Steps++
		r.passages = sync.OnceValue(r.listPassages)
		remaining = r.host.Spend(reply.Usage)
		if said, err = r.accept(reply); err != nil || !state.Unanswered {
			return Stop{}, said, err
		}
	}
}

// accept records a reply and returns its words. The turn is over if they are the answer.
func (r *run) accept(reply llm.Reply) (string, error) {
	h, state := r.h, &r.h.progress
	said := scrub(strings.TrimSpace(reply.Text))
	switch {
	case reply.Declined:
		return "", &llm.Error{Kind: llm.Refused}
	case reply.CutOff && state.CutOff:
		return "", &llm.Error{Kind: llm.Truncated}
	case reply.CutOff: // Its calls are never run, whole though they may look.
		state.CutOff = true
		h.correct("(Cut off.)", "It was too long and was cut off. Try again, much shorter.")
	case len(reply.Calls) > 0:
		r.open(llm.Message{Role: llm.Assistant, Text: said, Calls: reply.Calls, Opaque: reply.Opaque})
	case said == "": // The same request would get the same reply.
		state.Faults++
		h.correct("(Empty.)", "It was empty. Go on, or answer in a few words.")
	case slices.ContainsFunc(state.Unverified, r.canRead):
		state.Unverified = nil // Asked once: the bot states the outcome of a write in any case.
		h.correct(said, "First read the record that you wrote to, then answer from what you find.")
	default:
		h.add(llm.Message{Role: llm.Assistant, Text: said, Opaque: reply.Opaque})
		h.progress, h.photo = progress{}, nil
	}
	return said, nil
}

func (r *run) canRead(server string) bool {
	s := r.box.server(server)
	return s != nil && slices.ContainsFunc(s.tools, func(t tool) bool { return t.readOnly })
}

// open records a reply's calls, mended so that the provider takes them back.
func (r *run) open(m llm.Message) {
	state, unusable := &r.h.progress, 0
	m.Calls = m.Calls[:min(len(m.Calls), 4*maxCalls)] // A model can loop within one reply.
	for i := range m.Calls {
		call := &m.Calls[i]
		object, valid := call.Arguments.Object()
		open := openCall{ID: r.h.uniqueID(call.ID), Name: call.Name, Arguments: object}
		call.ID, call.Name, call.Arguments = open.ID, safeName(open.Name), object
		switch {
		case i >= maxCalls:
			open.Result = "Not run: too many calls at once."
		case !valid:
			open.Result = badArguments
			unusable++
		}
		state.Open = append(state.Open, open)
	}
	if unusable == len(m.Calls) {
		state.Faults++
	}
	r.h.add(m)
}
