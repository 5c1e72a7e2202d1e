package tools

import (
	"context"
	"errors"
	"slices"
	"time"

	"valet/conversation/action"
	"valet/conversation/interpret"
	"valet/conversation/phrase"
	"valet/conversation/turn"
	"valet/storage"
)

// Writes asks about a turn's writes, sends them, and says what became of them.
type Writes struct {
	Turn      *turn.Turn
	Attendant *Attendant
	Writer    action.Writer
	Listeners []turn.Listener
}

// send runs approved writes in order, stopping at the first that does not go through.
func (s Writes) send(ctx context.Context, writes []turn.Write, approval action.Approval) (turn.Step, error) {
	var step turn.Step = turn.Done{}
	for i, w := range writes {
		event := &turn.WriteEvent{Write: w, Approval: approval}
		c, report, err := s.sendFirst(ctx, writes[i:], approval)
		if err != nil {
			if err := s.tell(ctx, event); err != nil {
				return nil, err
			}
			return s.notSent(ctx, writes[i:], approval, err)
		}
		if event.Report = &report; w.Tool == c.Server.Context.Switch {
			s.Turn.Results.LeaveWorkspace()
		}
		if w.Origin == action.Typed && report.Outcome() == interpret.NeedsResolution {
			if err := s.tell(ctx, event); err != nil {
				return nil, err
			}
			return askAmbiguity(ctx, s.Turn, c, w.Call, report.Result, s.verdict(ctx, c.Server, w.Tool, report))
		}
		if step, err = s.receipt(ctx, c, event); err != nil {
			return nil, err
		}
		if report.Unclear() || report.Outcome() == interpret.Failed || report.Outcome() == interpret.NeedsResolution {
			if err := s.skip(ctx, writes[i+1:], approval); err != nil {
				return nil, err
			}
			break
		}
	}
	if writes[0].Origin == action.Model && !turn.Cancelled(ctx) {
		return turn.Continue{}, nil
	}
	return step, nil
}

// sendFirst sends the first of writes, after committing that it is about to. An error means that nothing was written.
func (s Writes) sendFirst(
	ctx context.Context, writes []turn.Write, approval action.Approval,
) (c *action.Connection, report action.Report, err error) {
	t, w := s.Turn, writes[0]
	if c, err = t.Servers.OpenFor(ctx, w.Origin, w.Call); err != nil {
		return nil, report, err
	}
	p, err := t.Store.Profile(ctx)
	if err != nil {
		return nil, report, err
	}
	left := false
	report, err = s.Writer.Write(ctx, c, w.Proposal, approval, func() error {
		if left { // In a session that the server had lost, so it did not run.
			return nil
		}
		left = true
		markUnsettled(p, w.Call, t.Now())
		return s.Attendant.Machine.Leave(writes, approval)
	})
	if left {
		s.Attendant.Machine.Return()
	}
	if left && (err != nil || !report.Unclear()) {
		settle(p, w.Call, err == nil && report.MayHaveChanged())
	}
	return c, report, err
}

// notSent asks again where the user can decide about what stopped the first of writes.
func (s Writes) notSent(
	ctx context.Context, writes []turn.Write, approval action.Approval, err error,
) (turn.Step, error) {
	t, first := s.Turn, writes[0]
	if changed, ok := errors.AsType[*action.ChangedError](err); ok {
		if approval == action.ByUser { // Under a standing yes, nothing had been asked.
			t.Say(phrase.AccountChanged(phrase.Nouns(changed.Topics)))
		}
		writes[0].Drifted = changed.Drifted
		return s.askAgain(ctx, writes)
	}
	if unproven, ok := errors.AsType[*action.SwitchError](err); ok && unproven.Words != "" {
		t.Say(phrase.SwitchAnswered(turn.ServerOf(err).Title, unproven.To.Name), turn.Opening(unproven.Answer))
		for i := range writes {
			if writes[i].Server == first.Server {
				writes[i].Accepted = unproven.Words
			}
		}
		return s.askAgain(ctx, writes)
	}
	t.Say(phrase.WriteNotDone(t.Servers.Label(first.Server, first.Tool)))
	s.saySkipped(writes[1:])
	return nil, err
}

// skip gives up writes that were approved on the strength of one that did not go through.
func (s Writes) skip(ctx context.Context, writes []turn.Write, approval action.Approval) error {
	s.saySkipped(writes)
	for _, w := range writes {
		if err := s.tell(ctx, &turn.WriteEvent{Write: w, Approval: approval, Skipped: true}); err != nil {
			return err
		}
	}
	return nil
}

func (s Writes) saySkipped(writes []turn.Write) {
	for _, w := range writes {
		s.Turn.Say(phrase.WriteSkipped(s.Turn.Servers.Label(w.Server, w.Tool)))
	}
}

func (s Writes) tell(ctx context.Context, event *turn.WriteEvent) error {
	for _, listen := range s.Listeners {
		if err := listen(ctx, s.Turn, event); err != nil {
			return err
		}
	}
	return nil
}

// Recover speaks for a turn that died after its write had left.
func (s Writes) Recover(ctx context.Context, left turn.Calling) (turn.Step, error) {
	w := left.Writes[0]
	s.Attendant.Audit(storage.AuditEntry{
		Server: w.Server, Tool: w.Tool, Origin: string(w.Origin), Approval: string(left.Approval),
		Kind: storage.AuditCall, Account: w.Account.Label(), Outcome: action.OutcomeUnknown, Detail: "the bot stopped",
	})
	defer s.saySkipped(left.Writes[1:])
	event := &turn.WriteEvent{Write: w, Approval: left.Approval, Report: &action.Report{}}
	c, err := s.Turn.Servers.Open(ctx, w.Server)
	if err != nil { // The unknown outcome is the news. The next request will meet this error.
		title := s.Turn.Servers.Label(w.Server, w.Tool)
		event.Verdict = func() phrase.Text { return phrase.WriteUnknown(title, phrase.WasInterrupted) }
		s.Turn.Say(event.Verdict(), phrase.CheckElsewhere)
		return turn.Done{}, s.tell(ctx, event)
	}
	event.Report.Check = c.ReadBack(ctx, w.Call, nil)
	return s.receipt(ctx, c, event)
}

const (
	maxUnsettled  = 10
	unsettledLife = 7 * 24 * time.Hour
)

// markUnsettled is committed before a write leaves, so that it also covers a crash.
func markUnsettled(p *turn.Profile, call action.Call, now time.Time) {
	p.Unsettled = slices.DeleteFunc(p.Unsettled, func(u turn.Unsettled) bool { return now.Sub(u.At) > unsettledLife })
	p.Unsettled = append(p.Unsettled[max(0, len(p.Unsettled)+1-maxUnsettled):], turn.Unsettled{Call: call, At: now})
}

// settle takes back the latest mark. After a write that went through, earlier tries need no warning either.
func settle(p *turn.Profile, call action.Call, wentThrough bool) {
	p.Unsettled = slices.DeleteFunc(p.Unsettled[:len(p.Unsettled)-1], func(u turn.Unsettled) bool {
		return wentThrough && u.SameAs(call).Likely
	})
}

// lookForEarlier marks a write that repeats one whose outcome is unknown, and looks for that one's record.
func (s Writes) lookForEarlier(ctx context.Context, p *turn.Profile, w *turn.Write) error {
	i := slices.IndexFunc(p.Unsettled, func(u turn.Unsettled) bool {
		return u.SameAs(w.Call).Likely && s.Turn.Now().Sub(u.At) <= unsettledLife
	})
	if i < 0 || w.Idempotent {
		return nil
	}
	c, err := s.Turn.Servers.Open(ctx, w.Server)
	if err != nil {
		return err
	}
	check := c.ReadBack(ctx, w.Call, nil)
	w.Repeats = &turn.Repeat{At: p.Unsettled[i].At, Missing: check != nil && !check.Failed && !check.Found()}
	if check.Found() {
		w.Repeats.Found = check.Holds.Likely
		showCheck(ctx, s.Turn, w.Call, check)
	}
	return nil
}

func repeatWarning(p *turn.Profile, earlier *turn.Repeat) phrase.Text {
	if earlier == nil {
		return phrase.Text{}
	}
	warning := phrase.SentBefore(earlier.At.In(p.Location()))
	if earlier.Found {
		return warning.Then(phrase.ThereAlready)
	} else if earlier.Missing {
		return warning.Then(phrase.NotThereYet)
	}
	return warning.Then(phrase.CannotLook)
}
