package tools

import (
	"context"
	"errors"
	"slices"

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

// lookUp answers with the record that has a name. If none has, it leaves what may be an id to the form.
func (q *idQuestion) lookUp(ctx context.Context, name string) (step turn.Step, taken bool, err error) {
	known, searched, err := q.search(ctx, name)
	if err != nil {
		return turn.Again{Reason: err}, true, nil
	}
	if len(called(name, known)) == 0 && !searched {
		listers := q.tools.Listers(q.ref, name, q.given()).Likely
		if listers == nil || !interpret.IsName(name).Likely {
			return nil, false, nil
		}
		step, err = q.listOpenly(ctx, listers[0], name)
		return step, true, err
	}
	return q.choose(ctx, name, known)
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
		f, err := formFor(q.f.Server, l.Tool, l.Arguments)
		if err != nil || f.Form.Next() != nil || searched && len(called(name, known)) > 0 {
			continue
		}
		call := action.Call{Server: q.f.Server, Tool: l.Tool.Name}
		if call.Arguments, err = f.Form.Arguments(); err != nil {
			continue
		}
		for page := 0; page < maxPages && call.Arguments != nil; page++ {
			result, err := q.c.Read(ctx, action.Check, call)
			if errors.Is(err, action.ErrNotARead) || err == nil && !result.Outcome.Accepted() && result.Outcome != interpret.UnknownStatus {
				break
			} else if err != nil {
				return nil, false, err
			}
			list := record.Find(&result.Result)
			found := q.tools.Matches(q.ref, listing(turn.Held{Call: call, List: list})).Likely
			known, searched = append(known, found...), searched || len(found) > 0 || len(list.Records) == 0 && l.Searches
			if slices.ContainsFunc(found, isExactly(name)) {
				break
			}
			call.Arguments = list.NextPage(l.Tool.Schema, call.Arguments)
		}
	}
	return distinct(known), searched, nil
}

// listOpenly runs a listing tool that needs a yes or an argument, as the user would. The form comes back afterwards.
func (q *idQuestion) listOpenly(ctx context.Context, l interpret.Lister, name string) (turn.Step, error) {
	f, err := formFor(q.f.Server, l.Tool, l.Arguments)
	if err != nil {
		return turn.AskAgain(err)
	}
	q.f.Sought = name
	q.t.Say(phrase.LookingUp(render.Excerpt(name), render.Line(render.Label(l.Tool.Name), 80)))
	step, err := Fill(ctx, q.t, f)
	return turn.SetAside{Form: *q.f, Then: step}, err
}

// choose goes on with the one record that has a name, or asks which is meant.
func (q *idQuestion) choose(
	ctx context.Context, name string, known []interpret.Match,
) (step turn.Step, taken bool, err error) {
	switch matches := called(name, known); {
	case len(matches) == 1:
		if !isExactly(name)(matches[0]) {
			q.t.Say(phrase.TakenAs(render.Excerpt(name)), render.Records([]record.Record{matches[0].Record}, 0, q.t.Reply.Zone(ctx)))
		}
		step, err = q.give(ctx, q.filled(matches[0]))
		return step, true, err
	case len(matches) > 1:
		q.t.Say(phrase.SeveralCalled(len(matches), render.Excerpt(name)), q.offer(ctx, matches))
	case !interpret.IsName(name).Likely:
		return nil, false, nil
	case len(known) > 0:
		q.t.Say(phrase.NoneCalled(render.Excerpt(name)), q.offer(ctx, known))
	default:
		q.t.Say(phrase.NoneCalled(render.Excerpt(name)), phrase.NameOrID)
	}
	return turn.Ask{Question: *q.f}, true, nil
}

// lookUpTyped replaces each name that was typed for an id, as in project_id=Launch, if exactly one record has it.
func lookUpTyped(ctx context.Context, t *turn.Turn, f *turn.Form) error {
	typed := loose.AsObject(f.Form.Values)
	for _, key := range typed.Keys() {
		name, path := loose.String(typed[key]), []string{key}
		if !interpret.NamesID(key).Likely || !interpret.IsName(name).Likely {
			continue
		}
		q, err := asksForID(ctx, t, f, path)
		if err != nil {
			return err
		} else if q == nil || q.ref.TakesName {
			continue
		}
		known, _, err := q.search(ctx, name)
		if known = slices.DeleteFunc(known, func(m interpret.Match) bool { return !isExactly(name)(m) }); len(known) == 1 {
			err = give(f, q.filled(known[0]))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// formFor starts a call's form with values that the bot has chosen. The first must fit; any other may be left out.
func formFor(server string, tool mcpclient.Tool, chosen []interpret.Filled) (turn.Form, error) {
	f := callForm(server, tool, &form.Form{Schema: tool.Schema})
	for i, filled := range chosen {
		if len(filled.Path) > 1 {
			f.Form.Single = filled.Path[0]
		}
		if err := give(&f, filled); err != nil && i == 0 {
			return f, err
		}
	}
	f.Form.Answered = nil // "back" takes back only what the user has answered.
	return f, nil
}
