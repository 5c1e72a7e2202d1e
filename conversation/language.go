package conversation

import (
	"context"
	"slices"

	"valet/channel"
	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/conversation/turn"
	"valet/internal/locale"
)

// language sets the user's language or, if none that the bot speaks is typed, lists them.
func (r *router) language(ctx context.Context, typed string) (turn.Step, error) {
	t := r.turn
	if named, ok := locale.Named(typed); ok {
		if err := t.ChooseLanguage(ctx, named); err != nil {
			return nil, err
		}
		t.Say(phrase.LanguageIs(named.Name()))
		return r.pointToQuestion()
	}
	heading := phrase.LanguageIs(t.Language.Name())
	if typed != "" {
		heading = phrase.NoSuchLanguage(render.Excerpt(typed)).Then(heading)
	}
	rows := []phrase.Text{heading.Then(phrase.ChooseLanguage)}
	for _, l := range locale.All() {
		rows = append(rows, phrase.Verbatim("/language "+l.Name()))
	}
	return t.Finish(phrase.Rows(rows))
}

// offerLanguage tells someone who answers in another language that the bot speaks it. It does so once, and only if
// they have chosen none. The offer is a message of its own, so that it stands before any question.
func offerLanguage(ctx context.Context, t *turn.Turn) error {
	used, ok := locale.Match(phrase.LanguageOfAnswer(t.Message.Text, t.Language))
	if !ok || used == t.Language || t.Message.Kind != channel.Typed {
		return nil
	}
	p, err := t.Store.Profile(ctx)
	if err != nil || p.Chosen != nil || slices.Contains(p.Offered, used) {
		return err
	}
	p.Offered = append(p.Offered, used)
	t.Say(phrase.LanguageOffer(used.Name()).Spans(used))
	t.Reply.Flush()
	return nil
}
