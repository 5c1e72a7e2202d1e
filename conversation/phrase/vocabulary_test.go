package phrase

import (
	"slices"
	"strings"
	"testing"

	"valet/internal/locale"
)

func allVocabularies(t *testing.T) map[string]*Vocabulary {
	t.Helper()
	all := map[string]*Vocabulary{}
	for _, tag := range vocabularyTags() {
		v, err := readVocabulary(tag)
		if err != nil {
			t.Fatal(err)
		}
		all[tag] = v
	}
	return all
}

func TestNoWordApprovesThatMeansSomethingElseInAnyLanguage(t *testing.T) {
	all := allVocabularies(t)
	for tag, v := range all {
		for _, word := range slices.Concat(v.Answers.Yes, v.Answers.Approve, v.Answers.Always) {
			for otherTag, o := range all {
				others := slices.Concat(o.Answers.No, o.Answers.Refuse, o.Answers.Courtesy, o.Answers.neither(),
					o.Stop, o.Skip, o.Back, o.Decline, o.False, o.Off, o.Remove)
				if slices.Contains(others, word) {
					t.Errorf("%q approves in %s, but not in %s", word, tag, otherTag)
				}
			}
		}
	}
}

func TestEveryAnswerIsReadAsItsFileSays(t *testing.T) {
	for tag, v := range allVocabularies(t) {
		a := v.Answers
		for want, words := range map[Answer]Words{
			Yes: slices.Concat(a.Yes, a.Approve), No: slices.Concat(a.No, a.Refuse), Always: a.Always,
			Unclear: slices.Concat(a.Courtesy, a.neither()),
		} {
			for _, word := range words {
				if got := ReadAnswer(word); got != want || len(strings.Fields(word)) > longestAnswer {
					t.Errorf("%s: ReadAnswer(%q) = %d, want %d", tag, word, got, want)
				}
			}
		}
	}
}

func TestAnswersInOtherLanguages(t *testing.T) {
	for want, replies := range map[Answer][]string{
		Yes: {
			"Sí", "si", "Si\u0301", "¡Sí, por favor!", "Sim", "Oui, s’il vous plaît", "D'accord", "vas y", "Ja, bitte", "JA",
			"हाँ", "जी हां।", "Haan ji", "Iya", "ya", "نعم", "نَعَم، شكرا", "ايوه", "aywa",
		},
		No:     {"Não", "nao, obrigado", "Non merci", "Nein danke", "claro que no", "नहीं", "ji nahi", "tidak", "لا", "la"},
		Always: {"siempre", "Immer."},
		Unclear: {
			"já", "ja\u0301", "ja ja ja", "na ja", "ya no", "si no", "¿sí", "no sé", "pois não", "pode ser", "danke", "merci",
			"ha", "sí pero mañana", "oui mais non", "نعم؟", "sim card",
			"¡Ya vale!", "vale ya", "Ya, por favor", "ya, gracias", "ya, claro", "y si...", "y ya", "Ja, obrigado",
		},
	} {
		for _, reply := range replies {
			if got := ReadAnswer(reply); got != want {
				t.Errorf("ReadAnswer(%q) = %d, want %d", reply, got, want)
			}
		}
	}
	if n, ok := ReadNumber("2 por favor"); n != 2 || !ok {
		t.Errorf("ReadNumber = %d, %v", n, ok)
	}
}

func TestLanguageOfAnswer(t *testing.T) {
	for reply, want := range map[string]string{
		"Sí": "es", "no, gracias": "es", "sim": "pt", "Oui": "fr", "nein": "de", "yes": "en", "haan": "hi",
		"no": "", "ok": "", "👍": "", "cancelar": "", "gracias": "", "hola": "",
	} {
		if got := LanguageOfAnswer(reply); got != want {
			t.Errorf("LanguageOfAnswer(%q) = %q, want %q", reply, got, want)
		}
	}
}

func TestRepliesCountInOwnLanguageAndEnglishOnly(t *testing.T) {
	german := VocabularyOf(locale.German)
	for _, reply := range []string{"Zurück", "zuruck.", "zurueck", "back"} {
		if !german.Back.Has(reply) {
			t.Errorf("%q does not go back in German", reply)
		}
	}
	if german.Done.Has("listo") || VocabularyOf(locale.English).Done.Has("fertig") ||
		!VocabularyOf(locale.Portuguese).Done.Has("Pronto!") {
		t.Error("a word counts in the wrong language")
	}
}
