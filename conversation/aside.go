package conversation

import (
	"context"
	"slices"

	"valet/conversation/phrase"
	"valet/conversation/tools"
	"valet/conversation/turn"
)

// aside is what comes back when the work ends, last first: a form while the user looks something up, and an open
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

// hasForm reports whether a form is next to come back.
func (a *aside) hasForm() bool { return len(*a) > 0 && (*a)[len(*a)-1].isForm() }

// withdraw ends all that the last request left open, and says so if that was a question.
func withdraw(m *machine) {
	switch m.pending.Is.Pending.(type) {
	case turn.Approval:
		m.turn.Say(phrase.WithdrawnWrite)
	case turn.Question:
		m.turn.Say(phrase.Withdrawn)
	default:
		m.dropAside()
	}
	dropAll(m)
}

func dropAll(m *machine) { m.aside, m.turn.Results.More = nil, nil }

// setAside keeps a form. Any other question is withdrawn.
func setAside(m *machine) {
	if m.pending.isForm() {
		m.aside.push(m.pending)
	} else if m.pending.isQuestion() {
		forms := m.aside
		if withdraw(m); forms.hasForm() { // The question was that of a look-up.
			m.aside = forms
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

// dropAside withdraws what was set aside, and says so before what follows from that.
func (m *machine) dropAside() {
	if m.aside.hasForm() {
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
	if call == nil || !m.aside.hasForm() {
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
	case !isForm:
		return tools.BackToRecord(m.turn, m.closed.menu())
	case m.meant != nil: // Asking again would bury "Did you mean …?".
		return turn.Again{}, nil
	}
	return tools.Resume(ctx, m.turn, f)
}

// offer opens a list, which takes the place of a record that was set aside.
func (m *machine) offer(menu turn.Menu) {
	if !m.aside.hasForm() {
		m.aside = nil
	}
	if menu.Picks != nil {
		sayHowToAnswer(m.turn)
	}
	m.move(offer, waitFor(menu))
}

// leaveList goes back to a form from a list that was shown in its middle, when the user answers or cancels it.
func (m *machine) leaveList() {
	if m.state != choosing || !m.aside.hasForm() {
		return
	}
	text := m.turn.Message.Text
	_, _, isCommand := phrase.SplitCommand(text)
	name, _ := expand(m.turn.Settings, text)
	if !turn.IsShared(m.turn.Message.Kind) && (isCommand && name != "cancel" || m.pending.takes(text, m.turn.Language)) {
		return
	}
	if f := m.aside.pop(); f.expired(m.turn.Now()) {
		m.aside = nil
	} else {
		m.move(formGoesOn, f)
	}
}
