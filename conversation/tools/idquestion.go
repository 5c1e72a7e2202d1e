package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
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
	hint  phrase.Text // For the form's next question.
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
	for _, h := range q.t.Results.Seen(ctx) {
		matches = append(matches, q.matches(q.ref, h)...)
	}
	return distinct(matches)
}

func (q *idQuestion) matches(ref *interpret.Reference, h turn.Held) []interpret.Match {
	if h.Call.Server != q.f.Server {
		return nil
	}
	return q.tools.Matches(ref, listing(h), q.given()).Likely
}

func listing(h turn.Held) interpret.Listing {
	return interpret.Listing{Tool: h.Call.Tool, Arguments: h.Call.Arguments, List: h.List}
}

func distinct(matches []interpret.Match) (first []interpret.Match) {
	met := map[string]bool{}
	for _, m := range matches {
		if key := fmt.Sprint(m.Value, m.Place); !met[key] {
			first, met[key] = append(first, m), true
		}
	}
	return first
}

// offer lists the first of some records as the answers to the question.
func (q *idQuestion) offer(ctx context.Context, matches []interpret.Match) phrase.Text {
	matches = matches[:min(len(matches), maxOffered)]
	var records []record.Record
	for _, m := range matches {
		records = append(records, m.Record)
	}
	return phrase.Lines(render.Records(records, 1, q.t.Reply.Viewer(ctx)), q.number(matches))
}

// number makes records the answers to the question, and says how to pick one.
func (q *idQuestion) number(matches []interpret.Match) phrase.Text {
	how := phrase.NumberNameOrID
	q.f.Offered = nil
	for _, m := range matches {
		q.f.Offered = append(q.f.Offered, q.filled(m))
		if _, isNumber := phrase.ReadNumber(m.Value); isNumber {
			how = phrase.NumberNameOrOwnNumber(m.Value)
		}
	}
	if q.ref.TakesName {
		return phrase.NumberOrOtherName
	}
	return how
}

func (q *idQuestion) filled(m interpret.Match) interpret.Filled {
	q.f.Connection = cmp.Or(q.f.Connection, q.c.Key())
	return interpret.Filled{Path: q.path, Value: m.Value, Name: m.Title(), Place: m.Place}
}

// wordQuestion returns a form's question with, where it is for an id, the records that would do.
func wordQuestion(ctx context.Context, t *turn.Turn, f *turn.Form, prompt *form.Prompt) phrase.Text {
	f.Offered = nil
	q, _ := asksForID(ctx, t, f, prompt.Path) // A server that is down must not cost the draft.
	if q == nil {
		return prompt.Text
	}
	seen, above, ref := q.seen(ctx), t.Reply.Latest(), q.ref
	if seen == nil { // The kinds are a guess, and the user has listed these for this question.
		ref = ref.OfAnyKind()
	}
	switch listed := q.matches(ref, above); {
	case !above.Single && listed != nil && len(listed) == len(above.Records): // They have their numbers already.
		return prompt.With(q.number(listed))
	case seen != nil:
		return prompt.With(q.offer(ctx, seen))
	case !q.ref.TakesName && q.tools.Listers(q.ref, "", q.given()).Likely != nil:
		return prompt.With(phrase.NameOrID)
	}
	return prompt.Text
}

// answerWithRecord takes a number from the list, or a name. It returns no step for a reply that is the form's.
func answerWithRecord(ctx context.Context, t *turn.Turn, f turn.Form, text string) (turn.Step, error) {
	prompt := f.Form.Next()
	if prompt == nil {
		return nil, nil
	}
	q, err := asksForID(ctx, t, &f, prompt.Path)
	if err != nil {
		return turn.AskAgain(err)
	} else if q == nil {
		return nil, nil
	}
	own, marked := strings.CutPrefix(text, "#")
	number, isNumber := phrase.ReadNumber(own)
	switch picks := picked(f.Offered, text, prompt.TakesList); {
	case marked && isNumber:
		picks = slices.DeleteFunc(slices.Clone(f.Offered), func(o interpret.Filled) bool { return o.Value != own })
		if len(picks) != 1 {
			picks = []interpret.Filled{{Path: q.path, Value: own}}
		}
		return q.give(ctx, picks...)
	case picks != nil:
		return q.give(ctx, picks...)
	case isNumber && f.Offered != nil && !slices.ContainsFunc(f.Offered, hasDigitsOnly):
		return turn.AskAgain(phrase.NotOnList(len(f.Offered)).Err())
	case isNumber && q.mayMeanRow(ctx, number):
		return turn.AskAgain(phrase.NotOnList(len(f.Offered)).Then(phrase.NumberNameOrOwnNumber(strconv.Itoa(number))).Err())
	case q.ref.TakesName || !form.IsPlainValue(text, t.Language) || interpret.IsID(text).Likely:
		return nil, nil
	}

	known, searched, err := q.search(ctx, text)
	switch picks := q.each(text, known); {
	case err != nil:
		return turn.AskAgain(err)
	case picks != nil && prompt.TakesList:
		return q.give(ctx, picks...)
	case q.isID(text, known, searched):
		return nil, nil
	}
	return q.lookUp(ctx, text, known, searched)
}

// each returns the records of "Ada, Ben", if every part names exactly one and the whole names none.
func (q *idQuestion) each(names string, known []interpret.Match) (picks []interpret.Filled) {
	if len(called(names, known)) > 0 {
		return nil
	}
	for name := range strings.SplitSeq(names, ",") {
		matches := called(strings.TrimSpace(name), known)
		if len(matches) != 1 || len(picks) == maxOffered {
			return nil
		}
		picks = append(picks, q.filled(matches[0]))
	}
	return picks
}

// mayMeanRow reports whether a number past the offered ones has stood in the chat before a record with another id.
func (q *idQuestion) mayMeanRow(ctx context.Context, number int) bool {
	seen := q.seen(ctx)
	return q.f.Offered != nil && number <= len(seen) && seen[number-1].Value != strconv.Itoa(number)
}

func hasDigitsOnly(id interpret.Filled) bool { return strings.Trim(id.Value, "0123456789") == "" }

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
	if interpret.LieApart(picks).Likely {
		q.t.Say(phrase.PlacesDiffer)
		return turn.Ask{Question: *q.f}, nil
	}
	if err := give(q.f, picks...); err != nil {
		q.t.Say(turn.Describe(err))
		return turn.Ask{Question: *q.f}, nil
	}
	for _, part := range picks[0].Place {
		vacant := q.given().Get(part.Path[0]) == nil && q.f.Typed[part.Path[0]] == ""
		if vacant && give(q.f, part) == nil { // One that does not fit is asked for.
			q.f.Form.JoinAnswers()
		}
	}
	return proceed(ctx, q.t, *q.f, q.hint)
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
	f.Filled = append(f.Filled, picks...)
	return nil
}
