package conversation

import (
	"context"
	"slices"

	"valet/conversation/action"
	"valet/conversation/interpret"
	"valet/conversation/phrase"
	"valet/conversation/tools"
	"valet/conversation/turn"
)

// aside is what comes back when the work ends, last first: a draft while the user looks something up, and an open
// record while a tool acts on it.
type aside []pending

// maxAside bounds the stack. Looking up a name may need a form that itself takes a name.
const maxAside = 4

func (a *aside) push(p pending) { *a = append((*a)[max(0, len(*a)+1-maxAside):], p) }

func (a *aside) pop() pending {
	last := len(*a) - 1
	top := (*a)[last]
	*a = (*a)[:last]
	return top
}

// hasDraft reports whether a draft is next to come back.
func (a *aside) hasDraft() bool { return len(*a) > 0 && (*a)[len(*a)-1].isDraft() }

// isDraft reports whether a question holds what the user has typed: it is a form, or the approval of their own write.
// A tool that seems only to read is itself a look-up, which the next one replaces.
func (p pending) isDraft() bool {
	if a, ok := p.Is.Pending.(turn.Approval); ok {
		return a.Writes[0].Origin == action.Typed && !interpret.FindsRecords(a.Writes[0].Tool).Likely
	}
	return p.isForm()
}

// withdrawn says that a question is closed.
func (p pending) withdrawn() phrase.Text {
	if _, ok := p.Is.Pending.(turn.Approval); ok {
		return phrase.WithdrawnWrite
	}
	return phrase.Withdrawn
}

// withdraw ends all that the last request left open, and says so if that was a question.
func withdraw(m *machine) {
	if m.pending.isQuestion() {
		m.turn.Say(m.pending.withdrawn())
	} else {
		m.dropAside()
	}
	dropAll(m)
}

func dropAll(m *machine) { m.aside, m.turn.Results.More = nil, nil }

// cancelLookUp keeps a form that the bot itself has set aside to look up a name, as a no would. All else ends.
func cancelLookUp(m *machine) {
	if m.pending.isQuestion() && m.aside.hasDraft() {
		top := &m.aside[len(m.aside)-1].Is
		if f, _ := top.Pending.(turn.Form); f.Sought != "" {
			f.Sought = ""
			top.Pending, m.turn.Results.More = f, nil
			return
		}
	}
	dropAll(m)
}

// setAside keeps a draft. Any other question is withdrawn.
func setAside(m *machine) {
	if draft := m.pending; draft.isDraft() {
		draft.Overtaken = true // No yes counts until it has been shown again.
		m.aside.push(draft)
	} else if m.pending.isQuestion() {
		drafts := m.aside
		if withdraw(m); drafts.hasDraft() { // The question was that of a look-up.
			m.aside = drafts
		}
	}
	m.turn.Results.More = nil
}

// setRecordAside keeps the record whose tool was picked.
func setRecordAside(m *machine) {
	if m.pending.menu().Record != nil {
		m.aside.push(m.pending)
	}
	m.turn.Results.More = nil
}

// dropOldApproval withdraws one that the user has walked away from, with what lies beneath it. If it came back, an
// "ok" to their new request would send it.
func (m *machine) dropOldApproval() {
	isOld := func(p pending) bool {
		return p.state() == awaitingApproval && m.turn.Now().Sub(p.AskedAt) > approvalLife
	}
	if i := slices.IndexFunc(m.aside, isOld); i >= 0 {
		m.aside = m.aside[i+1:]
		m.turn.Say(phrase.WithdrawnWrite)
	}
}

// dropAside withdraws what was set aside, and says so before what follows from that.
func (m *machine) dropAside() {
	if m.aside.hasDraft() {
		said := m.turn.Reply.Take()
		m.turn.Say(m.aside.pop().withdrawn())
		m.turn.Say(said)
	}
	m.aside = nil
}

// supersede withdraws the drafts that were set aside once a call turns out to be no look-up: it may write, or it is
// one of them typed afresh.
func (m *machine) supersede(step turn.Step) {
	call := turn.FormOf(step)
	if call == nil || !m.aside.hasDraft() {
		return
	}
	same := func(p pending) bool {
		f, ok := p.Is.Pending.(turn.Form)
		return ok && f.Server == call.Server && f.Name == call.Name
	}
	if call.Purpose == turn.ForCall && !call.Form.Reads || slices.ContainsFunc(m.aside, same) {
		m.dropAside()
	}
}

// resume takes up what was set aside last.
func (m *machine) resume(ctx context.Context) (turn.Step, error) {
	m.closed = m.aside.pop()
	f, isForm := m.closed.Is.Pending.(turn.Form)
	switch {
	case !m.closed.isDraft():
		return tools.BackToRecord(m.turn, m.closed.menu())
	case m.meant != nil: // Asking again would bury "Did you mean …?".
		return turn.Again{}, nil
	case !isForm:
		return m.router.writes.Resume(ctx, m.closed.Is.Pending.(turn.Approval))
	}
	return tools.Resume(ctx, m.turn, f)
}

// offer opens a list, which takes the place of a record that was set aside.
func (m *machine) offer(menu turn.Menu) {
	if !m.aside.hasDraft() {
		m.aside = nil
	}
	if menu.Picks != nil {
		sayHowToAnswer(m.turn)
	}
	m.move(offer, waitFor(menu))
}

// leaveList goes back to a draft from a list that was shown in its middle, when the user answers or cancels it.
func (m *machine) leaveList() {
	if m.state != choosing || !m.aside.hasDraft() {
		return
	}
	text := m.turn.Message.Text
	_, _, isCommand := phrase.SplitCommand(text)
	name, _ := expand(m.turn.Settings, text)
	if !turn.IsShared(m.turn.Message.Kind) && (isCommand && name != "cancel" || m.pending.takes(text, m.turn.Language)) {
		return
	}
	if _, isNumber := phrase.ReadNumber(text); isNumber && !m.aside[len(m.aside)-1].isForm() {
		return // An approval would take it for a workspace's.
	}
	switch draft := m.aside.pop(); {
	case draft.expired(m.turn.Now()):
		m.aside = nil
	case draft.isForm():
		m.move(formGoesOn, draft)
	default:
		m.move(writeGoesOn, draft)
	}
}
