package conversation

import (
	"context"
	"maps"
	"slices"

	"valet/conversation/render"
	"valet/storage"
)

func (t *turn) askForget(context.Context, string) error {
	t.flush()
	t.paragraph(marked(render.QuestionMark, "Forget you?"),
		plain("I would sign you out everywhere, and delete your history, schedules and the record of your calls. This can't be undone."))
	t.say("Reply yes or no.")
	t.ask(question{Forget: true}, yesOrNo...)
	return nil
}

func (t *turn) answerForget(ctx context.Context, q *question) error {
	if readVerdict(t.Message.Text) != yes {
		return refuse("All right, I deleted nothing.")
	}
	if doubt := t.doubt(q); doubt != "" {
		t.say("%s", doubt)
		return t.askForget(ctx, "")
	}
	ctx = context.WithoutCancel(ctx)
	revocations, err := t.SignOut(ctx, t.User.ID, EveryServer)
	if err != nil {
		return err
	}
	predecessors, err := t.read(ctx).Predecessors(t.User.ID)
	if err != nil {
		return err
	}
	for _, locked := range predecessors {
		if _, err := t.SignOut(ctx, locked, EveryServer); err != nil {
			return err
		}
		t.Stage(func(tx *storage.Tx) error { return tx.DeleteUser(locked) })
	}
	for _, name := range slices.Sorted(maps.Keys(revocations)) {
		t.paragraph(farewell(t.serverOrGhost(name), revocations[name]))
	}
	t.state, t.profile = state{}, nil
	t.Stage(func(tx *storage.Tx) error { return tx.ForgetUser(t.User.ID) })
	t.say("I have deleted everything that I held about you. Only the admin's permission for you to write to me remains.")
	return nil
}
