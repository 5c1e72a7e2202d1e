package phrase

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"valet/channel"
	"valet/internal/config"
	"valet/internal/locale"
)

var update = flag.Bool("update", false, "give each translation file an entry for each sentence, and no other")

var (
	blank = regexp.MustCompile(`\{([a-z_]+)(\|[^{}|*]*\|[^{}|*]*)?\}`)
	// marks are what a translation keeps as it is: commands, symbols, line breaks, and blanks at its ends.
	marks = regexp.MustCompile(`(?:^|\B)/[a-z]+\b|\bbot (?:doctor|servers reset)|[\p{So}•⟨⟩*\n]|\[\.\]|^,? | $`)
)

// hasWords reports whether a template is more than arguments and punctuation. One that is not may stay as it is.
func hasWords(template string) bool {
	return strings.ContainsFunc(blank.ReplaceAllString(template, "$2"), unicode.IsLetter)
}

func TestEachLanguageHasEverySentence(t *testing.T) {
	for _, language := range locale.All()[1:] {
		t.Run(language.String(), func(t *testing.T) {
			file, err := os.ReadFile(translationFile(language))
			if err != nil {
				t.Fatal(err)
			}
			entries, err := parsePO(string(file))
			if err != nil {
				t.Fatal(err)
			}
			if *update {
				entries = rewrite(t, language, entries)
			}
			own := map[string]entry{}
			for _, e := range entries[1:] {
				if _, twice := own[e.english]; twice || !slices.ContainsFunc(declared, declares(e.english)) {
					t.Errorf("a repeat, or no longer a sentence: %q", e.english)
				}
				own[e.english] = e
			}
			for _, d := range declared {
				if e := own[d.template]; e.translated != "" {
					if fault := faultOf(d, e); fault != "" {
						t.Errorf("%s:\n%q\n%q", fault, e.english, e.translated)
					}
				} else if hasWords(d.template) {
					t.Errorf("missing: %q", d.template)
				}
			}
		})
	}
}

func declares(template string) func(declaration) bool {
	return func(d declaration) bool { return d.template == template }
}

func faultOf(d declaration, e entry) string {
	marksOf := func(template string) []string {
		found := marks.FindAllString(template, -1)
		for i := range found {
			found[i] = strings.TrimPrefix(found[i], ",")
		}
		return slices.Sorted(slices.Values(found))
	}
	switch {
	case !e.fits() || strings.ContainsAny(blank.ReplaceAllString(e.translated, ""), "{}|"):
		return "other arguments or stars"
	case !slices.Equal(marksOf(e.english), marksOf(e.translated)):
		return "other commands, symbols, line breaks or outer blanks"
	}
	for _, match := range blank.FindAllStringSubmatch(e.translated, -1) {
		if match[2] != "" && !d.counts[slices.Index(argumentNames(e.english), match[1])] {
			return "plural forms for what is no number"
		}
	}
	return ""
}

// rewrite keeps the header, translations and comments, and puts the sentences in the order of the code.
func rewrite(t *testing.T, language locale.Language, old []entry) []entry {
	entries := old[:1:1]
	for _, d := range declared {
		same := func(e entry) bool { return e.english == d.template }
		if i := slices.IndexFunc(old, same); slices.ContainsFunc(entries, same) {
			continue
		} else if i >= 0 {
			entries = append(entries, old[i])
		} else if hasWords(d.template) {
			entries = append(entries, entry{english: d.template})
		}
	}
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	var blocks []string
	for _, e := range entries {
		blocks = append(blocks, fmt.Sprintf("%smsgid \"%s\"\nmsgstr \"%s\"\n", e.comments, quote(e.english), quote(e.translated)))
	}
	if err := os.WriteFile(translationFile(language), []byte(strings.Join(blocks, "\n")), 0o644); err != nil {
		t.Fatal(err)
	}
	return entries
}

func TestAFaultyTranslationIsFound(t *testing.T) {
	d := declaration{template: "🧾 *{tool}* has {count} rows. See /more.", counts: [3]bool{1: true}}
	for translated, faulty := range map[string]bool{
		"🧾 {count|# fila|# filas} en *{tool}*. Mira /more.": false,
		"🧾 *{tool}* tiene filas. Mira /more.":               true,
		"🧾 *{tool}* tiene {cuenta} filas. Mira /more.":      true,
		"🧾 {tool} tiene {count} filas. Mira /more.":         true,
		"🧾 *{tool}* tiene {count filas. Mira /more.":        true,
		"🧾 *{tool}* tiene {count|filas}. Mira /more.":       true,
		"🧾 *{tool|a|b}* tiene {count} filas. Mira /more.":   true,
		"🧾 *{tool}* tiene {count} filas. Mira /mas.":        true,
		"*{tool}* tiene {count} filas. Mira /more.":         true,
	} {
		if fault := faultOf(d, entry{english: d.template, translated: translated}); (fault != "") != faulty {
			t.Errorf("%q: got %q", translated, fault)
		}
	}
}

func TestOnlyTheMalformedEntriesOfAFileAreLeftOut(t *testing.T) {
	file := "\ufeff# As an editor on Windows saves it.\r\nmsgid \"\"\r\n\"One {a}\"\r\nmsgstr \"\"\r\n\"Uno \"\r\n\"{a}\"\r\n" + `
msgid "Two {a}"
msgstr "Dos {b}"
msgid "Three"
msgstr "Tres "3""
msgid "Four"
msgstr ""
msgid "Five"
msgstr "Cinco\n"`

	got := usable(file)

	if len(got) != 2 || got["One {a}"] != "Uno {a}" || got["Five"] != "Cinco\n" {
		t.Errorf("got %q", got)
	}
	if _, err := parsePO(file); err == nil || !strings.HasPrefix(err.Error(), "line 11:") {
		t.Errorf("got %v", err)
	}
}

func TestEnglishDatesAreThoseOfTheStandardLibrary(t *testing.T) {
	for day := time.Date(2030, 1, 1, 9, 5, 0, 0, time.UTC); day.Year() == 2030; day = day.AddDate(0, 0, 13) {
		got := Day(day).Then(moment(day), And([]time.Weekday{day.Weekday()})).String()
		if want := day.Format("Mon 2 Jan 2006 Mon 2 Jan at 15:04 MST Monday"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// The dates and schedules that sentences give as examples are typed back in package when.
func TestWhatASentenceSaysToTypeIsUnderstood(t *testing.T) {
	for _, language := range locale.All() {
		v := VocabularyOf(language)
		means := func(want Answer) func(string) bool {
			return func(word string) bool { return ReadAnswer(word, language) == want }
		}
		for english, understood := range map[string]func(string) bool{
			`(?i)(reply|say|plain) yes|^yes`: means(Yes), `(or|say) no\b[,. ]|^No$`: means(No),
			`(?i)reply always|“always”`: means(Always), `[sS]ay skip|^Skip$`: v.Skip.Has,
			`Say default|^Default$`: v.Default.Has, `or done|^Done$`: v.Done.Has, `or back|^Back shows`: v.Back.Has,
			`Reply decline`: v.Decline.Has, `/\w+ remove`: v.Remove.Has, `or all\.|/more all`: v.All.Has,
			`/always off`: v.Off.Has, `/feedback receipts`: v.Receipts.Has,
		} {
			tells, found := regexp.MustCompile(english), false
			for _, d := range declared {
				if !tells.MatchString(d.template) {
					continue
				}
				found = true
				said := translate(d.template, language)
				words := strings.FieldsFunc(said, func(r rune) bool { return !unicode.IsLetter(r) })
				if !slices.ContainsFunc(words, understood) {
					t.Errorf("%v: no word of %q does what /%s/ does", language, said, english)
				}
			}
			if !found {
				t.Errorf("no sentence matches /%s/", english)
			}
		}
	}
}

func TestAWithheldLinkIsTranslatedButNotInCode(t *testing.T) {
	marker := LinkWithheld
	got := Lines(Verbatim(marker), channel.Text{{Text: marker}, {Text: marker, Style: channel.Code}}).In(locale.German)
	if want := "[Anmeldelink ausgeblendet]\n[Anmeldelink ausgeblendet]" + marker; got != want {
		t.Errorf("got %q", got)
	}
}

func TestTheButtonThatOpensAListFitsWhatsApp(t *testing.T) {
	for _, language := range locale.All() {
		if label := ChannelWords(language).OpenList; utf8.RuneCountInString(label) > 20 {
			t.Errorf("%q is too long", label)
		}
	}
}

func TestThePresetsUseOnlyWordsThatAreTranslated(t *testing.T) {
	var yaml strings.Builder
	for _, name := range config.PresetNames() {
		fmt.Fprintf(&yaml, "  %s: {preset: %[1]s, url: 'http://127.0.0.1/%[1]s'}\n", name)
	}
	settings, err := config.Parse([]byte("servers:\n" + yaml.String()))
	if err != nil {
		t.Fatal(err)
	}
	for _, server := range settings.Servers {
		words := slices.Collect(maps.Keys(server.Context.Watch))
		for _, word := range append(words, server.Consent.Check, server.Consent.RevokeAt) {
			if _, ok := nouns[word]; word != "" && !ok {
				t.Errorf("%s shows users %q", server.Name, word)
			}
		}
	}
}
