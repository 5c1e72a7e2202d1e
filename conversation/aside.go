package conversation

import (
	"context"
	"slices"

	"valet/conversation/phrase"
	"valet/conversation/tools"
	"valet/conversation/turn"
)

// A form waits while the user looks something up, and an open record while a tool acts on it. Both are set aside, on
// a stack, and the one on top comes back when the work ends.

// maxAside bounds the stack. Looking up a name may need a form that itself takes a name.
const maxAside = 4

func isForm(p pending) bool {
	_, ok := p.Is.Pending.(turn.Form)
	return ok
}

// setAside keeps a form, or the record whose tool was picked. Any other question is withdrawn.
func (m *machine) setAside(on event) {
	switch {
	case isForm(m.pending) || on == pick && m.pending.menu().Record != nil:
		m.push(m.pending)
	case slices.Contains(asking, m.state):
		forms := m.aside // An approval may be that of a look-up.
		if !m.formAside() {
			forms = nil
		}
		m.withdraw()
		m.aside = forms
	}
	m.turn.Results.More = nil
}

func (m *machine) push(p pending) {
	m.aside = append(m.aside[max(0, len(m.aside)+1-maxAside):], p)
}

func (m *machine) pop() (top pending) {
	if last := len(m.aside) - 1; last >= 0 {
		top, m.aside = m.aside[last], m.aside[:last]
	}
	return top
}

// formAside reports whether a form is next to come back.
func (m *machine) formAside() bool { return len(m.aside) > 0 && isForm(m.aside[len(m.aside)-1]) }

// withdraw ends all that the last request left open.
func (m *machine) withdraw() {
	switch m.pending.Is.Pending.(type) {
	case turn.Approval:
		m.turn.Say(phrase.WithdrawnWrite)
	case turn.Question:
		m.turn.Say(phrase.Withdrawn)
	default:
		m.dropAside()
	}
	m.aside, m.turn.Results.More = nil, nil
}

// dropAside withdraws what was set aside, and says so before what follows from that.
func (m *machine) dropAside() {
	if m.formAside() {
		said := m.turn.Reply.Take()
		m.turn.Say(phrase.Withdrawn)
		m.turn.Say(said)
	}
	m.aside = nil
}

// supersede withdraws the forms that were set aside once a call turns out to be no look-up: it may write, or it is
// one of them typed afresh.
func (m *machine) supersede(step turn.Step) {
	call := turn.FormOf(step)
	if call == nil || !m.formAside() {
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
	m.closed = m.pop()
	f, isForm := m.closed.Is.Pending.(turn.Form)
	switch {
	case !isForm:
		return tools.BackToRecord(m.turn, m.closed.menu())
	case m.meant != nil: // Asking again would bury "Did you mean …?".
		return turn.Again{}, nil
	}
	return tools.Resume(ctx, m.turn, f)
}

// offer opens a list, which takes the place of a record that was set aside.
func (m *machine) offer(menu turn.Menu) {
	if !m.formAside() {
		m.aside = nil
	}
	if menu.Picks != nil {
		m.sayHowToAnswer()
	}
	m.move(offer, waitFor(menu))
}

// leaveList goes back to a form from a list that was shown in its middle, when the user answers the form instead.
func (m *machine) leaveList() {
	message := m.turn.Message
	_, _, isCommand := phrase.SplitCommand(message.Text)
	isForList := !turn.IsShared(message.Kind) && (isCommand || m.pending.takes(message.Text))
	if m.state != choosing || !m.formAside() || isForList {
		return
	}
	if f := m.pop(); f.expired(m.turn.Now()) {
		m.aside = nil
	} else {
		m.move(formGoesOn, f)
	}
}
