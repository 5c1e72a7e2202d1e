package tools

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"valet/conversation/action"
	"valet/conversation/form"
	"valet/conversation/interpret"
	"valet/conversation/phrase"
	"valet/conversation/record"
	"valet/conversation/render"
	"valet/conversation/turn"
	"valet/internal/loose"
)

// maxOffered is how many records a question lists. The others can be named.
const maxOffered = 10

// idQuestion is a form's question for the id of a record. It offers the records that the user has just seen, and
// takes a name.
type idQuestion struct {
	t     *turn.Turn
	f     *turn.Form
	path  []string
	c     *action.Connection
	tools interpret.Tools
	ref   *interpret.Reference
}

// asksForID returns the question for the argument at a path, or nil if that does not seem to name a record.
func asksForID(ctx context.Context, t *turn.Turn, f *turn.Form, path []string) (*idQuestion, error) {
	if f.Purpose != turn.ForCall || path == nil {
		return nil, nil
	}
	c, err := t.Servers.Open(ctx, f.Server)
	if err != nil {
		return nil, err
	}
	catalog, err := c.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	q := &idQuestion{t: t, f: f, path: path, c: c, tools: interpret.ReadTools(catalog.Tools)}
	if q.ref = q.tools.Refers(f.Name, path, f.Form.Field(path), q.given()).Likely; q.ref == nil {
		return nil, nil
	}
	return q, nil
}

func (q *idQuestion) given() loose.Object { return loose.AsObject(q.f.Form.Values) }

// seen returns the records of the right kind in the results that are held, the latest result's first.
func (q *idQuestion) seen(ctx context.Context) (matches []interpret.Match) {
	for _, h := range q.t.Reply.Seen(ctx) {
		if l := listing(h); h.Call.Server == q.f.Server && l.Agrees(q.given()).Likely {
			matches = append(matches, q.tools.Matches(q.ref, l).Likely...)
		}
	}
	return distinct(matches)
}

func listing(h turn.Held) interpret.Listing {
	return interpret.Listing{Tool: h.Call.Tool, Arguments: h.Call.Arguments, List: h.List}
}

func distinct(matches []interpret.Match) []interpret.Match {
	met := map[string]bool{}
	return slices.DeleteFunc(matches, func(m interpret.Match) bool {
		defer func() { met[m.Value] = true }()
		return met[m.Value]
	})
}

// offer numbers the first of some records as the answers to the question, and says how to pick one.
func (q *idQuestion) offer(ctx context.Context, matches []interpret.Match) phrase.Text {
	var records []record.Record
	how := phrase.NumberNameOrID
	q.f.Offered = nil
	for _, m := range matches[:min(len(matches), maxOffered)] {
		records = append(records, m.Record)
		q.f.Offered = append(q.f.Offered, q.filled(m))
		if _, isNumber := phrase.ReadNumber(m.Value); isNumber {
			how = phrase.NumberNameOrOwnNumber(m.Value)
		}
	}
	if q.ref.TakesName {
		how = phrase.NumberOrOtherName
	}
	// The list that was just shown has the same numbers.
	same := func(a, b record.Record) bool { return bytes.Equal(a.Raw, b.Raw) }
	if above := q.t.Reply.Latest(); !above.Single && len(above.Records) >= len(records) &&
		slices.EqualFunc(records, above.Records[:len(records)], same) {
		return how
	}
	return phrase.Lines(render.Records(records, 1, q.t.Reply.Zone(ctx)), how)
}

func (q *idQuestion) filled(m interpret.Match) interpret.Filled {
	return interpret.Filled{Path: q.path, Value: m.Value, Name: m.Title()}
}

// wordQuestion returns a form's question with, where it is for an id, the records that would do.
func wordQuestion(ctx context.Context, t *turn.Turn, f *turn.Form, prompt *form.Prompt) (phrase.Text, error) {
	f.Offered = nil
	q, err := asksForID(ctx, t, f, prompt.Path)
	if q == nil {
		return prompt.Text, err
	}
	switch seen := q.seen(ctx); {
	case len(seen) > 0:
		return prompt.With(q.offer(ctx, seen)), nil
	case !q.ref.TakesName && q.tools.Listers(q.ref, "", q.given()).Likely != nil:
		return prompt.With(phrase.NameOrID), nil
	}
	return prompt.Text, nil
}

// answerWithRecord takes a number from the list, or a name. It reports whether it did: any other reply is the form's.
func answerWithRecord(
	ctx context.Context, t *turn.Turn, f turn.Form, text string,
) (step turn.Step, taken bool, err error) {
	prompt := f.Form.Next()
	if prompt == nil {
		return nil, false, nil
	}
	q, err := asksForID(ctx, t, &f, prompt.Path)
	if err != nil {
		return turn.Again{Reason: err}, true, nil
	} else if q == nil {
		return nil, false, nil
	}
	own, marked := strings.CutPrefix(text, "#")
	picks := picked(f.Offered, text, prompt.TakesList)
	switch _, isNumber := phrase.ReadNumber(own); {
	case marked && isNumber:
		picks = []interpret.Filled{{Path: q.path, Value: own}}
		if i := slices.IndexFunc(q.f.Offered, func(f interpret.Filled) bool { return f.Value == own }); i >= 0 {
			picks[0] = q.f.Offered[i]
		}
	case picks != nil:
	case q.ref.TakesName || !form.IsPlainValue(text) || interpret.IsID(text).Likely:
		return nil, false, nil
	default:
		return q.lookUp(ctx, text)
	}
	step, err = q.give(ctx, picks...)
	return step, true, err
}

// picked returns the offered records whose numbers are all that text has.
func picked(offered []interpret.Filled, text string, several bool) (picks []interpret.Filled) {
	words := []string{text}
	if several {
		words = strings.Fields(strings.ReplaceAll(text, ",", " "))
	}
	for _, word := range words {
		n, ok := phrase.ReadNumber(word)
		if !ok || n > len(offered) {
			return nil
		}
		picks = append(picks, offered[n-1])
	}
	return picks
}

// give answers the question with records, and goes on with the form.
func (q *idQuestion) give(ctx context.Context, picks ...interpret.Filled) (turn.Step, error) {
	if err := give(q.f, picks...); err != nil {
		return turn.AskAgain(err)
	}
	return proceed(ctx, q.t, *q.f, phrase.Text{})
}

// give puts values that the bot has chosen into one argument. A write that has any is always shown first.
func give(f *turn.Form, picks ...interpret.Filled) error {
	path := picks[0].Path
	var values []string
	for _, pick := range picks {
		values = append(values, pick.Value)
	}
	if err := f.Form.Give(path, values...); err != nil {
		return err
	}
	f.Filled = slices.DeleteFunc(f.Filled, func(old interpret.Filled) bool { return slices.Equal(old.Path, path) })
	f.Filled, f.MustAsk = append(f.Filled, picks...), true
	return nil
}
