// Package phrase holds every sentence that a user reads, and the words with which a user answers.
//
// A sentence is an English template, which is also its key in the files under translations. In it, {name} is an
// argument, {n|# tool|# tools} chooses a plural form, and *stars* set words in bold. A sentence is called with its
// arguments in the order in which they first appear. Only the template is parsed, never an argument. Foreign text must
// have been through render.
package phrase

import (
	"time"

	"valet/channel"
	"valet/internal/locale"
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

// declaration is a sentence as the tests check it, and its translations.
type declaration struct {
	template string
	arity    uint8
	counts   [3]bool // Which arguments are numbers.
}

var declared []declaration

func declare(template string, arguments ...any) {
	d := declaration{template: template, arity: uint8(len(arguments))}
	for i, argument := range arguments {
		_, d.counts[i] = countOf(argument)
	}
	declared = append(declared, d)
}

// These are not inlined, which would link a function of its own for each sentence.

//go:noinline
func say(template string) Text {
	declare(template)
	return Text{template: template}
}

//go:noinline
func say1[A argument](template string) func(A) Text {
	declare(template, *new(A))
	return func(a A) Text { return Text{template: template, arguments: []any{a}} }
}

//go:noinline
func say2[A, B argument](template string) func(A, B) Text {
	declare(template, *new(A), *new(B))
	return func(a A, b B) Text { return Text{template: template, arguments: []any{a, b}} }
}

//go:noinline
func say3[A, B, C argument](template string) func(A, B, C) Text {
	declare(template, *new(A), *new(B), *new(C))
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

// Rendered is what render makes of foreign text, once the language is known.
func Rendered(render func(locale.Language) channel.Text) Text { return Text{arguments: []any{render}} }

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
func AndEach(names []string) Text { return each(names, andLast) }

// OrEach words a list as "a or b or c".
func OrEach(names []string) Text { return each(names, orLast) }

func each(names []string, conjoin func(others, last Text) Text) (t Text) {
	for i, name := range names {
		if i == 0 {
			t = Verbatim(name)
		} else {
			t = conjoin(t, Verbatim(name))
		}
	}
	return t
}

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

// Refusal is an error that is a sentence for the user. It names a cause and the next step.
// It holds a pointer so that errors.Is can compare it.
type Refusal struct{ Text *Text }

func (r Refusal) Error() string { return r.Text.String() }

// Err returns t as a Refusal.
func (t Text) Err() error { return Refusal{&t} }
