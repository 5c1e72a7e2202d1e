package locale

import "testing"

func TestALanguageIsFoundByAnyOfItsNames(t *testing.T) {
	for want, names := range map[Language][]string{
		English:    {"en", "EN-gb", "English.", "inglés", "Inglês", "anglais", "Englisch"},
		Spanish:    {"es", "es-419", "es_MX", "Español", "espanol", "en español, por favor", "castellano", "Spanisch"},
		Portuguese: {"pt", "pt-br", "pt br", "Brasil", "pt-PT", "Português (Brasil)", "portugués", "Brazilian Portuguese", "portugais"},
		French:     {"fr", "fr-CA", "français", "francés", "Französisch", "french"},
		German:     {"de", "De.", "de-CH", "deu", "auf Deutsch", "alemán", "alemão", "allemand"},
	} {
		for _, name := range names {
			if got, ok := Named(name); !ok || got != want {
				t.Errorf("%q: got %v, %t, want %v", name, got, ok, want)
			}
		}
	}
	for _, name := range []string{
		"", "it", "italiano", "en italiano", "eu", "sw", "und", "*", "Spanish or French", "\xff",
		"no hablo inglés", "não falo inglês", "pas anglais", "kein Englisch", "not English", "I don’t speak German",
	} {
		if got, ok := Named(name); ok {
			t.Errorf("%q: got %v", name, got)
		}
	}
}

func TestTheBestOfABrowsersLanguagesIsTaken(t *testing.T) {
	if got, ok := Match("it-IT,it;q=0.9,en;q=0.5,fr;q=0.8"); !ok || got != French {
		t.Errorf("got %v, %t", got, ok)
	}
}

func TestZeroIsSingularInFrenchAndPortuguese(t *testing.T) {
	for _, l := range All() {
		if !l.Singular(1) || l.Singular(2) || l.Singular(0) != (l == French || l == Portuguese) {
			t.Errorf("%v has the wrong plurals", l)
		}
	}
}

func TestADecimalKeepsEveryDigit(t *testing.T) {
	for _, l := range All() {
		want := "12345678901234567890,10"
		if l == English {
			want = "12345678901234567890.10"
		}
		if got := l.Decimal("12345678901234567890.10"); got != want {
			t.Errorf("%v: got %s", l, got)
		}
	}
}
