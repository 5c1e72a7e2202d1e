package schedule

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"valet/conversation/action"
	"valet/conversation/interpret"
	"valet/conversation/phrase"
	"valet/conversation/turn"
	"valet/internal/loose"
	"valet/mcpclient"
)

// A model words each answer differently, and a run costs tokens. So a watch compares what the model read, not what it
// said. It repeats those reads by itself, and asks the model again only when they have news, or on a new day, when
// "today" needs other arguments.

const (
	maxReads = 10 // That a watch repeats.

	nothing   = "NOTHING"
	firstLook = "\n\n(I am going to watch this. Read what it is about, and say briefly how it stands.)"
	laterLook = "\n\n(I am watching this. Read it again, and tell me only of what the results mark as new " +
		"or changed. If none of that is what I asked about, answer with the one word " + nothing + ".)"
)

func (r Runner) lookWithModel(ctx context.Context, t *turn.Turn, s *schedule, c *comparison) error {
	today := t.Now().In(turn.Location(s.Zone)).Format(time.DateOnly)
	var refusal error
	for _, call := range s.Watch.Reads {
		result, err := readToCompare(ctx, t, call)
		switch {
		case errors.Is(err, errReadFailed) || err != nil && !mayPass(err) && !turn.NeedsSignIn(err):
			refusal = err // Its record or its tool may be gone, and the model may find another way.
			continue
		case err == nil:
			_, err = c.compare(ctx, call, result)
		}
		if err != nil {
			return err
		}
	}
	switch {
	case s.Watch.ReadOn == today && c.found == nil:
		return refusal
	case s.Watch.ReadOn == today && !c.hasNews:
		return nil
	}

	repeated := c.found
	c.found, c.records = nil, 0
	w, instruction := &watcher{comparison: c, s: s}, laterLook
	if c.first {
		instruction = firstLook
	}
	switch err := r.consult(ctx, t, s, instruction, w); {
	case err != nil || w.failure != nil:
		return cmp.Or(err, w.failure)
	case len(w.reads) > maxReads && c.first:
		return phrase.TooManyReadsToWatch(maxReads).Err()
	case w.reads != nil:
		s.Watch.Reads = w.reads[:min(len(w.reads), maxReads)] // The later ones follow from the first.
	case s.Watch.Reads == nil:
		return phrase.NothingToWatch.Err()
	}
	s.Watch.ReadOn, c.found = today, repeated.after(c.found)
	return nil
}

// watcher implements chat.Watcher.
type watcher struct {
	*comparison
	s *schedule

	mu      sync.Mutex
	reads   []action.Call
	failure error // Of a comparison.
}

// Read marks what is news within the result, where the model takes it for data: it holds a server's words.
func (w *watcher) Read(ctx context.Context, call action.Call, result *interpret.Result) *interpret.Result {
	if failed(result) {
		return result
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	n, err := w.compare(ctx, call, result)
	w.failure = cmp.Or(w.failure, err)
	if !slices.ContainsFunc(w.reads, func(earlier action.Call) bool { return earlier.SameAs(call).Likely }) {
		w.reads = append(w.reads, call)
	}
	if w.first || err != nil {
		return result
	}

	marked, mark := *result, "Unchanged since the last look."
	if n.exists() {
		mark = "New or changed since the last look."
	}
	if n.exists() && !n.whole {
		// Keys are sorted, so the news is on the first page of a long result.
		parts := loose.Object{"changed": listOf(n.changed), "new": listOf(n.added), "unchanged": listOf(n.unchanged)}
		marked.Structured = parts.Encode()
	} else {
		marked.Content = slices.Concat([]mcpclient.Content{{Type: "text", Text: mark}}, result.Content)
	}
	return &marked
}

// Announce lets an answer be shown only if the reads had news, whatever the model says.
func (w *watcher) Announce(answer string) bool {
	if w.failure != nil || !w.first && (!w.hasNews || strings.EqualFold(strings.Trim(answer, "*_. \n"), nothing)) {
		return false
	}
	w.s.announce(w.t)
	return true
}
