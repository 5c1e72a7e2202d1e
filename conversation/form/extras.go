package form

import (
	"slices"
	"strconv"
	"strings"

	"valet/conversation/phrase"
	"valet/internal/nearest"
)

// extras are the optional arguments that a form does not hold yet.
type extras []*question

func (e extras) prompt() *Prompt {
	list := listed(e, func(i int, q *question) phrase.Text { return phrase.Numbered(i+1, phrase.Verbatim(q.title())) })
	text := phrase.Lines(phrase.AnythingElse, list, phrase.NumberOrDone)
	return &Prompt{Text: text, Choices: []phrase.Button{phrase.DoneButton}, OffersExtras: true}
}

// find returns the argument that a reply names by its number, name or title, or nil.
func (e extras) find(said string) *question {
	folded := nearest.Fold(said)
	i := slices.IndexFunc(e, func(q *question) bool {
		return folded == nearest.Fold(q.at.String()) || folded == nearest.Fold(q.title())
	})
	if n, err := strconv.Atoi(strings.Trim(said, "#)")); err == nil {
		i = n - 1
	}
	if i < 0 || i >= len(e) {
		return nil
	}
	return e[i]
}

// answerExtras takes the reply to "Anything else?".
func (f *Form) answerExtras(root *field, e extras, values *value, text string) error {
	switch said, words := word(text), f.words(); {
	case words.Stop.Has(said):
		return ErrStopped
	case words.Done.Has(said) || words.Skip.Has(said) || phrase.ReadPlainAnswer(said, f.Language) == phrase.No:
		f.Extras = false
	case e.find(said) != nil:
		f.Extra, f.Returned = e.find(said).at.String(), false
	case strings.ContainsAny(text, "=:"):
		return f.merge(root, values, text, nil)
	default:
		return phrase.NeedNumberOrDone.Err()
	}
	return nil
}

// merge sets the arguments in typed pairs, all or none.
func (f *Form) merge(root *field, values *value, text string, keep func(at []string, text string) bool) error {
	pairs, err := scan(root, text)
	if err != nil {
		return err
	}
	answered, given := f.Answered, timesGiven(root, pairs)
	var kept []string
	for _, p := range pairs {
		if p.key == "" {
			return phrase.NumberFirst(excerpt(p.text)).Err()
		}
		at, v, err := readPair(root, p)
		if err != nil && keep != nil && len(at) == 1 && given[at.String()] == 1 {
			if text, _ := unquote(p.text); keep(at, text) {
				kept = append(kept, at[0])
				continue
			}
		}
		if err := unlessSpent(root.Schema, err); err != nil {
			return err
		}
		if slices.ContainsFunc(answered[len(f.Answered):], func(a answer) bool { return slices.Equal(a.At, at) }) {
			if err := assign(root, nil, values, p); err != nil { // It adds to a list, as after /call.
				return err
			}
			continue
		}
		if typed, ok := asTypedTime(v); ok {
			typed.Was = excerpt(values.At(at).String())
			v = typed.value()
		}
		values.Put(at, v)
		answered = append(answered, answer{At: at})
	}
	f.Values, f.Answered = values.Encode(), answered
	for _, key := range kept {
		f.Reopen(key)
	}
	return nil
}
