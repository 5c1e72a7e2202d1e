package interpret

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"valet/conversation/record"
	"valet/conversation/render"
	"valet/internal/locale"
	"valet/internal/loose"
	"valet/internal/nearest"
	"valet/mcpclient"
)

// Ambiguity is what a needs_resolution result asks about a call.
type Ambiguity struct {
	Question   string      `json:"-"`
	Argument   string      `json:"argument,omitempty"` // The one in doubt, if that is clear.
	Candidates []Candidate `json:"candidates,omitempty"`
}

// Candidate is an answer to an Ambiguity.
type Candidate struct {
	Label string `json:"label,omitempty"` // Safe to show, and tells it from its namesakes.
	Name  string `json:"name,omitempty"`
	ID    string `json:"id,omitempty"`
	Twin  bool   `json:"twin,omitempty"` // Another has the same name.
}

const maxCandidates = 20

// ReadAmbiguity works out which argument a result questions, and what it could be instead.
func ReadAmbiguity(
	tool mcpclient.Tool, arguments json.RawMessage, result *Result, language locale.Language,
) Guess[Ambiguity] {
	asked := firstQuestion(result.Structured, loose.SearchDepth)
	a := Ambiguity{Question: loose.Text(asked.Find("question", "prompt"))}
	a.Question = cmp.Or(a.Question, loose.Text(asked.Get("needs_resolution")), loose.Text(asked.Find("message")))
	listed := loose.AsList(asked.Find("candidates", "options", "matches", "choices"))
	listed = listed[:min(len(listed), maxCandidates)]
	a.Candidates = readCandidates(listed, language)

	a.Argument = propertyOf(tool, loose.Text(asked.Find("field", "argument", "parameter")))
	if a.Argument == "" {
		a.Argument = a.doubted(loose.AsObject(arguments), cmp.Or(a.Question, result.Text()), listed)
	}
	return guess(a)
}

// firstQuestion looks into a list of questions. The server asks the others again after the corrected call.
func firstQuestion(structured json.RawMessage, depth int) loose.Object {
	returned, list := loose.AsObject(structured), loose.AsList(structured)
	if returned != nil && returned.Find("candidates") == nil {
		list = loose.AsList(returned.Find("questions", "needs_resolution", "results", "result", "data"))
	}
	if len(list) == 0 || depth == 0 {
		return returned
	}
	first := loose.AsObject(list[0])
	if first == nil {
		return loose.Object{"question": list[0]}
	}
	if first.Find("question", "questions", "candidates", "options") == nil {
		return returned
	}
	return firstQuestion(list[0], depth-1)
}

func readCandidates(listed []json.RawMessage, language locale.Language) (candidates []Candidate) {
	var records []loose.Object
	for _, value := range listed {
		fields := loose.AsObject(value)
		c := Candidate{Label: nameOf(value), Name: cmp.Or(loose.Text(value), record.Label(value))}
		c.ID = loose.Text(fields.Get("id", "uuid", "value"))
		ids := slices.DeleteFunc(fields.Keys(), func(key string) bool { return !isID(key) })
		if c.ID == "" && len(ids) == 1 {
			c.ID = loose.Text(fields[ids[0]])
		}
		if c.Name != "" || c.ID != "" {
			candidates, records = append(candidates, c), append(records, fields)
		}
	}
	for i := range candidates {
		c, distinct := &candidates[i], loose.Object{}
		for j, other := range candidates {
			if i == j || c.Name == "" || !strings.EqualFold(c.Name, other.Name) {
				continue
			}
			c.Twin = true
			for key, value := range records[i] {
				if !isID(key) && string(value) != string(records[j][key]) {
					distinct[key] = value
				}
			}
		}
		difference := cmp.Or(spell(distinct.Encode(), nameLength, language), render.Line(c.ID, nameLength))
		if c.Twin && difference != "" {
			c.Label += " (" + difference + ")"
		}
	}
	return candidates
}

func isID(key string) bool { return nameWords(key).Has("id", "uuid") }

// propertyOf returns a tool's own spelling of an argument, or "".
func propertyOf(tool mcpclient.Tool, name string) string {
	return loose.AsObject(loose.AsObject(tool.Schema)["properties"]).Key(name)
}

// doubted returns the argument that the strongest clue singles out, or "".
func (a Ambiguity) doubted(given loose.Object, question string, listed []json.RawMessage) string {
	asked := nearest.WordsOf(question)
	var sample loose.Object
	if len(listed) > 0 {
		sample = loose.AsObject(listed[0])
	}
	for _, c := range a.Candidates { // That one candidate resembles a value says nothing.
		asked = nearest.Words(strings.ReplaceAll(string(asked), string(nearest.WordsOf(c.Name)), " "))
	}
	// Strongest first. The last fits a call that has only one argument.
	for _, clue := range []func(key, value string) bool{
		func(key, value string) bool {
			return asked.Has("which "+render.Label(key)) || value != "" && asked.Has("which "+value)
		},
		func(key, _ string) bool { return sample.Key(key+"_id") != "" },
		func(_, value string) bool {
			unlike := func(c Candidate) bool { return !nearest.WordsOf(c.Name).Has(value) }
			return len(a.Candidates) > 1 && !slices.ContainsFunc(a.Candidates, unlike)
		},
		func(key, value string) bool { return asked.Has(render.Label(key)) && asked.Has(value) },
		func(key, value string) bool { return asked.Has(render.Label(key), value) },
		func(string, string) bool { return true },
	} {
		fitting := slices.DeleteFunc(given.Keys(), func(key string) bool { return !clue(key, loose.Text(given[key])) })
		if len(fitting) == 1 {
			return fitting[0]
		}
	}
	return ""
}

// Named returns the candidates that typed text names: in full or, failing that, by some of their words.
func (a Ambiguity) Named(typed string) []Candidate {
	words, all := nearest.WordsOf(typed), slices.Clone(a.Candidates)
	named := slices.DeleteFunc(slices.Clone(all), func(c Candidate) bool { return nearest.WordsOf(c.Name) != words })
	if len(named) > 0 {
		return named
	}
	return slices.DeleteFunc(all, func(c Candidate) bool { return !nearest.WordsOf(c.Label).Has(typed) })
}

// Fill returns the argument to set, and its value, for c to answer a doubt about an argument.
// Two records can share a name, so an id is better wherever the tool takes one.
func (c Candidate) Fill(tool mcpclient.Tool, argument string) (key, value string) {
	if c.ID == "" {
		return argument, c.Name
	}
	if key := propertyOf(tool, argument+"_id"); key != "" {
		return key, c.ID
	}
	if c.Twin || c.Name == "" || isID(argument) {
		return argument, c.ID
	}
	return argument, c.Name
}
