package form

import (
	"slices"
	"strconv"
	"strings"

	"valet/conversation/phrase"
	"valet/internal/nearest"
)

// read returns the value that a reply gives, or nil if it skips the question.
func (q *question) read(text string) (*value, error) {
	options, several := q.options()
	said, words := word(text), phrase.VocabularyOf(q.field.Schema.Language)
	switch {
	case q.offers(text):
	case words.Stop.Has(said):
		return nil, ErrStopped
	case q.fallback() != nil && (words.Default.Has(said) || words.Skip.Has(said)):
		return q.fallback(), nil
	case q.optional && words.Skip.Has(said):
		return nil, nil
	case words.Skip.Has(said) || text == "":
		return nil, phrase.AnswerNeeded(q.title()).Err()
	}
	if len(options) > 0 && (!several || !strings.HasPrefix(text, "[")) {
		return q.pick(options, several, text)
	}
	needsFile := q.wantsFile() && !fileRuleOf(q.field, q.at).text
	if _, isQuoted := unquote(text); needsFile && !isQuoted && !looksEncoded(text) {
		return nil, wrongKind(q.at, text, phrase.AnAttachment)
	}
	if key, rest, ok := strings.Cut(text, "="); ok && nearest.Fold(key) == nearest.Fold(q.at.String()) {
		text = trim(rest)
	}
	return readChecked(q.field, q.at, text)
}

// offers reports whether a reply is one of the options, and so no word to the form itself such as "stop".
func (q *question) offers(text string) bool {
	options, _ := q.options()
	said := phrase.Fold(word(text))
	return slices.ContainsFunc(options, func(c choice) bool { return phrase.Fold(word(c.Title)) == said })
}

func (q *question) pick(options []choice, several bool, text string) (*value, error) {
	if !several {
		return q.pickOne(options, q.field, text)
	}
	texts := splitList(text)
	if strings.Trim(trimStop(text), "0123456789, ") == "" {
		texts = strings.Fields(strings.ReplaceAll(text, ",", " "))
	}
	picked, item := &value{Kind: '['}, q.field.Item()
	for _, text := range texts {
		v, err := q.pickOne(options, item, text)
		if err != nil {
			return nil, err
		}
		picked.Members = append(picked.Members, v)
	}
	return picked, check(q.field, q.at, picked, true)
}

// pickOne reads an option by the number or title that was shown, and failing that by its value.
func (q *question) pickOne(options []choice, f *field, text string) (*value, error) {
	if !f.Schema.Spend(4 * len(options)) {
		return nil, errTooIntricate
	}
	if i := slices.IndexFunc(options, func(c choice) bool { return c.Title == text }); i >= 0 {
		return options[i].Value, nil
	}
	if !numbered(options) && !q.variant {
		return readValue(f, q.at, text)
	}
	if n, err := strconv.Atoi(word(text)); err != nil {
		if v, err := readValue(f, q.at, text); err == nil {
			return v, nil
		}
	} else if n >= 1 && n <= len(options) {
		return options[n-1].Value, nil
	}
	return nil, phrase.NotAChoice(excerpt(text), len(options)).Err()
}
