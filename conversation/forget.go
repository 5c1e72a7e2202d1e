package conversation

import (
	"context"
	"maps"
	"math"
	"slices"

	"valet/channel"
	"valet/conversation/render"
	"valet/storage"
)

func (t *turn) askForget(context.Context, string) error {
	t.flush()
	t.paragraph(marked(render.QuestionMark, "Forget you?"),
		plain("I would sign you out everywhere, and delete your history, schedules and settings. This can't be undone."))
	t.sayWhatOutlastsForget()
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
	t.say("I have deleted your history, schedules and settings.")
	t.sayWhatOutlastsForget()
	return nil
}

func (t *turn) sayWhatOutlastsForget() {
	days := int(math.Ceil(t.settings.Retention.Audit.Hours() / 24))
	text := plain("What stays is your permission to write to me and, for up to %s, the admin's record of any changes "+
		"that you made: your number or address, the time, the tool and the outcome, but not the content.",
		count(days, "day"))
	var usage channel.Text
	if t.settings.Model != nil {
		usage = plain("How much you have used the assistant today stays counted until midnight UTC.")
	}
	t.paragraph(text, usage)
}
