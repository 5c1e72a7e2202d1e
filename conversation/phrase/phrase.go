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
	string | int | time.Time | Text | channel.Text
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

// And words a list as "a, b and c".
func And(names []string) Text { return list(names, andLast) }

// Or words a list as "a, b or c".
func Or(names []string) Text { return list(names, orLast) }

func list(names []string, conjoin func(others, last string) Text) Text {
	if last := len(names) - 1; last > 0 {
		return conjoin(strings.Join(names[:last], ", "), names[last])
	}
	return Verbatim(strings.Join(names, ""))
}

// IsZero reports whether t says nothing.
func (t Text) IsZero() bool { return t.template == "" && t.arguments == nil }

func (t Text) String() string { return t.Spans().String() }

// Refusal is an error that is a sentence for the user. It names a cause and the next step.
type Refusal struct{ Text Text }

func (r Refusal) Error() string { return r.Text.String() }

// Err returns t as a Refusal.
func (t Text) Err() error { return Refusal{t} }

// Spans spells t out.
func (t Text) Spans() channel.Text {
	var w writer
	w.write(t)
	w.endSpan()
	return w.spans
}

// writer gathers words into as few spans as their styles allow.
type writer struct {
	spans channel.Text
	style channel.Style
	words strings.Builder
}

func (w *writer) endSpan() {
	w.spans = w.spans.Add(w.style, w.words.String())
	w.words.Reset()
}

func (w *writer) write(value any) {
	switch value := value.(type) {
	case time.Time:
		w.words.WriteString(value.Format("Mon 2 Jan at 15:04 MST"))
	case channel.Text:
		w.endSpan()
		w.spans = append(w.spans, value...)
	case Text:
		w.fill(value.template, value.arguments)
		for i := 0; value.template == "" && i < len(value.arguments); i++ {
			if i > 0 {
				w.words.WriteString(value.separator)
			}
			w.write(value.arguments[i])
		}
	default:
		fmt.Fprint(&w.words, value)
	}
}

func (w *writer) fill(template string, arguments []any) {
	var names []string
	for {
		mark := strings.IndexAny(template, "{*")
		if mark < 0 {
			w.words.WriteString(template)
			return
		}
		w.words.WriteString(template[:mark])
		if template[mark] == '*' {
			w.endSpan()
			w.style, template = channel.Bold-w.style, template[mark+1:]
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
