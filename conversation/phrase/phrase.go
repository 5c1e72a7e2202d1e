// Package phrase holds every sentence that a user reads, and the words with which a user answers.
//
// A sentence is a template, which is also its key. In it, {name} is an argument, {n|# tool|# tools} chooses a plural
// form, and *stars* set words in bold. A sentence is called with its arguments in the order in which they first
// appear. Only the template is parsed, never an argument. Foreign text must have been through render.
package phrase

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"valet/channel"
)

// Text is a sentence with its arguments, or several texts in a row. It is spelled out only when it is sent.
type Text struct {
	template  string
	separator string // Between the arguments, where there is no template.
	arguments []any
}

type argument interface {
	string | int | Ordinal | time.Time | time.Weekday | Text | channel.Text
}

// arities holds how many arguments each template is called with, for the test that checks them.
var arities = map[string]int{}

func define(template string, arity int) string {
	arities[template] = arity
	return template
}

func say(template string) Text { return Text{template: define(template, 0)} }

func say1[A argument](template string) func(A) Text {
	define(template, 1)
	return func(a A) Text { return Text{template: template, arguments: []any{a}} }
}

func say2[A, B argument](template string) func(A, B) Text {
	define(template, 2)
	return func(a A, b B) Text { return Text{template: template, arguments: []any{a, b}} }
}

func say3[A, B, C argument](template string) func(A, B, C) Text {
	define(template, 3)
	return func(a A, b B, c C) Text { return Text{template: template, arguments: []any{a, b, c}} }
}

// Part is a Text, or the channel.Text that render has made of foreign text.
type Part interface{ String() string }

func join[P Part](separator string, parts []P) (t Text) {
	for _, part := range parts {
		if own, ok := Part(part).(Text); ok && !own.IsZero() {
			t.arguments = append(t.arguments, own)
		} else if spans, ok := Part(part).(channel.Text); ok && len(spans) > 0 {
			t.arguments = append(t.arguments, spans)
		}
	}
	t.separator = separator
	return t
}

// Lines puts parts on lines of their own, leaving out the empty ones.
func Lines(parts ...Part) Text { return join("\n", parts) }

// Rows is Lines for a list.
func Rows(rows []Text) Text { return join("\n", rows) }

// Then puts further sentences after t, on the same line.
func (t Text) Then(more ...Text) Text { return join(" ", append([]Text{t}, more...)) }

// Verbatim is a name or a command, which no language changes.
var Verbatim = say1[string]("{text}")

var (
	andLast = say2[Text, Text]("{others} and {last}")
	orLast  = say2[Text, Text]("{others} or {last}")
	orMore  = say2[Text, int]("{some} or {count} more")
)

// And words a list as "a, b and c".
func And[T argument](items []T) Text { return list(items, andLast) }

// Or words a list as "a, b or c".
func Or[T argument](items []T) Text { return list(items, orLast) }

// OrMore words the first few of so many alternatives, as in "a, b or 9 more".
func OrMore(first []string, all int) Text {
	if all > len(first) {
		return orMore(series(", ", first), all-len(first))
	}
	return Or(first)
}

// AndEach words a list as "a and b and c".
func AndEach(names []string) Text { return series(" and ", names) }

// OrEach words a list as "a or b or c".
func OrEach(names []string) Text { return series(" or ", names) }

func list[T argument](items []T, conjoin func(others, last Text) Text) Text {
	if last := len(items) - 1; last > 0 {
		return conjoin(series(", ", items[:last]), series("", items[last:]))
	}
	return series("", items)
}

func series[T argument](separator string, items []T) Text {
	t := Text{separator: separator}
	for _, item := range items {
		t.arguments = append(t.arguments, item)
	}
	return t
}

// IsZero reports whether t says nothing.
func (t Text) IsZero() bool { return t.template == "" && t.arguments == nil }

func (t Text) String() string {
	if t.arguments == nil && !strings.Contains(t.template, "*") {
		return t.template // As for each yes or no in a large result.
	}
	return t.Spans().String()
}

// Refusal is an error that is a sentence for the user. It names a cause and the next step.
// It holds a pointer so that errors.Is can compare it.
type Refusal struct{ Text *Text }

func (r Refusal) Error() string { return r.Text.String() }

// Err returns t as a Refusal.
func (t Text) Err() error { return Refusal{&t} }

// Spans spells t out.
func (t Text) Spans() channel.Text {
	var w writer
	w.write(t)
	return w.Text()
}

type writer struct {
	channel.Builder
	style channel.Style // Bold between stars.
}

func (w *writer) write(value any) {
	switch value := value.(type) {
	case string:
		w.Add(w.style, value)
	case time.Time:
		w.write(value.Format("Mon 2 Jan at 15:04 MST"))
	case channel.Text:
		w.Append(value)
	case Text:
		w.fill(value.template, value.arguments)
		for i := 0; value.template == "" && i < len(value.arguments); i++ {
			if i > 0 {
				w.Add(w.style, value.separator)
			}
			w.write(value.arguments[i])
		}
	default:
		w.write(fmt.Sprint(value))
	}
}

func (w *writer) fill(template string, arguments []any) {
	var names []string
	for {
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
		name, forms, plural := strings.Cut(blank, "|")
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
		value := arguments[slices.Index(names, name)]
		if plural {
			value = pluralForm(value.(int), forms)
		}
		w.write(value)
	}
}

func pluralForm(n int, forms string) string {
	form, other, _ := strings.Cut(forms, "|")
	if n != 1 {
		form = other
	}
	return strings.ReplaceAll(form, "#", strconv.Itoa(n))
}
