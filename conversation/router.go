package conversation

import (
	"context"
	"fmt"

	"valet/conversation/action"
	"valet/conversation/browse"
	"valet/conversation/chat"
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

// router passes each event and intent to the package that does the work. It cannot reach the machine.
type router struct {
	*services
	item   *dispatch.Turn
	turn   *turn.Turn
	chat   *chat.Chat
	writes tools.Writes

	pending     pending     // What the event found open.
	intent      turn.Intent // The work at hand, which a sign-in would go on with.
	interrupted bool        // The /cancel in the inbox has stopped the last turn, which has answered it.
}

func (r *router) onPick(ctx context.Context) (turn.Step, error) {
	menu, text := r.pending.menu(), r.turn.Message.Text
	switch picked := menu.Picked(text); {
	case picked != nil:
		return turn.Do{Intent: picked}, nil
	case r.turn.Words().Back.Has(text):
		return tools.BackToList(r.turn, menu)
	}
	return browse.SuggestFor(ctx, r.turn, menu)
}

func (r *router) onAnswer(ctx context.Context) (turn.Step, error) {
	q, text := r.pending, r.turn.Message.Text
	if a, ok := q.Is.Pending.(turn.Approval); ok && !q.takes(text, r.turn.Language) && a.Writes[0].From != nil {
		return turn.Again{Reason: phrase.NeedYesNoOrChange.Err()}, nil
	} else if !q.takes(text, r.turn.Language) {
		return turn.Again{Reason: phrase.NeedYesOrNo.Err()}, nil
	}
	said := phrase.ReadAnswer(text, r.turn.Language)
	onlyRepeats := q.Overtaken && said != phrase.Unclear // Whichever question came last.
	if q.state() == awaitingApproval && said != phrase.No && !onlyRepeats {
		if seen, err := r.item.Answers(ctx, q.ID); err != nil {
			return turn.AskAgain(err)
		} else if !seen {
			return turn.Again{Reason: phrase.AnsweredEarly.Err()}, nil
		}
	}
	return turn.Answer(ctx, q.Is.Pending.(turn.Question), answers{r})
}

// answers implements turn.Answers.
type answers struct{ *router }

func (a answers) Approval(ctx context.Context, q turn.Approval) (turn.Step, error) {
	a.intent = q.Writes[0].Intent()
	return a.writes.Answer(ctx, q, a.pending.doubt(a.turn))
}

func (a answers) Ambiguity(ctx context.Context, q turn.Ambiguity) (turn.Step, error) {
	a.intent = turn.Call{Call: q.Call}
	return tools.AnswerAmbiguity(ctx, a.turn, q)
}

func (a answers) Disclosure(ctx context.Context, q turn.Disclosure) (turn.Step, error) {
	return a.chat.AnswerDisclosure(ctx, q, a.pending.doubt(a.turn))
}

func (a answers) Forget(ctx context.Context, _ turn.Forget) (turn.Step, error) {
	return a.signIns.AnswerForget(ctx, a.turn, a.pending.doubt(a.turn))
}

func (a answers) Form(ctx context.Context, q turn.Form) (turn.Step, error) {
	return tools.AnswerForm(ctx, a.turn, q)
}

func (a answers) Zone(ctx context.Context, q turn.Zone) (turn.Step, error) {
	return schedule.AnswerZone(ctx, a.turn, q)
}

func (a answers) Plan(ctx context.Context, q turn.Plan) (turn.Step, error) {
	a.intent = q.From
	step, err := a.schedules.AnswerPlan(ctx, a.turn, q, a.pending.doubt(a.turn))
	declined := phrase.ReadAnswer(a.turn.Message.Text, a.turn.Language) == phrase.No
	if _, done := step.(turn.Done); !done || err != nil || declined {
		return step, err
	}
	return a.chat.Scheduled(ctx)
}

// do hands an intent to its package.
func (r *router) do(ctx context.Context, intent turn.Intent) (turn.Step, error) {
	r.intent = intent
	switch t := r.turn; intent := intent.(type) {
	case turn.Connect:
		return signin.Connect(ctx, t, intent)
	case turn.Disconnect:
		return turn.Done{}, r.signIns.Disconnect(ctx, t, intent.Server)
	case turn.List:
		return browse.List(ctx, t, intent)
	case turn.Find:
		return browse.Find(ctx, t, intent)
	case turn.Open:
		return tools.Open(ctx, t, intent, r.pending.menu())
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
		return r.chat.Consult(ctx, intent)
	case turn.Schedule:
		return r.schedules.Do(ctx, t, intent, func(line string) (string, string) { return expand(t.Settings, line) })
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
func (r *router) onCancel(ctx context.Context) (turn.Step, error) {
	switch r.pending.Is.Pending.(type) {
	case turn.Approval:
		return r.turn.Finish(phrase.CancelledWrite)
	case turn.Question:
		return r.turn.Finish(phrase.Cancelled(phrase.Text{}))
	}
	if r.interrupted {
		return turn.Done{}, nil
	}
	return r.signIns.Cancel(ctx, r.turn)
}

func (r *router) onModelRequest(ctx context.Context) (turn.Step, error) {
	if err := r.signIns.RefuseScreenshot(ctx, r.turn); err != nil {
		return nil, err
	}
	quoted := r.turn.Message.Quoted
	if q, ok := r.pending.Is.Pending.(turn.Approval); ok && q.Writes[0].Origin == action.Typed && quoted == "" {
		w := q.Writes[0] // The model has not seen this call, and the message may correct it.
		quoted = "/call " + w.Server + " " + w.Tool + " " + string(w.Arguments)
	}
	return r.chat.Ask(ctx, quoted)
}

func (r *router) onModelGoesOn(context.Context) (turn.Step, error) {
	return turn.Do{Intent: turn.Consult{}}, nil
}

// onOtherText answers what is neither a command nor an answer, when there is no model to read it.
func (r *router) onOtherText(ctx context.Context) (turn.Step, error) {
	t := r.turn
	switch file := t.Message.Attachment; {
	case turn.IsShared(t.Message.Kind):
		return tools.Share(t, turn.Describe(turn.Unusable(t.Message.Kind)))
	case file != nil && file.Voice:
		return t.Finish(phrase.CannotListen)
	case file != nil:
		if err := r.signIns.RefuseScreenshot(ctx, t); err != nil {
			return nil, err
		}
		return tools.Share(t, phrase.FileNeedsTool)
	case phrase.ReadAnswer(t.Message.Text, t.Language) != phrase.Unclear:
		return t.Finish(phrase.NoQuestionOpen)
	}
	if reminder, err := r.signIns.Reminder(ctx, t); err != nil {
		return nil, err
	} else if !reminder.IsZero() {
		return t.Finish(reminder)
	}
	numbered := r.pending.menu().Numbered()
	if _, isNumber := phrase.ReadNumber(t.Message.Text); isNumber && numbered > 0 {
		return t.Finish(phrase.NotOnList(numbered))
	}
	return browse.Suggest(ctx, t)
}

func (r *router) sendLink(ctx context.Context, signIn turn.SignIn) (_ turn.Step, err error) {
	if signIn.Then, err = r.chat.Suspend(ctx, signIn.Then); err != nil {
		return nil, err
	}
	return r.signIns.SendLink(ctx, r.turn, signIn)
}

func (r *router) onSignInResponse(ctx context.Context) (turn.Step, error) {
	completion, err := turn.Decode[oauthflow.Completion](r.item.Body)
	if err == nil {
		r.intent, err = decodeIntent(r.turn.Settings, completion.Resume)
	}
	if err != nil {
		return nil, err
	}
	if movedOn, err := r.chat.MovedOn(ctx, r.intent); err != nil {
		return nil, err
	} else if movedOn && completion.Verdict == oauthflow.SignedIn {
		r.intent = nil
		defer r.turn.Say(phrase.MovedOn)
	}
	return r.signIns.Respond(ctx, r.turn, completion, r.intent)
}

func (r *router) onScheduleDue(ctx context.Context) (turn.Step, error) {
	found := &r.turn.Reply.News
	found.MayOffer = r.pending.IsZero() || r.pending.menu().IsNews
	if err := r.schedules.Run(ctx, r.turn, r.item.Item); err != nil || found.Menu == nil {
		return turn.Done{}, err
	}
	return turn.Offer{Menu: *found.Menu}, nil
}

func (r *router) onCrash(ctx context.Context) (turn.Step, error) {
	return r.writes.Recover(ctx, r.pending.Is.Pending.(turn.Calling))
}

func (r *router) onNews(ctx context.Context) (turn.Step, error) {
	switch t := r.turn; r.item.Kind {
	case noticeItem:
		notice, err := turn.Decode[oauthflow.Notice](r.item.Body)
		if err != nil {
			return nil, err
		}
		return turn.Done{}, signin.Notice(ctx, t, notice)
	case signin.UnlockItem:
		return turn.Done{}, r.signIns.Unlock(ctx, t, string(r.item.Body), r.writes.Attendant.Machine.Speak)
	case schedule.LostItem:
		return t.Finish(phrase.Damaged["schedule"])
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
	return nil, fmt.Errorf("an item of the unknown kind %q", r.item.Kind)
}
