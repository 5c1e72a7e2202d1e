package conversation

import (
	"context"
	"fmt"
	"strings"

	"valet/channel"
	"valet/conversation/dispatch"
	"valet/storage"
)

// Turn takes a user's state through one item.
func (h handler) Turn(ctx context.Context, dispatched *dispatch.Turn) error {
	t, err := h.begin(dispatched)
	if err != nil {
		return err
	}
	t.setJustAsked(false)
	if err := t.explain(ctx, t.step(ctx)); err != nil {
		return err
	}
	t.state.Interrupted = interrupted(ctx)
	t.save(t.state)
	return nil
}

func (t *turn) step(ctx context.Context) error {
	// Only a turn that died leaves either of these behind.
	if t.state.Live {
		t.state.Live = false
		t.say("I was restarted while that question was open, so it is withdrawn.")
	}
	if c := t.state.Calling; c != nil {
		if err := t.reportInterrupted(ctx, c); err != nil || c.Item == t.Ref {
			return err
		}
	}

	switch t.Kind {
	case dispatch.MessageItem:
		return t.onMessage(ctx)
	case signInItem, reportItem:
		return on(ctx, t.Body, t.onSignInResponse)
	case noticeItem:
		return on(ctx, t.Body, t.onNotice)
	case scheduleItem:
		return t.runSchedule(ctx, string(t.Body))
	case unlockItem:
		return t.unlock(ctx, string(t.Body))
	case assistantItem:
		return t.continueAssistant(ctx)
	case dispatch.WelcomeItem:
		t.say("Welcome. I'm %s, and I work in your own accounts when you ask me to.", t.settings.Name)
		return t.pointToConnect()
	case dispatch.NewIdentityItem:
		t.say("This number has a new security code, as after a new phone or a new owner. To be safe, I locked its " +
			"connections, history and schedules. Sign in again with /connect: the same account gets its history and schedules back.")
	case dispatch.FailedItem:
		t.say("I couldn't finish that sign-in because of a fault on my side. Send /connect for a new link.")
	case storage.RestoredItem:
		t.say("I was restored from a backup, so what we had open is void. If you had approved a change, its outcome is " +
			"unknown: check before you ask for it again.")
	default:
		return fmt.Errorf("an item of the unknown kind %q", t.Kind)
	}
	return nil
}

// on hands an event to its handler.
func on[Event any](ctx context.Context, body []byte, handle func(context.Context, Event) error) error {
	event, err := decode[Event](body)
	if err != nil {
		return err
	}
	return handle(ctx, event)
}

func (t *turn) onMessage(ctx context.Context) error {
	m, q := t.Message, t.state.Question
	name, _, isCommand := splitCommand(m.Text)
	switch {
	case m.Kind != channel.Typed && m.Kind != channel.Button && m.Kind != channel.Reaction:
		return unusable(m.Kind)
	case isCommand && name == "cancel":
		return t.cancel(ctx, "")
	case t.late():
		return refuse("Your message%s reached me more than an hour late, so I did not act on it. Send it again if you still want it.", excerpt(m.Text))
	case interrupted(ctx):
		return refuse("Cancelled%s before it started.", excerpt(m.Text))
	case m.Kind != channel.Typed && (q == nil || q.ID != t.Question):
		return refuse("That question is closed, so I did nothing.")
	case isCommand:
		return t.command(ctx, m.Text)
	case q != nil && t.state.expects(m.Text):
		return t.answer(ctx, q)
	case q != nil && t.settings.Model == nil:
		return t.reopen(q, refuse("I need a plain yes or no. To change something, say no and ask again."))
	case t.state.expects(m.Text):
		chosen := t.state.picked(m.Text)
		t.guided = !chosen.Typed
		return t.command(ctx, chosen.Command)
	}
	return t.onPlainText(ctx)
}

// answer closes the open question with the message. A handler that cannot use it reopens the question.
func (t *turn) answer(ctx context.Context, q *question) error {
	if q.takesYes() && readVerdict(t.Message.Text) != no {
		seen, err := t.Answers(ctx, q.ID)
		if err != nil {
			return err
		}
		if !seen {
			early := refuse("You wrote that before my question reached you, so I haven't used it. Please answer again.")
			return t.reopen(q, early)
		}
	}
	t.state.Question = nil
	switch {
	case q.Approval != nil:
		return t.answerApproval(ctx, q)
	case q.Disclosure != nil:
		return t.answerDisclosure(ctx, q)
	case q.Form != nil:
		return t.answerForm(ctx, q)
	case q.Ambiguity != nil:
		return t.answerAmbiguity(ctx, q)
	case q.ZoneFor != nil:
		return t.answerZone(ctx, q)
	}
	return t.answerForget(ctx, q)
}

// doubt says why a yes may not be meant for the question, which must then be asked again.
func (t *turn) doubt(q *question) (reason string) {
	switch {
	case t.now().Sub(q.AskedAt) > approvalLife:
		return fmt.Sprintf("That question is more than %.0f minutes old, so here it is again.", approvalLife.Minutes())
	case q.Buried:
		return "Other messages have come since I asked, so here is my question again."
	case !strings.Contains(q.Words, lettersOf(t.Message.Quoted)):
		return "You replied to another message, so here is my open question again."
	}
	return ""
}

// reopen keeps a question open after an answer that err says was no good.
func (t *turn) reopen(q *question, err error) error {
	t.state.Question = q
	t.setJustAsked(true)
	return err
}

// newRequest ends what the last request left open.
func (t *turn) newRequest() {
	switch q := t.state.Question; {
	case q == nil:
	case q.Approval != nil:
		t.say("I withdrew my earlier question; nothing was written.")
	default:
		t.say("I withdrew my earlier question.")
	}
	t.state.Question, t.state.Picks, t.state.More, t.state.Unasked = nil, nil, nil, 0
}

func (t *turn) late() bool {
	written := t.Message.SentAt
	if written.IsZero() {
		written = t.ReceivedAt
	}
	return t.now().Sub(written) > lateAfter
}

// SetAside reports an item that keeps failing, touching as little as it can.
func (h handler) SetAside(ctx context.Context, dispatched *dispatch.Turn) {
	text := "I couldn't handle your last request because of a fault on my side, and have set it aside."
	// Read again, since the failed turn may have committed a write's attempt.
	stored, unreadable := h.db.Read(ctx).DocumentOrDamage(dispatched.User.ID, storage.StateDocument, h.now())
	if unreadable != nil {
		text += " What we had open is lost. If you had approved a change, check before you ask for it again."
	} else if s, err := decode[state](stored); err == nil && s.Calling != nil {
		text += " Whether its change was made is unknown: check before you ask for it again."
	}
	dispatched.Send(channel.Reply{Text: plain("%s If this repeats, give the admin the reference %s.", text, dispatched.Ref)})
	dispatched.Stage(func(tx *storage.Tx) error {
		return tx.PutDocument(dispatched.User.ID, storage.StateDocument, nil, forGood)
	})
}
