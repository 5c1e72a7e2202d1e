package phrase

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"valet/channel"
	"valet/internal/locale"
)

// Spans spells t out.
func (t Text) Spans(language locale.Language) channel.Text {
	w := writer{language: language}
	w.write(t)
	return w.Text()
}

// In spells t out without its styles.
func (t Text) In(language locale.Language) string {
	if t.arguments == nil && !strings.Contains(t.template, "*") {
		return translate(t.template, language) // As for each yes or no in a large result.
	}
	return t.Spans(language).String()
}

// String is for the log, the admin and the model, which read English. A test keeps it from what users read.
func (t Text) String() string { return t.In(locale.English) }

type writer struct {
	channel.Builder
	language locale.Language
	style    channel.Style // Bold between stars.
}

func (w *writer) write(value any) {
	switch value := value.(type) {
	case string:
		w.Add(w.style, TranslateWithheld(value, w.language))
	case int:
		w.Add(w.style, strconv.Itoa(value))
	case Ordinal:
		w.Add(w.style, value.in(w.language))
	case time.Time:
		w.write(moment(value))
	case time.Weekday:
		w.write(weekdays[value])
	case channel.Text:
		w.Append(w.translateWithheld(value))
	case func(locale.Language) channel.Text:
		w.write(value(w.language))
	case Text:
		w.fill(value.template, value.arguments)
		for i := 0; value.template == "" && i < len(value.arguments); i++ {
			if i > 0 {
				w.Add(w.style, value.separator)
			}
			w.write(value.arguments[i])
		}
	}
}

// TranslateWithheld translates the LinkWithheld that render has left in foreign text.
func TranslateWithheld(foreign string, language locale.Language) string {
	return strings.ReplaceAll(foreign, LinkWithheld, translate(LinkWithheld, language))
}

func (w *writer) translateWithheld(foreign channel.Text) channel.Text {
	if w.language == locale.English {
		return foreign
	}
	foreign = slices.Clone(foreign)
	for i, span := range foreign {
		if span.Style != channel.Code {
			foreign[i].Text = TranslateWithheld(span.Text, w.language)
		}
	}
	return foreign
}

func (w *writer) fill(english string, arguments []any) {
	names := argumentNames(english) // A translation may have them in another order.
	for template := translate(english, w.language); ; {
		mark := strings.IndexAny(template, "{*")
		if mark < 0 {
			w.Add(w.style, template)
			return
		}
		w.Add(w.style, template[:mark])
		if template[mark] == '*' {
			w.style, template = channel.Bold-w.style, template[mark+1:] // From Plain, which is zero, to Bold or back.
			continue
		}
		var blank string
		blank, template, _ = strings.Cut(template[mark+1:], "}")
		name, forms, _ := strings.Cut(blank, "|")
		w.writeForm(arguments[slices.Index(names, name)], forms)
	}
}

// writeForm writes a count in the one of "# tool|# tools" that fits it, and any other value as it is.
func (w *writer) writeForm(value any, forms string) {
	count, isCount := countOf(value)
	if forms == "" || !isCount {
		w.write(value)
		return
	}
	form, other, _ := strings.Cut(forms, "|")
	if !w.language.Singular(count) {
		form = other
	}
	w.Add(w.style, strings.ReplaceAll(form, "#", strconv.Itoa(count)))
}

func countOf(value any) (count int, ok bool) {
	if ordinal, ok := value.(Ordinal); ok {
		return int(ordinal), true
	}
	count, ok = value.(int)
	return count, ok
}

// argumentNames lists a template's arguments in the order in which they first appear.
func argumentNames(template string) (names []string) {
	for {
		_, rest, found := strings.Cut(template, "{")
		if !found {
			return names
		}
		blank, rest, _ := strings.Cut(rest, "}")
		if name, _, _ := strings.Cut(blank, "|"); !slices.Contains(names, name) {
			names = append(names, name)
		}
		template = rest
	}
}
