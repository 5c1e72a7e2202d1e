package conversation

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"

	"valet/channel"
	"valet/conversation/action"
	"valet/conversation/chat"
	"valet/conversation/dispatch"
	"valet/conversation/feedback"
	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/conversation/tools"
	"valet/conversation/turn"
	"valet/internal/locale"
	"valet/storage"
)

const (
	stateVersion = 2

	// approvalLife is how long a yes is taken without showing the question again.
	approvalLife = 10 * time.Minute
	// questionLife is how long a question stays open, unless it is about a write.
	questionLife = 30 * time.Minute
)

// storedState is a conversation's state between turns.
type storedState struct {
	Version int              `json:"version"`
	Pending pending          `json:"pending,omitzero"`
	Aside   aside            `json:"aside,omitempty"`
	More    *turn.Page       `json:"more,omitempty"`
	Results turn.ResultIndex `json:"results,omitzero"`

	// Meant is the last message as "Did you mean …?" would correct it.
	Meant *channel.Message `json:"meant,omitempty"`
	// Eliciting says that a running call has asked a question, and reads the answer itself.
	Eliciting bool `json:"eliciting,omitempty"`
	// Cancelled says that the /cancel in the inbox has stopped the last turn, which has answered it.
	Cancelled bool `json:"cancelled,omitempty"`
}

// pending is what a conversation waits for and, for a question, how it was asked.
type pending struct {
	Is      turn.StoredPending `json:"is"`
	ID      string             `json:"id,omitempty"` // That of the reply that asks it.
	AskedAt time.Time          `json:"asked_at,omitzero"`

	// For an approval: its words, to check a quotation against,
	// and whether foreign text has been shown since, which might have asked for a yes of its own.
	Words     string `json:"words,omitempty"`
	Overtaken bool   `json:"overtaken,omitempty"`
}

func waitFor(what turn.Pending) pending { return pending{Is: turn.StoredPending{Pending: what}} }

func (p pending) IsZero() bool { return p.Is.Pending == nil }

func (p pending) isQuestion() bool { return slices.Contains(asking, p.state()) }

func (p pending) isForm() bool {
	_, ok := p.Is.Pending.(turn.Form)
	return ok
}

// menu returns the open list, or an empty one.
func (p pending) menu() turn.Menu {
	menu, _ := p.Is.Pending.(turn.Menu)
	return menu
}

func (p pending) expired(now time.Time) bool {
	life := questionLife
	if _, aboutWrites := p.Is.Pending.(turn.Approval); aboutWrites {
		life = turn.StateLife
	}
	return !p.AskedAt.IsZero() && now.Sub(p.AskedAt) > life
}

// takes reports whether text, which is no command, is an answer or a pick.
func (p pending) takes(text string, language locale.Language) bool {
	switch is := p.Is.Pending.(type) {
	case turn.Menu:
		return is.Picked(text) != nil
	case turn.Approval:
		if is.WorkspaceNumber(text) > 0 || is.AmendedBy(text) {
			return true
		}
	}
	s := p.state()
	return s == awaitingInput || s == awaitingApproval && phrase.ReadAnswer(text, language) != phrase.Unclear
}

// doubt says why a yes may not be meant for this question, which must then be asked again.
func (p pending) doubt(t *turn.Turn) phrase.Text {
	switch {
	case t.Now().Sub(p.AskedAt) > approvalLife:
		return phrase.QuestionOld(int(approvalLife.Minutes()))
	case p.Overtaken:
		return phrase.QuestionOverrun
	case !strings.Contains(p.Words, lettersOf(t.Message.Quoted)):
		return phrase.RepliedElsewhere
	}
	return phrase.Text{}
}

// lettersOf reduces text to what survives any network's formatting.
func lettersOf(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, text)
}

// machine takes one user's conversation through one inbox item.
type machine struct {
	item   *dispatch.Turn
	turn   *turn.Turn
	router *router

	state   state
	pending pending
	aside   aside
	closed  pending // What was pending when the work began.
	meant   *channel.Message

	encoded   []byte // The state as last committed.
	eliciting bool
}

func (b *Bot) begin(item *dispatch.Turn, found storedState) *machine {
	m := &machine{
		item: item, encoded: item.State,
		state: found.Pending.state(), pending: found.Pending, aside: found.Aside, meant: found.Meant,
	}
	attendant := &tools.Attendant{Machine: runningCall{m}, OnCall: b.onCall, Began: b.env.Now()}
	t := turn.New(b.env, item, attendant)
	m.turn, attendant.Turn = t, t
	t.Results.More, t.Results.Index, t.Reply.InForm = found.More, found.Results, m.aside.hasDraft

	talk := &chat.Chat{Service: b.chats, Turn: t}
	listeners := []turn.Listener{feedback.OnWrite, talk.OnWrite}
	m.router = &router{
		services: &b.services, item: item, turn: t, chat: talk, interrupted: found.Cancelled,
		writes: tools.Writes{Turn: t, Attendant: attendant, Writer: b.writer, Listeners: listeners},
	}
	return m
}

// current returns the state as the turn has left it so far.
func (m *machine) current() storedState {
	s := storedState{Pending: m.pending, Aside: m.aside, Meant: m.meant, More: m.turn.Results.More}
	s.Results = m.turn.Results.Index
	s.Pending.Overtaken = m.state == awaitingApproval && (m.pending.Overtaken || m.turn.Reply.Foreign)
	return s
}

// save stages the replies, a state, and whatever else the turn has changed.
func (m *machine) save(s storedState) {
	t := m.turn
	t.Reply.Flush()
	s.Version, s.Eliciting = stateVersion, m.eliciting
	var encoded []byte
	if !s.Pending.IsZero() || s.More != nil || !s.Results.IsZero() || s.Meant != nil || s.Eliciting || s.Cancelled {
		encoded = turn.Encode(s)
	}
	if !bytes.Equal(encoded, m.encoded) {
		life := turn.StateLife
		if s.Pending.state() == calling {
			life = 0
		}
		t.Store.Keep(storage.StateDocument, encoded, life)
	}
	m.encoded = encoded
	t.Store.SaveProfile()
	saveJustAsked(t)
}

// send sends what has been said as a question.
func (m *machine) send(ask turn.Ask) pending {
	sayHowToAnswer(m.turn)
	text := m.turn.Reply.Take()
	m.turn.Reply.Foreign, m.meant = false, nil
	q := waitFor(ask.Question)
	q.AskedAt = m.turn.Now()
	q.ID = m.item.Send(channel.Reply{Text: text, Question: true, Choices: phrase.Choices(ask.Choices, m.turn.Language)})
	if q.state() == awaitingApproval {
		q.Words = lettersOf(text.String())
	}
	return q
}

// explain is the one place where an error becomes a reply. It returns one that has no words.
func (m *machine) explain(ctx context.Context, err error) error {
	t, refused := m.turn, errors.As(err, new(phrase.Refusal))
	if !refused && turn.Cancelled(ctx) {
		t.Say(phrase.Cancelled(render.Excerpt(t.Message.Text)))
		return nil
	}
	text := turn.Describe(err)
	if text.IsZero() {
		return err
	}
	if !refused {
		t.Log().Info("a request failed", "error", err)
	}
	t.Reply.Foreign = t.Reply.Foreign || turn.ServerOf(err) != nil // The reply may quote the server.
	t.Say(text)
	m.rememberMeant(err)
	return nil
}

// runningCall implements tools.Machine.
type runningCall struct{ m *machine }

func (c runningCall) Leave(writes []turn.Write, approval action.Approval) error {
	c.m.move(writeLeaves, waitFor(turn.Calling{Item: c.m.item.Ref, Writes: writes, Approval: approval}))
	c.m.save(c.m.current())
	return c.m.item.Checkpoint()
}

func (c runningCall) Return() { c.m.move(writeEnds, pending{}) }

func (c runningCall) Elicit(choices []phrase.Button) string {
	c.m.move(elicitation, pending{})
	c.m.eliciting = true
	return c.m.send(turn.Ask{Choices: choices}).ID
}

func (c runningCall) Elicited() { c.m.eliciting, c.m.turn.Reply.Asks = false, false }

func (c runningCall) Speak() error {
	stored, err := decodeState(c.m.encoded) // Afresh, since an answer changes its form in place.
	if err != nil {
		return err
	}
	c.m.save(stored)
	return c.m.item.Checkpoint()
}
