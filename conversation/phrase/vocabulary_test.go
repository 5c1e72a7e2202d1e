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

func listed(lists ...string) Words { return splitWords(strings.Join(lists, ",")) }

func TestNoWordApprovesThatMeansSomethingElseInAnyLanguage(t *testing.T) {
	all := allVocabularies(t)
	for tag, v := range all {
		for _, word := range listed(v.Answers.Yes, v.Answers.Approve, v.Answers.Always) {
			for otherTag, o := range all {
				others := slices.Concat(listed(o.Answers.No, o.Answers.Refuse, o.Answers.Courtesy),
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
		language, spoken := locale.Match(tag)
		lists := map[Answer]string{Yes: a.Yes, No: a.No + "," + a.Refuse, Unclear: a.Courtesy + "," + a.FalseFriends}
		if spoken {
			lists[Yes], lists[Always] = a.Yes+","+a.Approve, a.Always
		}
		for want, list := range lists {
			for _, word := range append(listed(list), strings.Split(strings.Trim(list, ","), ",")...) {
				if got := ReadAnswer(word, language); got != want || len(strings.Fields(word)) > longestAnswer {
					t.Errorf("%s: ReadAnswer(%q) = %d, want %d", tag, word, got, want)
				}
			}
		}
	}
}

func TestWhatApprovesDependsOnTheUsersLanguage(t *testing.T) {
	for reply, want := range map[string]string{
		"ya": "en pt de", "y": "en pt de", "Ja": "en fr de", "ja 🙂": "en fr de", "si": "en es de", "han": "en de",
		"Dale": "es", "vale": "es", "claro": "es pt", "pode": "pt", "D'accord": "fr", "vas y": "fr", "klar": "de",
		"s": "es pt", "ss": "pt", "sim sim": "pt", "jap": "de",
	} {
		var got []string
		for _, language := range locale.All() {
			if ReadAnswer(reply, language) == Yes {
				got = append(got, tagOf(language))
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q approves in %v, want %s", reply, got, want)
		}
	}
}

func TestAnswersThatAreTheSameForEveryone(t *testing.T) {
	for want, replies := range map[Answer][]string{
		Yes: {
			"yes", "ok", "Sí", "Si\u0301", "¡Sí, por favor!", "sí, dale", "Sim 👍", "Oui, s’il vous plait", "ok merci",
			"okay gracias", "okay merci", "Sim, pf", "हाँजी", "iya, silakan",
			"हाँ", "जी हां।", "Haan ji", "Iya", "نعم", "نَعَم، شكرا", "ايوه", "aywa",
		},
		No: {
			"Não", "nao, obrigado", "Non merci", "Nein danke", "claro que no", "नहीं", "ji nahi", "tidak", "لا", "la",
			"ahora no", "naum", "surtout pas", "Bitte nicht", "auf keinen Fall",
		},
		Always: {"Always."},
		Unclear: {
			"já", "ja\u0301", "ja ja", "na ja", "ya no", "si no", "ja nicht", "¿sí", "no sé", "pois não", "pode ser", "danke",
			"ha", "sí pero mañana", "oui mais non", "نعم؟", "sim card", "si...", "ok…", "you sure", "ahead", "yeah yeah",
			"¡Ya vale!", "vale ya", "Ya, por favor", "ya, gracias", "ya, claro", "y si", "y ya", "Ja, obrigado", "y dale",
			"ya dale", "ja gracias", "y claro", "immer gern", "Gracias siempre", "obrigada sempre", "thanks always",
		},
	} {
		for _, reply := range replies {
			for _, language := range locale.All() {
				if got := ReadAnswer(reply, language); got != want {
					t.Errorf("%v: ReadAnswer(%q) = %d, want %d", language, reply, got, want)
				}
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
		if got := LanguageOfAnswer(reply, locale.English); got != want {
			t.Errorf("LanguageOfAnswer(%q) = %q, want %q", reply, got, want)
		}
	}
	if got := LanguageOfAnswer("ja", locale.Spanish); got != "" {
		t.Errorf("a Spanish laugh is taken for %q", got)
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

func TestACourtesyDoesNotMakeAValueOfAReply(t *testing.T) {
	for language, skips := range map[locale.Language]string{
		locale.English: "Skip, please", locale.Spanish: "omitir, por favor", locale.Portuguese: "Pular pfv",
		locale.French: "passer, s’il te plaît\u00a0!", locale.German: "Bitte überspringen 🙏",
	} {
		if !VocabularyOf(language).Skip.Has(skips) {
			t.Errorf("%v: %q does not skip", language, skips)
		}
	}
	for _, value := range []string{"por favor", `"omitir" por favor`, "omitir la cena, por favor", "_omitir"} {
		if VocabularyOf(locale.Spanish).Skip.Has(value) {
			t.Errorf("%q skips", value)
		}
	}
}
