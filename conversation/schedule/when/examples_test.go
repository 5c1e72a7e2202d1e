package when

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"testing"

	"valet/conversation/phrase"
	"valet/internal/locale"
)

// examplesIn returns the list with which a sentence ends, as in "…, such as a, b or c."
func examplesIn(sentence phrase.Text, language locale.Language) []string {
	leads := regexp.MustCompile(`^.*\b(such as|like|como|comme|p[ao]r e[jx]empl[eo]|etwa|wie) `)
	list := strings.TrimSuffix(leads.ReplaceAllString(sentence.In(language), ""), ".")
	or := phrase.Or([]string{"", ""}).In(language)
	return strings.Split(strings.ReplaceAll(list, or, ", "), ", ")
}

func TestEachExampleOfAMomentOrOfHoursCanBeTyped(t *testing.T) {
	for _, language := range locale.All() {
		kinds := phrase.FormatKinds
		for _, sentence := range []phrase.Text{
			phrase.NoMoment, phrase.NoSuchDay, phrase.AMoment, kinds["date"], kinds["date-time"], kinds["time"],
		} {
			for _, example := range examplesIn(sentence, language) {
				if _, err := Read(example, Context{Now: midweek, Language: language}); err != nil {
					t.Errorf("%v: %q: %v", language, example, err)
				}
			}
		}
		for _, example := range examplesIn(phrase.NoSuchHours, language) {
			if hours, rest, err := CutHours(example, language); hours.From != 9*60 || hours.Until != 17*60 || rest != "" {
				t.Errorf("%v: %q gave %v, %q, %v", language, example, hours, rest, err)
			}
		}
	}
}

func TestTheAnswersOfferedForMorningOrLaterCanBeTyped(t *testing.T) {
	offered := regexp.MustCompile(`\d[ap]m|[«“„]\x{a0}?(\d.*?)\x{a0}?[»”“]`)
	for _, language := range locale.All() {
		var got []int
		for _, answer := range offered.FindAllStringSubmatch(phrase.MorningOrLater(6).In(language), -1) {
			rule, _, _ := Parse(phrase.EveryDay(phrase.Verbatim(cmp.Or(answer[1], answer[0]))).In(language)+" …", language)
			got = append(got, rule.At...)
		}
		if !slices.Equal(got, []int{6 * 60, 18 * 60}) {
			t.Errorf("%v: got %v", language, got)
		}
	}
}
