package conversation

import (
	"context"
	"slices"

	"valet/channel"
	"valet/conversation/action"
	"valet/conversation/render"
)

// workspaces returns those that a number in reply switches between.
func (a *approval) workspaces() []action.Workspace {
	if w := a.withWorkspaces(); w != nil {
		return w.Account.Workspaces
	}
	return nil
}

// workspaceNumber returns the number that text gives, or that of the workspace that it names, or 0.
func (a *approval) workspaceNumber(text string) int {
	return choose(text, a.workspaces(), func(w action.Workspace) string { return w.Name })
}

func (a *approval) withWorkspaces() *write {
	if i := slices.IndexFunc(a.Writes, func(w write) bool { return len(w.Account.Workspaces) > 1 }); i >= 0 {
		return &a.Writes[i]
	}
	return nil
}

func (a *approval) undecided() bool {
	return slices.ContainsFunc(a.Writes, func(w write) bool { return w.Account.Undecided() && w.Picked == nil })
}

// propose runs writes that all have a standing yes, and asks about any others.
func (t *turn) propose(ctx context.Context, writes []write) error {
	p, err := t.loadProfile(ctx)
	if err != nil {
		return err
	}
	for i := range writes {
		if writes[i].Warning, err = t.lookForEarlier(ctx, writes[i].Call); err != nil {
			return err
		}
	}
	needsYes := func(w write) bool {
		return w.Warning != "" || !slices.Contains(p.Always, standingFor(w.Proposal)) || !t.mayAlwaysAllow(ctx, w)
	}
	if t.state.Unasked+len(writes) > maxUnasked || slices.ContainsFunc(writes, needsYes) {
		return t.askApproval(ctx, &approval{Writes: writes})
	}
	if held := withFlows(writes); held != nil {
		return t.askDisclosure(held)
	}
	t.state.Unasked += len(writes)
	return t.runWrites(ctx, writes, action.Standing)
}

// askApproval shows each write's real arguments and account, in a message that holds nothing else.
func (t *turn) askApproval(ctx context.Context, a *approval) error {
	var paragraphs []channel.Text
	for i, w := range a.Writes {
		server, err := t.stillOffered(w.Server)
		if err != nil {
			return err
		}
		arguments, err := render.Arguments(w.Arguments)
		if err != nil {
			return refuse("I can't show that call in full (%v), so I can't ask for your approval. Try it in smaller parts.", err)
		}
		account := w.Account
		if w.Picked != nil && w.Accepted == "" {
			account.Name = w.Picked.Name
		}
		heading := slices.Concat(marked(render.QuestionMark, titleOf(w.Call)), plain(" in %s%s", server.Title, actingAs(account)))
		paragraphs = append(paragraphs, lines(heading, arguments), warningOf(w), switchWarningOf(w))
		if i == len(a.Writes)-1 || a.Writes[i+1].Server != w.Server {
			paragraphs = append(paragraphs, details(account))
		}
	}

	t.flush()
	for _, p := range paragraphs {
		t.paragraph(p)
	}
	closing, choices := "Reply yes or no.", yesOrNo
	if len(a.Writes) > 1 {
		closing = "Reply yes to make these " + count(len(a.Writes), "change") + ", or no."
	}
	if w := a.withWorkspaces(); w != nil {
		t.paragraph(workspaceList(w.Account, true))
		closing += " A number switches workspace first."
	}
	if a.undecided() {
		closing, choices = "Reply with the number of the workspace that you mean, or no.", nil
	} else if len(a.Writes) == 1 && t.mayAlwaysAllow(ctx, a.Writes[0]) {
		closing += " Reply always to stop being asked about this tool."
	}
	t.say("%s", closing)
	t.ask(question{Approval: a}, choices...)
	return nil
}

func switchWarningOf(w write) channel.Text {
	if w.Accepted == "" {
		return nil
	}
	return plain("⚠️ Say yes only if the answer above means that %s is now the active workspace. I can't confirm that.", w.Picked.Name)
}

func details(account action.Account) channel.Text {
	var list []channel.Text
	for _, d := range account.Details {
		if d.Value != "" {
			list = append(list, plain("%s: %s", render.Label(d.Label), d.Value))
		}
	}
	return lines(list...)
}

func (t *turn) answerApproval(ctx context.Context, q *question) error {
	a, verdict := q.Approval, readVerdict(t.Message.Text)
	if first := a.Writes[0]; first.Origin == action.Typed {
		t.resume = resume{Call: &first.Call}
	}
	number, doubt := a.workspaceNumber(t.Message.Text), t.doubt(q)
	switch {
	case verdict == no:
		t.say("All right, nothing was written.")
		return t.dropUnconfirmed(ctx, a.Writes[0].Call)
	case number > len(a.workspaces()):
		return t.reopen(q, refuse("There are only %d workspaces. Reply with one of their numbers, or no.", len(a.workspaces())))
	case number > 0:
		return t.switchWorkspace(ctx, a, a.workspaces()[number-1])
	case a.undecided():
		return t.reopen(q, refuse("I can't tell which workspace is active. Reply with the number of the one that you mean."))
	case doubt != "":
		t.say("%s", doubt)
		return t.askAgain(ctx, a.Writes)
	case verdict == always:
		if len(a.Writes) > 1 || !t.mayAlwaysAllow(ctx, a.Writes[0]) {
			return t.reopen(q, refuse("I have to ask about this each time. Reply yes or no."))
		}
		if err := t.addStanding(ctx, a.Writes[0]); err != nil {
			return err
		}
	}
	return t.runWrites(ctx, a.Writes, action.ByUser)
}

// askAgain proposes the same writes against their accounts as they are now.
func (t *turn) askAgain(ctx context.Context, writes []write) error {
	for i, w := range writes {
		c, err := t.openNamed(ctx, w.Server)
		if err != nil {
			return err
		}
		if writes[i].Proposal, err = c.Propose(ctx, w.Origin, w.Call); err != nil {
			return err
		}
		writes[i].Drifted = w.Drifted
		if writes[i].Account.Undecided() && writes[i].Connection == w.Connection {
			writes[i].Picked, writes[i].Accepted = w.Picked, w.Accepted
		}
	}
	return t.askApproval(ctx, &approval{Writes: writes})
}

func (t *turn) switchWorkspace(ctx context.Context, a *approval, to action.Workspace) error {
	server := a.withWorkspaces().Server
	c, err := t.openNamed(ctx, server)
	if err != nil {
		return err
	}
	// Where the server does not say which is active, the switch is made with the write.
	current, err := c.Account(ctx)
	if err == nil && !current.Undecided() && !slices.Contains(current.Workspaces, action.Workspace{ID: to.ID, Name: to.Name, Active: true}) {
		if err = c.Switch(ctx, to); err == nil {
			t.say("%s is now your active workspace.", to.Name)
		}
	}
	if err != nil {
		return err
	}
	for i := range a.Writes {
		if a.Writes[i].Server == server {
			a.Writes[i].Picked, a.Writes[i].Accepted = &to, ""
		}
	}
	return t.askAgain(ctx, a.Writes)
}
