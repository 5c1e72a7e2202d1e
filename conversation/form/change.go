package form

import (
	"slices"
	"strings"

	"valet/conversation/phrase"
	"valet/internal/jsontree"
	"valet/internal/locale"
)

// answer says which question a reply was for.
type answer struct {
	At      path `json:"at"`
	Variant bool `json:"variant,omitempty"`
	// Along are the arguments that came with it, and go with it.
	Along []string `json:"along,omitempty"`
}

// keep stores the values that an answer has led to.
func (f *Form) keep(values *value, a answer) {
	f.Values, f.Answered = values.Encode(), append(f.Answered, a)
	f.Extra, f.Returned = "", false
}

// Back takes back the last answer, so that its question is asked again.
func (f *Form) Back() error {
	if f.Extra != "" && !f.Returned {
		f.Extra = "" // The last answer picked it from the offer of optional arguments.
		return nil
	}
	if len(f.Answered) == 0 {
		return phrase.NothingToGoBackTo.Err()
	}
	last := f.Answered[len(f.Answered)-1]
	f.Answered, f.Extra = f.Answered[:len(f.Answered)-1], ""
	if last.Variant {
		delete(f.Variants, last.At.String())
	} else {
		values, _ := f.open(f.load(0))
		for _, key := range last.Along {
			values.Delete(key)
		}
		f.retype(values, last.At)
	}
	return nil
}

// retype drops an argument, so that it is asked for. No question is about the inside of a list, so all of one goes.
func (f *Form) retype(values *value, at path) {
	for !values.At(at[:len(at)-1]).Is('{') {
		at = at[:len(at)-1]
	}
	key := at.String()
	values.At(at[:len(at)-1]).Delete(at[len(at)-1])
	f.Answered = slices.DeleteFunc(f.Answered, func(a answer) bool { return !a.Variant && slices.Equal(a.At, at) })
	f.Skipped = slices.DeleteFunc(f.Skipped, func(skipped string) bool { return skipped == key })
	f.Values, f.Extra, f.Returned = values.Encode(), key, true
}

// Reopen drops the value of an argument, so that it is asked for in its turn even if it is optional.
func (f *Form) Reopen(key string) {
	values := valuesOf(f.Values)
	values.Delete(key)
	f.Values, f.Wanted = values.Encode(), append(f.Wanted, path{key})
	f.Skipped = slices.DeleteFunc(f.Skipped, func(skipped string) bool { return skipped == key })
}

// Give answers the question for the argument at a path, whether or not it is the open one, with exact values such
// as a record's id. Each becomes the field's type. Only a field that takes a list takes more than one.
func (f *Form) Give(at []string, texts ...string) error {
	s := f.load(len(strings.Join(texts, "")))
	s.Exact = true
	values, _ := f.open(s)
	target := fieldAt(s.Root, at)
	v, err := exactly(target, at, texts)
	if err == nil {
		err = check(target, at, v, false)
	}
	if err := unlessSpent(s, err); err != nil {
		return err
	}
	values.Put(at, v)
	f.keep(values, answer{At: at})
	return nil
}

// JoinAnswers makes one answer of the last two, so that "back" takes back both and asks the first's question.
func (f *Form) JoinAnswers() {
	last := len(f.Answered) - 1
	first := &f.Answered[last-1]
	first.Along, f.Answered = append(first.Along, f.Answered[last].At[0]), f.Answered[:last]
}

func exactly(f *field, at path, texts []string) (*value, error) {
	switch {
	case len(texts) == 0:
		return nil, missing(f, at)
	case f.Only("array") || f.Takes("array") && len(texts) > 1:
		list := &value{Kind: '['}
		for _, text := range texts {
			member, err := exactlyOne(f.Item(), at, text)
			if err != nil {
				return nil, err
			}
			list.Members = append(list.Members, member)
		}
		return list, nil
	case len(texts) > 1:
		return nil, givenTwice(at)
	}
	return exactlyOne(f, at, texts[0])
}

func exactlyOne(f *field, at path, text string) (*value, error) {
	if f.TakesText() && len(f.Choices) == 0 {
		return jsontree.NewString(text), nil
	}
	return readValue(f, at, text)
}

// Amends reports whether a message would change a complete form: it is "back", or starts as "room=B" or "room: B"
// does, with an argument that the schema names.
func (f *Form) Amends(text string) bool {
	if !strings.ContainsAny(text[:min(len(text), maxKey)], "=:") {
		return f.words().Back.Has(word(text))
	}
	root := f.load(0).Root
	key, _ := scanner{object: root, colons: true}.key(trim(text), true)
	outer, _, _ := strings.Cut(key, ".")
	_, known := root.Spelling(key)
	_, inside := root.Spelling(outer)
	return key != "" && (known || inside)
}

// Amend makes the change of a message for which Amends is true. The form may have questions again afterwards.
// It leaves a value that does not fit to keep, as Draft does.
func (f *Form) Amend(text string, keep func(at []string, text string) bool) error {
	text, err := cleanInput(text)
	if err != nil {
		return err
	} else if f.words().Back.Has(word(text)) {
		return f.Back()
	}
	s := f.load(len(text))
	values, _ := f.open(s)
	return f.merge(s.Root, values, text, keep)
}

// IsPlainValue reports whether a reply is neither quoted, nor JSON or pairs, nor a word to the form such as "skip".
func IsPlainValue(text string, language locale.Language) bool {
	_, quoted := unquote(text)
	said, words := word(text), phrase.VocabularyOf(language)
	return text != "" && !quoted && !strings.ContainsAny(text[:1], "[{") && !strings.Contains(text, "=") &&
		!slices.Concat(words.Back, words.Stop, words.Default, words.Skip).Has(said)
}
