package phrase

import (
	"embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"valet/internal/locale"
)

// translationFiles has a gettext PO file for each language but English, named by its tag.
//
//go:embed translations/*.po
var translationFiles embed.FS

// translations holds each language's templates by the English ones. A file is read when it is first needed.
var translations = func() (all []func() map[string]string) {
	for _, language := range locale.All() {
		all = append(all, sync.OnceValue(func() map[string]string {
			file, _ := translationFiles.ReadFile(translationFile(language)) // A missing one fails a test.
			return usable(string(file))
		}))
	}
	return all
}()

func translationFile(language locale.Language) string {
	return "translations/" + language.String() + ".po"
}

// translate returns the English template where a language has none of its own.
func translate(template string, language locale.Language) string {
	if language != locale.English {
		if translated, ok := translations[language]()[template]; ok {
			return translated
		}
	}
	return template
}

// usable leaves out what is missing or malformed, which must fail a test and never a turn.
func usable(file string) map[string]string {
	entries, _ := parsePO(file)
	templates := make(map[string]string, len(entries))
	for _, e := range entries {
		if e.english != "" && e.translated != "" && e.fits() {
			templates[e.english] = e.translated
		}
	}
	return templates
}

// entry is a sentence in a PO file. The one whose English is empty is the file's header.
type entry struct{ comments, english, translated string }

// fits reports whether the translation has the English's arguments and stars.
func (e entry) fits() bool {
	sorted := func(template string) []string { return slices.Sorted(slices.Values(argumentNames(template))) }
	return slices.Equal(sorted(e.english), sorted(e.translated)) &&
		strings.Count(e.english, "*") == strings.Count(e.translated, "*") &&
		strings.Count(e.translated, "{") == strings.Count(e.translated, "}")
}

// parsePO reads comments, msgid and msgstr, whose strings may go on over several lines. It drops an entry that has
// any other line, and reports the last such line.
func parsePO(file string) (entries []entry, err error) {
	var comments string
	field := new(string)
	for i, line := range strings.Split(strings.TrimPrefix(file, "\ufeff"), "\n") {
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		} else if line[0] == '#' {
			comments += line + "\n"
			continue
		}
		if rest, ok := strings.CutPrefix(line, "msgid "); ok {
			entries, comments = append(entries, entry{comments: comments}), ""
			line, field = rest, &entries[len(entries)-1].english
		} else if rest, ok := strings.CutPrefix(line, "msgstr "); ok && len(entries) > 0 {
			line, field = rest, &entries[len(entries)-1].translated
		}
		text, malformed := strconv.Unquote(strings.TrimSpace(line))
		if *field += text; malformed != nil {
			*field, field = "", new(string)
			err = fmt.Errorf(`line %d: expected msgid "…" or msgstr "…", with \" for a quote inside`, i+1)
		}
	}
	return entries, err
}
