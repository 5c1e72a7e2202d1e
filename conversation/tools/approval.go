package tools

import (
	"context"
	"errors"
	"slices"

	"valet/conversation/action"
	"valet/conversation/interpret"
	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/conversation/turn"
	"valet/internal/locale"
)

// Propose runs writes that all have a standing yes, and asks about any others.
func (s Writes) Propose(ctx context.Context, step turn.Propose) (turn.Step, error) {
	t, writes := s.Turn, step.Writes
	if err := s.check(ctx, writes); err != nil {
		return nil, err
	}
	p, err := t.Store.Profile(ctx)
	if err != nil {
		return nil, err
	}
	carryNames(t, writes[0])
	for i := range writes {
		if err := s.lookForEarlier(ctx, p, &writes[i]); err != nil {
			return nil, err
		}
	}
	needsYes := func(w turn.Write) bool {
		return w.Repeats != nil || !slices.Contains(p.Always, standingFor(w)) || !s.mayAlwaysAllow(ctx, w)
	}
	switch {
	case step.MustAsk || slices.ContainsFunc(writes, needsYes):
		return s.ask(ctx, turn.Approval{Writes: writes})
	case step.Instead != nil:
		return step.Instead()
	}
	return s.send(ctx, writes, action.Standing)
}

// check binds writes to their tools and accounts as they are now.
func (s Writes) check(ctx context.Context, writes []turn.Write) error {
	for i, w := range writes {
		if _, err := turn.FilesIn(w.Arguments); err != nil {
			return err
		}
		c, err := s.Turn.Servers.OpenFor(ctx, w.Origin, w.Call)
		if err != nil {
			return err
		}
		now, err := c.Propose(ctx, w.Origin, w.Call)
		if err != nil {
			return err
		}
		now.Drifted = w.Drifted
		if now.Account.Undecided() && now.Connection == w.Connection {
			now.Picked, now.Accepted = w.Picked, w.Accepted
		}
		writes[i].Proposal = now
		if lapsed, err := ReviewStanding(ctx, s.Turn, c, now.Tool, now.Definition); err != nil {
			return err
		} else if lapsed {
			s.Turn.Say(phrase.AlwaysLapsed(c.Server.Title, render.Name(now.Tool)))
		}
	}
	return nil
}

func (s Writes) askAgain(ctx context.Context, writes []turn.Write) (turn.Step, error) {
	if err := s.check(ctx, writes); err != nil {
		return nil, err
	}
	return s.ask(ctx, turn.Approval{Writes: writes})
}

// Resume shows an approval again that was set aside for a read. A server that is down does not cost the draft.
// A time in words is read afresh if the user has changed their zone meanwhile.
func (s Writes) Resume(ctx context.Context, a turn.Approval) (turn.Step, error) {
	_, _, err := s.Turn.Servers.Tool(ctx, a.Writes[0].Call)
	if errors.Is(err, action.ErrNotInRole) || errors.Is(err, action.ErrNoSuchTool) {
		return s.Turn.Finish(phrase.WithdrawnWrite)
	}
	p, err := s.Turn.Store.Profile(ctx)
	if err != nil {
		return nil, err
	}
	if f := a.Writes[0].From; f != nil && f.Form.HasTypedTimes() && f.Form.Zone != p.Zone {
		return Resume(ctx, s.Turn, *f)
	}
	s.Turn.Say(phrase.BackToForm(s.Turn.Servers.Label(a.Writes[0].Server, a.Writes[0].Tool)))
	return s.ask(ctx, a)
}

// ask shows each write's real arguments and account, in a message that holds nothing else.
func (s Writes) ask(ctx context.Context, a turn.Approval) (turn.Step, error) {
	t := s.Turn
	p, err := t.Store.Profile(ctx)
	if err != nil {
		return nil, err
	}
	var paragraphs []phrase.Text
	for i, w := range a.Writes {
		arguments, err := render.NamedArguments(w.Arguments, namesIn(ctx, t, w), t.Language)
		if err != nil {
			return nil, phrase.TooLargeToShow(turn.Describe(err)).Err()
		}
		account, unproven := w.Account, phrase.Text{}
		if w.Accepted != "" {
			unproven = phrase.SwitchUnproven(w.Picked.Name)
		} else if w.Picked != nil {
			account.Name = w.Picked.Name
		}
		server := t.Servers.EvenIfGone(w.Server)
		heading := phrase.ApprovalHeading(t.Servers.Label(w.Server, w.Tool), server.Title, turn.ActingAs(account))
		paragraphs = append(paragraphs, phrase.Lines(heading, arguments), repeatWarning(p, w.Repeats), unproven)
		if i == len(a.Writes)-1 || a.Writes[i+1].Server != w.Server {
			paragraphs = append(paragraphs, details(account, t.Language))
		}
	}

	t.Reply.Flush()
	for _, paragraph := range paragraphs {
		t.Say(paragraph)
	}
	closing, choices := phrase.ReplyYesOrNo, phrase.YesOrNo
	if len(a.Writes) > 1 {
		closing = phrase.YesToAll(len(a.Writes))
	}
	if list := turn.Workspaces(a.Switchable().Account, phrase.Numbered); !list.IsZero() {
		t.Say(list)
		closing = closing.Then(phrase.NumberSwitches)
	}
	switch w := a.Writes[0]; {
	case undecided(a):
		closing, choices = phrase.ChooseWorkspace, nil
	case len(a.Writes) == 1 && !w.From.HoldsGuess() && s.mayAlwaysAllow(ctx, w):
		closing = closing.Then(phrase.AlwaysOffered)
	case s.offersVouching(ctx, a.Writes):
		closing = closing.Then(phrase.ReadOffered(t.Servers.EvenIfGone(w.Server).Title))
	}
	t.Say(closing)
	return turn.Ask{Question: a, Choices: choices}, nil
}

func undecided(a turn.Approval) bool {
	return slices.ContainsFunc(a.Writes, func(w turn.Write) bool { return w.Account.Undecided() && w.Picked == nil })
}

func details(account interpret.Account, language locale.Language) phrase.Text {
	var rows []phrase.Text
	for _, d := range account.Details {
		if d.Value != "" {
			label := render.Label(phrase.Noun(d.Label).In(language))
			rows = append(rows, phrase.Labelled(label, phrase.Verbatim(d.In(language))))
		}
	}
	return phrase.Rows(rows)
}

// Answer takes the reply to an approval. If doubt says why a yes may not be meant for it, it asks again.
func (s Writes) Answer(ctx context.Context, a turn.Approval, doubt phrase.Text) (turn.Step, error) {
	t, first := s.Turn, a.Writes[0]
	answer, number := phrase.ReadAnswer(t.Message.Text, t.Language), a.WorkspaceNumber(t.Message.Text)
	workspaces := a.Switchable().Account.Workspaces
	switch {
	case a.AmendedBy(t.Message.Text):
		return amend(ctx, t, *first.From)
	case answer == phrase.No:
		t.Say(phrase.Declined)
		return turn.Done{}, s.tell(ctx, &turn.WriteEvent{Write: first})
	case number > len(workspaces):
		return turn.Again{Reason: phrase.NoSuchWorkspace(len(workspaces)).Err()}, nil
	case number > 0:
		return s.switchWorkspace(ctx, a, workspaces[number-1])
	case undecided(a):
		return turn.Again{Reason: phrase.WorkspaceUnknown.Err()}, nil
	case !doubt.IsZero():
		t.Say(doubt)
		return s.askAgain(ctx, a.Writes)
	case answer == phrase.Always && s.offersVouching(ctx, a.Writes):
		return s.vouch(ctx, first)
	case answer == phrase.Always:
		if len(a.Writes) > 1 || !s.mayAlwaysAllow(ctx, first) {
			return turn.Again{Reason: phrase.AlwaysRefused.Err()}, nil
		}
		if err := addStanding(ctx, t, standingFor(first)); err != nil {
			return nil, err
		}
		t.Say(phrase.AlwaysAdded(render.Name(first.Tool)))
	}
	if call, typed := first.Intent().(turn.Call); typed && call.From != nil {
		noteCall(t, call, true) // A read may have come between.
	}
	return s.send(ctx, a.Writes, action.ByUser)
}

func (s Writes) switchWorkspace(ctx context.Context, a turn.Approval, to interpret.Workspace) (turn.Step, error) {
	server := a.Switchable().Server
	c, err := s.Turn.Servers.Open(ctx, server)
	if err != nil {
		return nil, err
	}
	current, err := c.Account(ctx)
	if err != nil {
		return nil, err
	}
	// Where the server does not say which is active, the switch is made with the write.
	isActive := slices.Contains(current.Workspaces, interpret.Workspace{ID: to.ID, Name: to.Name, Active: true})
	if !current.Undecided() && !isActive {
		if err := s.Writer.Switch(ctx, c, to); err != nil {
			return nil, err
		}
		s.Turn.Say(phrase.Switched(to.Name))
	}
	if !isActive {
		s.Turn.Results.LeaveWorkspace()
		unnameShortIDs(a.Writes[0].From)
	}
	for i := range a.Writes {
		if a.Writes[i].Server == server {
			a.Writes[i].Picked, a.Writes[i].Accepted = &to, ""
		}
	}
	return s.askAgain(ctx, a.Writes)
}
