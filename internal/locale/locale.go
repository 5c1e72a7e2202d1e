// Package locale names the languages that the bot speaks, and knows their plurals and decimal marks.
// Their words are in conversation/phrase.
package locale

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/feature/plural"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/unicode/norm"
)

// Language is one that the bot speaks. The zero value is English. It is stored as its tag.
type Language uint8

// The languages.
const (
	English Language = iota
	Spanish
	Portuguese // As in Brazil.
	French
	German
)

var languages = [...]struct {
	tag        language.Tag
	own        string
	english    string
	otherNames string // In lower case, without accents.
}{
	English: {language.English, "English", "English", "ingles anglais englisch"},
	Spanish: {language.Spanish, "Español", "Spanish", "castellano espanhol espagnol spanisch"},
	Portuguese: {
		language.BrazilianPortuguese, "Português", "Brazilian Portuguese", "portugais portugiesisch brasileiro brasil pt",
	},
	French: {language.French, "Français", "French", "frances franzosisch franzoesisch"},
	German: {language.German, "Deutsch", "German", "aleman alemao allemand"},
}

// All lists the languages.
func All() []Language { return []Language{English, Spanish, Portuguese, French, German} }

// String returns the BCP 47 tag, such as "pt-BR".
func (l Language) String() string { return languages[l].tag.String() }

// Name is what the language calls itself.
func (l Language) Name() string { return languages[l].own }

// EnglishName is for the model.
func (l Language) EnglishName() string { return languages[l].english }

// Singular reports whether a count takes the singular, as zero does in French.
func (l Language) Singular(count int) bool {
	return plural.Cardinal.MatchPlural(languages[l].tag, max(count, -count), 0, 0, 0, 0) == plural.One
}

// Decimal gives a JSON number the language's decimal mark. It keeps every digit, which a float would not.
func (l Language) Decimal(digits string) string {
	half := message.NewPrinter(languages[l].tag).Sprint(0.5)
	return strings.Replace(digits, ".", strings.Trim(half, "05"), 1)
}

// Match returns the language for a tag such as "es-MX" or "pt_PT", or for the best in an Accept-Language header.
func Match(tags string) (Language, bool) {
	const longest = 200
	if tags == "" || len(tags) > longest {
		return English, false
	}
	wanted, _, _ := language.ParseAcceptLanguage(tags) // A malformed hint is no hint.
	for _, tag := range wanted {
		// Not language.Matcher, which takes Spanish for good enough for Basque, and English for Swahili.
		base, _, _ := tag.Raw()
		for _, l := range All() {
			if own, _, _ := languages[l].tag.Raw(); own == base {
				return l, true
			}
		}
	}
	return English, false
}

// Named returns the language that text names: by its tag, or by its name in any of the languages,
// as in "Spanish", "en español" or "Português (Brasil)". "No hablo inglés" names none.
func Named(text string) (Language, bool) {
	named := words(text)
	if slices.ContainsFunc(named, isNegation) {
		return English, false
	}
	found := slices.DeleteFunc(All(), func(l Language) bool {
		names := words(l.Name() + " " + l.EnglishName() + " " + languages[l].otherNames)
		return !slices.ContainsFunc(named, func(word string) bool { return slices.Contains(names, word) })
	})
	if len(found) == 1 {
		return found[0], true
	}
	return Match(strings.Trim(text, " .!"))
}

func isNegation(word string) bool {
	const negations = "no not t dont nao pas non kein nicht" // The t is that of "don't".
	return slices.Contains(strings.Fields(negations), word)
}

func words(text string) []string {
	unaccented := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(text))
	return strings.FieldsFunc(unaccented, func(r rune) bool { return !unicode.IsLetter(r) })
}

// MarshalText implements encoding.TextMarshaler.
func (l Language) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText takes a tag or a name.
func (l *Language) UnmarshalText(text []byte) error {
	named, ok := Named(string(text))
	if !ok {
		return fmt.Errorf("expected one of the languages %v", All())
	}
	*l = named
	return nil
}
