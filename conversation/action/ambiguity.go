package action

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"valet/conversation/render"
	"valet/mcpclient"
)

// Ambiguity is what a needs_resolution result asks about a call.
type Ambiguity struct {
	Call       Call        `json:"call"`
	Question   string      `json:"-"`
	Argument   string      `json:"argument,omitempty"` // The one in doubt, if that is clear.
	Candidates []Candidate `json:"candidates,omitempty"`

	// Chosen is the user's answer, kept while they are asked which argument it is for.
	Chosen *Candidate `json:"answer,omitempty"`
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
func ReadAmbiguity(tool mcpclient.Tool, call Call, result *mcpclient.Result) Ambiguity {
	asked := firstQuestion(result.Structured, searchDepth)
	a := Ambiguity{Call: call, Question: scalar(asked.find("question", "prompt"))}
	a.Question = cmp.Or(a.Question, scalar(asked.get("needs_resolution")), scalar(asked.find("message")))
	listed := asList(asked.find("candidates", "options", "matches", "choices"))
	listed = listed[:min(len(listed), maxCandidates)]
	a.Candidates = readCandidates(listed)

	a.Argument = propertyOf(tool, scalar(asked.find("field", "argument", "parameter")))
	if a.Argument == "" {
		a.Argument = a.doubted(cmp.Or(a.Question, Text(result)), listed)
	}
	return a
}

// firstQuestion looks into a list of questions. The server asks the others again after the corrected call.
func firstQuestion(structured json.RawMessage, depth int) object {
	returned, list := asObject(structured), asList(structured)
	if returned != nil && returned.find("candidates") == nil {
		list = asList(returned.find("questions", "needs_resolution", "results", "result", "data"))
	}
	if len(list) == 0 || depth == 0 {
		return returned
	}
	first := asObject(list[0])
	if first == nil {
		return object{"question": list[0]}
	}
	if first.find("question", "questions", "candidates", "options") == nil {
		return returned
	}
	return firstQuestion(list[0], depth-1)
}

func readCandidates(listed []json.RawMessage) (candidates []Candidate) {
	var records []object
	for _, value := range listed {
		record := asObject(value)
		c := Candidate{Label: nameOf(value), Name: cmp.Or(scalar(value), record.name()), ID: scalar(record.get("id", "uuid", "value"))}
		if ids := slices.DeleteFunc(record.keys(), func(key string) bool { return !isID(key) }); c.ID == "" && len(ids) == 1 {
			c.ID = scalar(record[ids[0]])
		}
		if c.Name != "" || c.ID != "" {
			candidates, records = append(candidates, c), append(records, record)
		}
	}
	for i := range candidates {
		c, distinct := &candidates[i], object{}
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
		if difference := cmp.Or(spell(distinct.encode(), nameLength), render.Line(c.ID, nameLength)); c.Twin && difference != "" {
			c.Label += " (" + difference + ")"
		}
	}
	return candidates
}

func isID(key string) bool { return says(phrase(render.Label(key)), "id", "uuid") }

// propertyOf returns a tool's own spelling of an argument, or "".
func propertyOf(tool mcpclient.Tool, name string) string {
	var schema struct{ Properties object }
	_ = json.Unmarshal(tool.Schema, &schema) // A schema without properties names no argument.
	return schema.Properties.key(name)
}

// Arguments lists those of the call, in a fixed order.
func (a Ambiguity) Arguments() []string { return asObject(a.Call.Arguments).keys() }

// doubted returns the argument that the strongest clue singles out, or "".
func (a Ambiguity) doubted(question string, listed []json.RawMessage) string {
	given, asked := asObject(a.Call.Arguments), phrase(question)
	var sample object
	if len(listed) > 0 {
		sample = asObject(listed[0])
	}
	for _, c := range a.Candidates { // That one candidate resembles a value says nothing.
		asked = strings.ReplaceAll(asked, phrase(c.Name), " ")
	}
	// Strongest first. The last fits a call that has only one argument.
	for _, clue := range []func(key, value string) bool{
		func(key, value string) bool {
			return says(asked, "which "+render.Label(key)) || value != "" && says(asked, "which "+value)
		},
		func(key, _ string) bool { return sample.key(key+"_id") != "" },
		func(_, value string) bool {
			return len(a.Candidates) > 1 && !slices.ContainsFunc(a.Candidates, func(c Candidate) bool { return !says(phrase(c.Name), value) })
		},
		func(key, value string) bool { return says(asked, render.Label(key)) && says(asked, value) },
		func(key, value string) bool { return says(asked, render.Label(key), value) },
		func(string, string) bool { return true },
	} {
		if fitting := slices.DeleteFunc(given.keys(), func(key string) bool { return !clue(key, scalar(given[key])) }); len(fitting) == 1 {
			return fitting[0]
		}
	}
	return ""
}

// Named returns the candidates that typed text names: in full or, failing that, by some of their words.
func (a Ambiguity) Named(typed string) []Candidate {
	words := phrase(typed)
	named := slices.DeleteFunc(slices.Clone(a.Candidates), func(c Candidate) bool { return phrase(c.Name) != words })
	if len(named) > 0 {
		return named
	}
	return slices.DeleteFunc(slices.Clone(a.Candidates), func(c Candidate) bool { return !says(phrase(c.Label), typed) })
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
