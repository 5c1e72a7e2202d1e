package conversation

import (
	"context"
	"fmt"
	"slices"

	"valet/conversation/turn"
)

// state is where one user's conversation stands.
//
// A pending sign-in is no state here. It is an attempt in oauthflow, which also holds the intent that waits for it,
// so that other talk never loses it and its response counts in every state.
type state string

const (
	idle             state = "Idle"
	choosing         state = "Choosing"         // A numbered list is open.
	awaitingInput    state = "AwaitingInput"    // A question that any text answers.
	awaitingApproval state = "AwaitingApproval" // A question whose yes cannot be taken back.
	working          state = "Working"          // Within a turn. Never stored: after a crash the item runs again.
	calling          state = "Calling"          // A write has left.

	unchanged state = ""
)

// state returns the state in which p is pending.
func (p pending) state() state {
	switch p.Is.Pending.(type) {
	case nil:
		return idle
	case turn.Menu:
		return choosing
	case turn.Calling:
		return calling
	case turn.Approval, turn.Disclosure, turn.Forget, turn.Plan:
		return awaitingApproval
	}
	return awaitingInput
}

// event is what moves a conversation on: an inbox item, a handler's step, or a moment in a running call.
type event string

const (
	command        event = "a command"
	lookUp         event = "a command that may only read"
	glance         event = "/help, /status, /more, /raw or /save"
	cancel         event = "/cancel"
	pick           event = "a pick from the list"
	answer         event = "an answer"
	modelRequest   event = "a request to the model"
	otherText      event = "other text"
	signInResponse event = "a sign-in response"
	news           event = "a notice"
	scheduleDue    event = "a due schedule"
	modelGoesOn    event = "the model's step after a write"
	formGoesOn     event = "an answer to the form beneath"
	writeGoesOn    event = "an answer to the approval beneath"
	timeout        event = "30 minutes, or a day for a write"
	crash          event = "a crash, so the outcome is unknown"

	intent      event = "a resumed request"
	needsSignIn event = "a sign-in link"
	offer       event = "a list"
	askInput    event = "a question"
	askApproval event = "a request for a yes"
	done        event = "the last reply"

	writeLeaves event = "an approved write"
	writeEnds   event = "its outcome"
	elicitation event = "a server's question"
)

type transition struct {
	from []state
	on   event
	to   state
	// first deals with what the last request left open. See aside.go.
	first func(*machine)
	// run handles an inbox item, and returns the first step.
	run func(*router, context.Context) (turn.Step, error)
}

var (
	waiting = []state{idle, choosing, awaitingInput, awaitingApproval}
	asking  = []state{awaitingInput, awaitingApproval}
)

// transitions is the whole machine. A test holds the diagram in docs/architecture.md to it.
var transitions = []transition{
	// Inbox items.
	{from: waiting, on: command, to: working, first: withdraw, run: (*router).onCommand},
	{from: waiting, on: modelRequest, to: working, first: withdraw, run: (*router).onModelRequest},
	{from: waiting, on: lookUp, to: working, first: setAside, run: (*router).onCommand},
	{from: []state{choosing}, on: pick, to: working, first: setRecordAside, run: (*router).onPick},
	{from: asking, on: answer, to: working, run: (*router).onAnswer},
	{from: waiting, on: cancel, to: working, first: cancelLookUp, run: (*router).onCancel},
	{from: waiting, on: modelGoesOn, to: working, run: (*router).onModelGoesOn},
	{from: []state{calling}, on: crash, to: working, run: (*router).onCrash},
	{from: waiting, on: glance, to: unchanged, run: (*router).onCommand},
	{from: waiting, on: otherText, to: unchanged, run: (*router).onOtherText},
	{from: waiting, on: signInResponse, to: unchanged, run: (*router).onSignInResponse},
	{from: waiting, on: news, to: unchanged, run: (*router).onNews},
	{from: waiting, on: scheduleDue, to: unchanged, run: (*router).onScheduleDue},
	{from: []state{choosing}, on: formGoesOn, to: awaitingInput},
	{from: []state{choosing}, on: writeGoesOn, to: awaitingApproval},
	{from: asking, on: timeout, to: idle},

	// Steps.
	{from: waiting, on: intent, to: working, first: withdraw},
	{from: []state{working}, on: intent, to: unchanged},
	{from: append([]state{working}, waiting...), on: needsSignIn, to: unchanged},
	{from: []state{working, idle, choosing}, on: offer, to: choosing},
	{from: []state{working}, on: askInput, to: awaitingInput},
	{from: []state{working}, on: askApproval, to: awaitingApproval},
	{from: []state{working}, on: done, to: idle},
	{from: waiting, on: done, to: unchanged},

	// A running call.
	{from: []state{working}, on: writeLeaves, to: calling},
	{from: []state{calling}, on: writeEnds, to: working},
	{from: append([]state{working, calling}, waiting...), on: elicitation, to: unchanged},
}

// move is the only function that changes the state. next is what is pending afterwards, if the event brings that.
func (m *machine) move(on event, next pending) transition {
	applies := func(t transition) bool { return t.on == on && slices.Contains(t.from, m.state) }
	i := slices.IndexFunc(transitions, applies)
	if i < 0 {
		panic(fmt.Sprintf("no transition from %s on %s", m.state, on)) // The dispatcher sets the item aside.
	}
	t := transitions[i]
	if t.first != nil {
		t.first(m)
	}
	if t.to != unchanged {
		if t.to == working && on != writeEnds {
			m.closed = m.pending
			m.dropOldApproval()
		}
		m.state, m.pending = t.to, next
	}
	return t
}

// handle takes the conversation through an inbox item's event, and the steps that follow from it.
// It returns the errors that are the bot's own, such as the database's: those fail the turn, and it runs again.
func (m *machine) handle(ctx context.Context, on event) error {
	m.router.pending = m.pending
	step, err := m.move(on, pending{}).run(m.router, ctx)
	if m.turn.Reply.Foreign {
		m.meant = nil // An "ok" may now be for a reminder.
	}
	return m.apply(ctx, step, err)
}

func (m *machine) apply(ctx context.Context, step turn.Step, err error) error {
	for {
		if signIn, needed := turn.SignInFor(err); needed && !turn.Cancelled(ctx) {
			signIn.Then = m.router.intent
			step, err = signIn, nil
		} else if err != nil {
			if err = m.explain(ctx, err); err != nil {
				return err
			}
			step = turn.Done{}
		}

		m.supersede(step)
		switch s := step.(type) {
		case turn.Do:
			m.move(intent, pending{})
			step, err = m.router.do(ctx, s.Intent)
		case turn.Propose:
			step, err = m.router.writes.Propose(ctx, s)
		case turn.SignIn:
			m.move(needsSignIn, pending{})
			m.dropAside()
			step, err = m.router.sendLink(ctx, s)
		case turn.Again:
			m.open(m.closed)
			step, err = turn.Done{}, s.Reason
		case turn.Ask:
			m.open(m.send(s))
			return nil
		case turn.Offer:
			m.offer(s.Menu)
			return nil
		case turn.SetAside:
			m.closed.Is.Pending, m.closed.AskedAt = s.Form, m.turn.Now()
			m.aside.push(m.closed)
			step = s.Then
		case turn.Continue:
			m.item.Become(assistantItem, nil)
			step = turn.Done{}
		case turn.Done:
			if m.state != working || len(m.aside) == 0 {
				m.move(done, pending{})
				return nil
			}
			step, err = m.resume(ctx)
		default:
			return fmt.Errorf("a handler returned the step %T", step)
		}
	}
}

// open makes a question the one that the next message may answer.
func (m *machine) open(q pending) {
	m.turn.Reply.Asks = true
	if q.state() == awaitingApproval {
		m.move(askApproval, q)
	} else {
		m.move(askInput, q)
	}
}
