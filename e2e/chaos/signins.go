package main

import (
	"fmt"
	"slices"
	"time"
)

const (
	// commitWithin is how long after the issuer's answer a rotation may still await its commit, on a busy machine.
	commitWithin = 5 * time.Second
	// inTransit is how long after its sender's death a request may still reach the issuer.
	inTransit = 250 * time.Millisecond
	// askAgainWithin is how long a start, or a live process, may take to ask again for an answer that it lost.
	askAgainWithin = 2 * time.Second
)

const hangUp = "hang-up"

func (e *evidence) judgeSignIns(r *report) {
	r.need("codes exchanged", len(e.Ledger.Exchanges))
	if e.replicated() {
		r.need("sign-ins begun on one replica and completed on another", e.crossings())
	}
	r.need("token rotations", len(e.Ledger.Refreshes))
	r.forbid("codes exchanged twice", e.Ledger.CodesExchangedTwice)

	var unexplained, unclear, avoidable []string
	var longest time.Duration
	causes := map[string]int{}
	for _, c := range e.Chats {
		losses := e.lossesOf(c.User)
		for _, reuse := range losses {
			cause, gap := e.causeOf(reuse)
			if causes[cause]++; cause == "" {
				unexplained = append(unexplained, fmt.Sprintf("%s: a spent token came again at %s", c.User, reuse.Arrived.Format(time.StampMilli)))
			}
			if e.withinGrace(reuse, cause) {
				found := reuse.Arrived.Format(time.StampMilli)
				avoidable = append(avoidable, fmt.Sprintf("%s: to a %s, found at %s", c.User, cause, found))
			}
			longest = max(longest, gap)
			if reuse.Ended.Before(c.LastRead) && !c.askedAfter(reuse.Arrived) {
				unclear = append(unclear, c.User+" was never asked to sign in again")
			}
		}
		signedOut, notices := c.signOuts()
		if signedOut > len(losses) {
			unexplained = append(unexplained, fmt.Sprintf("%s: signed out %d times, with %d grants revoked", c.User, signedOut, len(losses)))
		}
		if notices > max(signedOut, len(losses)) {
			unclear = append(unclear, fmt.Sprintf("%s: %d notices for %d grants revoked", c.User, notices, len(losses)))
		}
		if c.LastRead.IsZero() {
			unclear = append(unclear, c.User+" had no working sign-in at the end")
		}
	}
	for _, cause := range []string{hangUp, string(kill), string(pause)} {
		if cause != string(pause) || e.replicated() {
			r.count("sign-ins lost to a "+cause+" inside a rotation", causes[cause])
		}
	}
	r.time("longest time from such a rotation to its kill or pause", longest)
	if e.Grace > 0 {
		r.need("lost answers that the issuer repeated", e.repeats())
		r.forbid("sign-ins lost although the grace period could have kept them", avoidable)
	}
	r.forbid("sign-ins lost in any other way", unexplained)
	r.forbid("lost sign-ins without one clear way back", unclear)
}

// lossesOf returns the requests that made the issuer revoke a person's grants.
func (e *evidence) lossesOf(person string) (reuses []refresh) {
	for _, r := range e.Refreshes {
		if r.Reused && r.Person == person {
			reuses = append(reuses, r)
		}
	}
	return reuses
}

// answersTo returns the requests that got tokens for a refresh token: its rotation, then any repeats.
func (e *evidence) answersTo(token string) (answers []refresh) {
	for _, r := range e.Refreshes {
		if r.Presented == token && r.Access != "" {
			answers = append(answers, r)
		}
	}
	return answers
}

func (e *evidence) repeats() (n int) {
	for _, r := range e.Refreshes {
		if r.Access != "" {
			n++
		}
	}
	return n - len(e.Ledger.Refreshes)
}

// causeOf names what explains the reuse of a spent token, if anything does, and how long after the last answer it came.
func (e *evidence) causeOf(reuse refresh) (cause string, gap time.Duration) {
	answers := e.answersTo(reuse.Presented)
	if answers == nil {
		return "", 0
	}
	last := answers[len(answers)-1]
	switch d := e.cutOff(last, reuse); {
	case e.woke(last, reuse):
		return string(pause), 0
	case d != nil:
		return string(d.Act), max(d.From.Sub(last.Ended), 0)
	case last.HungUp:
		return hangUp, 0
	}
	return "", 0
}

// woke reports whether a replica that froze just before sending woke up with a token that its successor had spent.
func (e *evidence) woke(rotation, reuse refresh) bool {
	return slices.ContainsFunc(e.Disruptions, func(d disruption) bool {
		frozen := d.Act == pause && d.From.Before(rotation.Arrived) && rotation.Arrived.Before(d.To)
		return frozen && d.To.Sub(reuse.Arrived).Abs() <= waking
	})
}

// cutOff returns the kill or pause that may have kept an answer from being committed, or nil. Of several it
// returns a pause, since that outlasts any grace period, and it is not known which replica had asked.
func (e *evidence) cutOff(answer, reuse refresh) (found *disruption) {
	if e.bearers[answer.Access] { // Tokens are committed before they are used.
		return nil
	}
	from, to := answer.Arrived.Add(-inTransit), answer.Ended.Add(commitWithin)
	for i, d := range e.Disruptions {
		struck := d.To
		if d.Act == pause { // A replica that is frozen already asks for nothing.
			struck = d.From
		}
		inTime := !struck.Before(from) && !d.From.After(to) && !d.From.After(reuse.Arrived)
		if inTime && d.Act != restart && (found == nil || d.Act == pause) {
			found = &e.Disruptions[i]
		}
	}
	return found
}

// withinGrace reports whether a hang-up or a kill left time to ask again within the grace period.
func (e *evidence) withinGrace(reuse refresh, cause string) bool {
	if cause != hangUp && cause != string(kill) {
		return false
	}
	answers := e.answersTo(reuse.Presented)
	last := answers[len(answers)-1]
	able := last.Ended
	if d := e.cutOff(last, reuse); d != nil {
		able = d.Restarted
	}
	return able.Add(askAgainWithin).Before(answers[0].Ended.Add(e.Grace))
}

func (c *chat) askedAfter(moment time.Time) bool {
	return slices.ContainsFunc(c.Heard, func(h heard) bool { return h.At.After(moment) && says(h.Text, wordsLink, wordsEnded) })
}

// signOuts counts how often a user who had signed in was asked to do so again, and the notices among those requests.
func (c *chat) signOuts() (signedOut, notices int) {
	signedIn := false
	for _, h := range c.Heard {
		if isNotice(h.Text) {
			notices++
		}
		signedIn = signedIn || says(h.Text, wordsConnected, wordsSignedIn)
		if signedIn && says(h.Text, wordsLink, wordsEnded) {
			signedOut, signedIn = signedOut+1, false
		}
	}
	return signedOut, notices
}

// crossings counts the responses that one replica took for a link that another was asked for.
func (e *evidence) crossings() (n int) {
	for _, c := range e.Chats {
		for i := 1; i < len(c.Exchanges); i++ {
			if link, paste := c.Exchanges[i-1], c.Exchanges[i]; link.said(wordsLink) && paste.said(wordsConnected) && link.Replica != paste.Replica {
				n++
			}
		}
	}
	return n
}
