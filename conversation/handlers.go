package conversation

import (
	"context"
	"fmt"

	"valet/conversation/action"
	"valet/conversation/browse"
	"valet/conversation/dispatch"
	"valet/conversation/feedback"
	"valet/conversation/phrase"
	"valet/conversation/schedule"
	"valet/conversation/signin"
	"valet/conversation/tools"
	"valet/conversation/turn"
	"valet/oauthflow"
	"valet/storage"
)

// Each transition's handler passes its event to the package that does the work.

func (m *machine) onPick(ctx context.Context) (turn.Step, error) {
	menu, text := m.closed.menu(), m.turn.Message.Text
	switch picked := menu.Picked(text); {
	case picked != nil:
		return turn.Do{Intent: picked}, nil
	case m.turn.Words().Back.Has(text):
		return tools.BackToList(m.turn, menu.Record)
	}
	return browse.SuggestFor(ctx, m.turn, menu)
}

func (m *machine) onAnswer(ctx context.Context) (turn.Step, error) {
	q, text := m.closed, m.turn.Message.Text
	if a, ok := q.Is.Pending.(turn.Approval); ok && !q.takes(text) && a.Writes[0].From != nil {
		return turn.Again{Reason: phrase.NeedYesNoOrChange.Err()}, nil
	} else if !q.takes(text) {
		return turn.Again{Reason: phrase.NeedYesOrNo.Err()}, nil
	}
	if q.state() == awaitingApproval && phrase.ReadAnswer(text) != phrase.No {
		if seen, err := m.item.Answers(ctx, q.ID); err != nil {
			return turn.AskAgain(err)
		} else if !seen {
			return turn.Again{Reason: phrase.AnsweredEarly.Err()}, nil
		}
	}
	return turn.Answer(ctx, q.Is.Pending.(turn.Question), answers{m})
}

// answers implements turn.Answers.
type answers struct{ m *machine }

func (a answers) Approval(ctx context.Context, q turn.Approval) (turn.Step, error) {
	a.m.intent = q.Writes[0].Intent()
	return a.m.writes.Answer(ctx, q, a.m.closed.doubt(a.m.turn))
}

func (a answers) Ambiguity(ctx context.Context, q turn.Ambiguity) (turn.Step, error) {
	a.m.intent = turn.Call{Call: q.Call}
	return tools.AnswerAmbiguity(ctx, a.m.turn, q)
}

func (a answers) Disclosure(ctx context.Context, q turn.Disclosure) (turn.Step, error) {
	return a.m.chat.AnswerDisclosure(ctx, q, a.m.closed.doubt(a.m.turn))
}

func (a answers) Forget(ctx context.Context, _ turn.Forget) (turn.Step, error) {
	return a.m.signIns.AnswerForget(ctx, a.m.turn, a.m.closed.doubt(a.m.turn))
}

func (a answers) Form(ctx context.Context, q turn.Form) (turn.Step, error) {
	return tools.AnswerForm(ctx, a.m.turn, q)
}

func (a answers) Zone(ctx context.Context, q turn.Zone) (turn.Step, error) {
	return schedule.AnswerZone(ctx, a.m.turn, q)
}

func (a answers) Plan(ctx context.Context, q turn.Plan) (turn.Step, error) {
	a.m.intent = q.From
	step, err := a.m.schedules.AnswerPlan(ctx, a.m.turn, q, a.m.closed.doubt(a.m.turn))
	if _, done := step.(turn.Done); !done || err != nil || phrase.ReadAnswer(a.m.turn.Message.Text) == phrase.No {
		return step, err
	}
	return a.m.chat.Scheduled(ctx)
}

// do hands an intent to its package.
func (m *machine) do(ctx context.Context, intent turn.Intent) (turn.Step, error) {
	switch t := m.turn; intent := intent.(type) {
	case turn.Connect:
		return signin.Connect(ctx, t, intent)
	case turn.Disconnect:
		return turn.Done{}, m.signIns.Disconnect(ctx, t, intent.Server)
	case turn.List:
		return browse.List(ctx, t, intent)
	case turn.Find:
		return browse.Find(ctx, t, intent)
	case turn.Open:
		return tools.Open(ctx, t, intent, m.closed.menu())
	case turn.Act:
		return tools.Act(ctx, t, intent)
	case turn.Read:
		return browse.Read(ctx, t, intent)
	case turn.Prompt:
		return browse.Prompt(ctx, t, intent)
	case turn.Call:
		return tools.Call(ctx, t, intent)
	case turn.Rerun:
		return tools.Rerun(ctx, t, intent)
	case turn.Consult:
		return m.chat.Consult(ctx, intent)
	case turn.Schedule:
		return m.schedules.Do(ctx, t, intent, func(line string) (string, string) { return expand(t.Settings, line) })
	case turn.Feedback:
		return feedback.Start(ctx, t, intent)
	case turn.Problem:
		return feedback.Draft(ctx, t, intent)
	case turn.Report:
		return feedback.Propose(intent)
	}
	return nil, fmt.Errorf("no handler for the intent %T", intent)
}

// onCancel closes what is open. What was running has been interrupted, and has said so, by now.
func (m *machine) onCancel(ctx context.Context) (turn.Step, error) {
	if m.formAside() && m.closed.state() == choosing {
		m.closed = m.pop()
	}
	m.aside, m.turn.Results.More = nil, nil
	switch m.closed.Is.Pending.(type) {
	case turn.Approval:
		return m.turn.Finish(phrase.CancelledWrite)
	case turn.Question:
		return m.turn.Finish(phrase.Cancelled(phrase.Text{}))
	}
	if m.found.Cancelled {
		return turn.Done{}, nil
	}
	return m.signIns.Cancel(ctx, m.turn)
}

func (m *machine) onModelRequest(ctx context.Context) (turn.Step, error) {
	if err := m.signIns.RefuseScreenshot(ctx, m.turn); err != nil {
		return nil, err
	}
	quoted := m.turn.Message.Quoted
	if q, ok := m.closed.Is.Pending.(turn.Approval); ok && q.Writes[0].Origin == action.Typed && quoted == "" {
		w := q.Writes[0] // The model has not seen this call, and the message may correct it.
		quoted = "/call " + w.Server + " " + w.Tool + " " + string(w.Arguments)
	}
	return m.chat.Ask(ctx, quoted)
}

func (m *machine) onModelGoesOn(context.Context) (turn.Step, error) {
	return turn.Do{Intent: turn.Consult{}}, nil
}

// onOtherText answers what is neither a command nor an answer, when there is no model to read it.
func (m *machine) onOtherText(ctx context.Context) (turn.Step, error) {
	t := m.turn
	switch file := t.Message.Attachment; {
	case turn.IsShared(t.Message.Kind):
		return tools.Share(t, turn.Describe(turn.Unusable(t.Message.Kind)))
	case file != nil && file.Voice:
		return t.Finish(phrase.CannotListen)
	case file != nil:
		if err := m.signIns.RefuseScreenshot(ctx, t); err != nil {
			return nil, err
		}
		return tools.Share(t, phrase.FileNeedsTool)
	case phrase.ReadAnswer(t.Message.Text) != phrase.Unclear:
		return t.Finish(phrase.NoQuestionOpen)
	}
	if reminder, err := m.signIns.Reminder(ctx, t); err != nil {
		return nil, err
	} else if !reminder.IsZero() {
		return t.Finish(reminder)
	}
	numbered := m.pending.menu().Numbered()
	if _, isNumber := phrase.ReadNumber(t.Message.Text); isNumber && numbered > 0 {
		return t.Finish(phrase.NotOnList(numbered))
	}
	return browse.Suggest(ctx, t)
}

func (m *machine) sendLink(ctx context.Context, signIn turn.SignIn) (_ turn.Step, err error) {
	if signIn.Then, err = m.chat.Suspend(ctx, signIn.Then); err != nil {
		return nil, err
	}
	return m.signIns.SendLink(ctx, m.turn, signIn)
}

func (m *machine) onSignInResponse(ctx context.Context) (turn.Step, error) {
	completion, err := turn.Decode[oauthflow.Completion](m.item.Body)
	if err == nil {
		m.intent, err = decodeIntent(m.turn.Settings, completion.Resume)
	}
	if err != nil {
		return nil, err
	}
	if movedOn, err := m.chat.MovedOn(ctx, m.intent); err != nil {
		return nil, err
	} else if movedOn && completion.Verdict == oauthflow.SignedIn {
		m.intent = nil
		defer m.turn.Say(phrase.MovedOn)
	}
	return m.signIns.Respond(ctx, m.turn, completion, m.intent)
}

func (m *machine) onScheduleDue(ctx context.Context) (turn.Step, error) {
	found := &m.turn.Reply.News
	found.MayOffer = m.state == idle || m.pending.menu().IsNews
	if err := m.schedules.Run(ctx, m.turn, m.item.Item); err != nil || found.Menu == nil {
		return turn.Done{}, err
	}
	return turn.Offer{Menu: *found.Menu}, nil
}

func (m *machine) onCrash(ctx context.Context) (turn.Step, error) {
	return m.writes.Recover(ctx, m.closed.Is.Pending.(turn.Calling))
}

func (m *machine) onNews(ctx context.Context) (turn.Step, error) {
	switch t := m.turn; m.item.Kind {
	case noticeItem:
		notice, err := turn.Decode[oauthflow.Notice](m.item.Body)
		if err != nil {
			return nil, err
		}
		return turn.Done{}, signin.Notice(ctx, t, notice)
	case signin.UnlockItem:
		return turn.Done{}, m.signIns.Unlock(ctx, t, string(m.item.Body), runningCall{m}.Speak)
	case dispatch.WelcomeItem:
		t.Say(phrase.Welcome(t.Settings.Name))
		return t.Finish(t.Servers.HowToConnect(phrase.HowToBegin))
	case dispatch.NewIdentityItem:
		return t.Finish(phrase.NewIdentity)
	case dispatch.FailedItem:
		return t.Finish(phrase.SignInFault)
	case storage.RestoredItem:
		return t.Finish(phrase.Restored)
	}
	return nil, fmt.Errorf("an item of the unknown kind %q", m.item.Kind)
}
