package interpret

import (
	"cmp"
	"slices"

	"valet/conversation/naming"
	"valet/conversation/record"
	"valet/internal/jsontree"
	"valet/internal/loose"
	"valet/internal/toolschema"
	"valet/mcpclient"
)

// Action is a tool that can act on a record, with the arguments that say which.
type Action struct {
	Tool      mcpclient.Tool
	Arguments []Filled // The record's own id comes first.

	name named
	root *toolschema.Field
	fit  likeness
	rank int
}

// Actions guesses which tools can act on one record of a listing, likeliest first.
func (ts Tools) Actions(l Listing, rec record.Record) Guess[[]Action] {
	var found []Action
	kinds, takers := ts.kindsOf(l, rec.Fields()), map[string]int{}
	var perhaps []Action // Offered only if there is nothing better.
	for _, n := range ts.all {
		switch a := (Action{Tool: n.Tool, name: n, root: toolschema.Load(n.Schema, 0).Root}); {
		case n.Name == l.Tool && l.Single:
		case ts.identify(&a, kinds, rec), a.identifyByField(kinds, rec, false):
			found = append(found, a)
		case found == nil && a.identifyByField(kinds, rec, true):
			perhaps = append(perhaps, a)
		}
	}
	if found == nil {
		found = perhaps
	}
	for _, a := range found {
		for _, key := range a.root.Names() {
			takers[loose.Fold(key)]++
		}
	}
	// An argument that most of these tools take, or that listing needs, says where the record is.
	lister := toolschema.Load(ts.named(l.Tool).Schema, 0).Root
	saysWhere := func(key string) bool { return 2*takers[loose.Fold(key)] > len(found) || lister.Needs(key) }
	for i := range found {
		a := &found[i]
		vacant := func(key string) bool { return !a.fills(key) && saysWhere(key) }
		a.Arguments = append(a.Arguments, ts.placeOf(rec, a.Arguments[0].Value, l, ts.placeKeys(a.name, vacant))...)
		a.rank = a.unlikeliness(kinds)
	}
	slices.SortStableFunc(found, func(a, b Action) int { return cmp.Compare(a.rank, b.rank) })
	return guess(found)
}

// identify finds the argument that takes the record's id, also within an object or a list of them, and fills it in.
func (ts Tools) identify(a *Action, kinds [][]string, rec record.Record) bool {
	var given loose.Object
	var general []Filled // "delete_object type=card"
	if key, ok := spelledIn(a.root, typeKeys); ok && a.root.Needs(key) && a.root.Property(key).Choices != nil {
		for _, kind := range kinds {
			if choice, ok := ts.choiceFor(&Reference{kind: kind}, a.root.Property(key)); ok && general == nil {
				general = []Filled{{Path: []string{key}, Value: choice}}
				given = loose.Object{key: jsontree.NewString(choice).Encode()}
			}
		}
	}
	needed := false
	try := func(object *toolschema.Field, path ...string) {
		key := path[len(path)-1]
		r := ts.Refers(a.Tool.Name, path, object.Property(key), given).Likely
		if r == nil {
			return
		}
		// A new record's name, or an id that may be chosen for it, is not this one's.
		creates := a.name.says(naming.Creating...) && ts.liken(a.name.kind, r.kind) == sameKind
		value, fit := ts.valueIn(r, kinds, rec)
		isNeeded := object.Needs(key) && a.root.Needs(path[0])
		if fit > unlike && !creates && cmp.Or(preferring(isNeeded, needed), cmp.Compare(a.fit, fit)) < 0 {
			a.fit, needed = fit, isNeeded
			a.Arguments = append([]Filled{{Path: path, Value: value, Name: rec.Title()}}, general...)
		}
	}
	for _, key := range a.root.Names() {
		object := a.root.Property(key)
		if object.Only("array") {
			object = object.Item()
		}
		for _, member := range object.Names() {
			try(object, key, member)
		}
		if !object.HasProperties() {
			try(a.root, key)
		}
	}
	return a.fit > related || a.fit == related && needed
}

func (a Action) fills(key string) bool {
	return slices.ContainsFunc(a.Arguments, func(f Filled) bool { return f.Path[0] == key })
}

// errands are what people do with a record, the commonest first.
var errands = [][]string{
	{"comment", "comments", "reply", "respond", "note", "notes", "story"},
	{"state", "status", "stage", "close", "complete", "resolve", "done", "dismiss", "approve", "switch"},
	{"update", "edit", "patch", "assign", "assignees", "reschedule", "move", "rename", "merge"},
	naming.Getting,
}

// unlikeliness is low for a common errand, in a tool that is about this record and little else.
func (a Action) unlikeliness(kinds [][]string) int {
	needsAnother := slices.ContainsFunc(a.root.Required(), func(key string) bool {
		r := Tools{}.reference(key, "")
		return r != nil && !r.TakesName && !a.fills(key)
	})
	rank := 2 * slices.IndexFunc(errands, func(words []string) bool { return a.name.says(words...) })
	if needsAnother {
		rank = 2*len(errands) + 3
	} else if rank < 0 {
		rank = 2 * len(errands)
	}
	for _, word := range wordsIn(a.Tool.Name) {
		if !slices.ContainsFunc(kinds, func(kind []string) bool { return slices.Contains(kind, singular(word)) }) {
			rank += 2
		}
	}
	if a.fit == related || !a.root.Needs(a.Arguments[0].Path[0]) {
		rank += 3
	}
	if a.name.says(naming.Deleting...) {
		rank += 6
	}
	return rank
}
