package assistant

import (
	"slices"
	"time"

	"valet/conversation/assistant/llm"
)

// maxPastBytes bounds the turns before the current one.
const maxPastBytes = 64 << 10

// trim makes room for a new turn. Any change to old turns costs a miss in the provider's cache,
// so it does nothing until the bound is passed, and then frees half.
func (h *History) trim() {
	h.ageLongResults()
	h.dropSpentDefinitions()
	if h.size() <= maxPastBytes {
		return
	}
	for i := range h.turns {
		if t := &h.turns[i]; i < len(h.turns)-1 || t.size() > maxPastBytes/3 {
			t.dropLookups()
		}
	}
	for len(h.turns) > 1 && h.size() > maxPastBytes/2 || h.size() > maxPastBytes {
		h.turns = h.turns[1:]
	}
	for m := range h.messages {
		m.dropReasoning()
	}
}

// dropLookups keeps only the request and the model's last reply, with whatever followed that.
func (t *turn) dropLookups() {
	lastReply := 1
	for i, m := range t.Messages {
		if m.Role == llm.Assistant && m.Text != noAnswer {
			lastReply = i
		}
	}
	t.Messages = slices.Delete(t.Messages, 1, lastReply)
}

// expire forgets past turns older than keep and, for the cache's sake, those that soon would be.
func (h *History) expire(now time.Time, keep time.Duration) {
	if keep <= 0 || now.Sub(h.turns[0].At) <= keep {
		return
	}
	for len(h.turns) > 1 && now.Sub(h.turns[0].At) > keep/4*3 {
		h.turns = h.turns[1:]
	}
	if len(h.turns) == 1 {
		h.long = slices.DeleteFunc(h.long, func(r longResult) bool { return r.Past })
	}
}

// retract forgets the current turn, so that a request that the provider will not take does not
// spoil the next. A turn that wrote is kept: the model must know of it.
func (h *History) retract() {
	if !h.progress.Wrote {
		h.turns, h.progress, h.photo = h.turns[:len(h.turns)-1], progress{}, nil
	}
}

func (t turn) size() (total int) {
	for i := range t.Messages {
		total += t.Messages[i].Size()
	}
	return total
}

func (h *History) size() (total int) {
	for _, t := range h.turns {
		total += t.size()
	}
	return total
}
