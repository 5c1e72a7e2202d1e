package tools

import (
	"context"
	"regexp"

	"valet/conversation/action"
	"valet/conversation/form"
	"valet/conversation/interpret"
	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/conversation/turn"
	"valet/internal/loose"
)

// askAmbiguity passes on the question of a needs_resolution result.
func askAmbiguity(
	ctx context.Context, t *turn.Turn, c *action.Connection, call action.Call,
	result *interpret.Result, heading phrase.Text,
) (turn.Step, error) {
	tool, err := c.Tool(ctx, call.Tool)
	if err != nil {
		t.Reply.Show(ctx, heading, call, result)
		return nil, err
	}
	a := interpret.ReadAmbiguity(tool, call.Arguments, result, t.Language).Likely
	if a.Question == "" {
		t.Reply.Show(ctx, heading, call, result)
	} else {
		t.Say(heading, render.Quote(render.Line(a.Question, 600)))
	}

	t.Say(numbered(a.Candidates, func(c interpret.Candidate) string { return c.Label }))
	switch {
	case a.Candidates != nil && a.Argument != "":
		t.Say(phrase.NumberOrValue(render.Name(a.Argument)))
	case a.Candidates != nil:
		t.Say(phrase.NumberOrName)
	case a.Argument != "":
		t.Say(phrase.ReplyWithValue(render.Name(a.Argument)))
	default:
		t.Say(phrase.ReplyOrAssign)
	}
	return turn.Ask{Question: turn.Ambiguity{Call: call, Ambiguity: a}}, nil
}

func numbered[T any](items []T, label func(T) string) phrase.Text {
	var rows []phrase.Text
	for i, item := range items {
		rows = append(rows, phrase.Numbered(i+1, phrase.Verbatim(label(item))))
	}
	return phrase.Rows(rows)
}

var assignment = regexp.MustCompile(`(?s)^([\w.]+) ?= ?["“]?(.*?)["”]?$`)

// AnswerAmbiguity takes the answer and then, if that is unclear, the argument that it is for.
func AnswerAmbiguity(ctx context.Context, t *turn.Turn, a turn.Ambiguity) (turn.Step, error) {
	text := t.Message.Text
	if phrase.ReadAnswer(text, t.Language) == phrase.No {
		return t.Finish(phrase.Declined)
	}
	if named := assignment.FindStringSubmatch(text); named != nil {
		return correct(ctx, t, a.Call, named[1], interpret.Candidate{Name: named[2]}), nil
	}
	arguments := loose.AsObject(a.Call.Arguments).Keys()
	if a.Chosen != nil {
		number := phrase.Choose(text, arguments, func(name string) string { return name })
		if number == 0 || number > len(arguments) {
			return turn.Again{Reason: phrase.NoSuchArgument(len(arguments)).Err()}, nil
		}
		return correct(ctx, t, a.Call, arguments[number-1], *a.Chosen), nil
	}

	answer, problem := readCandidate(t, a.Ambiguity)
	switch {
	case !problem.IsZero():
		return turn.Again{Reason: problem.Err()}, nil
	case a.Argument != "":
		return correct(ctx, t, a.Call, a.Argument, answer), nil
	case len(arguments) == 0:
		return turn.Again{Reason: phrase.NeedAssignment.Err()}, nil
	}
	t.Say(phrase.WhichArgument, numbered(arguments, render.Name))
	t.Say(phrase.ReplyWithNumber)
	a.Chosen = &answer
	return turn.Ask{Question: a}, nil
}

// readCandidate returns the candidate that a reply picks, or else the reply itself.
func readCandidate(t *turn.Turn, a interpret.Ambiguity) (answer interpret.Candidate, problem phrase.Text) {
	text := t.Message.Text
	number, isNumber := phrase.ReadNumber(text)
	switch named := a.Named(text); {
	case isNumber && number <= len(a.Candidates):
		answer = a.Candidates[number-1]
	case isNumber && a.Candidates != nil:
		problem = phrase.NoSuchCandidate(len(a.Candidates))
	case text == "", phrase.ReadPlainAnswer(text, t.Language) == phrase.Yes,
		len(named) == 0 && phrase.ReadAnswer(text, t.Language) == phrase.Yes: // "Dale" is a name before it is a yes.
		problem = phrase.NeedAssignment
	case len(named) == 1:
		answer = named[0]
	case len(named) > 1:
		problem = phrase.FitsSeveral
	default:
		answer.Name = text
	}
	return answer, problem
}

// correct makes the corrected call. A write is shown for approval like any other.
func correct(
	ctx context.Context, t *turn.Turn, call action.Call, argument string, answer interpret.Candidate,
) turn.Step {
	_, tool, err := t.Servers.Tool(ctx, call)
	if err == nil {
		key, value := answer.Fill(tool, argument)
		call.Arguments, err = form.Set(tool.Schema, call.Arguments, key, value)
	}
	if err != nil {
		return turn.Again{Reason: err}
	}
	return turn.Do{Intent: turn.Call{Call: call}}
}
