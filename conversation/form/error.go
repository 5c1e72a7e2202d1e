package form

import (
	"slices"
	"strings"

	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/internal/toolschema"
)

const (
	maxNamed      = 12  // How many names a message lists.
	maxPath       = 200 // Characters of an argument's path in a message.
	stepsToRefuse = 64  // What it costs the schema's budget to word a mistake.
)

var (
	errTooIntricate = phrase.TooIntricate.Err()
	errTooDeep      = phrase.TooDeep(MaxDepth).Err()
)

// unlessSpent is err, unless the budget ran out on the way: neither a value nor a mistake can be trusted then.
func unlessSpent(s *toolschema.Schema, err error) error {
	if s.Spent() {
		return errTooIntricate
	}
	return err
}

// path leads from the arguments to one value in them.
type path []string

func (p path) String() string { return strings.Join(p, ".") }

// safe is the path as a message shows it. Its names are the server's.
func (p path) safe() string { return render.Line(p.String(), maxPath) }

func (p path) child(name string) path { return append(slices.Clip(p), name) }

// excerpt is as much of a value as a message repeats.
func excerpt(text string) string { return render.Line(text, 60) }

// shown is a value in words: never as JSON.
func shown(f *field, v *value) string {
	if v.Is('{') || v.Is('[') {
		return render.Summary(v.Encode(), maxTitle, f.Schema.Language)
	} else if v.Is('0') {
		return f.Schema.Language.Decimal(v.Text)
	}
	return v.Text
}

// either names the first few of some alternatives.
func either[T any](all []T, name func(T) string) phrase.Text {
	var names []string
	for _, each := range all[:min(len(all), maxNamed)] {
		names = append(names, name(each))
	}
	return phrase.OrMore(names, len(all))
}

// choicesOf words the values that a field offers.
func choicesOf(f *field) phrase.Text {
	return either(f.Choices, func(c choice) string { return render.Line(c.Value.String(), 40) })
}

// kindOf words the types that a field takes.
func kindOf(f *field) phrase.Text {
	if len(f.Types) == 0 {
		return phrase.AnyValue
	}
	var kinds []phrase.Text
	for _, name := range f.Types {
		kinds = append(kinds, phrase.TypeKinds[name])
	}
	return phrase.Or(kinds)
}

func wrongKind(at path, got string, kind phrase.Text) error {
	return phrase.WrongKind(excerpt(got), at.safe(), kind).Err()
}

// misfit refuses a value that has none of the field's types, or is none of its choices.
func misfit(f *field, at path, got string) error {
	if len(f.Choices) > 0 {
		return phrase.WrongChoice(excerpt(got), at.safe(), choicesOf(f)).Err()
	}
	return wrongKind(at, got, kindOf(f))
}

func missing(f *field, at path) error {
	if len(f.Choices) > 0 {
		return phrase.ChoiceMissing(at.safe(), choicesOf(f)).Err()
	}
	return phrase.KindMissing(at.safe(), kindOf(f)).Err()
}

func givenTwice(at path) error { return phrase.GivenTwice(at.safe()).Err() }

func unknownKey(parent path, key string, f *field) error {
	typed, names := excerpt(parent.child(key).String()), f.Names()
	f.Schema.Spend(stepsToRefuse)
	if meant, ok := f.Nearest(key); ok {
		return phrase.NearKey(typed, parent.child(meant).safe()).Suggesting(key, meant)
	}
	if len(names) == 0 {
		return phrase.NeedlessKey(typed).Err()
	}
	return phrase.UnknownKey(typed, either(names, render.Name)).Err()
}
