package schedule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"valet/conversation/action"
	"valet/conversation/assistant/llm"
	"valet/conversation/interpret"
	"valet/conversation/phrase"
	"valet/conversation/schedule/when"
	"valet/conversation/turn"
	"valet/internal/config"
	"valet/internal/locale"
	"valet/mcpclient"
)

const (
	watchInterval = 15 * time.Minute // Unless the user names another.

	// An outage is reported once it has lasted so many looks, or if the next look is so far away.
	maxQuietFailures = 4
	maxQuietTime     = time.Hour
)

// watch is what a watch keeps from look to look, besides its memory.
type watch struct {
	Failures int  `json:"failures,omitempty"` // Looks in a row that have failed.
	Reported bool `json:"reported,omitempty"` // The user has been told of them.
	Partial  int  `json:"partial,omitempty"`  // Looks in a row at which a later page was refused.

	// For a request to the model: the reads that it made, and on which of the user's days.
	Reads  []action.Call `json:"reads,omitempty"`
	ReadOn string        `json:"read_on,omitempty"`
}

// readWatch reads how often to look and in which hours, in either order, and the request after them.
func (s *schedule) readWatch(text string, language locale.Language) (needsZone bool, err error) {
	s.Rule, s.Request, err = when.CutInterval(text, language)
	if err == nil {
		s.Hours, s.Request, err = when.CutHours(s.Request, language)
	}
	if err == nil && s.Rule.Minutes == 0 {
		s.Rule, s.Request, err = when.CutInterval(s.Request, language)
	}
	if hasRange := s.Hours.From != s.Hours.Until; err == nil && s.Rule.Minutes == 0 && !hasRange {
		rule, request, mistake := when.Parse(text, language) // "Every weekday 8:00".
		repeats := when.Repeats(text, language)
		if mistake != nil && !repeats && s.Hours.IsZero() && !strings.Contains(" "+text, " /") {
			if r, rest, _ := when.FindRule(text, language); rest != "" { // "New tickets every hour".
				rule, request, mistake = r, rest, nil
			}
		}
		first, others := phrase.FirstWord(text)
		switch {
		case mistake == nil && request == others && strings.Trim(first, "0123456789") == "": // "15 newest tickets".
		case mistake == nil:
			s.Rule, s.Hours, s.Request = rule, when.Hours{}, request
			return rule.Minutes == 0, nil
		case repeats && (s.Request == strings.TrimSpace(text) || when.GoesOn(s.Request, true, language) != ""):
			return false, mistake
		case repeats: // "Daily", or "every Monday".
			s.Rule.Minutes = int((24 * time.Hour).Minutes())
		}
	}
	more := when.GoesOn(s.Request, false, language)
	if err == nil && (s.Rule.Minutes > 0 || !s.Hours.IsZero()) && more != "" {
		err = phrase.Lines(phrase.WatchHow, phrase.UnlessText(more)).Err()
	}
	s.Request = strings.TrimSpace(strings.TrimPrefix(s.Request, ":"))
	if s.Rule.Minutes == 0 {
		s.Rule.Minutes = int(watchInterval.Minutes())
	}
	// Words before a command were meant to say when. They must not turn it into a request to the model.
	if err == nil && (s.Request == "" || s.Request[0] != '/' && strings.Contains(s.Request, " /call ")) {
		err = phrase.WatchHow.Err()
	}
	return !s.Hours.IsZero(), err
}

// look runs a watch's request, and speaks of what is new. With nothing remembered, it says how things stand.
func (r Runner) look(ctx context.Context, t *turn.Turn, s *schedule) error {
	remembered, err := loadMemory(ctx, t, s.row.Ref)
	if err != nil {
		return err
	}
	c := &comparison{t: t, first: remembered == nil, noveltyOf: remembered.index()}
	if s.Call != nil {
		err = lookAtCall(ctx, t, s, c)
	} else {
		err = r.lookWithModel(ctx, t, s, c)
	}
	if err != nil {
		return err
	}
	if seen := cmp.Or(c.cutAfter, s.notePartial(t, c.refusedAfter)); seen > 0 {
		s.announce(t)
		t.Reply.Foreign = true
		t.Say(phrase.WatchIsCut(seen))
	}
	if now := remembered.after(c.found); !slices.Equal(now, remembered) {
		now.save(t, s.row.Ref)
	}
	return nil
}

// notePartial counts the looks in a row that saw only so many records, since the page after them was refused.
// It returns that number once, when this has lasted as long as an outage that is reported.
func (s *schedule) notePartial(t *turn.Turn, seen int) int {
	switch w := &s.Watch; {
	case seen == 0:
		w.Partial = 0
	case w.Partial < maxQuietFailures:
		if w.Partial++; !s.mayKeepQuiet(t, w.Partial) {
			w.Partial = maxQuietFailures
			return seen
		}
	}
	return 0
}

func (s *schedule) mayKeepQuiet(t *turn.Turn, looks int) bool {
	return looks < maxQuietFailures && s.next(t.Now()).Sub(t.Now()) <= maxQuietTime
}

func lookAtCall(ctx context.Context, t *turn.Turn, s *schedule, c *comparison) error {
	call, err := s.call(t.Now())
	if err != nil {
		return err
	}
	result, err := readToCompare(ctx, t, call)
	if err != nil {
		return err
	}
	switch n, err := c.compare(ctx, call, result); {
	case err != nil:
		return err
	case c.first && n.whole:
		s.announce(t)
		t.Reply.ShowScheduled(ctx, call, result)
	case c.first:
		s.announce(t)
		t.Say(phrase.RecordsNow(len(n.added)))
	case n.exists():
		s.announce(t)
		n.show(ctx, t, call, result)
	}
	return nil
}

// announce heads what a look has to say, unless the user has just asked for it.
func (s *schedule) announce(t *turn.Turn) {
	if stored := s.row.Body != nil; stored && !s.announced {
		s.announced = true
		t.Say(s.heading())
	}
}

var errReadFailed = errors.New("the result is an error")

// readToCompare makes an error of a result that is one, so that it never counts as a change.
func readToCompare(ctx context.Context, t *turn.Turn, call action.Call) (*interpret.Result, error) {
	result, err := read(ctx, t, call)
	if err != nil || !failed(result) {
		return result, err
	}
	server := t.Servers.EvenIfGone(call.Server)
	text := phrase.Lines(phrase.ReadFailed(server.Title), turn.Opening(result))
	return nil, &action.Error{Server: server, Err: fmt.Errorf("%w: %w", errReadFailed, text.Err())}
}

func failed(result *interpret.Result) bool {
	return result.Outcome == interpret.Failed || result.Outcome == interpret.NeedsResolution
}

// noteFailure counts the looks that fail in a row. It tells the user once, and again when one succeeds.
// It returns an error that has no words, which is the bot's own.
func (s *schedule) noteFailure(t *turn.Turn, err error) error {
	w := &s.Watch
	if err == nil {
		if w.Reported {
			t.Reply.Flush()
			t.Reply.Foreign = true
			t.Say(phrase.WatchRecovered(s.excerpt()))
		}
		w.Failures, w.Reported = 0, false
		return nil
	}
	cause := turn.Describe(err)
	if cause.IsZero() {
		return err
	}
	w.Failures++
	mayWait := mayPass(err) && s.mayKeepQuiet(t, w.Failures)
	if !w.Reported && !mayWait {
		t.Log().Info("a watch fails", "error", err)
		w.Reported, t.Reply.Foreign = true, true
		t.Say(s.heading())
		t.Say(cause)
		t.Say(phrase.WatchKeepsTrying)
	}
	return nil
}

// mayPass reports whether a failure could end by itself.
func mayPass(err error) bool {
	return errors.Is(err, errReadFailed) || errors.As(err, new(*mcpclient.Error)) || errors.As(err, new(*llm.Error))
}

// hungServer returns the server that has kept a call waiting until its time was up, or nil.
func hungServer(err error) *config.Server {
	if failure, ok := errors.AsType[*mcpclient.Error](err); ok && failure.Kind == mcpclient.Timeout {
		return turn.ServerOf(err)
	}
	return nil
}

// backOff puts off a watch whose server hung by an hour, and the user's other watches there by one interval.
// A user's messages wait for a running look, so twenty that hang in turn would leave no time for them.
func backOff(t *turn.Turn, s schedule, all []schedule, server string) {
	for _, other := range all {
		wait := watchInterval
		if other.row.Ref == s.row.Ref {
			other, wait = s, maxQuietTime
		}
		if other.row.Kind == s.row.Kind && !other.paused() && other.mayNeed(server) {
			put(t, other.dueAfter(t.Now().Add(wait)))
		}
	}
}
