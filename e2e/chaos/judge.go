package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

func (e *evidence) judge() *report {
	r := &report{}
	r.count("users", len(e.Chats))
	acts := map[act]int{}
	for _, d := range e.Disruptions {
		acts[d.Act]++
	}
	for _, a := range []act{kill, pause, restart} {
		if acts[a] > 0 {
			r.count("× "+string(a), acts[a])
		}
	}
	r.need("server faults (5xx, hang-ups, delays, lost sessions, timeouts inside)", e.Faults)
	e.judgeMessages(r)
	e.judgeReads(r)
	e.judgeWrites(r)
	e.judgeSignIns(r)
	if e.replicated() {
		e.judgeSchedules(r)
		judgeOutages(r, e.Outages)
	}
	r.need("secrets searched for", len(e.Ledger.Secrets))
	r.forbid("secrets in the clear", e.visible.holding(e.Ledger.Secrets))
	r.forbid("requests that no correct client sends", e.Ledger.Complaints)
	return r
}

func (e *evidence) judgeMessages(r *report) {
	var lost, repeated []string
	var sent, redelivered, setAside int
	var longest time.Duration
	for _, c := range e.Chats {
		sent, redelivered = sent+2*len(c.Exchanges), redelivered+c.Redelivered
		for i, x := range c.Exchanges {
			longest = max(longest, x.Took)
			if len(x.Answers) == 0 || !x.Closed {
				lost = append(lost, fmt.Sprintf("%s: exchange %d", c.User, i))
			}
		}
		markers := map[string]bool{}
		for _, h := range c.Heard {
			if markers[h.Text] {
				repeated = append(repeated, c.User+": "+h.Text)
			}
			markers[h.Text] = says(h.Text, wordsMarker)
			if says(h.Text, wordsSetAside) {
				setAside++
			}
		}
	}
	r.need("messages acknowledged (half are markers)", sent)
	r.need("deliveries repeated under the same id", redelivered)
	r.count("messages set aside, and reported, after repeated kills", setAside)
	r.time("longest wait for an answer", longest)
	r.forbid("lost messages", lost)
	r.forbid("messages answered twice", repeated)
}

func (e *evidence) judgeReads(r *report) {
	var astray, overlaps []string
	answered := 0
	for _, c := range e.Chats {
		for _, x := range c.Exchanges {
			tag, isRead := strings.CutPrefix(x.Text, readCommand)
			switch {
			case isRead && x.said(echoed(c.User, tag)):
				answered++
			case isRead && x.said(echoPrefix):
				astray = append(astray, fmt.Sprintf("%s: %s got %q", c.User, tag, x.Answers))
			}
		}
	}
	latest := map[string]echo{}
	for _, run := range slices.SortedFunc(slices.Values(e.Echoes), func(a, b echo) int { return a.Began.Compare(b.Began) }) {
		before := latest[run.Person]
		if run.Began.Before(before.Ended) && !before.Abandoned && e.silenced(before.Began, run.Began) == nil {
			overlaps = append(overlaps, fmt.Sprintf("%s: %s during %s", run.Person, run.Tag, before.Tag))
		}
		latest[run.Person] = run
	}
	r.need("reads answered with their result", answered)
	r.forbid("reads answered with another's result", astray)
	r.forbid("turns of one user that overlapped", overlaps)
}

// silenced returns the first kill or pause that touches a stretch of time, or nil.
func (e *evidence) silenced(from, to time.Time) *disruption {
	for i, d := range e.Disruptions {
		if d.Act != restart && !d.From.After(to) && !d.To.Before(from) {
			return &e.Disruptions[i]
		}
	}
	return nil
}

func (e *evidence) judgeWrites(r *report) {
	type note struct{ person, text string }
	approved, ran := map[note]bool{}, map[note]int{}
	for _, c := range e.Chats {
		for _, w := range c.Writes {
			approved[note{c.User, w.Note}] = w.Approved
		}
	}
	var doubled, unapproved, misreported, forgotten []string
	for _, call := range e.Ledger.Calls {
		var arguments struct{ Note string }
		if call.Tool != writeTool || json.Unmarshal(call.Arguments, &arguments) != nil {
			continue
		}
		n := note{call.Person, arguments.Note}
		if ran[n]++; ran[n] > 1 {
			doubled = append(doubled, n.text)
		}
		if !approved[n] {
			unapproved = append(unapproved, n.text+" as "+n.person)
		}
	}

	var done, unknown, unknownRan, refused, declined int
	for _, c := range e.Chats {
		wiped := slices.ContainsFunc(c.Heard, func(h heard) bool { return says(h.Text, wordsSetAside) })
		for _, w := range c.Writes {
			runs := ran[note{c.User, w.Note}]
			saidDone := w.Outcome.said(wordsDone)
			switch {
			case saidDone:
				done++
			case w.Outcome.said(wordsUnknown):
				unknown, unknownRan = unknown+1, unknownRan+runs
				continue
			case w.Approved:
				refused++
			default:
				declined++
			}
			if saidDone != (runs > 0) {
				misreported = append(misreported, fmt.Sprintf("%s ran %d times, and the answer was %q", w.Note, runs, w.Outcome.Answers))
			}
			if w.Outcome.said(wordsNoneOpen) && !wiped {
				forgotten = append(forgotten, w.Note)
			}
		}
	}
	r.need("writes reported as sent", done)
	r.count("writes reported as unknown", unknown)
	r.count("  of which the server had run", unknownRan)
	r.count("writes approved, and reported as not made", refused)
	r.need("writes without approval: declined, ignored or never asked", declined)
	r.forbid("doubled writes", doubled)
	r.forbid("writes without a yes", unapproved)
	r.forbid("outcomes misreported", misreported)
	r.forbid("open questions forgotten", forgotten)
}

func (e *evidence) judgeSchedules(r *report) {
	var wrong []string
	total := 0
	for _, c := range e.Chats {
		runs := 0
		for _, h := range c.Heard {
			if isScheduledRun(h.Text) {
				runs++
			}
		}
		total += runs
		mayHavePaused := len(e.lossesOf(c.User)) > 0
		if due := e.Due[c.User]; runs > due || runs < due && !mayHavePaused {
			wrong = append(wrong, fmt.Sprintf("%s: due %d times, ran %d times", c.User, due, runs))
		}
	}
	r.need("scheduled runs", total)
	r.forbid("schedules run twice or skipped", wrong)
}
