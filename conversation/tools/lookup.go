package tools

import (
	"context"
	"encoding/json"
	"errors"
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
	"valet/internal/nearest"
	"valet/mcpclient"
)

// What one name may cost a server.
const (
	maxListers = 2
	maxPages   = 5
)

// isID reports whether text that the search has not found is left to the form, as the id itself.
func (q *idQuestion) isID(text string, known []interpret.Match, searched bool) bool {
	unlisted := !searched && q.tools.Listers(q.ref, text, q.given()).Likely == nil
	return len(called(text, known)) == 0 && (unlisted || q.ref.MayBe(text, known).Likely)
}

// lookUp answers with the record that has a name, after a search for it.
func (q *idQuestion) lookUp(
	ctx context.Context, name string, known []interpret.Match, searched bool,
) (turn.Step, error) {
	if len(called(name, known)) > 0 || searched {
		return q.choose(ctx, name, known)
	}
	// The listing tool needs a yes or an argument, so it is run as the user would. The form comes back afterwards.
	l := q.tools.Listers(q.ref, name, q.given()).Likely[0]
	f, err := formFor(q.f.Server, l.Tool, l.Arguments)
	if err != nil {
		return q.choose(ctx, name, known)
	}
	q.f.Sought = name
	q.t.Say(phrase.LookingUp(render.Excerpt(name), q.t.Servers.Label(f.Server, f.Name)))
	step, err := Fill(ctx, q.t, f)
	return turn.SetAside{Form: *q.f, Then: step}, err
}

func called(name string, known []interpret.Match) []interpret.Match {
	if i := slices.IndexFunc(known, func(m interpret.Match) bool { return m.Value == name }); i >= 0 {
		return known[i : i+1]
	}
	return interpret.Called(name, known, interpret.Match.Title).Likely
}

func isExactly(name string) func(interpret.Match) bool {
	return func(m interpret.Match) bool {
		return m.Value == name || nearest.WordsOf(m.Title()) == nearest.WordsOf(name)
	}
}

// search returns the records just seen and, unless one of them has the very name, those that the server lists
// without a question to the user. It reports whether the server did.
func (q *idQuestion) search(ctx context.Context, name string) (known []interpret.Match, searched bool, err error) {
	if known = q.seen(ctx); slices.ContainsFunc(known, isExactly(name)) {
		return known, false, nil
	}
	listers := q.tools.Listers(q.ref, name, q.given()).Likely
	for _, l := range listers[:min(len(listers), maxListers)] {
		found, answered, err := q.list(ctx, l, name)
		if err != nil {
			return nil, false, err
		}
		if known, searched = append(known, found...), searched || answered; searched && len(called(name, known)) > 0 {
			break
		}
	}
	return distinct(known), searched, nil
}

// list reads a listing tool's pages until one has the very name. It reports whether they were about such records.
func (q *idQuestion) list(
	ctx context.Context, l interpret.Lister, name string,
) (found []interpret.Match, answered bool, err error) {
	call := action.Call{Server: q.f.Server, Tool: l.Tool.Name}
	if f, err := formFor(q.f.Server, l.Tool, l.Arguments); err == nil && f.Form.Next() == nil {
		call.Arguments, _ = f.Form.Arguments() // Without them it is not called.
	}
	for page := 0; page < maxPages && call.Arguments != nil && !slices.ContainsFunc(found, isExactly(name)); page++ {
		result, err := q.c.Read(ctx, action.Check, call)
		if errors.Is(err, action.ErrNotARead) {
			break
		} else if err != nil {
			return nil, false, err
		}
		if !result.Outcome.Accepted() && result.Outcome != interpret.UnknownStatus {
			break
		}
		list := record.Find(&result.Result)
		found = append(found, q.matches(q.ref, turn.Held{Call: call, List: list})...)
		answered = found != nil || len(list.Records) == 0 && l.Searches
		call.Arguments = list.NextPage(l.Tool.Schema, call.Arguments)
	}
	return found, answered, nil
}

// choose goes on with the one record that has a name, or asks which is meant.
func (q *idQuestion) choose(ctx context.Context, name string, known []interpret.Match) (turn.Step, error) {
	q.f.Offered, q.f.OffersShared = nil, false
	switch matches := called(name, known); {
	case len(matches) == 1:
		if !isExactly(name)(matches[0]) {
			row := render.Records([]record.Record{matches[0].Record}, 0, q.t.Reply.Viewer(ctx))
			q.t.Say(phrase.TakenAs(render.Excerpt(name)), row)
		}
		return q.give(ctx, q.filled(matches[0]))
	case len(matches) > 1:
		q.t.Say(phrase.SeveralCalled(len(matches), render.Excerpt(name)), q.offer(ctx, matches))
	case len(known) > 0:
		q.t.Say(phrase.NoneCalled(render.Excerpt(name)), q.offer(ctx, known))
	default:
		q.t.Say(phrase.NoneCalled(render.Excerpt(name)), phrase.NameOrID)
	}
	return turn.Ask{Question: *q.f}, nil
}

// noteNames takes each name that has just been typed for an id, as in project_id=Launch, out of the arguments. It
// answers that question when its turn comes, since finding it may need those before it.
func noteNames(ctx context.Context, t *turn.Turn, f *turn.Form, before json.RawMessage) {
	old, typed := loose.AsObject(before), loose.AsObject(f.Form.Values)
	for _, key := range typed.Keys() {
		if !interpret.NamesID(key).Likely {
			continue
		}
		names := textsIn(typed[key])
		isID := func(name string) bool { return interpret.IsID(name).Likely }
		if names == nil || slices.Equal(names, textsIn(old[key])) || slices.ContainsFunc(names, isID) {
			continue
		}
		q, _ := asksForID(ctx, t, f, []string{key}) // The call itself reports a server that is down.
		if q != nil && !slices.ContainsFunc(names, func(name string) bool { return !q.isName(ctx, name) }) {
			if f.Typed == nil {
				f.Typed = map[string]string{}
			}
			f.Typed[key] = strings.Join(names, ", ")
			f.Form.Reopen(key)
		}
	}
}

// namesForNumbers collects the names typed for ids that are numbers, which the form would refuse but for keep.
func namesForNumbers(
	ctx context.Context, t *turn.Turn, f turn.Form,
) (names map[string]string, keep func(at []string, text string) bool) {
	names = map[string]string{}
	return names, func(at []string, text string) bool {
		q, _ := asksForID(ctx, t, &f, at)
		isName := q != nil && q.isName(ctx, text)
		if isName {
			names[strings.Join(at, ".")] = text
		}
		return isName
	}
}

// textsIn returns a string, or those of a short list that commas can set apart.
func textsIn(value json.RawMessage) (texts []string) {
	if !loose.IsList(value) {
		return []string{loose.String(value)}
	}
	for _, item := range loose.AsList(value) {
		if texts = append(texts, loose.String(item)); strings.Contains(loose.String(item), ",") || len(texts) > maxOffered {
			return nil
		}
	}
	return texts
}

// isName reports whether what was typed for the id is a name to look up. A word in lower case is taken for the id,
// unless a record just seen has it as its name.
func (q *idQuestion) isName(ctx context.Context, typed string) bool {
	if q.ref.TakesName {
		return false
	}
	seen := q.seen(ctx)
	isOwnID := slices.ContainsFunc(seen, func(m interpret.Match) bool { return m.Value == typed })
	return !isOwnID && (interpret.IsName(typed).Likely || slices.ContainsFunc(seen, isExactly(typed)))
}

// answerWithTyped answers a question with the name that was typed for it. It returns no step if the user is to.
func answerWithTyped(
	ctx context.Context, t *turn.Turn, f *turn.Form, prompt *form.Prompt, hint phrase.Text,
) (turn.Step, error) {
	key := strings.Join(prompt.Path, ".")
	name, wasTyped := f.Typed[key]
	if !wasTyped {
		return nil, nil
	}
	delete(f.Typed, key)
	q, err := asksForID(ctx, t, f, prompt.Path)
	if q == nil {
		return nil, err
	}
	q.hint = hint
	known, searched, err := q.search(ctx, name)
	if picks := q.each(name, known); picks != nil && prompt.TakesList {
		return q.give(ctx, picks...)
	} else if err == nil && !q.isID(name, known, searched) {
		return q.lookUp(ctx, name, known, searched)
	}
	if err == nil && prompt.TakesList {
		err = f.Form.Give(q.path, strings.Split(name, ", ")...)
	} else if err == nil {
		err = f.Form.Give(q.path, name)
	}
	if err == nil {
		return proceed(ctx, t, *f, hint)
	}
	reason := turn.Describe(err)
	if reason.IsZero() || turn.NeedsSignIn(err) || turn.Cancelled(ctx) {
		return nil, err
	}
	t.Say(reason)
	return nil, nil
}

// formFor starts a call's form with values that the bot has chosen. The first must fit; any other may be left out.
func formFor(server string, tool mcpclient.Tool, chosen []interpret.Filled) (turn.Form, error) {
	f := callForm(server, tool, &form.Form{Schema: tool.Schema})
	for i, filled := range chosen {
		if len(filled.Path) > 1 && f.Form.Field(filled.Path[:1]).Only("array") {
			f.Form.Single = filled.Path[0]
		}
		if err := give(&f, filled); err != nil && i == 0 {
			return f, err
		}
	}
	f.Form.Answered = nil // "back" takes back only what the user has answered.
	return f, nil
}
