package schedule

import (
	"context"
	"errors"
	"slices"
	"strings"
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

func (r Runner) lookWithModel(ctx context.Context, t *turn.Turn, s *schedule, remembered memory) (memory, error) {
	today := t.Now().In(turn.Location(s.Zone)).Format(time.DateOnly)
	repeated := comparison{noveltyOf: remembered.index()}
	var refusal error
	for _, call := range s.Watch.Reads {
		switch result, err := readToCompare(ctx, t, call); {
		case err == nil:
			repeated.compare(call, result)
		case errors.Is(err, errReadFailed) || !mayPass(err) && !turn.NeedsSignIn(err):
			refusal = err // Its record or its tool may be gone, and the model may find another way.
		default:
			return nil, err
		}
	}
	switch {
	case repeated.tooMany():
		return nil, phrase.TooManyToWatch(maxRecords).Err()
	case s.Watch.ReadOn == today && repeated.found == nil:
		return nil, refusal
	case s.Watch.ReadOn == today && !repeated.hasNews:
		return remembered.after(repeated.found), nil
	}

	w := &watcher{t: t, s: s, first: remembered == nil}
	w.noveltyOf, w.hasNews = repeated.noveltyOf, repeated.hasNews
	instruction := laterLook
	if w.first {
		instruction = firstLook
	}
	switch err := r.consult(ctx, t, s, instruction, w); {
	case err != nil:
		return nil, err
	case w.tooMany():
		return nil, phrase.TooManyToWatch(maxRecords).Err()
	case len(w.reads) > maxReads && w.first:
		return nil, phrase.TooManyReadsToWatch(maxReads).Err()
	case w.reads != nil:
		s.Watch.Reads = w.reads[:min(len(w.reads), maxReads)] // The later ones follow from the first.
	case s.Watch.Reads == nil:
		return nil, phrase.NothingToWatch.Err()
	}
	s.Watch.ReadOn = today
	return remembered.after(repeated.found).after(w.found), nil
}

// watcher implements chat.Watcher.
type watcher struct {
	comparison
	t     *turn.Turn
	s     *schedule
	first bool
	reads []action.Call
}

// Read marks what is news within the result, where the model takes it for data: it holds a server's words.
func (w *watcher) Read(call action.Call, result *interpret.Result) *interpret.Result {
	if failed(result) {
		return result
	}
	n := w.compare(call, result)
	w.mu.Lock()
	if !slices.ContainsFunc(w.reads, func(earlier action.Call) bool { return earlier.SameAs(call).Likely }) {
		w.reads = append(w.reads, call)
	}
	w.mu.Unlock()
	if w.first {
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
	if !w.first && (!w.hasNews || strings.EqualFold(strings.Trim(answer, "*_. \n"), nothing)) {
		return false
	}
	w.s.announce(w.t)
	return true
}
