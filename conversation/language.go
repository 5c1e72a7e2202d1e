package conversation

import (
	"context"

	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/conversation/turn"
	"valet/internal/locale"
)

// language sets the user's language or, if none that the bot speaks is typed, lists them.
func language(ctx context.Context, t *turn.Turn, typed string) (turn.Step, error) {
	if named, ok := locale.Named(typed); ok {
		if err := t.ChooseLanguage(ctx, named); err != nil {
			return nil, err
		}
		return t.Finish(phrase.LanguageIs(named.Name()))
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
