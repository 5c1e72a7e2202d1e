package turn

import (
	"cmp"
	"context"
	"time"

	"valet/conversation/dispatch"
	"valet/conversation/phrase"
	"valet/internal/config"
	"valet/internal/locale"
	"valet/storage"
)

// Languages is what is known of a user's language.
type Languages struct {
	Chosen  *locale.Language  `json:"language,omitempty"`
	Hinted  *locale.Language  `json:"language_hint,omitempty"` // By the network, which a notice comes without.
	Offered []locale.Language `json:"languages_offered,omitempty"`
}

// Known returns the user's choice, or else the network's hint, or nil.
func (l Languages) Known() *locale.Language { return cmp.Or(l.Chosen, l.Hinted) }

func (l Languages) orAdmins(settings *config.Config) locale.Language {
	return *cmp.Or(l.Known(), &settings.Language)
}

// takeHint keeps the last hint if a message has none, and drops it for one that the bot does not speak.
func (l *Languages) takeHint(tag string) {
	if hinted, ok := locale.Match(tag); ok {
		l.Hinted = &hinted
	} else if tag != "" {
		l.Hinted = nil
	}
}

// storedLanguages is for what is said outside a turn. That is better said in the wrong language than not at all,
// so a profile that cannot be read counts as empty.
func storedLanguages(r storage.Reader, user storage.UserID, now time.Time) Languages {
	stored, _ := r.Document(user, ProfileDocument, now)
	languages, _ := Decode[Languages](stored)
	return languages
}

// LanguageOf returns a user's language outside a turn. hint is that of the message at hand, if there is one.
func (e *Env) LanguageOf(r storage.Reader, user storage.UserID, hint string) locale.Language {
	languages := storedLanguages(r, user, e.Now())
	languages.takeHint(hint)
	return languages.orAdmins(e.Config())
}

// KnownLanguage is Languages.Known outside a turn.
func (e *Env) KnownLanguage(ctx context.Context, user storage.UserID) *locale.Language {
	return storedLanguages(e.DB.Read(ctx), user, e.Now()).Known()
}

// LoadLanguage sets the turn's language, and remembers the hint of its message.
func (t *Turn) LoadLanguage(ctx context.Context) error {
	if t.dispatched.Kind != dispatch.MessageItem {
		// Without loading the profile, which such a turn may replace with an earlier holder's.
		t.speak(t.env.LanguageOf(t.Store.Read(ctx), t.User.ID, ""))
		return nil
	}
	var hint Languages
	hint.takeHint(t.Message.Language)
	t.speak(hint.orAdmins(t.Settings)) // To say that the profile is damaged.
	p, err := t.Store.Profile(ctx)
	if err != nil {
		return err
	}
	p.takeHint(t.Message.Language)
	t.speak(p.orAdmins(t.Settings))
	return nil
}

// ChooseLanguage sets the user's language from this reply on.
func (t *Turn) ChooseLanguage(ctx context.Context, language locale.Language) error {
	p, err := t.Store.Profile(ctx)
	if err == nil {
		p.Chosen = &language
		t.speak(language)
	}
	return err
}

func (t *Turn) speak(language locale.Language) {
	t.Language, t.dispatched.Language = language, language
}

// LanguageForModel names the user's language, unless that is English only for want of a choice.
// The model then answers in whichever language they write.
func (t *Turn) LanguageForModel() string {
	if p := t.Store.profile; t.Language == locale.English && (p == nil || p.Chosen == nil) {
		return ""
	}
	return t.Language.EnglishName()
}

// Words returns what the user may type in their language.
func (t *Turn) Words() *phrase.Vocabulary { return phrase.VocabularyOf(t.Language) }
