package form

import (
	"cmp"
	"encoding/json"
	"errors"

	"valet/conversation/phrase"
	"valet/internal/jsontree"
	"valet/internal/locale"
)

// Draft is Parse for someone who can be asked. Where only some pairs are wrong, it returns the first mistake together
// with a form that holds the others. That asks again for each wrong value, and offers the optional arguments in place
// of an unknown key. A key that seems misspelt is left to "Did you mean".
//
// A value that does not fit is no mistake if keep takes it, to answer its question with later. That answer is the
// argument's whole value, so keep is not asked about one that is given twice.
func Draft(
	schema json.RawMessage, typed string, language locale.Language, keep func(at []string, text string) bool,
) (*Form, error) {
	f, refusal := Parse(schema, typed, language)
	typed, err := cleanInput(typed)
	if refusal == nil || err != nil || errors.Is(refusal, errTooIntricate) {
		return f, refusal
	}
	f = &Form{Schema: schema, Language: language}
	s, values, kept := f.load(len(typed)), jsontree.NewObject(), false
	pairs, _ := scan(s.Root, typed) // Its error is that of a pair, or there are none.
	given := timesGiven(s.Root, pairs)
	var mistake error
	for _, p := range pairs {
		at, _, err := locate(s.Root, p.key)
		if p.key == "" || errors.As(err, new(phrase.Misspelling)) {
			return nil, refusal
		} else if err != nil {
			f.Extras, mistake = true, cmp.Or(mistake, err)
			continue
		}
		_, _, misfit := readPair(s.Root, p)
		switch text, _ := unquote(p.text); {
		case p.unclosed == nil && misfit == nil:
			if assign(s.Root, nil, values, p) != nil {
				return nil, refusal
			}
		case p.unclosed == nil && given[at.String()] == 1 && keep(at, text):
			f.Wanted, kept = append(f.Wanted, at), true
		default:
			f.Wanted, mistake = append(f.Wanted, at), cmp.Or(mistake, p.unclosed, misfit)
		}
	}
	if s.Spent() || len(values.Keys) == 0 && !kept {
		return nil, refusal
	}
	for _, at := range f.Wanted {
		values.At(at[:len(at)-1]).Delete(at[len(at)-1]) // The rest of a list must not be sent as if it were all.
	}
	if f.Values = values.Encode(); f.Wanted == nil && (!f.Extras || f.Next() == nil) {
		return nil, refusal // With nothing to ask, it would run as if the pair had not been typed.
	}
	return f, mistake
}

// timesGiven counts the pairs for each argument, by path.
func timesGiven(root *field, pairs []pair) map[string]int {
	given := map[string]int{}
	for _, p := range pairs {
		at, _, _ := locate(root, p.key) // Reading the pair meets this error again.
		given[at.String()]++
	}
	return given
}
